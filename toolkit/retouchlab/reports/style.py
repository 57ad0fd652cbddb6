"""The look that all figures share. The colours are Okabe and Ito's, which colour-blind readers can tell apart."""

from typing import Any

import matplotlib.style
import numpy as np
from cycler import cycler
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

BLUE = "#0072b2"
ORANGE = "#e69f00"
GREEN = "#009e73"
RED = "#d55e00"
PURPLE = "#cc79a7"
SKY = "#56b4e9"
GREY = "#767d85"
INK = "#1f2429"
COLOURS = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY)
SEQUENTIAL = "viridis"
DIVERGING = "RdBu_r"

_LOOK = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "font.size": 9.5,
    "image.cmap": SEQUENTIAL,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # Embedded TrueType, which journals accept and editors can change.
    "savefig.dpi": 144,
    "svg.fonttype": "none",  # Text stays text.
    "svg.hashsalt": "retouchlab",  # The same figure gives the same file.
    "text.color": INK,
    "text.hinting": "no_hinting",  # Hinting is slow, and at this resolution it does not show.
    "text.parse_math": False,  # A dollar sign in a user's item name is text.
}

styled = matplotlib.style.context(_LOOK, after_reset=True)
"""Decorates a function that draws. Our look holds only inside it, so a notebook's own plots keep theirs."""


class StyledFigure(Figure):
    """A figure that has our look while it is saved too, which is when its ticks are made."""

    savefig = styled(Figure.savefig)

    @styled
    def image(self) -> Image.Image:
        """The figure in RGB. It is drawn once, where `savefig` would draw it twice."""
        self.set_dpi(matplotlib.rcParams["savefig.dpi"])
        (canvas := FigureCanvasAgg(self)).draw()
        return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def new_figure(
    width: float = 5.0, height: float = 3.4, rows: int = 1, columns: int = 1, **options: Any
) -> tuple[Figure, Any]:
    """A figure (in inches) and its axes, made without pyplot so that it needs no screen and no closing."""
    figure = StyledFigure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def plain_figure(width: float = 5.0, height: float = 3.4) -> tuple[Figure, Any]:
    """One plot with numbers along its axes. Its margins are fixed, since measuring labels takes a third of the time."""
    figure = StyledFigure(figsize=(width, height))
    left, right, bottom, top = 0.9 / width, 0.25 / width, 0.5 / height, 0.3 / height
    axes = figure.add_axes((left, bottom, 1 - left - right, 1 - bottom - top))
    axes.xaxis.set_label_coords(0.5, -0.27 / height / (1 - bottom - top))
    return figure, axes


def shortened(label: str, most: int = 30) -> str:
    """A label that fits a plot, with its middle left out if need be."""
    return label if len(label) <= most else f"{label[: most // 2]}…{label[1 - most // 2 :]}"
