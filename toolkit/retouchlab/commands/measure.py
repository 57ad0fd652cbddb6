"""`retouchlab measure`: the named edits and the paper's statistics of one pair or many."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import retouchlab
from retouchlab.commands.options import Features, Figures, JsonFlag, Person, SamePhoto, Sheet, keywords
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
    out: Annotated[Path | None, typer.Option(help="A folder for the statistics, and pictures or a gallery.")] = None,
    regions: Annotated[
        str, typer.Option(metavar="auto|whole|MASK", help="Find the person, take the whole image, or read a mask.")
    ] = "auto",
    person: Person = None,
    same_photo: SamePhoto = False,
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
    """Say what was done to a photo, and measure it.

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
    from retouchlab.reports.measurement.tables import edit_rows, statistic_rows
    from retouchlab.reports.measurement.words import unjudged_lines
    from retouchlab_metric.regions.masks import LEGEND

    say(result.headline, bold=True)
    if result.edits.found:
        show_table(*edit_rows(result.edits))
    if result.edits.unjudged:
        say("\n  ".join(["Not judged:", *unjudged_lines(result.edits)]))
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

    shown = result.most_edited[:MOST_ROWS_SHOWN]
    unjudged = sum(not edits.amounts for edits in result.edits.values())
    if unjudged < len(result.edits):
        show_table(["item", "edits"], [(item, result.edits[item].sentence) for item in shown])
    else:
        rows = result.statistics.loc[shown, list(STATISTICS)].itertuples()
        headings = ["item", *(name.replace("_", " ") for name in STATISTICS)]
        show_table(headings, [(item, *(f"{value:.3f}" for value in row)) for item, *row in rows])
    order = (
        f"The {len(shown)} most edited are shown." if len(shown) < len(result.edits) else "The most edited are first."
    )
    say(f"{result.headline} {order}" + (f" No edit could be judged in {unjudged:,} of them." if unjudged else ""))
    steps = {"See them in a gallery, and save the table": "run this again with --out FOLDER"}
    if result.files:
        steps = {"With a column of mean ratings in the table": command("train", result.files["statistics"])}
    finish(labelled(result.files), steps)
