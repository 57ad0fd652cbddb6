"""The paper's picture of one pair: before, after, regions, warp field, filter map and similarity map."""

from typing import Any

import cv2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from retouchlab.reports import style
from retouchlab_metric import Measurement
from retouchlab_metric.frames import luminance, window_around
from retouchlab_metric.regions import Part, Regions

_PARTS = {
    Part.FACE: ("face", style.RED),
    Part.HAIR: ("hair and head", style.ORANGE),
    Part.TORSO: ("bust to thighs", style.BLUE),
    Part.OTHER: ("other body", style.GREEN),
}
# A colour scale never spans less than this, so that noise in an untouched pair does not look like an edit.
_LEAST_WARP, _LEAST_FILTER = 2.0, 4.0
_LOWEST_SIMILARITY = 0.5
_ARROWS_A_SIDE = 28
_PANEL_INCHES = 2.9

Window = tuple[slice, slice]


def measurement_figure(measurement: Measurement, title: str | None = None) -> Figure:
    """Draw what was done to a photo: the whole person above, and the face, close up, below."""
    regions = measurement.regions
    everything = slice(0, regions.shape[0]), slice(0, regions.shape[1])
    close = window_around(np.isfinite(measurement.ssim_map), 0.2 * regions.scale)
    heights = [_PANEL_INCHES * float(np.clip(_aspect(window), 0.4, 1.7)) for window in (everything, close)]
    figure, (top, bottom) = style.new_figure(4 * _PANEL_INCHES + 0.4, sum(heights) + 2, 2, 4, height_ratios=heights)
    for axes in figure.axes:
        axes.set_axis_off()
    subject = "Face" if regions.divided and regions.face.any() else "Subject"

    _draw_photo(top[0], measurement.before, "Before, aligned")
    _draw_photo(top[1], measurement.after, "After")
    _draw_regions(top[2], measurement.after, regions)
    _draw_warp(top[3], measurement, everything, "Warp")
    _draw_difference(bottom[0], measurement, close, f"{subject}: change left after the warp")
    _draw_filter(bottom[1], measurement, close, f"{subject}: filter")
    _draw_similarity(bottom[2], measurement, close, f"{subject}: similarity")
    _draw_warp(bottom[3], measurement, close, f"{subject}: warp")
    if title:
        figure.suptitle(title, x=0.005, ha="left", fontweight="bold")
    return figure


def _aspect(window: Window) -> float:
    rows, columns = window
    return (rows.stop - rows.start) / (columns.stop - columns.start)


def _draw_photo(axes: Axes, pixels: np.ndarray, title: str) -> None:
    axes.imshow(pixels)
    axes.set_title(title)


def _draw_backdrop(axes: Axes, pixels: np.ndarray, title: str) -> None:
    axes.imshow(luminance(pixels), cmap="gray", vmin=-0.5, vmax=1.1)
    axes.set_title(title)


def _draw_map(axes: Axes, values: np.ndarray, label: str, **look: Any) -> None:
    picture = axes.imshow(values, **look)
    axes.figure.colorbar(picture, cax=axes.inset_axes((0.05, -0.06, 0.9, 0.035)), orientation="horizontal", label=label)


def _draw_regions(axes: Axes, pixels: np.ndarray, regions: Regions) -> None:
    source = {"auto": "found automatically", "mask": "from the mask", "whole": "the whole image"}[regions.source]
    _draw_backdrop(axes, pixels, f"Regions: {source}")
    if regions.source == "whole":
        return
    paints = np.array([(0, 0, 0, 0), *((*to_rgb(colour), 0.55) for _, colour in _PARTS.values())], np.float32)
    axes.imshow(paints[regions.labels])
    parts = _PARTS.values() if regions.divided else [("face and body", style.RED)]
    handles = [Patch(color=colour, alpha=0.7, label=name) for name, colour in parts]
    axes.legend(handles=handles, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, columnspacing=1)
    if len(regions.people) > 1:
        _number_people(axes, regions)


def _number_people(axes: Axes, regions: Regions) -> None:
    """Put each person's number over their head, or at the edge nearest to one who is out of view."""
    height, width = regions.shape
    axes.set_title(f"Regions: person {regions.chosen} of {len(regions.people)}")
    for number, head in enumerate(regions.people, start=1):
        x, y = np.clip([head.x / width, (head.y - head.width) / height], 0.05, 0.95) * [width, height]
        disc = {"boxstyle": "circle", "color": style.RED if number == regions.chosen else style.INK}
        axes.text(x, y, str(number), color="white", ha="center", va="center", fontweight="bold", bbox=disc)


def _draw_warp(axes: Axes, measurement: Measurement, window: Window, title: str) -> None:
    """Colour for how far the person's pixels moved, and arrows for which way."""
    regions = measurement.regions
    person = regions.person[window]
    motion = -measurement.flow[window] * (100 / regions.scale)  # The flow points back from after to before.
    size = np.where(person, np.linalg.norm(motion, axis=-1), np.nan)
    top = max(_LEAST_WARP, float(np.nanpercentile(size, 99.8)))
    _draw_backdrop(axes, measurement.after[window], title)
    opacity = 0.85 * np.sqrt(np.clip(np.nan_to_num(size) / top, 0, 1))
    _draw_map(axes, size, "moved by (% of face width)", cmap="YlOrRd", vmin=0, vmax=top, alpha=opacity)

    step = max(1, max(person.shape) // _ARROWS_A_SIDE)
    y, x = np.mgrid[step // 2 : person.shape[0] : step, step // 2 : person.shape[1] : step]
    shown = size[y, x] > 0.15 * top
    if shown.any():
        across, down = motion[y, x][shown].T * (1.3 * step / top)
        arrows = {"angles": "xy", "units": "xy", "scale": 1, "width": step / 10, "pivot": "mid", "color": style.INK}
        axes.quiver(x[shown], y[shown], across, down, **arrows)


def _draw_difference(axes: Axes, measurement: Measurement, window: Window, title: str) -> None:
    """Make-up, blemish removal and changes of tone, which move nothing."""
    before, after = (
        cv2.cvtColor(pixels[window].astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
        for pixels in (measurement.warped_before, measurement.after)
    )
    axes.set_title(title)
    _draw_map(axes, np.linalg.norm(after - before, axis=-1), "colour difference (ΔE)", vmin=0, vmax=20)


def _draw_filter(axes: Axes, measurement: Measurement, window: Window, title: str) -> None:
    values = measurement.filter_map[window]
    top = max(_LEAST_FILTER, float(np.nanpercentile(abs(values), 99)))
    _draw_backdrop(axes, measurement.after[window], title)
    label = "sharpened ← D → smoothed"
    _draw_map(axes, values, label, cmap=style.DIVERGING, vmin=-top, vmax=top, alpha=0.8)


def _draw_similarity(axes: Axes, measurement: Measurement, window: Window, title: str) -> None:
    _draw_backdrop(axes, measurement.after[window], title)
    values = measurement.ssim_map[window]
    _draw_map(axes, values, "SSIM (1 is unchanged)", cmap="Purples_r", vmin=_LOWEST_SIMILARITY, vmax=1, alpha=0.85)
