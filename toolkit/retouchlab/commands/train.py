"""`retouchlab train` and `retouchlab evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

import retouchlab
from retouchlab.commands.options import (
    Features,
    Figures,
    JsonFlag,
    OptionalScreen,
    Person,
    Scale,
    Sheet,
    WithTable,
    keywords,
)
from retouchlab.commands.terminal import command, finish, labelled, print_json, warn

app = typer.Typer()

Sources = Annotated[
    list[Path],
    typer.Argument(help="Study folders, tables of pairs with scores, or tables of ready statistics with scores."),
]
Target = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The column of ratings. For a study: mean (default) or score.")
]
Question = Annotated[str | None, typer.Option(metavar="NAME", help="Which question, if a study asks several.")]
Regions = Annotated[str | None, typer.Option(metavar="auto|whole|MASK", help="Where to measure.")]
Link = Annotated[
    bool | None, typer.Option(help="Link several sources' scales through the pairs that they share. [default: link]")
]


@app.command()
def train(
    ctx: typer.Context,
    sources: Sources,
    target: Target = None,
    question: Question = None,
    features: Features = None,
    regions: Regions = None,
    person: Person = None,
    subsets: Annotated[bool, typer.Option("--subsets", help="Also explore all subsets of the statistics.")] = False,
    compare: Annotated[Path | None, typer.Option(metavar="MODEL", help="An older model to compare with.")] = None,
    out: Annotated[Path | None, typer.Option(help="Default: 'model', in the study or the current folder.")] = None,
    columns: Annotated[
        str | None,
        typer.Option(metavar="A,B,...", help="Train on these columns, and on any --features. 'edits' is every edit."),
    ] = None,
    with_table: WithTable = None,
    scale: Scale = None,
    reliability: Annotated[
        float | None, typer.Option(min=0, max=1, help="The ICC(1,k) of a table's ratings, for the ceiling on R.")
    ] = None,
    screen: OptionalScreen = None,
    link: Link = None,
    sheet: Sheet = None,
    figures: Figures = None,
    as_json: JsonFlag = False,
) -> None:
    """Fit the metric to mean ratings, validate it, and write model.json and a report."""
    from retouchlab.commands.printing.training import show_training

    usual_folder = (sources[-1] if sources[-1].is_dir() else Path()) / "model"
    training = retouchlab.train(**keywords(ctx, out=usual_folder), progress=True)
    for note in (*training.notes, *(training.comparison.notes if training.comparison else ())):
        warn(note)
    if as_json:
        return print_json(training.to_dict() | {"files": training.files})
    show_training(training)
    own = ["--with", "TABLE"] if training.model.own_columns else []
    next_step = command("score", "BEFORE", "AFTER", "--model", training.files["model"], *own)
    return finish(labelled(training.files), {"Rate a new pair": next_step})


@app.command()
def evaluate(
    ctx: typer.Context,
    sources: Sources,
    model: Annotated[list[Path], typer.Option(help="A model.json. Repeat it to compare models with the first.")],
    target: Target = None,
    question: Question = None,
    regions: Regions = None,
    person: Person = None,
    out: Annotated[Path | None, typer.Option(help="Write a report and the predictions to this folder.")] = None,
    with_table: WithTable = None,
    scale: Scale = None,
    screen: OptionalScreen = None,
    link: Link = None,
    sheet: Sheet = None,
    figures: Figures = None,
    as_json: JsonFlag = False,
) -> None:
    """Judge existing models on fresh ratings, counting only pairs that none has seen."""
    from retouchlab.commands.printing.training import show_evaluation

    evaluation = retouchlab.evaluate(**keywords(ctx), progress=True)
    for note in evaluation.notes:
        warn(note)
    if as_json:
        return print_json(evaluation.to_dict() | {"files": evaluation.files})
    show_evaluation(evaluation)
    next_step = command("train", *sources, *(["--target", target] if target else []), "--compare", model[0])
    return finish(labelled(evaluation.files), {"Train on these ratings, and compare": next_step})
