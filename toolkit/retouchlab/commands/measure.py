"""`retouchlab measure`: the paper's statistics for one pair or many."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import retouchlab
from retouchlab.commands.options import Features, Figures, JsonFlag, Person, Sheet, keywords
from retouchlab.commands.terminal import command, finish, labelled, print_json, say, show_table, warn

if TYPE_CHECKING:
    from retouchlab.workflows.measuring.many_pairs import PairsResult
    from retouchlab.workflows.measuring.one_pair import PairResult

app = typer.Typer()

MOST_ROWS_SHOWN = 25


@app.command()
def measure(
    ctx: typer.Context,
    source: Annotated[Path, typer.Argument(help="The original photo, or a table or folder of pairs.")],
    after: Annotated[Path | None, typer.Argument(help="The retouched photo.")] = None,
    out: Annotated[Path | None, typer.Option(help="A folder for the statistics, picture and editable regions.")] = None,
    regions: Annotated[
        str, typer.Option(metavar="auto|whole|MASK", help="Find the person, take the whole image, or read a mask.")
    ] = "auto",
    person: Person = None,
    same_photo: Annotated[
        bool, typer.Option("--same-photo", help="Measure a pair however little its two photos match.")
    ] = False,
    features: Features = None,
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
    cache: Annotated[
        bool | None, typer.Option(help="Many pairs: reuse earlier results, and keep these. [default: cache]")
    ] = None,
    sheet: Sheet = None,
    figures: Figures = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure how a photo was reshaped, smoothed and sharpened.

    Give two photos, or a table with before and after columns, a folder of pairs or a study folder.
    """
    try:
        result = retouchlab.measure(**keywords(ctx), progress=True)
    except KeyboardInterrupt:
        if not (after or pictures or cache is False):
            warn("The pairs that were finished are kept. Run the same command to go on.")
        raise
    for warning in result.warnings:
        warn(warning)
    if as_json:
        print_json(result.to_dict() | {"files": result.files})
    elif after:
        chosen = ["--person", person] if person else ["--regions", regions] if regions != "auto" else []
        _show_one(result, ["measure", source, after], chosen)
    else:
        _show_many(result)


def _show_one(result: "PairResult", again: list[Any], chosen: list[Any]) -> None:
    from retouchlab.reports.measurement.tables import statistic_rows
    from retouchlab_metric.regions.masks import LEGEND

    show_table(*statistic_rows(result.statistics))
    if result.extended:
        show_table(["extended statistic", "value"], [(name, f"{v:.4f}") for name, v in result.extended.items()])
    say(result.texture.sentence)
    steps = {}
    if mask := result.files.get("regions"):
        steps = {f"To correct the regions, repaint them ({LEGEND}), then": command(*again, "--regions", mask)}
    elif "picture" not in result.files:
        steps = {"See where the edits are": command(*again, *chosen, "--out", "measurement")}
    finish(labelled(result.files), steps)


def _show_many(result: "PairsResult") -> None:
    from retouchlab_metric import STATISTICS

    shown = result.statistics[list(STATISTICS)].head(MOST_ROWS_SHOWN)
    headings = ["item", *(name.replace("_", " ") for name in STATISTICS)]
    show_table(headings, [(item, *(f"{value:.3f}" for value in row)) for item, *row in shown.itertuples()])
    say(result.headline + (f" The first {len(shown)} are shown." if len(shown) < len(result.statistics) else ""))
    steps = {"Save the table": "run this again with --out FOLDER, and --pictures to see each pair"}
    if result.files:
        steps = {"With a column of mean ratings in it": command("train", result.files["statistics"])}
    finish(labelled(result.files), steps)
