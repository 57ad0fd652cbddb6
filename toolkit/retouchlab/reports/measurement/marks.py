"""A pair before and after, with each named edit marked and labelled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

from retouchlab.reports import style
from retouchlab.reports.figures import described
from retouchlab.reports.measurement.words import capital
from retouchlab_inputs.errors import counted
from retouchlab_metric import Measurement
from retouchlab_metric.alignment.grids import move, window_around
from retouchlab_metric.edits import Edit, Edits

_COLOURS = style.RED, style.BLUE, style.GREEN, style.ORANGE, style.PURPLE, style.SKY
_HEAD = np.array([0.9j, 2, -0.9j, 0.9j])  # An arrowhead, as complex numbers.
_SMALL_FACE = 0.2  # Of the picture's height. A smaller face's marks would run together, so it gets a row of its own.
_WIDEST, _TALLEST, _GAP, _MARGIN, _LABELS, _LINE = 3.9, 5.4, 0.08, 0.25, 3.3, 0.52  # Inches.


@dataclass(frozen=True)
class _Row:
    """Two views of one size, and the edits that are marked on them."""

    before: np.ndarray
    after: np.ndarray
    edits: list[Edit]

    @property
    def aspect(self) -> float:
        return self.after.shape[0] / self.after.shape[1]


@style.styled
def edits_figure(measurement: Measurement, edits: Edits) -> Figure:
    """Draw the person, and the face close up if that is clearer, with the most noticeable edits of each."""
    rows = _rows(measurement, edits.found)
    width = min(_WIDEST, *(_TALLEST / row.aspect for row in rows))
    across = 2 * (_MARGIN + width) + _GAP + _LABELS
    heights = [max(width * row.aspect, _LINE * len(row.edits)) for row in rows]
    up = 2 * _MARGIN + sum(height + _MARGIN for height in heights)
    figure, top = style.StyledFigure(figsize=(across, up)), up - 2 * _MARGIN
    for row, height in zip(rows, heights, strict=True):
        for column, (title, pixels) in enumerate({"Before": row.before, "After": row.after}.items()):
            left = _MARGIN + column * (width + _GAP)
            axes = figure.add_axes(
                (left / across, (top - height) / up, width / across, height / up), autoscale_on=False
            )
            axes.imshow(pixels, interpolation="lanczos")
            axes.set(xlim=(-0.5, pixels.shape[1] - 0.5), ylim=(pixels.shape[0] - 0.5, -0.5))
            axes.set_axis_off()
            if row is rows[0]:
                axes.set_title(title, fontsize=13, color=style.GREY)
        draw_marks(axes, row.edits)
        _label(axes, row.edits, inch=row.after.shape[1] / width)
        top -= height + _MARGIN
    if not edits.found:
        axes.text(1.08, 0.5, fill(edits.sentence, 26), transform=axes.transAxes, fontsize=13, va="center")
    if more := len(edits.found) - sum(len(row.edits) for row in rows):
        note = f"Not marked: {counted(more, 'smaller edit')}"
        figure.text(1 - _MARGIN / across, 0.1 / up, note, ha="right", color=style.GREY)
    numbers = [(edit.name, edit.amount, edit.floor) for edit in edits.found]
    return described(figure, "edits", pd.DataFrame(numbers, columns=["edit", "amount", "floor"]))


def draw_marks(axes: Axes, edits: Sequence[Edit]) -> None:
    """Outline each part, or span it with arrowheads that point the way its ends went. The part itself stays in view."""
    halo = [withStroke(linewidth=1.5, foreground="white")]
    for edit, colour in zip(edits, _COLOURS, strict=False):
        plot = partial(axes.plot, color=colour, scalex=False, scaley=False)
        for line in map(np.array, edit.marks):
            if len(line) > 2:
                plot(*np.vstack([line, line[0]]).T, linewidth=1.4, linestyle=(0, (3, 2)))
                continue
            plot(*line.T, linewidth=0.8)
            for end, other in line, line[::-1]:
                outward = np.exp(-1j * np.angle(complex(*(end - other))))  # A marker's y runs up, and a photo's down.
                head = outward * (_HEAD if edit.amount > 0 else 2 - _HEAD)
                plot(*end, marker=np.c_[head.real, head.imag], markersize=14, markeredgewidth=0, path_effects=halo)


def _rows(measurement: Measurement, found: Sequence[Edit]) -> list[_Row]:
    regions = measurement.regions
    is_small = regions.scale < _SMALL_FACE * regions.shape[0]
    found = found if is_small else found[: len(_COLOURS)]
    whole = _Row(measurement.before, measurement.after, list(found))
    down, across = window_around(regions.face, 0.15 * regions.scale)
    low, high = (across.start, down.start), (across.stop, down.stop)
    on_face = [edit for edit in found if np.all((low <= _points(edit)) & (_points(edit) <= high))]
    rest = [edit for edit in found if edit not in on_face]
    if not on_face or (rest and not is_small):
        rows = [whole]
    else:
        rows = [row for row in (replace(whole, edits=rest), _close_up(measurement, on_face)) if row.edits]
    return [replace(row, edits=row.edits[: len(_COLOURS)]) for row in rows]


def _close_up(measurement: Measurement, edits: list[Edit]) -> _Row:
    view = measurement.face_view
    to_view = np.linalg.inv(view.grid.to_after) @ measurement.grid.to_after
    moved = [replace(edit, marks=[move(np.array(line), to_view).tolist() for line in edit.marks]) for edit in edits]
    return _Row(view.before, view.after, moved)


def _points(edit: Edit) -> np.ndarray:
    return np.array([point for line in edit.marks for point in line]).reshape(-1, 2)


def _label(axes: Axes, edits: list[Edit], inch: float) -> None:
    """Write each edit beside the photo, level with its part as far as the others leave room."""
    right, bottom = axes.get_xlim()[1], axes.get_ylim()[0]
    anchors = np.array([max(_points(edit).tolist(), default=[right, 0]) for edit in edits]).reshape(-1, 2)
    order = np.argsort(anchors[:, 1])
    for place, level in zip(order, _spread(anchors[order, 1], _LINE * inch, bottom), strict=True):
        (x, y), colour = anchors[place], _COLOURS[place]
        path = [x, right, right + 0.25 * inch, right + 0.35 * inch], [y, y, level, level]
        axes.plot(*path, color=colour, linewidth=0.8, marker="o", markevery=[-1], clip_on=False, zorder=1)
        words, _, aside = capital(edits[place].text).removesuffix(")").partition(" (")
        axes.text(right + 0.48 * inch, level, fill(words, 28), fontsize=13, va="center", linespacing=1)
        axes.text(right + 0.48 * inch, level + 0.2 * inch, aside, fontsize=9.5, va="center", color=style.GREY)


def _spread(wanted: np.ndarray, step: float, end: float) -> np.ndarray:
    """Places from 0 to `end`, in order and at least `step` apart, near to those wanted."""
    steps = step * np.arange(len(wanted))
    slack = wanted - steps
    even = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    return np.clip(even, step / 2, end + step / 2 - step * len(wanted)) + steps
