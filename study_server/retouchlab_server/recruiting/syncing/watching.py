"""The rounds of a watching sync: guard the participants first, then reconcile, pay and top up."""

import time
from collections.abc import Callable

from sqlalchemy import func, select
from sqlalchemy.exc import SQLAlchemyError

from retouchlab_analysis.screening.verdicts import rules_of
from retouchlab_inputs.errors import InputError
from retouchlab_server.recruiting.accounting.accounts import GAVE_UP, Account
from retouchlab_server.recruiting.accounting.reconciling import reconcile
from retouchlab_server.recruiting.accounting.records import Records
from retouchlab_server.recruiting.pausing import move_listings
from retouchlab_server.recruiting.platforms.base import ListingState, SubmissionStatus
from retouchlab_server.recruiting.platforms.choosing import open_platform
from retouchlab_server.recruiting.readiness import public_url, served_state
from retouchlab_server.recruiting.syncing.automatic_spending import approve_submitted, describe_spending, top_up_places
from retouchlab_server.recruiting.syncing.report import SyncReport, sync
from retouchlab_server.recruiting.tables import Incident
from retouchlab_server.storage.models import State
from retouchlab_server.study import Study
from retouchlab_server.study.administration import set_state
from retouchlab_server.study.launch import with_current_settings

MISSES_BEFORE_PAUSING = 2
DROPOUT_WINDOW_SECONDS = 3600
LEAST_TO_JUDGE_DROPOUT = 8
SILENT_SECONDS = 600
PASSING_FAULTS = (InputError, SQLAlchemyError, OSError)


class Watcher:
    """Call `start`, then `round` at intervals. It pauses by itself, and never resumes: the researcher looks first."""

    def __init__(self, study: Study, tell: Callable[[str], None], *, approve: bool, top_up: bool, screen: str) -> None:
        rules_of(screen)  # A wrong name must be refused before any money is spent.
        self._study, self._tell, self._screen = study, tell, screen
        self._approve, self._top_up = approve, top_up
        self._platform = open_platform(study)
        self._listings: set[str] = set()  # Kept here, so that the platform can be paused while the database is down.
        self._last_answer, self._misses = time.time(), 0
        self._outage_since: float | None = None

    def spending(self) -> str:
        """What it would spend."""
        return describe_spending(self._platform, approve=self._approve, top_up=self._top_up)

    def sync_once(self) -> SyncReport:
        """Reconcile, and spend as agreed, without guarding."""
        return self._spend_and_report(self._reconcile())

    def start(self) -> None:
        """Fail now, and not in every round, on a wrong address or credential."""
        public_url(self._study)
        records = self._reconcile()
        self._listings = {listing.id for listing in records.published}

    def round(self) -> SyncReport | None:
        """One round, or None if it was cut short. A fault is told, and the next round tries again."""
        self._attempt(self._follow_settings)
        self._attempt(self._guard_server)
        try:
            self._record_outage()
            records = self._reconcile()
            self._listings |= {listing.id for listing in records.published}
            self._guard_dropouts(records)
            self._attempt(lambda: self._follow_study(records))
            report = self._spend_and_report(records)
            self._attempt(lambda: self._guard_room(report))
            return report
        except PASSING_FAULTS as error:
            self._tell(_describe(error))
            return None

    def _reconcile(self) -> Records:
        return reconcile(self._study, self._tell, self._platform)

    def _follow_settings(self) -> list[str]:
        """Take up study.toml as it is now. Until it is fit for that, guarding goes on, and nothing is spent."""
        study = with_current_settings(self._study)
        if study.settings == self._study.settings:
            return []
        platform = open_platform(study)
        spending = describe_spending(platform, approve=self._approve, top_up=self._top_up)
        if platform.service != self._platform.service:
            self._listings = set()
        self._study, self._platform = study, platform
        return ["Took up the changes to study.toml." + (f" Will {spending}." if spending else "")]

    def _spend_and_report(self, records: Records) -> SyncReport:
        acted = self._approve and self._attempt(lambda: approve_submitted(records))
        acted |= self._top_up and not self._misses and self._attempt(lambda: top_up_places(records, self._screen))
        return sync(self._reconcile() if acted else records, self._screen)

    def _attempt(self, step: Callable[[], list[str]]) -> bool:
        try:
            lines = step()
        except PASSING_FAULTS as error:
            lines = [_describe(error)]
        for line in lines:
            self._tell(line)
        return bool(lines)

    def _guard_server(self) -> list[str]:
        try:
            served_state(self._study)
        except InputError as error:
            self._misses += 1
            self._tell(str(error))
        else:
            self._last_answer, self._misses = time.time(), 0
        if self._misses < MISSES_BEFORE_PAUSING:
            return []
        self._outage_since = self._outage_since or self._last_answer
        return move_listings(self._platform, self._listings, State.PAUSED)

    def _record_outage(self) -> None:
        if self._outage_since is None:
            return
        with self._study.database.write() as db:
            is_news = db.get(Incident, self._outage_since) is None
            db.merge(Incident(started_at=self._outage_since, ended_at=time.time(), is_outage=True))
        if is_news or self._misses:
            self._pause("the server stopped answering. `recruit compensate` pays those who were stranded")
        if not self._misses:
            self._outage_since = None

    def _guard_dropouts(self, records: Records) -> None:
        if self._study.state() != State.OPEN:
            return
        with self._study.database.read() as db:
            since = max(db.scalar(select(func.max(Incident.ended_at))) or 0, time.time() - DROPOUT_WINDOW_SECONDS)
        recent = [account for account in records.accounts.values() if _started_at(account) > since]
        lost = sum(_has_dropped_out(account) for account in recent)
        if len(recent) >= LEAST_TO_JUDGE_DROPOUT and lost > self._platform.settings.max_dropout_share * len(recent):
            with self._study.database.write() as db:
                db.add(Incident(is_outage=False, started_at=since, ended_at=time.time()))
            self._pause(f"{lost} of the latest {len(recent)} people dropped out")

    def _guard_room(self, report: SyncReport) -> list[str]:
        untaken = report.shortfall.on_offer - report.submissions.get(SubmissionStatus.ACTIVE, 0)
        if report.state != State.OPEN or report.shortfall.unfilled or untaken <= 0:
            return []
        self._pause(f"every place is filled, and {self._platform.name} would go on sending people")
        return move_listings(self._platform, self._listings, State.PAUSED)

    def _pause(self, cause: str) -> None:
        if self._study.state() == State.OPEN:
            set_state(self._study, State.PAUSED)
            self._tell(f"Paused the study, because {cause}. When all is well, use `retouchlab recruit resume`.")

    def _follow_study(self, records: Records) -> list[str]:
        """Also covers a pause from a dashboard whose server has no credentials."""
        is_listed = any(listing.state is ListingState.OPEN for listing in records.listings)
        is_halted = self._study.state() != State.OPEN
        return move_listings(self._platform, self._listings, State.PAUSED) if is_listed and is_halted else []


def _started_at(account: Account) -> float:
    if account.session:
        return account.session.started_at
    return account.submission.started_at.timestamp() if account.submission and account.submission.started_at else 0


def _has_dropped_out(account: Account) -> bool:
    """People who return the study without ever starting count too: a broken link looks like that."""
    session = account.session
    if account.completed:
        return False
    is_silent = session is not None and (
        session.status != "active" or session.last_seen_at < time.time() - SILENT_SECONDS
    )
    return is_silent or account.status in GAVE_UP


def _describe(error: Exception) -> str:
    if isinstance(error, SQLAlchemyError):  # Its text can quote a row.
        return f"The database is not available ({type(error).__name__})."
    return str(error)
