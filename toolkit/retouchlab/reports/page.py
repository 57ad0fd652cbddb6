"""One HTML file for a report, with its styles and pictures inside, so that it opens offline and can be mailed."""

import base64
import io
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from PIL import Image

from retouchlab.reports.figures import keep
from retouchlab_inputs.files import write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from retouchlab.reports.style import StyledFigure


def _number(value: float | None, digits: int = 2) -> str:
    return "–" if value is None or not np.isfinite(value) else f"{value:,.{digits}f}".replace("-", "−")


def _kind(cell: object, is_number: bool) -> str:
    """A cell's classes. A long word, such as a file's name, may break anywhere; a short number stays on one line."""
    text = str(cell)
    size = "long" if any(len(word) > 16 for word in text.split()) else "short" if is_number and len(text) <= 16 else ""
    return f"{size} number" if is_number else size


_templates = Environment(
    loader=PackageLoader("retouchlab.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {"number": _number, "kind": _kind}


def render(template: str, **context: Any) -> Markup:
    """Fill a template. Values are escaped, and the `number` filter formats a figure: ``{{ value | number(3) }}``."""
    return Markup(_templates.get_template(template).render(context))


def figure_uri(figure: "Figure", *, photographic: bool = False) -> str:
    """A `described` figure as the address of an <img>. One that holds photos is far smaller as JPEG."""
    return _figure_uri(_drawn(figure), photographic)


def figure_uris(figures: Mapping[str, "Figure"]) -> dict[str, str]:
    """The same for several plots, each of which is compressed on another core while the next is drawn."""
    with ThreadPoolExecutor(1) as pool:
        return dict(zip(figures, pool.map(_figure_uri, map(_drawn, figures.values())), strict=True))


def _drawn(figure: "Figure") -> Image.Image:
    keep(figure)
    return cast("StyledFigure", figure).image()


def _figure_uri(image: Image.Image, photographic: bool = False) -> str:
    return _data_uri(image, "jpeg", quality=88) if photographic else _data_uri(image, "png", compress_level=3)


def image_uri(pixels: np.ndarray, max_side: int = 480) -> str:
    """An RGB array as the address of an <img>, shrunk to fit `max_side`."""
    image = Image.fromarray(pixels)
    image.thumbnail((max_side, max_side))
    return _data_uri(image, "jpeg", quality=85)


def _data_uri(image: Image.Image, kind: str, **options: Any) -> str:
    image.save(buffer := io.BytesIO(), kind, **options)
    return f"data:image/{kind};base64,{base64.b64encode(buffer.getvalue()).decode()}"


def write_report(path: Path, title: str, sections: Iterable[Markup], *, simulated: bool = False) -> None:
    """Write sections as one page. `simulated` puts a banner on it."""
    page = render(
        "page.html",
        title=title,
        sections=sections,
        simulated=simulated,
        version=version("retouchlab"),
        day=date.today(),
    )
    write_atomically(path, page)
