"""The paper's geometric model: smooth, locally affine motion under local changes of brightness and contrast.

With the flow u, a local contrast c and a local brightness b, the model at each pixel x is

    c(x) · after(x) + b(x) = before(x + u(x)).

u is a cubic B-spline surface, whose value is the paper's translation and whose slope is its affine terms. It minimises

    E(u) = Σₓ w(x) · r(x)² + Σₖ λₖ Σₓ ρₖ(|∇ᵏu(x)|),   k = 0, 1, 2.

`evidence` gives the residual r and the weight w, `smoothness` the penalties ρ, and `descent` finds the minimum.

References: Kee and Farid, PNAS 108(50), 2011. Periaswamy and Farid, "Medical image registration with partial data",
Medical Image Analysis 10(3), 2006.
"""

from retouchlab_metric.warp.estimation import estimate_warp, find_inliers, misfits, refine_warp

__all__ = ["estimate_warp", "find_inliers", "misfits", "refine_warp"]
