"""The rounds of a watching sync: guard the participants first, then reconcile, pay and top up."""

import time
from collections.abc import Callable

from sqlalchemy import func, select
from sqlalchemy.exc import SQLAlchemyError

from retouchlab_inputs.errors import InputError, counted
from retouchlab_server.administration import set_state
from retouchlab_server.models import State
from retouchlab_server.recruiting import dues
from retouchlab_server.recruiting.accounts import GAVE_UP, Account
from retouchlab_server.recruiting.books import Books, known_listings, open_platform
from retouchlab_server.recruiting.buying import affordable, buy, plan_purchase
from retouchlab_server.recruiting.checks import public_url, served_state
from retouchlab_server.recruiting.demand import find_demand
from retouchlab_server.recruiting.ledger import Ledger
from retouchlab_server.recruiting.money import format_money
from retouchlab_server.recruiting.paying import pay, plan_payments
from retouchlab_server.recruiting.settling import settled_books
from retouchlab_server.recruiting.steering import steer
from retouchlab_server.recruiting.syncing import SyncReport, sync
from retouchlab_server.recruiting.tables import Incident
from retouchlab_server.study import Study

MISSES_BEFORE_PAUSING = 2
DROPOUT_WINDOW_SECONDS = 3600
LEAST_TO_JUDGE_DROPOUT = 8
SILENT_SECONDS = 600
PASSING_FAULTS = (InputError, SQLAlchemyError, OSError)


def approve_submitted(books: Books) -> list[str]:
    """Approve completed work. What would cost extra, or needs a person to act on it, is left to `recruit approve`."""
    plan = plan_payments(books, [due for due in dues.rewards(books) if not (due.obstacle or due.entry.as_bonus)])
    result = pay(books, plan)
    lines = [f"Approved {counted(len(result.paid), 'participant')}."] if result.paid else []
    lines += [f"Pay the people listed in {path}." for path in result.files]
    return lines + [f"{due.account.name} may be unpaid: {due.obstacle}" for due in result.unpaid + result.unknown]


def top_up_unattended(books: Books, screen: str) -> list[str]:
    """Buy the places that are needed, once the first wave is in, unless the researcher has called a halt."""
    settings, demand = books.platform.settings, find_demand(books, screen)
    if not (settings.budget and demand.to_buy and books.published and books.study.state() == State.OPEN):
        return []
    if any(books.was_stopped(each) for each in books.published) and not demand.on_offer:
        return [f"No top-up: the study was stopped on {books.platform.name}. `recruit top-up` starts it again."]
    completed = sum(account.completed and bool(account.submission) for account in books.accounts.values())
    if (missing := settings.first_wave - completed) > 0:
        wanted = min(demand.to_buy, missing - demand.on_offer)
    else:
        wanted = demand.to_buy
    if wanted <= 0:
        return []
    if not (places := affordable(books, wanted)):
        return [f"No top-up: the budget is spent, with {counted(demand.to_buy, 'place')} still to buy."]
    purchase = plan_purchase(books, demand, places)
    buy(books, purchase)
    return [f"Bought {counted(places, 'place')} for {format_money(purchase.cost, settings.currency)}."]


class Watcher:
    """Call `round` at intervals. It pauses by itself, and never resumes: the researcher looks first."""

    def __init__(self, study: Study, tell: Callable[[str], None], *, approve: bool, top_up: bool, screen: str) -> None:
        public_url(study)
        self._study, self._tell, self._screen = study, tell, screen
        self._approve, self._top_up = approve, top_up
        self._platform = open_platform(study)
        # Kept here, so that the platform can be paused while the database is down.
        self._listings = known_listings(Ledger(study).entries(), self._platform)
        self._last_answer, self._misses = time.time(), 0
        self._outage_since: float | None = None

    def round(self) -> SyncReport | None:
        """One round, or None if it was cut short. A fault is told, and the next round tries again."""
        self._attempt(self._guard_server)
        try:
            self._record_outage()
            books = settled_books(self._study, self._platform)
            self._listings |= {listing.id for listing in books.published}
            self._attempt(lambda: self._guard_dropouts(books))
            self._attempt(self._follow_study)
            acted = self._approve and self._attempt(lambda: approve_submitted(books))
            acted |= self._top_up and not self._misses and self._attempt(lambda: top_up_unattended(books, self._screen))
            return sync(settled_books(self._study, self._platform) if acted else books, self._screen)
        except PASSING_FAULTS as error:
            self._tell(_describe(error))
            return None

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
        return steer(self._platform, self._listings, State.PAUSED)

    def _record_outage(self) -> None:
        if self._outage_since is None:
            return
        with self._study.database.write() as db:
            db.merge(Incident(started_at=self._outage_since, ended_at=time.time(), is_outage=True))
        if self._misses:
            self._pause("the server stopped answering. `recruit compensate` pays those who were stranded")
        else:
            self._outage_since = None

    def _guard_dropouts(self, books: Books) -> list[str]:
        if self._study.state() != State.OPEN:
            return []
        with self._study.database.read() as db:
            since = max(db.scalar(select(func.max(Incident.ended_at))) or 0, time.time() - DROPOUT_WINDOW_SECONDS)
        recent = [account for account in books.accounts.values() if _started_at(account) > since]
        lost = sum(_has_dropped_out(account) for account in recent)
        if len(recent) >= LEAST_TO_JUDGE_DROPOUT and lost > self._platform.settings.max_dropout_share * len(recent):
            with self._study.database.write() as db:
                db.add(Incident(is_outage=False, started_at=since, ended_at=time.time()))
            self._pause(f"{lost} of the latest {len(recent)} people dropped out")
        return []

    def _pause(self, cause: str) -> None:
        if self._study.state() == State.OPEN:
            set_state(self._study, State.PAUSED)
            self._tell(f"Paused the study, because {cause}. When all is well, use `retouchlab recruit resume`.")

    def _follow_study(self) -> list[str]:
        """Also covers a pause from a dashboard whose server has no credentials."""
        is_halted = self._platform.keeps_records and self._study.state() != State.OPEN
        return steer(self._platform, self._listings, State.PAUSED) if is_halted else []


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
