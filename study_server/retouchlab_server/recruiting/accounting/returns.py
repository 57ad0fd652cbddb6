"""Which returned submissions are withdrawals.

Returning a completed submission is how a participant withdraws on Prolific. A return is no withdrawal if it came before
the session was completed, or if we asked for it. Prolific's records show neither, so both are noted when they happen.
"""

import hmac
from collections.abc import Iterable

from sqlalchemy import select

from retouchlab_server.recruiting.admission.base import Admission
from retouchlab_server.recruiting.tables import ExplainedReturn
from retouchlab_server.storage.models import Participation
from retouchlab_server.study import Study


def explain_returns(study: Study, attempts: Iterable[str]) -> None:
    """Note that the return of these submissions, past or to come, is no withdrawal."""
    if unexplained := unexplained_returns(study, attempts):
        with study.database.write() as db:
            for attempt in unexplained:
                db.merge(ExplainedReturn(key=_key(study, attempt)))


def unexplained_returns(study: Study, attempts: Iterable[str]) -> set[str]:
    """Those of these submissions that have no such note."""
    with study.database.read() as db:
        explained = set(db.scalars(select(ExplainedReturn.key)))
    return {attempt for attempt in attempts if _key(study, attempt) not in explained}


def note_early_return(study: Study, admission: Admission, observer: str) -> None:
    """Call just before a session is completed, the last moment at which a return can be seen to come first."""
    if not study.settings.recruiting.keeps_records:
        return
    with study.database.read() as db:
        attempt = db.scalar(select(Participation.attempt).filter_by(observer=observer, completed_at=None))
    if attempt and admission.is_returned(attempt):
        explain_returns(study, [attempt])


def _key(study: Study, attempt: str) -> str:
    return hmac.digest(study.secret.encode(), f"return\n{attempt}".encode(), "sha256").hex()[:32]
