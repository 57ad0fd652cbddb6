"""Taking a whole preview session through the public address, and leaving nothing of it behind."""

from contextlib import suppress
from dataclasses import dataclass
from random import Random

import httpx
from sqlalchemy import select

from retouchlab.simulation.observers import SimulatedObserver
from retouchlab.simulation.sessions import make_truth
from retouchlab.simulation.visits import Visit
from retouchlab_inputs.errors import InputError
from retouchlab_server.participants.sessions import discard_preview
from retouchlab_server.storage.models import Participation, Response, Status
from retouchlab_server.study import Study


@dataclass(frozen=True)
class Preview:
    """A session that was completed and stored. `images` has the address of each different one, in order."""

    steps: int
    images: list[str]


def take_preview(study: Study, client: httpx.Client) -> Preview:
    """Raise unless every answer that is sent arrives in this study's own database."""
    visit = Visit(study, client, SimulatedObserver(make_truth(study), Random(0), careless=False))
    visit.begin({"preview": study.keys.preview})
    observer = visit.session["observer"]
    try:
        if _stored(study, observer) is None:
            raise InputError(
                f"The address serves another copy of this study: a session begun there did not appear in "
                f"{study.database}. Ratings would go to one copy, and payments be decided from the other. Run your "
                "commands on the folder that is served, or serve this one."
            )
        sent = {response["position"]: response["answers"] for response in visit.answer()}
        visit.finish()
        if _stored(study, observer) != sent or visit.session["status"] != Status.COMPLETED:
            raise InputError(
                "The answers in the database are not the ones that were sent. Have the proxy pass every request "
                "under api/ to this study's server, unchanged."
            )
    finally:
        # Both ways: the server may have gone down, or may have another database.
        with suppress(httpx.HTTPError, ValueError):
            visit.post("discard", {})
        discard_preview(study, observer)
    steps = visit.session["steps"]
    return Preview(len(steps), list(dict.fromkeys(image for step in steps for image in step["images"])))


def _stored(study: Study, observer: str) -> dict[int, dict] | None:
    """A session's answers by position, or None if the database does not have the session."""
    with study.database.read() as db:
        session = db.scalar(select(Participation.id).filter_by(observer=observer))
        answers = select(Response.position, Response.answers).filter_by(session_id=session)
        return None if session is None else dict(db.execute(answers).all())
