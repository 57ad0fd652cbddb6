"""Global alignment: the crop, size and rotation that relate two versions of a photo."""

from retouchlab_metric.alignment.search import Alignment, CannotAlign, align

__all__ = ["Alignment", "CannotAlign", "align"]
