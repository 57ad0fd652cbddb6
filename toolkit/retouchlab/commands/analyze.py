"""`retouchlab analyze`"""

from pathlib import Path
from typing import Annotated

import typer

import retouchlab
from retouchlab.commands import rating_options as options
from retouchlab.commands.options import JsonFlag, Scale, Screen, Sheet
from retouchlab.commands.terminal import command, finish, labelled, print_json

app = typer.Typer()


@app.command()
def analyze(
    ctx: typer.Context,
    source: Annotated[Path, typer.Argument(help="A study's folder, its export, or a table of ratings, long or wide.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the report and tables here. For a study: DIR/analysis.")
    ] = None,
    screen: Screen = "default",
    threshold: options.Threshold = None,
    item: options.Item = None,
    observer: options.Observer = None,
    rating: options.Rating = None,
    rows: options.Rows = None,
    labels: options.Labels = None,
    scale: Scale = None,
    missing: options.Missing = None,
    ignore: options.Ignore = None,
    where: options.Where = None,
    sheet: Sheet = None,
    header: options.Header = None,
    match_case: options.MatchCase = None,
    seed: Annotated[int, typer.Option(min=0, help="For the random splits of split-half reliability.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Screen observers, measure reliability and score each item."""
    from retouchlab.commands.printing.analysis import show_analysis

    usual_folder = source / "analysis" if source.is_dir() and not as_json else None
    analysis = retouchlab.analyze(**options.rating_keywords(ctx, out=usual_folder))
    if as_json:
        print_json(analysis.to_dict() | {"files": analysis.files})
        return
    show_analysis(analysis)
    finish(labelled(analysis.files), _next_steps(source, has_files=bool(analysis.files)))


def _next_steps(source: Path, has_files: bool) -> dict[str, str]:
    if (source / "photos").is_dir():
        return {"Train the metric on these ratings": command("train", source)}
    if not has_files:
        return {"Write the report and each item's score": "run this again with --out DIR"}
    return {"Size a new study from these ratings": command("plan", source)}
