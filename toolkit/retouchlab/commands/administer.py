"""`retouchlab pause`, `resume`, `close`, `reopen` and `retire`."""

from pathlib import Path
from typing import Annotated

import typer

from retouchlab.commands.options import JsonFlag, OptionalScreen, StudyFolder
from retouchlab.commands.terminal import command, finish, print_json, say
from retouchlab_inputs.errors import counted, listed
from retouchlab_inputs.options import refuse_options

app = typer.Typer()


@app.command()
def pause(folder: StudyFolder, as_json: JsonFlag = False) -> None:
    """Admit nobody new for now. Those who have begun can finish."""
    set_study_state(folder, "paused", as_json, {"Admit people again": command("resume", folder)})


@app.command()
def resume(folder: StudyFolder, as_json: JsonFlag = False) -> None:
    """Admit people to a paused or closed study again."""
    set_study_state(folder, "open", as_json, {"Follow its progress": command("status", folder)})


@app.command()
def close(folder: StudyFolder, as_json: JsonFlag = False) -> None:
    """End a study. Those who have begun can finish."""
    set_study_state(folder, "closed", as_json, {"Analyse": command("analyze", folder)})


@app.command()
def reopen(
    folder: StudyFolder,
    observers: Annotated[
        list[str] | None, typer.Argument(metavar="[OBSERVER]...", help="These, in place of the excluded ones.")
    ] = None,
    screen: OptionalScreen = None,
    as_json: JsonFlag = False,
) -> None:
    """Offer the places of excluded observers to new people."""
    from retouchlab_server.monitoring.progress import study_progress
    from retouchlab_server.monitoring.quality import assess
    from retouchlab_server.study import Study
    from retouchlab_server.study.administration import find_session, reopen_places

    if observers:
        refuse_options("the observers are named", screen=screen)
    with Study.open(folder) as study:
        with study.database.read() as db:
            named = [find_session(db, study, who).observer for who in observers or []]
        reopened = reopen_places(study, named or assess(study, screen or "default").excluded)
        remaining = study_progress(study).places_remaining
    if as_json:
        print_json({"reopened": reopened, "places_remaining": remaining})
        return
    say(f"Reopened {counted(len(reopened), 'place')}{': ' + listed(reopened) if reopened else ''}.")
    if unchanged := [observer for observer in named if observer not in reopened]:
        say(f"No place became free for {listed(unchanged)}: unfinished, reopened before, or also completed by another.")
    say(f"The study needs {counted(remaining, 'more observer')}.")
    finish({}, {"Follow its progress": command("status", folder)})


@app.command()
def retire(
    folder: StudyFolder,
    items: Annotated[list[str], typer.Argument(metavar="PAIR...", help="The pairs' names.")],
    reason: Annotated[str, typer.Option(help="Why. It is kept in the study's log.")],
    as_json: JsonFlag = False,
) -> None:
    """Take pairs out of a study and its analysis. Their ratings stay in the export."""
    from retouchlab_server.study import Study
    from retouchlab_server.study.administration import retire_pairs

    with Study.open(folder) as study:
        retire_pairs(study, items, reason)
    if as_json:
        print_json({"retired": items})
        return
    say(f"Retired {listed(items)}. Sessions that begin from now on leave them out.")
    finish({}, {"Follow its progress": command("status", folder)})


def set_study_state(folder: Path, state: str, as_json: bool, next_steps: dict[str, str]) -> None:
    """The work of pause, resume and close, and of their namesakes under `recruit`."""
    from retouchlab_server.recruiting.pausing import change_state
    from retouchlab_server.study import Study

    with Study.open(folder) as study:
        notes = change_state(study, state)
    if as_json:
        print_json({"state": state, "notes": notes})
        return
    for line in (f"The study is {state}.", *notes):
        say(line)
    finish({}, next_steps)
