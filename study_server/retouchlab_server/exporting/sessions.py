"""The tables with a row for each session."""

from collections.abc import Iterator
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from retouchlab_server.exporting.table import Columns, Table, iso_time, meanings_of
from retouchlab_server.questionnaires.questions import Column
from retouchlab_server.settings.tables import Settings
from retouchlab_server.storage.models import Participation
from retouchlab_server.study.answers import WHERE_AND_WHAT, describe_arms, stream
from retouchlab_server.study.removal.tables import COMMENTS_FILE, IDS_FILE
from retouchlab_server.study.summaries import questionnaire_reader, summarise_sessions

OBSERVER = WHERE_AND_WHAT["observer"]
SESSIONS = select().where(~Participation.preview).order_by(Participation.id)
ANSWERS = (Participation.answers_before, Participation.answers)


class SessionTables:
    """Free text could name someone, so it stands with the comments and never among the other answers."""

    def __init__(self, db: Session, settings: Settings) -> None:
        self._db, self._settings, self._columns_of = db, settings, questionnaire_reader(settings)
        self._public: dict[str, Column] = {}
        self._private: dict[str, Column] = {}
        self._texts: set[str] = set()
        stored: list = [(None, {}), *db.execute(SESSIONS.add_columns(*ANSWERS))]
        for answers in stored:
            for name, column in self._columns_of(*answers).items():
                (self._private if column.is_free_text else self._public).setdefault(name, column)
                if isinstance(column.value, str):
                    self._texts.add(name)

    def observers(self, *, with_times: bool) -> Table:
        columns: Columns = {
            "observer": (lambda s: s.observer, OBSERVER),
            "status": (lambda s: s.outcome, "Completed, in progress, dropped out, quit or withdrawn."),
            "minutes": (lambda s: s.minutes, "From consent to the last answer."),
            "trials_done": (lambda s: s.trials_done, "Trials that are stored, checks and gold items included."),
            "failed_checks": (lambda s: s.failed_checks, "Attention checks and gold items answered wrongly."),
            "replaced": (lambda s: s.replaced, "True if the place was offered again after screening."),
            "window_width": (lambda s: s.window_width, "The browser window's width at consent, in CSS pixels."),
            "window_height": (lambda s: s.window_height, "Its height."),
            "consent": (lambda s: s.consent, "The consent form that was accepted, as named in texts.csv."),
            "instructions": (lambda s: s.instructions, "The instructions that were shown, likewise."),
        }
        if with_times:
            columns["consented_at"] = (
                lambda s: iso_time(s.started_at),
                "When consent was given, and adulthood affirmed.",
            )
            columns["completed_at"] = (lambda s: iso_time(s.completed_at), "When the session was completed.")
        if self._settings.design.arms:
            columns["arm"] = (
                lambda s: s.arm,
                f"{describe_arms(self._settings)} Empty if they left before it was drawn.",
            )

        def rows() -> Iterator[list]:
            for session in summarise_sessions(self._db, self._settings.enrolment):
                answers = self._values(self._public, session.answers_before, session.answers, free_text=False)
                yield [*(read(session) for read, _ in columns.values()), *answers]

        table = Table("observers.csv", meanings_of(columns) | _meanings(self._public), rows)
        return replace(table, numbers=[name for name in self._public if name not in self._texts])

    def comments(self) -> Table:
        def rows() -> Iterator[list]:
            query = SESSIONS.add_columns(Participation.observer, Participation.comment, *ANSWERS)
            for observer, comment, before, after in stream(self._db, query):
                if any(written := [comment, *self._values(self._private, before, after, free_text=True)]):
                    yield [observer, *written]

        meanings = {"observer": OBSERVER, "comment": "What they wrote at the end."}
        return Table(COMMENTS_FILE, meanings | _meanings(self._private), rows)

    def ids(self) -> Table:
        columns: Columns = {
            "observer": (Participation.observer, OBSERVER),
            "person": (Participation.person, "The participant's id on the platform."),
            "attempt": (Participation.attempt, "The platform's id for the submission or assignment."),
            "batch": (Participation.batch, "The platform's id for the study or HIT."),
        }
        query = SESSIONS.add_columns(*(source for source, _ in columns.values()))
        return Table(IDS_FILE, meanings_of(columns), lambda: stream(self._db, query))

    def _values(self, names: dict[str, Column], before: dict | None, after: dict, *, free_text: bool) -> list:
        own = map(self._columns_of(before, after).get, names)
        return [column.value if column and column.is_free_text == free_text else None for column in own]


def _meanings(columns: dict[str, Column]) -> dict[str, str]:
    return {name: column.meaning for name, column in columns.items()}
