"""`retouchlab erase` and `destroy-ids`."""

from typing import Annotated

import typer

from retouchlab.commands.options import JsonFlag, StudyFolder, YesFlag
from retouchlab.commands.terminal import command, confirm, finish, print_json, say, warn

app = typer.Typer()


@app.command()
def erase(
    folder: StudyFolder,
    participant: Annotated[str, typer.Argument(metavar="ID", help="A platform id or an observer code.")],
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Delete everything about one participant from the study's folder, and name the copies elsewhere."""
    from retouchlab_server.participants.erasure import (
        describe_beyond,
        effects_of_erasing,
        erase_participant,
        find_person,
    )
    from retouchlab_server.storage.copies import BACKUPS
    from retouchlab_server.study import Study

    with Study.open(folder) as study:
        person = find_person(study, participant)
        name, effects = person.observer or participant, effects_of_erasing(study, person)
        for line in effects:
            warn(line)
        confirm(f"Delete {name} from the study and from its backups, exports and analyses, for good?", yes=yes)
        beyond, notes = erase_participant(study, person)
    if as_json:
        backups = [path for path in beyond.holding if path.parent == study.folder / BACKUPS]
        copies = [path for path in beyond.holding + beyond.not_found if path not in backups]
        print_json({"observer": person.observer, "backups": backups, "copies": copies, "notes": effects + notes})
        return
    say(f"Erased {name}.")
    for line in notes + describe_beyond(study, beyond):
        say(line)
    finish({}, {"Bring the analysis up to date": command("analyze", folder)})


@app.command()
def destroy_ids(folder: StudyFolder, yes: YesFlag = False, as_json: JsonFlag = False) -> None:
    """Close a study and destroy all platform ids, once everyone is paid."""
    from retouchlab_server.participants import erasure as privacy
    from retouchlab_server.study import Study

    with Study.open(folder) as study:
        confirm(
            "Close the study, and destroy the payout files and all platform ids, in its backups and exports too? "
            "Afterwards nobody can be paid, found by id, or kept out of a follow-up.",
            yes=yes,
        )
        beyond = privacy.destroy_ids(study, warn)
    if as_json:
        print_json({"still_held_in": beyond.holding + beyond.not_found})
        return
    say("The platform ids are destroyed, and the study is closed.")
    for line in privacy.describe_beyond(study, beyond):
        say(line)
    finish({}, {"Make a version to publish": command("archive", folder, "--out", "archive.zip")})
