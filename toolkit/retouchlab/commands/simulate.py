"""`retouchlab simulate`."""

from pathlib import Path
from typing import Annotated

import typer

import retouchlab
from retouchlab.commands.options import JsonFlag
from retouchlab.commands.terminal import command, finish, print_json, say, warn
from retouchlab_inputs.errors import counted

app = typer.Typer()


@app.command()
def simulate(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A study made with init --simulated.")],
    observers: Annotated[
        int | None, typer.Option(min=1, max=100_000, help="How many come. By default, enough to fill the study.")
    ] = None,
    url: Annotated[str | None, typer.Option(help="A server that is already running this study.")] = None,
    careless: Annotated[float, typer.Option(min=0, max=1, help="The share who answer at random.")] = 0.1,
    dropouts: Annotated[float, typer.Option(min=0, max=1, help="The share who leave half way.")] = 0.0,
    effect: Annotated[
        list[str] | None,
        typer.Option(
            metavar="EFFECT",
            help="Build in an effect: tool=B:+0.5, or mood:arm=label:-10 for a named question. Repeatable.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the observers' behaviour.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Rehearse a study with simulated observers.

    They go through the real HTTP interface. Their opinion of each item is made up, and owes nothing to the photos.
    """
    with retouchlab.Study.open(folder) as study:
        endings = study.simulate(
            observers=observers,
            url=url,
            careless=careless,
            dropouts=dropouts,
            effect=effect or (),
            seed=seed,
            progress=True,
        )

    if endings["turned_away"]:
        warn(f"The study is full, and turned {counted(endings['turned_away'], 'observer')} away.")
    if as_json:
        print_json(endings)
        return
    left = f", and {endings['dropped_out']:,} left half way" if endings["dropped_out"] else ""
    say(f"{counted(endings['completed'], 'simulated observer')} completed the study{left}.")
    say("Their opinions are made up, so a metric trained on them should show no skill.")
    finish({}, {"See the progress": command("status", folder), "Analyse the ratings": command("analyze", folder)})
