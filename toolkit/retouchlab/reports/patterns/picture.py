"""The picture of a partition: the patterns, their bands and the tree."""

import math
from dataclasses import asdict

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, Normalize, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy.cluster import hierarchy

from retouchlab.reports.figures import described
from retouchlab.reports.style import COLOURS, GREY, INK, SEQUENTIAL, StyledFigure, styled
from retouchlab_metric.patterns import Band, FilterBank, Partition

MOST_SHOWN = 8
_ROW_HEIGHT, _TREE_HEIGHT = 2.3, 2.9  # Inches.
_SHOWN_SIDE = 600  # Samples; a panel has fewer pixels than this.
_PALETTE = (*COLOURS, "#f0e442", INK)
_INACTIVE = "#e6e8eb"


@styled
def partition_figure(image: np.ndarray, result: Partition) -> Figure:
    """A row for the input and for each pattern, above the tree. A volume is shown by three sections."""
    rows = 1 + min(len(result.patterns), MOST_SHOWN)
    views = 1 if image.ndim == 2 else 3
    width, below = (9.0 if image.ndim == 2 else 15.0), (_TREE_HEIGHT if len(result.tree) else 0.4)
    height = _ROW_HEIGHT * rows + below
    # Margins are set in inches, since automatic layout takes seconds for this many panels.
    figure = StyledFigure(figsize=(width, height))
    margins = {
        "left": 0.4 / width,
        "right": 1 - 0.65 / width,
        "top": 1 - 0.3 / height,
        "bottom": (below + 0.5) / height,
    }
    grid = figure.subplots(
        rows,
        2 * views + 1,
        squeeze=False,
        width_ratios=[1] * (2 * views) + [1.3 if image.ndim == 3 else 1],
        gridspec_kw={**margins, "hspace": 0.48, "wspace": 0.25},
    )
    _draw_input(grid[0], image, result)
    for index, row in enumerate(grid[1:]):
        _draw_pattern(row, result, index)
    if len(result.tree):
        _draw_tree(figure.add_axes((0.75 / width, 0.95 / height, 1 - 2.3 / width, (below - 1.3) / height)), result)
    else:
        figure.text(0.4 / width, 0.2 / height, " ".join(result.notes) or "One band is active, so there is no tree.")
    return described(figure, "picture", _numbers(result))


def _numbers(result: Partition) -> pd.DataFrame:
    """A row for each active band with its pattern, then one for each joint of the tree."""
    owners = {
        band: {"pattern": number, "pattern_share": share}
        for number, (pattern, share) in enumerate(zip(result.patterns, result.shares, strict=True), 1)
        for band in pattern.bands
    }
    bands = [
        {"wavelength": band.wavelength, **asdict(band.orientation), **owners.get(band, {})} for band in result.bands
    ]
    joints = [{"left": left, "right": right, "dissimilarity": height} for left, right, height, _ in result.tree]
    return pd.DataFrame([*bands, *joints]).convert_dtypes().rename_axis("node")


def _band_name(band: Band, ndim: int) -> str:
    """Wavelength and azimuth, and in a volume the elevation."""
    angles = [band.orientation.azimuth, band.orientation.elevation][: ndim - 1]
    return " ".join([f"λ{band.wavelength}", *(f"{angle}°" for angle in angles)])


def _draw_input(row: np.ndarray, image: np.ndarray, result: Partition) -> None:
    left, right = np.split(row[:-1], 2)
    centre = tuple(side // 2 for side in image.shape)
    _draw_sections(left, image, centre, "Input", "gray", Normalize(float(image.min()), float(image.max())))
    if result.patterns:
        colours = ListedColormap([*_PALETTE, GREY])
        _draw_sections(
            right, result.strongest(), centre, "Strongest pattern", colours, Normalize(-0.5, colours.N - 0.5)
        )
    else:
        for axes in right:
            axes.set_axis_off()
    _draw_bands(row[-1], image.shape, dict.fromkeys(result.bands, GREY))
    row[-1].set_title(f"Active bands: {len(result.bands)}")


def _draw_pattern(row: np.ndarray, result: Partition, index: int) -> None:
    pattern = result.patterns[index]
    left, right = np.split(row[:-1], 2)
    place = _heart(pattern.energy)
    swing = float(np.abs(pattern.appearance).max())
    _draw_sections(left, pattern.appearance, place, f"Pattern {index + 1}", "gray", Normalize(-swing, swing))
    title = f"Energy ({result.shares[index]:.0%} of all)"
    _draw_sections(right, pattern.energy, place, title, SEQUENTIAL, Normalize(0, float(pattern.energy.max())))
    _draw_bands(row[-1], pattern.energy.shape, dict.fromkeys(pattern.bands, _PALETTE[index]))
    row[-1].set_title(f"Bands of pattern {index + 1}")


def _heart(energy: np.ndarray) -> tuple[int, ...]:
    """Where sections should meet so as not to miss a thin pattern: its strongest place, away from the borders."""
    margins = np.array(energy.shape) // 4
    inner = energy[*(slice(margin, -margin) for margin in margins)]
    return tuple(margins + np.unravel_index(inner.argmax(), inner.shape))


def _draw_sections(
    panels: np.ndarray,
    values: np.ndarray,
    place: tuple[int, ...],
    title: str,
    colours: str | ListedColormap,
    scale: Normalize,
) -> None:
    for axis, axes in enumerate(panels):
        section = values if values.ndim == 2 else values.take(place[axis], axis)
        step = math.ceil(max(section.shape) / _SHOWN_SIDE)
        axes.imshow(section[::step, ::step].astype(np.float32), cmap=colours, norm=scale, interpolation_stage="rgba")
        axes.set(xticks=[], yticks=[], frame_on=False)
        if values.ndim == 3:
            up, across = (name for index, name in enumerate("zyx") if index != axis)
            axes.set(xlabel=f"{across}, at {'zyx'[axis]} = {place[axis]}", ylabel=up)
    panels[0].set_title(title)


def _draw_bands(axes: Axes, shape: tuple[int, ...], colours: dict[Band, str]) -> None:
    """A chart of the bank: a column for each orientation, and a row for each wavelength."""
    bank = FilterBank(shape)
    cells = to_rgba_array([colours.get(band, _INACTIVE) for band in bank.bands])
    cells = cells.reshape(len(bank.orientations), -1, 4).swapaxes(0, 1)
    axes.pcolormesh(*(np.arange(count + 1) - 0.5 for count in cells.shape[1::-1]), cells, edgecolors="white")
    axes.set_yticks(range(len(bank.wavelengths)), map(str, bank.wavelengths))
    if len(shape) == 2:
        ticks = {column: axis.azimuth for column, axis in enumerate(bank.orientations)}
    else:
        ticks = {column: axis.elevation for column, axis in enumerate(bank.orientations) if axis.azimuth == 0}
    axes.set_xticks(list(ticks), [f"{angle}°" for angle in ticks.values()])
    axes.set(xlabel="Azimuth" if len(shape) == 2 else "Elevation, then azimuth", ylabel="Wavelength")
    axes.yaxis.set(ticks_position="right", label_position="right")
    axes.spines[:].set_visible(False)


def _draw_tree(axes: Axes, result: Partition) -> None:
    owners = {band: _PALETTE[index] for index, found in enumerate(result.patterns[:MOST_SHOWN]) for band in found.bands}
    colours = [owners.get(band, GREY) for band in result.bands]
    for left, right in result.tree[:, :2].astype(int):
        colours.append(colours[left] if colours[left] == colours[right] else GREY)
    names = [_band_name(band, result.patterns[0].energy.ndim) for band in result.bands]
    hierarchy.dendrogram(result.tree, ax=axes, labels=names, link_color_func=colours.__getitem__, leaf_rotation=90)
    leaves = [colours[leaf] for leaf in hierarchy.leaves_list(result.tree)]
    axes.scatter(axes.get_xticks(), np.zeros(len(leaves)), c=leaves, s=22, clip_on=False, zorder=3)
    axes.tick_params(axis="x", labelsize=7.5, pad=6)
    if result.settings.measure == "correlation":  # Its useful values crowd near zero.
        axes.set_yscale("function", functions=(lambda value: np.sqrt(np.abs(value)), np.square))
    axes.set(ylabel="Dissimilarity", ylim=(0, 1.05 * result.tree[-1, 2] or 1))
    compared = "local shares of the energy" if result.kind == "textures" else "energy maps"
    axes.set_title(f"Tree of the bands' {compared} ({result.settings.measure})")
    entries = {f"Pattern {index + 1}": colour for index, colour in enumerate(_PALETTE[: len(result.patterns)])}
    if GREY in leaves:
        entries["Echo or other" if len(result.patterns) > MOST_SHOWN else "Echo, left out"] = GREY
    dots = [Line2D([], [], color=colour, marker="o", linestyle="") for colour in entries.values()]
    axes.legend(dots, entries, loc="upper left", bbox_to_anchor=(1, 1))
