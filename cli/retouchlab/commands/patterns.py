"""`retouchlab patterns`: split an image or a volume into its visual patterns."""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from retouchlab.options import JsonFlag
from retouchlab.terminal import finish, print_json, say, show_table, warn
from retouchlab_inputs.errors import InputError

app = typer.Typer()


class Preset(StrEnum):
    RECOMMENDED = "recommended"
    LITERAL = "literal"


class Format(StrEnum):
    PNG = "png"
    TIF = "tif"
    NPY = "npy"


@app.command()
def patterns(
    source: Annotated[Path, typer.Argument(metavar="IMAGE", help="An image, or a volume as .npy or a TIFF stack.")],
    out: Annotated[Path | None, typer.Option(help="The folder to write. [default: NAME-patterns]")] = None,
    count: Annotated[int | None, typer.Option(help="The number of patterns, if you know it.")] = None,
    preset: Annotated[Preset, typer.Option(case_sensitive=False, help="literal follows the paper to the letter.")] = (
        Preset.RECOMMENDED
    ),
    measure: Annotated[
        str,
        typer.Option(
            help="correlation, mutual-information, correlation-ratio, toussaint or lin-k; one of these with -maxima "
            "added; or rgff."
        ),
    ] = "correlation",
    floor: Annotated[
        float | None, typer.Option(help="Ignore what is under this share of the spectrum's peak. [default: 0.01]")
    ] = None,
    by_bands: Annotated[
        bool, typer.Option("--by-bands", help="Group bands as the paper does, even where textures fill the image.")
    ] = False,
    file_format: Annotated[
        Format | None,
        typer.Option("--format", case_sensitive=False, help="tif and npy keep exact values. [default: as the input]"),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Split an image or a volume into its visual patterns.

    Gratings, lines, edges and textures are told apart by the method of Dosil, Fdez-Vidal and Pardo (2005).
    """
    from retouchlab.reports.patterns_files import PICTURE, earlier_results, write_partition
    from retouchlab_metric.patterns import LITERAL, RECOMMENDED, partition, read_grey

    settings = LITERAL if preset is Preset.LITERAL else RECOMMENDED
    settings = replace(
        settings,
        measure=measure.lower(),
        floor=settings.floor if floor is None else floor,
        textures=settings.textures and not by_bands,
    )
    image = read_grey(source)
    like_input = {".npy": Format.NPY, ".tif": Format.TIF, ".tiff": Format.TIF}.get(source.suffix.lower(), Format.PNG)
    if file_format is Format.PNG and image.ndim == 3:
        raise InputError(f"{source} is a volume, which a PNG file cannot hold. Use --format tif or --format npy.")
    folder = out or Path(f"{source.stem}-patterns")
    earlier_results(folder, source)

    record = write_partition(
        folder, source, image, partition(image, count=count, settings=settings), file_format or like_input
    )
    if as_json:
        print_json({**record, "folder": folder, "picture": PICTURE})
        return
    _show(record)
    finish(
        {"Picture": folder / PICTURE, "Patterns": folder},
        {"If the picture shows too many patterns or too few": "add --count N"} if record["patterns"] else None,
    )


def _show(record: dict[str, Any]) -> None:
    for note in record["notes"]:
        warn(note)
    found = len(record["patterns"])
    what = "texture" if record["kind"] == "textures" else "pattern"
    say(f"{found} {what}{'' if found == 1 else 's'}; active bands: {len(record['active_bands'])}.", bold=True)
    rows = [
        [
            number,
            f"{pattern['share']:.0%}",
            len(pattern["bands"]),
            ", ".join(map(str, sorted({band["wavelength"] for band in pattern["bands"]}))),
            pattern["file"],
        ]
        for number, pattern in enumerate(record["patterns"], 1)
    ]
    if rows:
        show_table(["Pattern", "Energy", "Bands", "Wavelengths", "File"], rows)
