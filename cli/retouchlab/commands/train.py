"""`retouchlab train` and `retouchlab evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from retouchlab.options import Features, JsonFlag, Scale, Screen, Sheet
from retouchlab.terminal import command, finish, print_json, progress, warn
from retouchlab_inputs.errors import InputError

app = typer.Typer()

Sources = Annotated[
    list[Path],
    typer.Argument(help="Study folders, tables of pairs with scores, or tables of ready statistics with scores."),
]
Target = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The column of ratings. For a study: mean (default) or score.")
]
Regions = Annotated[str | None, typer.Option(metavar="auto|whole|MASK", help="Where to measure.")]
Link = Annotated[bool, typer.Option(help="Link several sources' scales through the pairs that they share.")]


@app.command()
def train(
    sources: Sources,
    target: Target = None,
    features: Features = "paper",
    regions: Regions = None,
    subsets: Annotated[bool, typer.Option("--subsets", help="Also explore all subsets of the statistics.")] = False,
    compare: Annotated[Path | None, typer.Option(metavar="MODEL", help="An older model to compare with.")] = None,
    out: Annotated[Path | None, typer.Option(help="Default: 'model', in the study or the current folder.")] = None,
    columns: Annotated[str | None, typer.Option(metavar="A,B,...", help="Use these statistics instead.")] = None,
    scale: Scale = None,
    reliability: Annotated[
        float | None, typer.Option(min=0, max=1, help="The ICC(1,k) of a table's ratings, for the ceiling on R.")
    ] = None,
    screen: Screen = "default",
    link: Link = True,
    sheet: Sheet = None,
    as_json: JsonFlag = False,
) -> None:
    """Fit the metric to mean ratings, validate it, and write model.json and a report."""
    from retouchlab.measured_sources import Measuring
    from retouchlab.rated_sources import Reading, load_rated
    from retouchlab.training_output import check_training_folder, save_training, show_training, training_json
    from retouchlab_metric.regression.features import statistics_named
    from retouchlab_metric.regression.model import Model
    from retouchlab_metric.regression.training import train as fit

    if columns and features != "paper":
        raise InputError("--columns and --features both choose the statistics. Give only one.")
    chosen = tuple(filter(None, map(str.strip, (columns or "").split(",")))) or features
    older = {str(compare): Model.load(compare)} if compare else {}
    needed = (*statistics_named(chosen), *(name for model in older.values() for name in model.statistics))
    out = out or (sources[-1] if sources[-1].is_dir() else Path()) / "model"
    check_training_folder(out, subsets=subsets)
    with progress("Measuring pairs") as on_progress:
        reading = Reading(target, screen, sheet, scale, reliability)
        pairs = load_rated(sources, reading, Measuring(tuple(dict.fromkeys(needed)), regions, on_progress), link=link)
    with progress("Training and validating") as on_progress:
        training = fit(pairs, chosen, subsets=subsets, compare=older, on_progress=on_progress)
    made = save_training(training, out)
    for note in (*training.notes, *(training.comparison.notes if training.comparison else ())):
        warn(note)
    if as_json:
        return print_json(training_json(training) | {"files": made})
    show_training(training)
    next_step = command("score", "BEFORE", "AFTER", "--model", made["model"])
    return finish(_labelled(made), {"Rate a new pair": next_step})


@app.command()
def evaluate(
    sources: Sources,
    model: Annotated[list[Path], typer.Option(help="A model.json. Repeat it to compare models with the first.")],
    target: Target = None,
    regions: Regions = None,
    out: Annotated[Path | None, typer.Option(help="Write a report and the predictions to this folder.")] = None,
    scale: Scale = None,
    screen: Screen = "default",
    link: Link = True,
    sheet: Sheet = None,
    as_json: JsonFlag = False,
) -> None:
    """Judge existing models on fresh ratings, counting only pairs that none has seen."""
    from retouchlab.measured_sources import Measuring
    from retouchlab.rated_sources import Reading, load_rated
    from retouchlab.training_output import check_evaluation_folder, evaluation_json, save_evaluation, show_evaluation
    from retouchlab_metric.regression.evaluation import evaluate as judge
    from retouchlab_metric.regression.model import Model

    models = {str(path): Model.load(path) for path in model}
    if out:
        check_evaluation_folder(out)
    with progress("Measuring pairs") as on_progress:
        measuring = Measuring.for_models(list(models.values()), regions, on_progress)
        pairs = load_rated(sources, Reading(target, screen, sheet, scale), measuring, link=link, to_train=False)
    evaluation = judge(models, pairs)
    made = save_evaluation(evaluation, out) if out else {}
    for note in (*pairs.notes, *evaluation.notes):
        warn(note)
    if as_json:
        return print_json(evaluation_json(evaluation) | {"files": made})
    show_evaluation(evaluation)
    next_step = command("train", *sources, *(["--target", target] if target else []), "--compare", model[0])
    return finish(_labelled(made), {"Train on these ratings, and compare": next_step})


def _labelled(files: dict[str, Path]) -> dict[str, Path]:
    return {name.replace("_", " ").capitalize(): path for name, path in files.items()}
