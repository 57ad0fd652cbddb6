"""The panel that shows at which scales texture was removed or added."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from retouchlab.reports.style import BLUE, GREY, INK, RED
from retouchlab_metric.patterns.texture import SCALE_NAMES, TextureChange


def draw_texture_change(axes: Axes, change: TextureChange) -> None:
    """A bar for each scale and a dot for each of its bands, with the before-after correlation under its name."""
    rows = np.arange(len(SCALE_NAMES))
    by_scale, by_band = 2 ** change.gain.mean(1) - 1, 2**change.gain - 1
    axes.barh(rows, by_scale, height=0.7, color=[BLUE if value < 0 else RED for value in by_scale])
    spread = np.linspace(-0.25, 0.25, len(change.azimuths))
    axes.scatter(by_band, rows[:, None] + spread, s=7, color=INK, linewidths=0, zorder=3)
    axes.axvline(0, color=GREY, linewidth=0.8)
    named = zip(SCALE_NAMES.values(), change.correlation.mean(1), strict=True)
    axes.set_yticks(rows, [f"{name}\nρ {correlation:.2f}" for name, correlation in named])
    reach = max(0.25, 1.1 * np.abs(by_band).max())
    axes.set(xlim=(-min(reach, 1), reach), ylim=(len(rows) - 0.5, -0.5), xlabel="Energy removed (−) or added (+)")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:+.0%}".replace("-", "−") if value else "0"))
    axes.locator_params(axis="x", nbins=5)
    axes.set_title("Texture by scale (dots: orientations)")
