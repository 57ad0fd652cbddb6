"""Buying places: the first wave, and top-ups within the budget."""

from bisect import bisect_right
from dataclasses import dataclass

from retouchlab_inputs.errors import InputError, counted
from retouchlab_server.administration import reopen_places
from retouchlab_server.launch import awaits_restart
from retouchlab_server.recruiting.books import Books
from retouchlab_server.recruiting.checks import check_pay, check_ready
from retouchlab_server.recruiting.demand import Demand
from retouchlab_server.recruiting.money import format_money, to_minor
from retouchlab_server.recruiting.platforms.base import ListingState, Order
from retouchlab_server.recruiting.platforms.calls import OutcomeUnknown
from retouchlab_server.recruiting.tables import IN_DOUBT, Kind, State

SETTLE = "`retouchlab recruit sync` will show whether the places were bought."


@dataclass(frozen=True)
class Purchase:
    """Places that would be bought, and the excluded observers whom some of them replace. Planning spends nothing."""

    orders: list[Order]
    to_replace: list[str]

    @property
    def places(self) -> int:
        """How many."""
        return sum(order.places for order in self.orders)

    @property
    def cost(self) -> int:
        """Their cost, fees included."""
        return sum(order.cost for order in self.orders)


def budget_left(books: Books) -> int | None:
    """What remains of the budget, if there is one."""
    budget = to_minor(books.platform.settings.budget)
    return max(0, budget - books.committed) if budget else None


def check_budget(books: Books, cost: int) -> None:
    """Refuse an optional spend that the budget does not cover. Pay that is owed is never checked against it."""
    if (left := budget_left(books)) is not None and cost > left:
        currency = books.platform.currency
        raise InputError(
            f"That costs {format_money(cost, currency)}, and {format_money(left, currency)} of the budget is left. "
            "Ask for less, or raise recruiting.budget. Nothing was spent."
        )


def affordable(books: Books, places: int) -> int:
    """As many of these places as the budget covers."""
    left, platform = budget_left(books), books.platform
    if left is None or platform.cost(platform.reward, places) <= left:
        return places
    return bisect_right(range(1, places), left, key=lambda count: platform.cost(platform.reward, count))


def plan_purchase(books: Books, demand: Demand, places: int) -> Purchase:
    """Check everything that can be checked, and price the places."""
    platform = books.platform
    if awaits_restart(books.study):
        raise InputError(
            "The protocol or enrolment.ratings_per_pair in study.toml is not the one being served, so the wrong number "
            "of places would be bought. Restart the server."
        )
    if not places:
        return Purchase([], demand.to_replace)
    if places > demand.to_buy:
        raise InputError(
            f"The study has room for {counted(demand.to_buy, 'more place')} beyond those on offer, so the rest of "
            f"{places} would find it full. Ask for fewer, or raise enrolment.ratings_per_pair."
        )
    growing = [each for each in books.published if each.is_current and each.state is not ListingState.PAUSED]
    orders = platform.orders(books.listings, [each for each in growing if not books.has_lapsed_places(each)], places)
    purchase = Purchase(orders, demand.to_replace)
    check_pay(books)
    check_ready(books.study)
    _check_listings(books)
    check_budget(books, purchase.cost)
    if (funds := platform.funds()) is not None and purchase.cost > funds:
        cost, balance = (format_money(each, platform.currency) for each in (purchase.cost, funds))
        raise InputError(f"That costs {cost}, and your {platform.name} account holds {balance}. Add funds there first.")
    return purchase


def buy(books: Books, purchase: Purchase) -> list[str]:
    """Place the orders and return the listings' ids.

    An order is keyed by the number of places bought before it, so two commands that saw the same need make one order.
    """
    reopen_places(books.study, purchase.to_replace)
    bought, service, listings = books.places_bought, books.platform.service, []
    for order in purchase.orders:
        details = {"label": service, "amount": order.places * books.platform.reward, "cost": order.cost}
        entry = books.ledger.draw_up(Kind.PLACES, "", f"{service} {bought}", baseline=bought, **details)
        try:
            listings.append(books.ledger.spend([entry], order.send, State.PAID))
        except InputError as error:
            so_far = (
                f" Before that, {bought - books.places_bought} of {purchase.places} were bought." if listings else ""
            )
            raise InputError(f"{error}{so_far}{f' {SETTLE}' if isinstance(error, OutcomeUnknown) else ''}") from None
        bought += order.places
    return listings


def _check_listings(books: Books) -> None:
    for entry in books.entries:
        if entry.kind == Kind.PLACES and entry.state in IN_DOUBT and entry.label == books.platform.service:
            raise InputError(
                f"An earlier order for places has an unknown outcome. If {books.platform.name} does not show them, "
                f"run `retouchlab recruit resolve STUDY {entry.key[:8]} --not-paid`, then order again."
            )
    if any(listing.state is ListingState.PAUSED and books.on_offer(listing) for listing in books.published):
        raise InputError(
            f"Places on {books.platform.name} are paused or expired. Use `retouchlab recruit resume` first."
        )
