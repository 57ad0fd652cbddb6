"""The platform's records and ours, read together and matched by person."""

import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import select

from retouchlab_inputs.errors import InputError, listed
from retouchlab_server.recruiting.accounts import Account
from retouchlab_server.recruiting.entry import open_gate
from retouchlab_server.recruiting.ledger import Ledger
from retouchlab_server.recruiting.platforms.base import Listing, ListingState, Platform, Status, Submission
from retouchlab_server.recruiting.tables import SENDABLE, Completion, Entry, Kind
from retouchlab_server.study import Study

PAYOUTS_FOLDER = "payouts"


def open_platform(study: Study) -> Platform:
    """The study's platform. Each client is imported only when it is needed."""
    settings = study.settings.recruiting
    gate = open_gate(settings, study.secret)
    match settings.platform:
        case "prolific":
            from retouchlab_server.recruiting.platforms.prolific import Prolific

            return Prolific(gate)
        case "mturk":
            from retouchlab_server.recruiting.platforms.mturk import MTurk

            return MTurk(gate)
        case "sona":
            from retouchlab_server.recruiting.platforms.sona import Sona

            return Sona(gate)
        case _:
            from retouchlab_server.recruiting.platforms.by_hand import ByHand

            return ByHand(gate, study.folder / PAYOUTS_FOLDER)


@dataclass(frozen=True)
class Books:
    """Both sides' records at one moment."""

    study: Study
    platform: Platform
    ledger: Ledger
    read_at: float
    listings: list[Listing]
    submissions: list[Submission]
    accounts: dict[str, Account]
    entries: list[Entry]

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

    def spare(self, listing: Listing) -> int:
        """A listing's places that could still bring a completed session."""
        return max(0, listing.places - self._used[listing.id])

    def was_stopped(self, listing: Listing) -> bool:
        """Whether a listing ended before it was full."""
        return listing.state is ListingState.ENDED and self._held[listing.id] < listing.places

    def reward_for(self, account: Account) -> int:
        """What this person was promised, which today's settings may no longer say."""
        promised = (
            each.reward for each in self.listings if account.submission and each.id == account.submission.listing
        )
        return next(promised, self.platform.reward)

    def find(self, people: Iterable[str]) -> list[Account]:
        """The accounts of these people, each once."""
        by_name = {account.name: account for account in self.accounts.values()}
        found = {
            name: by_name.get(name) or self.accounts.get(self.ledger.payee(name)) for name in map(str.strip, people)
        }
        if strangers := [name for name, account in found.items() if account is None]:
            raise InputError(f"Nobody in this study has the id {listed(strangers)}. Nothing was done.")
        return list({account.payee: account for account in found.values() if account}.values())

    @cached_property
    def committed(self) -> int:
        """Everything spent, or set aside for places on offer, fees included."""
        places: Counter[int] = Counter()
        for listing in self.published:
            places[listing.reward] += self._held[listing.id] if self.was_stopped(listing) else listing.places
        apart = (entry for entry in self.entries if entry.as_bonus or not self.platform.keeps_records)
        return sum(self.platform.cost(reward, count) for reward, count in places.items()) + sum(
            entry.cost for entry in apart if entry.state not in SENDABLE
        )

    @cached_property
    def _held(self) -> Counter[str]:
        holding = (Status.ACTIVE, *self.platform.uses_up_place)
        return Counter(each.listing for each in self.submissions if each.status in holding)

    @cached_property
    def _used(self) -> Counter[str]:
        return Counter(
            each.listing
            for each in self.submissions
            if each.status in self.platform.uses_up_place
            and not (each.return_requested and each.status is Status.SUBMITTED)
        )


def known_listings(entries: Iterable[Entry], platform: Platform) -> set[str]:
    """The ids of the listings that the ledger bought on this service."""
    return {each.listing for each in entries if each.kind == Kind.PLACES and each.label == platform.service} - {""}


def read_books(study: Study, platform: Platform) -> Books:
    """Read the platform before the sessions, so that nobody is seen to have submitted before they finished."""
    read_at = time.time()
    ledger = Ledger(study)
    entries = ledger.entries()
    listings = platform.listings(known_listings(entries, platform))
    published = (listing for listing in listings if listing.state is not ListingState.DRAFT)
    submissions = [submission for listing in published for submission in platform.submissions(listing)]
    accounts = read_accounts(study, ledger, entries)
    if not platform.keeps_records:
        submissions = [_imagine_submission(each.person, each) for each in accounts.values() if each.person]
    for submission in submissions:
        payee = ledger.payee(submission.person)
        account = accounts.setdefault(payee, Account(payee))
        account.person = submission.person
        account.submissions.append(submission)
    return Books(study, platform, ledger, read_at, listings, submissions, accounts, entries)


def read_accounts(study: Study, ledger: Ledger, entries: Iterable[Entry]) -> dict[str, Account]:
    """Our side alone, by payee."""
    accounts = {}
    for session in study.sessions():
        if session.person:
            payee = ledger.payee(session.person)
            accounts[payee] = Account(payee, session.person, session, completed=session.completed_at is not None)
    with study.database.read() as db:
        for payee, person in db.execute(select(Completion.payee, Completion.person)):
            accounts.setdefault(payee, Account(payee, person)).completed = True
    for entry in entries:
        if entry.payee:
            accounts.setdefault(entry.payee, Account(entry.payee)).entries.append(entry)
    return accounts


def _imagine_submission(person: str, account: Account) -> Submission:
    """Where the platform shows us no records, the session stands in for one."""
    unfinished = Status.ACTIVE if account.session and account.session.outcome == "in progress" else Status.TIMED_OUT
    return Submission(person, attempt="", listing="", status=Status.SUBMITTED if account.completed else unfinished)
