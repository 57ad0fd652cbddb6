"""Square, turned windows on a photo: what the networks look through."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from retouchlab_metric.alignment.grids import move

QUARTER_TURN = np.pi / 2


@dataclass(frozen=True)
class View:
    """A square of `size` pixels about (x, y), turned clockwise by `angle` radians."""

    x: float
    y: float
    size: float
    angle: float = 0.0

    @property
    def centre(self) -> np.ndarray:
        """x and y."""
        return np.array([self.x, self.y])

    @property
    def axes(self) -> np.ndarray:
        """Unit vectors, as columns, of the view's right and down in the photo."""
        cos, sin = np.cos(self.angle), np.sin(self.angle)
        return np.array([[cos, -sin], [sin, cos]])

    def widened(self, factor: float, *, down: float = 0.0) -> "View":
        """A view `factor` times as large, and lower by `down` times our size."""
        x, y = self.centre + self.axes[:, 1] * down * self.size
        return replace(self, x=x, y=y, size=self.size * factor)

    def to_photo(self, side: int) -> np.ndarray:
        """The 2 × 3 matrix from the pixel centres of a `side` × `side` cut to the photo's."""
        linear = self.axes * self.size / side
        return np.column_stack([linear, self.centre - linear @ np.full(2, (side - 1) / 2)])

    def from_photo(self, side: int) -> np.ndarray:
        """The inverse of `to_photo`."""
        return cv2.invertAffineTransform(self.to_photo(side))

    def within(self, other: "View", side: int) -> "View":
        """This view in the pixels of a `side` × `side` cut of another."""
        x, y = move(self.centre, other.from_photo(side))
        return View(x, y, self.size * side / other.size, self.angle - other.angle)

    def offsets(self, side: int) -> tuple[np.ndarray, np.ndarray]:
        """How far each pixel of a `side` × `side` grid lies right of and below our centre, in units of our size."""
        return _coordinates(np.column_stack([self.axes.T, -self.axes.T @ self.centre]) / self.size, side)

    def paste(self, cut: np.ndarray, shape: tuple[int, ...], border: int = cv2.BORDER_CONSTANT) -> np.ndarray:
        """Lay a map made in this view back on the photo's grid."""
        return cv2.warpAffine(cut.astype(np.float32), self.to_photo(len(cut)), (shape[1], shape[0]), borderMode=border)


@dataclass(frozen=True, eq=False)
class Patch:
    """A smooth map made in a view, positive inside some region. It enlarges without jagged edges."""

    view: View
    values: np.ndarray

    def on(self, shape: tuple[int, ...]) -> np.ndarray:
        """The region on the photo's grid."""
        return self.view.paste(self.values, shape) > 0

    def seen_in(self, view: View, side: int) -> np.ndarray:
        """The region on a `side` × `side` cut of another view."""
        return Patch(self.view.within(view, side), self.values).on((side, side))


class Photo:
    """An image from which views can be cut at any size without aliasing."""

    def __init__(self, pixels: np.ndarray) -> None:
        self.pixels = pixels
        self.shape = pixels.shape[:2]
        self._halvings = [pixels]

    def whole(self, angle: float = 0.0) -> View:
        """The smallest view that holds everything."""
        height, width = self.shape
        return View((width - 1) / 2, (height - 1) / 2, max(height, width), angle)

    def fitted(self, view: View) -> View:
        """A view squared up with the frame, and shrunk and moved to hold as little as it can of what lies beyond."""
        size = min(view.size, max(self.shape))
        middle, slack = self.whole().centre, np.maximum(np.array(self.shape[::-1]) - size, 0) / 2
        x, y = np.clip(view.centre, middle - slack, middle + slack)
        return View(x, y, size, round(view.angle / QUARTER_TURN) * QUARTER_TURN)

    def covers(self, view: View, side: int) -> np.ndarray:
        """Which pixels of a `side` × `side` cut lie in the frame."""
        (height, width), (x, y) = self.shape, _coordinates(view.to_photo(side), side)
        return (x >= -0.5) & (x <= width - 0.5) & (y >= -0.5) & (y <= height - 0.5)

    def cut(self, view: View, side: int, border: int = cv2.BORDER_CONSTANT) -> np.ndarray:
        """The view as a `side` × `side` image."""
        level = max(0, int(np.log2(view.size / side) - 0.5))
        while len(self._halvings) <= level:
            self._halvings.append(cv2.pyrDown(self._halvings[-1]))
        doubled = cv2.warpAffine(
            self._halvings[level],
            view.to_photo(2 * side) / 2**level,
            (2 * side, 2 * side),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=border,
        )
        return cv2.resize(doubled, (side, side), interpolation=cv2.INTER_AREA)


def direction(vector: np.ndarray) -> float:
    """The clockwise angle of a vector from the x axis."""
    return float(np.arctan2(vector[1], vector[0]))


def _coordinates(matrix: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
    """Where a 2 × 3 matrix sends each pixel of a `side` × `side` grid."""
    steps = np.arange(side, dtype=np.float32)
    x, y = (across * steps + (down * steps + shift)[:, None] for across, down, shift in matrix.tolist())
    return x, y
