"""The addresses to hand out, for platforms that are reached by link."""

from pathlib import Path
from typing import Annotated

import typer

from retouchlab.commands.options import JsonFlag, StudyFolder
from retouchlab.commands.recruit.common import People
from retouchlab.commands.terminal import command, print_json, say, warn
from retouchlab_inputs.errors import InputError
from retouchlab_inputs.options import refuse_options

app = typer.Typer()


@app.command()
def link(
    folder: StudyFolder,
    people: People = None,
    table: Annotated[Path | None, typer.Option(help="A table with a `participant` column, for a link each.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Check the address and the pay, and show the link to post, or a personal link for each participant."""
    from retouchlab_server.recruiting.participant_lists import personal_links, read_people
    from retouchlab_server.recruiting.payments.fair_pay import pay_problem
    from retouchlab_server.recruiting.platforms.choosing import open_platform
    from retouchlab_server.recruiting.readiness import check_ready
    from retouchlab_server.study import Study

    with Study.open(folder) as study:
        platform = open_platform(study)
        if platform.settings.platform != "link":
            refuse_options('personal links need recruiting.platform = "link"', participant=people, table=table)
        links = personal_links(platform.admission, [*(people or []), *(read_people(table, warn) if table else [])])
        check_ready(study)
    settings = platform.settings
    if problem := pay_problem(platform, settings.minutes):
        raise InputError(problem)
    if settings.platform == "connect" and not (settings.link.completion_url or settings.link.completion_code):
        warn("Paste Connect's redirect address or code into [recruiting.link], or people cannot submit there.")
    if as_json:
        print_json({"links": links} if links else {"link": platform.admission.entry_url()})
    else:
        say("\n".join(f"{person}\t{address}" for person, address in links.items()) or platform.admission.entry_url())
        # Standard output holds the links alone, so that it can be saved for a mail merge.
        warn(f"Next, hand it out, and follow who takes part: {command('recruit', 'sync', folder)}")
