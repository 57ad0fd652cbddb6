"""The result of measuring a pair."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from retouchlab_metric.alignment.grids import PixelGrid
from retouchlab_metric.alignment.tone import luminances_alike
from retouchlab_metric.regions import Regions


@dataclass(frozen=True, eq=False)
class FaceView:
    """Both photos about the face, uint8 RGB, globally aligned, equally sharp, and not warped."""

    before: np.ndarray
    after: np.ndarray
    grid: PixelGrid


@dataclass(frozen=True, eq=False, repr=False)
class Measurement:
    """What was done to a photo. The maps share one working grid, over the view that both photos show.

    Attributes:
        statistics: The paper's eight, by the names in `STATISTICS`.
        method_1: The four warp statistics as method 1 gave them, for the models that were trained on it. Their names
            begin with `method_1_`.
        before: uint8 RGB, globally aligned.
        warped_before: uint8 RGB, `before` moved by `flow`, so that it differs from `after` only in tone and texture.
        after: uint8 RGB.
        flow: float32 (H, W, 2) in working pixels, x first: after(x) ≈ before(x + flow(x)). It is the whole
            flow, with what only carried the face or the person along.
        background_replaced: Whether the backgrounds differ, and were left out.
        filter_map: D, in cycles per face width; NaN where it was not measured.
        ssim_map: SSIM without brightness; NaN where it was not measured.
        regions: The regions on the working grid.
        source_regions: The regions on the after photo's own grid.
        grid: The matrices from the working grid to each photo.
        face_view: A closer look at the face, or at the person if no face shows.
        absent: "face" or "body", if that part is not in the picture. Its warp statistics are then 0.
        others: In a photo of several people, the statistics of each other one, by their number from the left.
            The number of the one measured is `source_regions.chosen`.
        notes: What the user should know about this measurement.
    """

    statistics: dict[str, float]
    method_1: dict[str, float]
    before: np.ndarray
    warped_before: np.ndarray
    after: np.ndarray
    flow: np.ndarray
    background_replaced: bool
    filter_map: np.ndarray
    ssim_map: np.ndarray
    regions: Regions
    source_regions: Regions
    grid: PixelGrid
    face_view: FaceView
    absent: tuple[str, ...]
    others: dict[int, dict[str, float]]
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        means = (f"{name} {value:.3f}" for name, value in self.statistics.items() if name.endswith("_mean"))
        return f"<Measurement: {', '.join(means)}>"

    @cached_property
    def inliers(self) -> np.ndarray:
        """From 0 to 1; low where something was added or removed."""
        from retouchlab_metric.warp import find_inliers  # Slow to import.

        region = self.regions.person if self.background_replaced else None
        return find_inliers(*luminances_alike(self.before, self.after, region), self.flow)

    def total_flow(self) -> np.ndarray:
        """float32 (H, W, 2) on the after photo's own grid, alignment included: after(x) ≈ before(x + flow(x))."""
        height, width = self.source_regions.shape
        to_working = np.linalg.inv(self.grid.to_after)
        local = cv2.transform(self.flow, self.grid.to_before[:2, :2])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        total = cv2.warpAffine(local, to_working[:2], (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
        alignment = (self.grid.to_before @ to_working - np.eye(3))[:2]
        # Rows and columns are added in turn, since a second array of this size may not fit in memory.
        total += (np.arange(width)[:, None] * alignment[:, 0] + alignment[:, 2]).astype(np.float32)
        total += (np.arange(height)[:, None, None] * alignment[:, 1]).astype(np.float32)
        return total
