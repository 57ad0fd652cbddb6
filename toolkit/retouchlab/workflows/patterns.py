"""Splitting an image or a volume into its visual patterns."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from retouchlab.reports.figures import check_figures
from retouchlab.reports.patterns.files import earlier_results, partition_record, write_partition
from retouchlab.workflows.result import PathName, Result
from retouchlab_inputs.errors import InputError, listed
from retouchlab_metric.patterns import LITERAL, RECOMMENDED, Partition, partition, read_grey

PRESETS = {"recommended": RECOMMENDED, "literal": LITERAL}
FORMATS = ("png", "tif", "npy")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PatternsResult(Result, Partition):
    """The `patterns` of a grey `image`, strongest first."""

    command = "patterns"
    image: np.ndarray
    source: Path | None
    format: str

    @property
    def headline(self) -> str:
        """The result in a sentence."""
        found, what = len(self.patterns), "texture" if self.kind == "textures" else "pattern"
        return f"{found} {what}{'' if found == 1 else 's'}; active bands: {len(self.bands)}."

    def __repr__(self) -> str:
        return "\n".join([f"<{self.headline}>", *self.notes])

    def to_dict(self) -> dict[str, Any]:
        """What ``patterns --json`` prints."""
        return partition_record(self.source, self.image, self, self.format)

    def _write(self, folder: Path) -> dict[str, Path]:
        """Write each pattern, their picture and a record."""
        return write_partition(folder, self.source, self.image, self, self.format)

    def _repr_html_(self) -> str:
        from retouchlab.reports.notebook.patterns import partition_view

        return partition_view(self.image, self, self.headline)


def patterns(
    source: PathName | np.ndarray,
    *,
    out: PathName | None = None,
    figures: str | None = None,
    count: int | None = None,
    preset: str = "recommended",
    measure: str = "correlation",
    floor: float | None = None,
    by_bands: bool = False,
    format: str | None = None,
) -> PatternsResult:
    """Split an image or a volume into its visual patterns (Dosil, Fdez-Vidal and Pardo, 2005).

    Args:
        source: A photo, a .npy file, a TIFF stack or an array. A last axis of 3 or 4 is colour.
        out: A folder for the patterns and their picture.
        figures: "svg" or "pdf", to save each figure in `out` too, with its numbers as CSV.
        count: The number of patterns, if you know it.
        preset: "recommended", or "literal" to follow the paper to the letter.
        measure: The dissimilarity between bands, one of `retouchlab_metric.patterns.MEASURES`.
        floor: Ignore what is under this share of the spectrum's peak. By default, the preset's.
        by_bands: Group bands as the paper does, even where textures fill the image.
        format: "png", "tif" or "npy". The last two keep exact values. By default, like the source.
    """
    check_figures(figures, out)
    settings = PRESETS[_one_of("preset", preset, tuple(PRESETS))]
    settings = replace(
        settings,
        measure=measure.lower(),
        floor=settings.floor if floor is None else floor,
        textures=settings.textures and not by_bands,
    )
    path = None if isinstance(source, np.ndarray) else Path(source)
    image = read_grey(source if isinstance(source, np.ndarray) else Path(source))
    like_source = {".npy": "npy", ".tif": "tif", ".tiff": "tif"}.get(path.suffix.lower(), "png") if path else "npy"
    format = _one_of("format", format or like_source, FORMATS)
    if format == "png" and image.ndim == 3:
        raise InputError(f"{path or 'The array'} is a volume, which a PNG file cannot hold. Use --format tif or npy.")
    if out is not None:
        earlier_results(Path(out), path)
    found = partition(image, count=count, settings=settings)
    return PatternsResult.of(found, image=image, source=path, format=format).saved_to(out, figures)


def _one_of(option: str, given: str, choices: tuple[str, ...]) -> str:
    if given.lower() not in choices:
        raise InputError(f"--{option} cannot be '{given}'. Choose from {listed(choices)}.")
    return given.lower()
