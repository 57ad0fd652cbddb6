"""One reconciliation of the platform's records with ours."""

from collections import Counter
from dataclasses import dataclass

from retouchlab_server.recruiting.accounting.budget import budget_left
from retouchlab_server.recruiting.accounting.durations import median_minutes
from retouchlab_server.recruiting.accounting.mismatches import Mismatch, find_mismatches
from retouchlab_server.recruiting.accounting.records import Records
from retouchlab_server.recruiting.accounting.session_updates import free_places
from retouchlab_server.recruiting.buying.shortfall import Shortfall, find_shortfall
from retouchlab_server.recruiting.payments.owed import Payment, floor_top_ups, unpaid
from retouchlab_server.recruiting.platforms.base import Listing, ListingState
from retouchlab_server.recruiting.tables import IN_DOUBT, LedgerEntry


@dataclass(frozen=True)
class SyncReport:
    """Where recruiting stands. Amounts are minor units."""

    state: str
    currency: str
    listings: list[Listing]
    full_listings: set[str]
    submissions: dict[str, int]
    completed: int
    places_freed: int
    shortfall: Shortfall
    mismatches: list[Mismatch]
    unpaid: list[Payment]
    unknown: list[LedgerEntry]
    committed: int
    budget_left: int | None
    median_minutes: float | None
    below_floor: int


def sync(records: Records, screen: str = "default") -> SyncReport:
    """Free the places of people who gave up on the platform, and report. Moves no money."""
    places_freed = free_places(records)
    floor = records.platform.hourly_floor
    return SyncReport(
        state=records.study.state(),
        currency=records.platform.currency,
        listings=records.listings,
        full_listings={
            each.id for each in records.listings if each.state is ListingState.ENDED and not records.was_stopped(each)
        },
        submissions=dict(Counter(str(submission.status) for submission in records.submissions)),
        completed=len(records.completed),
        places_freed=places_freed,
        shortfall=find_shortfall(records, screen),
        mismatches=find_mismatches(records),
        unpaid=unpaid(records),
        unknown=[entry for entry in records.entries if entry.state in IN_DOUBT],
        committed=records.committed,
        budget_left=budget_left(records),
        median_minutes=median_minutes(records),
        below_floor=len(floor_top_ups(records, floor)) if floor else 0,
    )
