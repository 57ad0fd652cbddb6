"""`retouchlab score`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from retouchlab.options import JsonFlag, Sheet
from retouchlab.terminal import command, finish, print_json, progress, say, show_table, warn

if TYPE_CHECKING:
    from retouchlab_metric.regression.scoring import Scores

app = typer.Typer()

MOST_ROWS_SHOWN = 50


@app.command()
def score(
    before: Annotated[Path, typer.Argument(help="The original; or a study, table or folder of pairs, or statistics.")],
    model: Annotated[Path, typer.Option(help="The model.json that train wrote.")],
    after: Annotated[Path | None, typer.Argument(help="The retouched photo.")] = None,
    regions: Annotated[
        str | None, typer.Option(metavar="auto|whole|MASK", help="Where to measure. Default: as the model did.")
    ] = None,
    person: Annotated[int | None, typer.Option(min=1, help="Whom to measure in one pair, from the left.")] = None,
    level: Annotated[float, typer.Option(help="The share of mean ratings that the interval should hold.")] = 0.9,
    out: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Write the ratings as a table.")] = None,
    sheet: Sheet = None,
    as_json: JsonFlag = False,
) -> None:
    """Predict the mean rating of a pair of photos, or of many, with an interval."""
    from retouchlab.measured_sources import Measuring, statistics_to_score
    from retouchlab_inputs.errors import InputError
    from retouchlab_inputs.files import check_replaceable
    from retouchlab_inputs.spreadsheets import write_csv
    from retouchlab_metric.regression import scoring
    from retouchlab_metric.regression.model import Model

    if out:
        if out.suffix.lower() != ".csv":
            raise InputError(f"--out writes one table, so its name must end in .csv, unlike {out}.")
        check_replaceable(out, "item,rating,low,high,unlike_training,")
    metric = Model.load(model)
    with progress("Measuring pairs") as on_progress:
        measuring = Measuring.for_models([metric], regions, None if after else on_progress)
        measured = statistics_to_score(before, after, measuring, person=person, sheet=sheet)
    scores = scoring.score(metric, measured.statistics, measured.settings, level=level)
    if out:
        table = scores.table.join(scores.drivers.add_prefix("due to ")).assign(simulated=metric.simulated)
        write_csv(table.reindex(measured.items.index).assign(failure=measured.failures).rename_axis("item"), out)
    notes = [
        *measured.remarks,
        *scores.notes,
        *(f"{item} has no rating: {why}" for item, why in measured.failures.items()),
    ]
    notes += [note if after else f"{item}: {note}" for item, its_notes in measured.notes.items() for note in its_notes]
    for note in notes:
        warn(note)
    rows = {
        item: row | {"drivers": scores.drivers.loc[item].to_dict()}
        for item, row in scores.table.to_dict("index").items()
    }
    if as_json:
        result = next(iter(rows.values())) if after else {"scores": rows, "failures": measured.failures}
        facts = {"level": level, "unedited": scores.unedited, "simulated": metric.simulated, "notes": notes}
        return print_json(result | facts)
    if after:
        _show_one(next(iter(rows.values())), scores, metric.scale)
    else:
        _show_many(rows, level)
    whole = ["--regions", "whole"] if measuring.regions == "whole" else []
    picture = command("measure", *((before, after) if after else ("BEFORE", "AFTER")), *whole, "--out", "measured")
    return finish({"Ratings": out} if out else {}, {"See what was changed in a pair": picture})


def _show_one(row: dict[str, Any], scores: "Scores", scale: tuple[float, float]) -> None:
    say(f"Predicted rating: {row['rating']:.2f}, on a scale from {scale[0]:.3g} to {scale[1]:.3g}", bold=True)
    say(f"{scores.level:.0%} prediction interval: {row['low']:.2f} to {row['high']:.2f}")
    shares = sorted(row["drivers"].items(), key=lambda driver: -abs(driver[1]))
    lines = [[edit, f"{share:+.2f}"] for edit, share in shares]
    show_table(["What drove it", "Rating"], [["an unedited photo", f"{scores.unedited:.2f}"], *lines])
    if row["warning"]:
        warn(row["warning"])


def _show_many(rows: dict[str, dict[str, Any]], level: float) -> None:
    lines = [
        [
            item,
            f"{row['rating']:.2f}",
            f"{row['low']:.2f} to {row['high']:.2f}",
            max(row["drivers"], key=lambda edit: abs(row["drivers"][edit])),
            "unlike the training pairs" if row["unlike_training"] else "",
        ]
        for item, row in rows.items()
    ]
    show_table(["Pair", "Rating", f"{level:.0%} interval", "Main edit", "Warning"], lines[:MOST_ROWS_SHOWN])
    if len(lines) > MOST_ROWS_SHOWN:
        unlike = sum(row["unlike_training"] for row in rows.values())
        say(
            f"These are the first of {len(lines):,} pairs ({unlike:,} unlike the training pairs). --out saves them all."
        )
