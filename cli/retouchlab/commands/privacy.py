"""`retouchlab erase` and `destroy-ids`."""

from typing import Annotated

import typer

from retouchlab.options import JsonFlag, StudyFolder, YesFlag
from retouchlab.terminal import command, confirm, finish, print_json, say, warn
from retouchlab_inputs.errors import InputError

app = typer.Typer()

POSTGRES_NOTE = "The PostgreSQL server's own backups and write-ahead log are its administrator's to clear."


@app.command()
def erase(
    folder: StudyFolder,
    participant: Annotated[str, typer.Argument(metavar="ID", help="A platform id or an observer code.")],
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Delete everything about one participant, and name the backups that still hold them."""
    from retouchlab_server.administration import find_session
    from retouchlab_server.privacy import erase_participant
    from retouchlab_server.study import Study

    with Study.open(folder) as study:
        with study.database.read() as db:
            observer = find_session(db, study, participant).observer
        confirm(f"Delete the session of {observer} and all its ratings, for good?", yes=yes)
        erasure = erase_participant(study, observer)
    if as_json:
        print_json(vars(erasure))
        return
    say(f"Erased {observer}.")
    for line in (*erasure.notes, *(f"Still held in {path}" for path in (*erasure.backups, *erasure.copies))):
        say(line)
    if not study.database.path:
        say(POSTGRES_NOTE)
    if erasure.backups:
        finish({}, {"Make a new backup, then delete those": command("backup", folder)})


@app.command()
def destroy_ids(folder: StudyFolder, yes: YesFlag = False, as_json: JsonFlag = False) -> None:
    """Close a study and destroy all platform ids, once everyone is paid."""
    from retouchlab_server import privacy
    from retouchlab_server.recruiting.hooks import change_state
    from retouchlab_server.study import Study

    with Study.open(folder) as study:
        confirm(
            "Close the study, destroy all platform ids and payout files, and replace its backups with one that has "
            "no ids? Afterwards nobody can be paid, found by id, or kept out of a follow-up.",
            yes=yes,
        )
        was_closed = study.state() == "closed"
        elsewhere = privacy.destroy_ids(study)
        try:
            notes = [] if was_closed else change_state(study, "closed")
        except InputError as error:
            notes = [str(error)]
    for note in notes:
        warn(note)
    if as_json:
        print_json({"still_held_in": elsewhere})
        return
    say("The platform ids are destroyed, and the study is closed.")
    for path in elsewhere:
        say(f"Still held in {path}")
    if not study.database.path:
        say(POSTGRES_NOTE)
    finish({}, {"Make a version to publish": command("archive", folder, "--out", "archive.zip")})
