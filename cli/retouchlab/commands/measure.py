"""`retouchlab measure`: the paper's statistics for one pair or many."""

from pathlib import Path
from typing import Annotated

import typer

from retouchlab.options import Features, JsonFlag, Sheet
from retouchlab_inputs.errors import InputError

app = typer.Typer()


@app.command()
def measure(
    source: Annotated[Path, typer.Argument(help="The original photo, or a table or folder of pairs.")],
    after: Annotated[Path | None, typer.Argument(help="The retouched photo.")] = None,
    out: Annotated[Path | None, typer.Option(help="A folder for the statistics, picture and editable regions.")] = None,
    regions: Annotated[
        str, typer.Option(metavar="auto|whole|MASK", help="Find the person, take the whole image, or read a mask.")
    ] = "auto",
    person: Annotated[int | None, typer.Option(min=1, help="Whom to measure, counting from the left.")] = None,
    features: Features = "paper",
    flow: Annotated[
        Path | None, typer.Option(metavar="FILE.flo", help="One pair: save the displacement of every pixel.")
    ] = None,
    pictures: Annotated[bool, typer.Option("--pictures", help="Many pairs: save each picture and mask.")] = False,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Many pairs: processes to use. [default: all cores]")
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Many pairs: measure on this Dask scheduler's workers.")
    ] = None,
    cache: Annotated[bool, typer.Option(help="Many pairs: reuse earlier results, and keep these.")] = True,
    sheet: Sheet = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure how a photo was reshaped, smoothed and sharpened.

    Give two photos, or a table with before and after columns, a folder of pairs or a study folder.
    """
    regions = regions.lower() if regions.lower() in ("auto", "whole") else regions
    if regions not in ("auto", "whole") and not Path(regions).is_file():
        raise InputError(f"--regions takes auto, whole or a mask, and there is no file {regions}.")
    if person and regions != "auto":
        raise InputError("--person chooses among people found automatically. Leave out --person or --regions.")
    if after:
        if source.is_dir():
            raise InputError(f"{source} is a folder. Give two photos, or the one folder that holds before/ and after/.")
        if cluster:
            raise InputError("--cluster is for a table or folder of pairs. Leave it out to measure one pair.")
        from retouchlab.measuring.one_pair import measure_one

        measure_one(
            source, after, regions=regions, person=person, features=features, out=out, flow=flow, as_json=as_json
        )
        return
    if flow:
        raise InputError("--flow is for one pair: retouchlab measure BEFORE AFTER --flow FILE.flo")
    if pictures and not out:
        raise InputError("--pictures needs --out, the folder to put them in.")
    from retouchlab.measuring.many_pairs import measure_many

    options = {"regions": regions, "features": features, "cache": cache, "workers": workers, "cluster": cluster}
    measure_many(source, sheet=sheet, person=person, out=out, pictures=pictures, as_json=as_json, **options)
