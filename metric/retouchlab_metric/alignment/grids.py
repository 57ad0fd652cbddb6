"""Pixel grids laid over a pair of photos, and the one way in which photos are resampled onto them.

Matrices are 3 × 3 and act on (x, y, 1), with whole coordinates at pixel centres.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from retouchlab_metric.alignment import lanczos


@dataclass(frozen=True, eq=False)
class PixelGrid:
    """An upright grid of `shape` over the after photo, with the matrices from its pixels to each photo's."""

    to_before: np.ndarray
    to_after: np.ndarray
    shape: tuple[int, int]

    @property
    def area(self) -> int:
        """The number of pixels."""
        return self.shape[0] * self.shape[1]

    @property
    def coarsest_pixel(self) -> float:
        """The size, on this grid, of a pixel of the coarser photo."""
        return 1 / min(zoom_of(self.to_before), zoom_of(self.to_after))

    @property
    def resampled(self) -> bool:
        """Whether the photos' pixels fail to coincide, so that whoever made one from the other had to interpolate."""
        between = self.to_before @ np.linalg.inv(self.to_after)
        return not np.allclose([*between.flat, zoom_of(between)], [*between.round().flat, 1], atol=1e-6, rtol=0)

    def same_as(self, other: "PixelGrid") -> bool:
        """Whether both grids show the same pixels."""
        matrices = [self.to_before, self.to_after], [other.to_before, other.to_after]
        return self.shape == other.shape and np.allclose(*matrices, rtol=0, atol=1e-9)

    def cropped(self, window: tuple[slice, slice]) -> "PixelGrid":
        """The part of the grid in these rows and columns."""
        rows, columns = window
        step = translation(columns.start, rows.start)
        return PixelGrid(
            self.to_before @ step, self.to_after @ step, (rows.stop - rows.start, columns.stop - columns.start)
        )

    def zoomed(self, zoom: float) -> "PixelGrid":
        """The same view with `zoom` times as many pixels along each side."""
        shape = max(1, round(self.shape[0] * zoom)), max(1, round(self.shape[1] * zoom))
        step = stretching(shape, self.shape)
        return PixelGrid(self.to_before @ step, self.to_after @ step, shape)

    def within(self, area: float) -> "PixelGrid":
        """The same view, shrunk if it has more pixels than `area`."""
        return self.zoomed(min(1.0, math.sqrt(area / self.area)))

    def band_limited(self) -> "PixelGrid":
        """The same view with pixels no finer than those of either photo."""
        return self.zoomed(min(1.0, 1 / self.coarsest_pixel))

    def show(self, before: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Both photos on this grid."""
        return resample(before, self.to_before, self.shape), resample(after, self.to_after, self.shape)


def shared_grid(to_before: np.ndarray, before_shape: tuple[int, ...], after_shape: tuple[int, ...]) -> PixelGrid | None:
    """The after photo's grid, cut to a rectangle that both photos cover; None if they share next to nothing."""
    whole = PixelGrid(to_before, np.eye(3), (after_shape[0], after_shape[1]))
    slack = 0.25 * max(1.0, zoom_of(to_before))
    height, width = before_shape[:2]
    # Each edge of the before photo is a half-plane: normals · (x, y) <= limits.
    normals = np.concatenate([to_before[:2, :2], -to_before[:2, :2]])
    limits = np.concatenate([np.array([width, height]) - 0.5 - to_before[:2, 2], to_before[:2, 2] + 0.5]) + slack
    low, high = np.full(2, -0.5), np.array([after_shape[1], after_shape[0]]) - 0.5
    for _ in range(200):
        corners = np.where(normals > 0, high, low)
        excess = (normals * corners).sum(axis=1) - limits
        worst = int(excess.argmax())
        if excess[worst] < 0.01:
            break
        # Draw the offending corner in by part of the way, so that the four edges share the loss fairly.
        pull = normals[worst] * min(excess[worst], 0.3 * excess[worst] + slack) / (normals[worst] ** 2).sum()
        high, low = high - np.maximum(pull, 0), low - np.minimum(pull, 0)
    left, top = (math.ceil(edge + 0.48) for edge in low)
    right, bottom = (math.floor(edge + 0.52) for edge in high)
    if min(right - left, bottom - top) * min(1.0, zoom_of(to_before)) < 16:
        return None
    return whole.cropped((slice(top, bottom), slice(left, right)))


def resample(image: np.ndarray, to_image: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Draw a uint8 image on a grid of `shape` by a Lanczos filter, without aliasing. A plain crop stays exact."""
    height, width = shape
    # Only what the grid covers is read, so that a photo and a crop of it come out the same up to their edges.
    corners = move(np.array([[0, 0], [width, 0], [0, height], [width, height]]) - 0.5, to_image).round(6) + 0.5
    left, top = np.clip(np.floor(corners.min(axis=0)).astype(int), 0, np.array(image.shape[1::-1]) - 1)
    right, bottom = np.maximum(np.ceil(corners.max(axis=0)).astype(int), (left + 1, top + 1))
    image, to_image = image[top:bottom, left:right], translation(-left, -top) @ to_image

    if (factor := int(zoom_of(to_image) / 2)) > 1:  # Averaging blocks is quick, and what it aliases is cut below.
        image = cv2.resize(image, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
        to_image = stretching((factor, factor), (1, 1)) @ to_image
    if abs(to_image[0, 1]) > 1e-9 or to_image[0, 0] < 0:
        image, to_image = _turn_upright(image, to_image, shape)
    return _resize(image, to_image, shape)


def _turn_upright(image: np.ndarray, to_image: np.ndarray, shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Undo the rotation at the image's own resolution, since OpenCV's warp does not filter when it shrinks."""
    zoom = zoom_of(to_image)
    height, width = (max(1, round(side * zoom)) for side in shape)
    turning = to_image @ stretching((height, width), shape)
    flags = cv2.INTER_LANCZOS4 | cv2.WARP_INVERSE_MAP
    upright = cv2.warpAffine(image, turning[:2], (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return upright, stretching(shape, (height, width))


def _resize(image: np.ndarray, to_image: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    height, width = shape
    box = np.round(move(np.array([[-0.5, -0.5], [width - 0.5, height - 0.5]]), to_image) + 0.5, 6)
    overhang = math.ceil(max(0, -box.min(), *(box[1] - image.shape[1::-1])))
    if overhang:
        image = cv2.copyMakeBorder(image, overhang, overhang, overhang, overhang, cv2.BORDER_REPLICATE)
    left, top, right, bottom = (box + overhang).ravel()
    if (box == box.round()).all() and (bottom - top, right - left) == shape:
        return np.ascontiguousarray(image[int(top) : int(bottom), int(left) : int(right)])
    return lanczos.resize(image, box + overhang, shape)


def move_along(image: np.ndarray, flow: np.ndarray, interpolation: int = cv2.INTER_CUBIC) -> np.ndarray:
    """image(x + flow(x))."""
    y, x = np.arange(len(flow), dtype=np.float32)[:, None], np.arange(flow.shape[1], dtype=np.float32)
    return cv2.remap(image, x + flow[..., 0], y + flow[..., 1], interpolation, borderMode=cv2.BORDER_REPLICATE)


def resize_flow(flow: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The same motion on the same picture at another size."""
    return cv2.transform(cv2.resize(flow, shape[::-1]), stretching(flow.shape, shape)[:2, :2])


def window_around(region: np.ndarray, margin: float) -> tuple[slice, slice]:
    """The rows and columns that hold a region and a margin about it."""
    left, top, width, height = cv2.boundingRect(region.astype(np.uint8))
    reach = math.ceil(margin)
    return (
        slice(max(0, top - reach), min(region.shape[0], top + height + reach)),
        slice(max(0, left - reach), min(region.shape[1], left + width + reach)),
    )


def luminance(image: np.ndarray) -> np.ndarray:
    """Rec. 601 luma of an RGB image, as float32 from 0 to 1."""
    grey = cv2.cvtColor(image.astype(np.float32), cv2.COLOR_RGB2GRAY)
    return np.multiply(grey, 1 / 255, out=grey)


def translation(x: float, y: float) -> np.ndarray:
    """The matrix that adds (x, y)."""
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], np.float64)


def stretching(old: tuple[int, ...], new: tuple[int, ...]) -> np.ndarray:
    """The matrix from the pixels of a picture of shape `old` to those of the same picture resized to `new`."""
    return translation(-0.5, -0.5) @ np.diag([new[1] / old[1], new[0] / old[0], 1]) @ translation(0.5, 0.5)


def centring(old: tuple[int, ...], new: tuple[int, ...], zoom: float) -> np.ndarray:
    """The matrix that puts the centre of a picture of shape `old` on that of one of shape `new`, enlarged by `zoom`."""
    old_centre, new_centre = (translation((shape[1] - 1) / 2, (shape[0] - 1) / 2) for shape in (old, new))
    return new_centre @ np.diag([zoom, zoom, 1]) @ np.linalg.inv(old_centre)


def zoom_of(matrix: np.ndarray) -> float:
    """The factor by which a matrix enlarges lengths."""
    return math.sqrt(abs(np.linalg.det(matrix[:2, :2])))


def move(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Move (..., 2) points by a matrix."""
    return points @ matrix[:2, :2].T + matrix[:2, 2]
