"""The paper's geometric model: smooth, locally affine motion under local changes of brightness and contrast."""

from retouchlab_metric.warp.estimation import estimate_warp, find_inliers, refine_warp

__all__ = ["estimate_warp", "find_inliers", "refine_warp"]
