"""`retouchlab score`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import retouchlab
from retouchlab.commands.options import JsonFlag, Person, SamePhoto, Sheet, WithTable, keywords
from retouchlab.commands.terminal import command, finish, labelled, print_json, say, show_table, warn

if TYPE_CHECKING:
    from retouchlab.workflows.scoring import ScoreResult

app = typer.Typer()

MOST_ROWS_SHOWN = 50


@app.command()
def score(
    ctx: typer.Context,
    source: Annotated[Path, typer.Argument(help="The original; or a study, table or folder of pairs, or statistics.")],
    model: Annotated[Path, typer.Option(help="The model.json that train wrote.")],
    after: Annotated[Path | None, typer.Argument(help="The retouched photo.")] = None,
    regions: Annotated[
        str | None, typer.Option(metavar="auto|whole|MASK", help="Where to measure. Default: as the model did.")
    ] = None,
    person: Person = None,
    same_photo: SamePhoto = False,
    level: Annotated[float, typer.Option(help="The share of mean ratings that the interval should hold.")] = 0.9,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.csv|DIR", help="Save the ratings; a folder gets a gallery too.")
    ] = None,
    with_table: WithTable = None,
    sheet: Sheet = None,
    as_json: JsonFlag = False,
) -> None:
    """Predict the mean rating of a pair of photos, or of many, with an interval."""
    result = retouchlab.score(**keywords(ctx), progress=True)
    for note in result.notes:
        warn(note)
    if as_json:
        print_json(result.to_dict() | {"files": result.files})
        return
    if after:
        _show_one(result)
    else:
        _show_many(result)
    whole = ["--regions", "whole"] if result.regions == "whole" else []
    chosen = ["--person", person] if person else whole
    picture = command("measure", *((source, after) if after else ("BEFORE", "AFTER")), *chosen, "--out", "measured")
    steps = {"See what was changed in a pair": picture}
    if result.measured and not after and "gallery" not in result.files:
        steps = {"See them in a gallery": "run this again with --out FOLDER"} | steps
    finish(labelled(result.files), steps)


def _show_one(result: "ScoreResult") -> None:
    say(result.headline, bold=True)
    for edits in result.edits.values():
        say(edits.sentence)
    shares = result.drivers.iloc[0].sort_values(key=abs, ascending=False)
    lines = [[edit, f"{share:+.2f}"] for edit, share in shares.items()]
    show_table(["What drove it", "Rating"], [["an unedited photo", f"{result.unedited:.2f}"], *lines])
    if warning := result.table["warning"].iloc[0]:
        warn(warning)


def _show_many(result: "ScoreResult") -> None:
    lines = [
        [
            item,
            f"{row['rating']:.2f}",
            f"{row['low']:.2f} to {row['high']:.2f}",
            result.edits[item].sentence if result.edits else row["main_edit"] or "none",
            "unlike the training pairs" if row["unlike_training"] else "",
        ]
        for item, row in result.worst_first.head(MOST_ROWS_SHOWN).to_dict("index").items()
    ]
    show_table(
        ["Pair", "Rating", f"{result.level:.0%} interval", "Edits" if result.edits else "Main edit", "Warning"], lines
    )
    if (count := len(result.table)) > MOST_ROWS_SHOWN:
        unlike = result.table["unlike_training"].sum()
        say(f"The most retouched of {count:,} pairs ({unlike:,} unlike the training pairs). --out saves them all.")
