"""One reconciliation of the platform's records with ours."""

from collections import Counter
from dataclasses import dataclass

from retouchlab_server.recruiting import dues
from retouchlab_server.recruiting.books import Books
from retouchlab_server.recruiting.buying import budget_left
from retouchlab_server.recruiting.demand import Demand, find_demand
from retouchlab_server.recruiting.mismatches import Mismatch, find_mismatches
from retouchlab_server.recruiting.platforms.base import Listing, ListingState
from retouchlab_server.recruiting.session_updates import free_places
from retouchlab_server.recruiting.tables import IN_DOUBT, Entry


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
    demand: Demand
    mismatches: list[Mismatch]
    unpaid: list[dues.Due]
    unknown: list[Entry]
    committed: int
    budget_left: int | None
    median_minutes: float | None
    below_floor: int


def sync(books: Books, screen: str = "default") -> SyncReport:
    """Free the places of people who gave up on the platform, and report. Moves no money."""
    places_freed = free_places(books)
    floor = books.platform.hourly_floor
    return SyncReport(
        state=books.study.state(),
        currency=books.platform.currency,
        listings=books.listings,
        full_listings={
            each.id for each in books.listings if each.state is ListingState.ENDED and not books.was_stopped(each)
        },
        submissions=dict(Counter(str(submission.status) for submission in books.submissions)),
        completed=len(books.completed),
        places_freed=places_freed,
        demand=find_demand(books, screen),
        mismatches=find_mismatches(books),
        unpaid=dues.unpaid(books),
        unknown=[entry for entry in books.entries if entry.state in IN_DOUBT],
        committed=books.committed,
        budget_left=budget_left(books),
        median_minutes=dues.median_minutes(books),
        below_floor=len(dues.floor_top_ups(books, floor)) if floor else 0,
    )
