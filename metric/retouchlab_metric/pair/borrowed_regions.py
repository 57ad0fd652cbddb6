"""Regions from the before photo, for a face that was changed so much that the models no longer know it for one."""

from dataclasses import replace

import cv2
import numpy as np

from retouchlab_metric.alignment import Alignment
from retouchlab_metric.alignment.grids import move_along
from retouchlab_metric.alignment.matching import rough_flow
from retouchlab_metric.regions import Regions, mesh

_NOTE = "The person could not be made out in the after photo, so the regions were carried over from the before photo."


def onto_after(regions: Regions, alignment: Alignment, shape: tuple[int, ...]) -> Regions:
    """Move the before photo's regions along the rough flow, to an after photo of `shape`."""
    shown = alignment.shown
    flow = rough_flow(shown.before, shown.after)
    small = regions.transformed(np.linalg.inv(shown.grid.to_before), shown.grid.shape)
    landmarks, pose = (None if each is None else _destinations(each, flow) for each in (small.landmarks, small.pose))
    return replace(
        small,
        labels=move_along(small.labels, flow, cv2.INTER_NEAREST),
        scale=small.scale if landmarks is None else mesh.face_width(landmarks),
        landmarks=landmarks,
        pose=pose,
        notes=(*regions.notes, _NOTE),
    ).transformed(shown.grid.to_after, shape)


def _destinations(points: np.ndarray, flow: np.ndarray) -> np.ndarray:
    """The x with x + flow(x) at each point."""
    found = points.astype(np.float32)
    for _ in range(20):
        moves = cv2.remap(flow, found[None], None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[0]
        found += (points - found - moves) / 2
    return found.astype(float)
