"""What the platform's records mean for our sessions: who has withdrawn, who only previewed, and who has left."""

from sqlalchemy import select

from retouchlab_inputs.errors import counted, listed
from retouchlab_server.allocation.places import release_place
from retouchlab_server.recruiting.accounting.accounts import GAVE_UP
from retouchlab_server.recruiting.accounting.records import Records
from retouchlab_server.recruiting.accounting.returns import explain_returns, unexplained_returns
from retouchlab_server.recruiting.platforms.base import SubmissionStatus
from retouchlab_server.storage.models import Participation, Status
from retouchlab_server.study.administration import release_lease
from retouchlab_server.study.withdrawal import withdraw_sessions


def withdraw_returned(records: Records) -> list[str]:
    """Withdraw those who completed the study and then chose to return their submission. Returns lines to show."""
    early, late = [], {}
    for account in records.accounts.values():
        session = account.session
        if session is None:
            continue
        own = next((each for each in account.submissions if each.attempt == session.attempt), account.submission)
        if own is None or own.status is not SubmissionStatus.RETURNED:
            continue
        if not session.completed_at or (own.return_requested and records.balance(account).paid_separately):
            early.append(own.attempt)
        elif session.status == Status.COMPLETED:
            late[own.attempt] = session.observer
    explain_returns(records.study, early)
    observers = [late[attempt] for attempt in sorted(unexplained_returns(records.study, late))]
    if not (observers and (withdrawn := withdraw_sessions(records.study, observers))):
        return []
    return [
        f"{counted(len(withdrawn), 'participant')} withdrew by returning a completed submission, so their answers "
        f"were deleted: {listed(withdrawn)}."
    ]


def set_previews_aside(records: Records) -> list[str]:
    """A server that cannot ask the platform may take its preview for a participant. Returns lines to show."""
    listings = {listing.id for listing in records.listings}
    unmatched = (each.session for each in records.accounts.values() if not (each.submissions or each.entries))
    observers = [
        session.observer
        for session in unmatched
        if session and session.attempt and session.batch in listings and records.platform.never_issued(session.attempt)
    ]
    if not observers:
        return []
    with records.study.database.write() as db:
        for row in db.scalars(select(Participation).where(Participation.observer.in_(observers))).all():
            release_place(db, row)
            row.preview = True
            row.place_id = row.person = row.person_key = row.attempt = row.batch = None
    return [f"{records.platform.name} never sent {listed(observers)}: counted as a preview from now on."]


def free_places(records: Records) -> int:
    """Free the places of the unfinished who have left the platform, and return how many."""
    if not records.platform.keeps_records:
        return 0
    closed = {each.attempt for each in records.submissions if each.status in (*GAVE_UP, SubmissionStatus.REJECTED)}
    sessions = (account.session for account in records.accounts.values() if account.session and not account.completed)
    return sum(
        release_lease(records.study, each.observer) for each in sessions if each.holds_place and each.attempt in closed
    )
