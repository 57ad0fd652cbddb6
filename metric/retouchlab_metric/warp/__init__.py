"""The paper's geometric model: smooth, locally affine motion under local changes of brightness and contrast."""

from retouchlab_metric.warp.estimation import Warp, estimate_warp, refine_warp

__all__ = ["Warp", "estimate_warp", "refine_warp"]
