"""The paper's picture of one pair: before, after, regions, warp field, filter map and similarity map."""

from typing import Any

import cv2
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.transforms import BboxTransformTo, ScaledTranslation

from retouchlab.reports import style
from retouchlab.reports.figures import described
from retouchlab.reports.measurement.marks import draw_marks
from retouchlab.reports.measurement.texture import draw_texture_change
from retouchlab_metric import Measurement
from retouchlab_metric.alignment.grids import luminance, window_around
from retouchlab_metric.edits import name_edits
from retouchlab_metric.patterns.texture import texture_change
from retouchlab_metric.regions import Part, Regions

_PARTS = {
    Part.FACE: ("face", style.PURPLE),
    Part.HAIR: ("hair and head", style.ORANGE),
    Part.TORSO: ("bust to thighs", style.BLUE),
    Part.OTHER: ("other body", style.GREEN),
}
# A colour scale never spans less than this, so that noise in an untouched pair does not look like an edit.
_LEAST_WARP, _LEAST_FILTER, _LEAST_COLOUR = 2.0, 4.0, 15.0
_LOWEST_SIMILARITY = 0.7
_ARROWS_A_SIDE = 28
_PANEL, _GAP, _TITLE, _KEY, _CHART = 2.8, 0.15, 0.3, 0.7, 2.5  # Inches.

Window = tuple[slice, slice]


@style.styled
def measurement_figure(measurement: Measurement, title: str | None = None) -> Figure:
    """Draw what was done to a photo: the whole person, then the face close up, then its texture and the statistics."""
    regions, edits = measurement.regions, name_edits(measurement)
    everything = slice(0, regions.shape[0]), slice(0, regions.shape[1])
    close = window_around(np.isfinite(measurement.ssim_map), 0.2 * regions.scale)
    figure, (top, bottom) = _lay_out([everything, close])
    subject = "Face" if regions.divided and regions.face.any() else "Subject"

    _draw_photo(top[0], measurement.before, "Before, aligned")
    _draw_photo(top[1], measurement.after, "After")
    draw_marks(top[1], edits.found)
    _draw_regions(top[2], measurement.after, regions)
    _draw_warp(top[3], measurement, everything, "Warp")
    _draw_difference(bottom[0], measurement, close, f"{subject}: change besides the warp")
    _draw_filter(bottom[1], measurement, close, f"{subject}: filter")
    _draw_similarity(bottom[2], measurement, close, f"{subject}: similarity")
    _draw_warp(bottom[3], measurement, close, f"{subject}: warp")
    texture = texture_change(measurement)
    draw_texture_change(_axes_at(figure, 1.0, 0.55, 1.5 * _PANEL, _CHART - 0.9), texture)
    _list_statistics(_axes_at(figure, 2.6 * _PANEL, 0.55, 1.3 * _PANEL, _CHART - 0.9), measurement.statistics)
    if title:
        figure.suptitle(title, y=1 - 0.08 / figure.get_figheight(), fontweight="bold")
    figure.text(0.5, 1 - 1.6 * _TITLE / figure.get_figheight(), edits.sentence, ha="center")
    statistics = [{"statistic": name, "value": value} for name, value in measurement.statistics.items()]
    return described(figure, "picture", pd.DataFrame([*statistics, *texture.bands]))


def _lay_out(windows: list[Window]) -> tuple[Figure, list[list[Axes]]]:
    """Four panels for each window, as tall as its shape asks. An automatic layout would cut off the colour bars."""
    aspects = [(rows.stop - rows.start) / (columns.stop - columns.start) for rows, columns in windows]
    heights = [_PANEL * min(aspect, 1.7) for aspect in aspects]
    figure = style.StyledFigure(
        figsize=(4 * _PANEL + 5 * _GAP, 2 * _TITLE + sum(_TITLE + height + _KEY for height in heights) + _CHART)
    )
    top, panels = figure.get_figheight() - 2 * _TITLE, []
    for height in heights:
        top -= _TITLE + height
        panels.append([_axes_at(figure, _GAP + column * (_PANEL + _GAP), top, _PANEL, height) for column in range(4)])
        top -= _KEY
    for axes in figure.axes:
        axes.set_axis_off()
    return figure, panels


def _axes_at(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    across, up = figure.get_size_inches()
    return figure.add_axes((left / across, bottom / up, width / across, height / up))


def _list_statistics(axes: Axes, statistics: dict[str, float]) -> None:
    names = [name.removesuffix("_mean") for name in statistics if name.endswith("_mean")]
    rows = [[name, f"{statistics[f'{name}_mean']:.4f}", f"{statistics[f'{name}_sd']:.4f}"] for name in names]
    axes.table(rows, colLabels=["statistic", "mean", "sd"], loc="center", cellLoc="center", edges="open").scale(1, 1.4)
    axes.set_axis_off()
    _draw_title(axes, "The paper's statistics")


def _draw_title(axes: Axes, title: str) -> None:
    axes.set_title(title, loc="center")


def _draw_photo(axes: Axes, pixels: np.ndarray, title: str) -> None:
    axes.imshow(pixels)
    _draw_title(axes, title)


def _draw_backdrop(axes: Axes, pixels: np.ndarray, title: str) -> None:
    axes.imshow(luminance(pixels), cmap="gray", vmin=-0.3, vmax=1.0)
    _draw_title(axes, title)


def _draw_map(axes: Axes, values: np.ndarray, label: str, **look: Any) -> None:
    picture = axes.imshow(values, **look)
    inches = axes.figure.dpi_scale_trans + ScaledTranslation(0.5, 0, BboxTransformTo(axes.bbox))
    key = axes.inset_axes((-0.4 * _PANEL, -0.18, 0.8 * _PANEL, 0.1), transform=inches)
    axes.figure.colorbar(picture, cax=key, orientation="horizontal", label=label)


def _draw_regions(axes: Axes, pixels: np.ndarray, regions: Regions) -> None:
    source = {"auto": "found automatically", "mask": "from the mask", "whole": "the whole image"}[regions.source]
    _draw_backdrop(axes, pixels, f"Regions: {source}")
    if regions.source == "whole":
        return
    paints = np.array([(0, 0, 0, 0), *((*to_rgb(colour), 0.55) for _, colour in _PARTS.values())], np.float32)
    axes.imshow(paints[regions.labels])
    parts = _PARTS.values() if regions.divided else [("face and body", style.PURPLE)]
    handles = [Patch(color=colour, alpha=0.7, label=name) for name, colour in parts]
    axes.legend(handles=handles, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, columnspacing=1)
    if len(regions.people) > 1:
        _number_people(axes, regions)


def _number_people(axes: Axes, regions: Regions) -> None:
    """Put each person's number over their head, or at the edge nearest to one who is out of view."""
    height, width = regions.shape
    _draw_title(axes, f"Regions: person {regions.chosen} of {len(regions.people)}")
    for number, head in enumerate(regions.people, start=1):
        x, y = np.clip([head.x / width, (head.y - 1.4 * head.width) / height], 0.05, 0.95) * [width, height]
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
    opacity = np.interp(np.nan_to_num(size) / top, [0.05, 0.3, 1], [0, 0.6, 0.8])
    _draw_map(axes, size, "moved by (% of face width)", cmap="YlOrRd", vmin=0, vmax=top, alpha=opacity)

    step = max(1, max(person.shape) // _ARROWS_A_SIDE)
    y, x = np.mgrid[step // 2 : person.shape[0] : step, step // 2 : person.shape[1] : step]
    shown = size[y, x] > 0.15 * top
    if shown.any():
        across, down = motion[y, x][shown].T * (1.5 * step / top)
        axes.quiver(
            x[shown],
            y[shown],
            across,
            down,
            angles="xy",
            units="xy",
            scale=1,
            width=step / 10,
            pivot="mid",
            color=style.INK,
        )


def _draw_difference(axes: Axes, measurement: Measurement, window: Window, title: str) -> None:
    """Make-up, blemish removal and changes of tone, which move nothing."""
    before, after = (
        cv2.cvtColor(pixels[window].astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
        for pixels in (measurement.warped_before, measurement.after)
    )
    _draw_title(axes, title)
    difference = np.linalg.norm(after - before, axis=-1)
    _draw_map(
        axes, difference, "colour difference (ΔE)", vmin=0, vmax=max(_LEAST_COLOUR, np.percentile(difference, 99))
    )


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
