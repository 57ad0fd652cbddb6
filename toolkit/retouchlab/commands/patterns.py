"""`retouchlab patterns`: split an image or a volume into its visual patterns."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import retouchlab
from retouchlab.commands.options import Figures, JsonFlag, keywords
from retouchlab.commands.terminal import finish, labelled, print_json, say, show_table, warn

app = typer.Typer()


@app.command()
def patterns(
    ctx: typer.Context,
    source: Annotated[Path, typer.Argument(metavar="IMAGE", help="An image, or a volume as .npy or a TIFF stack.")],
    out: Annotated[Path | None, typer.Option(help="The folder to write. [default: NAME-patterns]")] = None,
    count: Annotated[int | None, typer.Option(help="The number of patterns, if you know it.")] = None,
    preset: Annotated[
        Literal["recommended", "literal"],
        typer.Option(case_sensitive=False, help="literal follows the paper to the letter."),
    ] = "recommended",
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
    format: Annotated[
        Literal["png", "tif", "npy"] | None,
        typer.Option(case_sensitive=False, help="tif and npy keep exact values. [default: as the input]"),
    ] = None,
    figures: Figures = None,
    as_json: JsonFlag = False,
) -> None:
    """Split an image or a volume into its visual patterns.

    Gratings, lines, edges and textures are told apart by the method of Dosil, Fdez-Vidal and Pardo (2005).
    """
    folder = out or Path(f"{source.stem}-patterns")
    result = retouchlab.patterns(**keywords(ctx, out=folder))
    record = result.to_dict()
    if as_json:
        print_json({**record, "folder": folder, "picture": result.files["picture"].name})
        return
    for note in result.notes:
        warn(note)
    say(result.headline, bold=True)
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
    steps = {"If the picture shows too many patterns or too few": "add --count N"} if rows else None
    finish(labelled(result.files), steps)
