"""Real studies with designs, and observers who go through the server's own enrolment."""

import time
from dataclasses import replace
from types import SimpleNamespace

from sqlalchemy import select

from retouchlab_server.allocation.places import fill_place
from retouchlab_server.participants.enrolment import Enroller
from retouchlab_server.participants.messages import ConsentRequest, Refusal
from retouchlab_server.participants.sessions import load_session
from retouchlab_server.recruiting.admission.base import Entrant
from retouchlab_server.recruiting.admission.choosing import admission_for
from retouchlab_server.storage.models import Pair, Status, Step
from retouchlab_server.study.creation import create_study
from retouchlab_server.study.texts import Texts
from tests.server.helpers import LAPTOP, let_time_pass, new_pairs

BARE = {"calibration_pairs": 0, "repeated_pairs": 0}
BEFORE = [{"name": "mood", "text": "Your mood", "options": ["Low", "High"]}]


def pairs_of(folder, rows, start=0):
    pairs = new_pairs(folder.parent / "originals", len(rows), start)
    return [replace(pair, columns=row) for pair, row in zip(pairs, rows, strict=True)]


def designed_study(folder, rows, **settings):
    """The study, and what `init` says of it."""
    display = {"display": "side_by_side"} if settings.get("compare_within") else {}
    return create_study(folder, pairs_of(folder, rows), simulated=True, settings=BARE | display | settings)


class Desk:
    """Admits people to a study, and ends their sessions without the bother of answers."""

    def __init__(self, study):
        self.study, self.texts = study, Texts.read(study.folder, study.settings.design.arms)
        self.enroller, self.count = Enroller(study, self.texts, admission_for(study.settings.recruiting, "x" * 32)), 0

    def consent(self):
        """A new observer, or None if the study is full."""
        self.count += 1
        sent = ConsentRequest(ticket="t", key="k" * 32, consent=self.texts.consent.sha256, adult=True, window=LAPTOP)
        try:
            return self.enroller.enrol(Entrant(f"person{self.count}"), sent, "")
        except Refusal as refusal:
            assert refusal.reason == "full"
            return None

    def start(self, observer):
        """What follows the first questionnaire."""
        with self.study.database.write() as db:
            self.enroller.assign(db, load_session(db, observer))

    def finish(self, observer):
        self.start(observer)
        with self.study.database.write() as db:
            session = load_session(db, observer)
            session.status, session.completed_at = Status.COMPLETED, time.time()
            fill_place(db, session)

    def vanish(self, observer):
        let_time_pass(self.study, SimpleNamespace(observer=observer), 60)

    def fill_up(self):
        observers = []
        while observer := self.consent():
            self.finish(observer)
            observers.append(observer)
        return observers

    def seen(self, observer):
        """A session's arm, and its steps as (kind, the numbers of the items' rows)."""
        with self.study.database.read() as db:
            session = load_session(db, observer)
            rows = {pair.id: int(pair.item.removeprefix("pair")) for pair in db.execute(select(Pair.id, Pair.item))}
            steps = db.scalars(select(Step).filter_by(session_id=session.id).order_by(Step.position))
            shown = [(step.kind, tuple(rows[n] for n in (step.pair_id, step.second_pair_id) if n)) for step in steps]
            return session.arm, shown
