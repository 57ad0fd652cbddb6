"""Global alignment: the crop, size and rotation that relate two versions of a photo."""

from retouchlab_metric.alignment.search import HOW_TO_VOUCH, CannotAlign, align
from retouchlab_metric.alignment.view import Alignment

__all__ = ["HOW_TO_VOUCH", "Alignment", "CannotAlign", "align"]
