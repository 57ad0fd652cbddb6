"""The platform's records and ours, read together and matched by person."""

import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import select

from retouchlab_inputs.errors import InputError, listed
from retouchlab_server.recruiting.accounting.accounts import Account
from retouchlab_server.recruiting.accounting.balances import Balance, balance_of
from retouchlab_server.recruiting.accounting.ledger import Ledger
from retouchlab_server.recruiting.platforms.base import Listing, ListingState, Platform, Submission, SubmissionStatus
from retouchlab_server.recruiting.tables import SENDABLE, Completion, LedgerEntry, PaymentKind
from retouchlab_server.study import Study
from retouchlab_server.study.summaries import SessionSummary


@dataclass(frozen=True)
class Records:
    """Both sides' records at one moment."""

    study: Study
    platform: Platform
    ledger: Ledger
    read_at: float
    listings: list[Listing]
    submissions: list[Submission]
    accounts: dict[str, Account]
    entries: list[LedgerEntry]

    @property
    def published(self) -> list[Listing]:
        """The listings that are or were on offer."""
        return [listing for listing in self.listings if listing.state is not ListingState.DRAFT]

    @property
    def completed(self) -> list[Account]:
        """Everyone who completed a session."""
        return [account for account in self.accounts.values() if account.completed]

    @property
    def places_bought(self) -> int:
        """Every place ever offered. This only grows."""
        return sum(listing.places for listing in self.published)

    def on_offer(self, listing: Listing) -> int:
        """A listing's places that could still bring a completed session. One that has ended takes nobody new."""
        if listing.state is ListingState.ENDED:
            return self._count(listing, (SubmissionStatus.ACTIVE,))
        return max(0, listing.places - self._count(listing, self.platform.uses_up_place))

    def has_lapsed_places(self, listing: Listing) -> bool:
        """Whether a listing has ended with places that nobody holds. Adding to it would offer those too."""
        return listing.state is ListingState.ENDED and self._held(listing) < listing.places

    def was_stopped(self, listing: Listing) -> bool:
        """Whether a listing ended before it was full. Somebody who submitted and then returned did fill a place."""
        gave_back = sum(
            each.listing == listing.id and each.completed_at is not None
            for each in self.submissions
            if each.status in (SubmissionStatus.RETURNED, SubmissionStatus.REJECTED)
        )
        return listing.state is ListingState.ENDED and self._held(listing) + gave_back < listing.places

    def balance(self, account: Account) -> Balance:
        """What this person is owed."""
        return balance_of(account, self.platform.settings)

    def find(self, people: Iterable[str]) -> list[Account]:
        """The accounts of these people, each once."""
        by_name = {account.name: account for account in self.accounts.values()}
        found = {
            name: by_name.get(name) or self.accounts.get(self.study.keys.payee(name)) for name in map(str.strip, people)
        }
        if strangers := [name for name, account in found.items() if account is None]:
            raise InputError(f"Nobody in this study has the id {listed(strangers)}. Nothing was done.")
        return list({account.payee: account for account in found.values() if account}.values())

    @cached_property
    def committed(self) -> int:
        """Everything spent, or set aside for places on offer, fees included."""
        places: Counter[int] = Counter()
        for listing in self.published:
            offered = 0 if listing.state is ListingState.ENDED else listing.places
            places[listing.reward] += max(self._held(listing), offered)
        apart = (entry for entry in self.entries if entry.as_bonus or not self.platform.keeps_records)
        return sum(self.platform.cost(reward, count) for reward, count in places.items()) + sum(
            entry.cost for entry in apart if entry.state not in SENDABLE
        )

    def _held(self, listing: Listing) -> int:
        return self._count(listing, (SubmissionStatus.ACTIVE, *self.platform.uses_up_place))

    def _count(self, listing: Listing, statuses: Iterable[SubmissionStatus]) -> int:
        return sum(self._tally[listing.id, status] for status in statuses)

    @cached_property
    def _tally(self) -> Counter[tuple[str, SubmissionStatus]]:
        return Counter((each.listing, each.status) for each in self.submissions)


def known_listings(entries: Iterable[LedgerEntry], platform: Platform) -> set[str]:
    """The ids of the listings that the ledger bought on this service."""
    return {each.listing for each in entries if each.kind == PaymentKind.PLACES and each.label == platform.service} - {
        ""
    }


def read_records(study: Study, platform: Platform) -> Records:
    """Read the platform before the sessions, so that nobody is seen to have submitted before they finished."""
    read_at = time.time()
    entries = Ledger(study).entries()
    listings = platform.listings(known_listings(entries, platform))
    published = (listing for listing in listings if listing.state is not ListingState.DRAFT)
    # A quota study and its child can both list a submission.
    submissions = {each.attempt: each for listing in published for each in platform.submissions(listing)}
    return _match(study, platform, read_at, listings, list(submissions.values()), entries)


def reread_own_side(records: Records) -> Records:
    """The records after our own side has changed, without asking the platform again."""
    return _match(
        records.study,
        records.platform,
        records.read_at,
        records.listings,
        records.submissions,
        records.ledger.entries(),
    )


def _match(
    study: Study,
    platform: Platform,
    read_at: float,
    listings: list[Listing],
    submissions: list[Submission],
    entries: list[LedgerEntry],
) -> Records:
    accounts = read_accounts(study, entries)
    if not platform.keeps_records:
        submissions = [
            _submission_from_session(each.person, each, platform) for each in accounts.values() if each.person
        ]
    for submission in submissions:
        payee = study.keys.payee(submission.person)
        account = accounts.setdefault(payee, Account(payee))
        account.person = submission.person
        account.submissions.append(submission)
    return Records(study, platform, Ledger(study), read_at, listings, submissions, accounts, entries)


def read_accounts(
    study: Study, entries: Iterable[LedgerEntry], sessions: Iterable[SessionSummary] = ()
) -> dict[str, Account]:
    """Our side alone, by payee. A caller that has just read the `sessions` may pass them."""
    accounts = {}
    for session in sessions or study.sessions():
        if session.person:
            payee = study.keys.payee(session.person)
            accounts[payee] = Account(payee, session.person, session, completed=session.completed_at is not None)
    with study.database.read() as db:
        for payee, person in db.execute(select(Completion.payee, Completion.person)):
            accounts.setdefault(payee, Account(payee, person)).completed = True
    for entry in entries:
        if entry.payee:
            accounts.setdefault(entry.payee, Account(entry.payee)).entries.append(entry)
    return accounts


def _submission_from_session(person: str, account: Account, platform: Platform) -> Submission:
    """Where the platform shows us no records, the session stands in for one."""
    unfinished = (
        SubmissionStatus.ACTIVE
        if account.session and account.session.outcome == "in progress"
        else SubmissionStatus.TIMED_OUT
    )
    status = SubmissionStatus.SUBMITTED if account.completed else unfinished
    return Submission(person, attempt="", listing="", status=status, reward=platform.reward)
