"""`retouchlab export` and `archive`."""

from pathlib import Path
from typing import Annotated

import typer

from retouchlab.commands.options import JsonFlag, StudyFolder
from retouchlab.commands.terminal import command, finish, print_json, say

app = typer.Typer()


@app.command()
def export(
    folder: StudyFolder,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to write the tables.")],
    ids: Annotated[bool, typer.Option("--ids", help="Also write ids.csv, with each observer's platform ids.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a study's data as tidy tables, with a codebook."""
    from retouchlab_server.exporting.writing import export_study
    from retouchlab_server.study import Study

    with Study.open(folder) as study:
        files = export_study(study, out, with_ids=ids)
    if as_json:
        print_json({"folder": out, "files": [file.name for file in files]})
        return
    say(f"Wrote {', '.join(file.name for file in files)}.")
    finish({"Export": out}, {"Make a version to publish": command("archive", folder, "--out", "archive.zip")})


@app.command()
def archive(
    folder: StudyFolder,
    out: Annotated[Path, typer.Option(metavar="FOLDER|FILE.zip", help="The folder or zip file to make.")],
    photos: Annotated[bool, typer.Option("--photos", help="Include the photos, with any metadata they hold.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a study's data for publication: no secrets, platform ids, comments or clock times."""
    from retouchlab_server.exporting.writing import archive_study
    from retouchlab_server.study import Study

    with Study.open(folder) as study:
        archive_study(study, out, with_photos=photos)
    if as_json:
        print_json({"archive": out})
        return
    finish({"Archive": out}, {"Reproduce the analysis, inside its folder": command("analyze", ".")})
