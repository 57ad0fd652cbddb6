"""Buying places: the first wave, and top-ups within the budget."""

from dataclasses import dataclass

from retouchlab_inputs.errors import InputError, counted
from retouchlab_server.recruiting.accounting.budget import check_budget
from retouchlab_server.recruiting.accounting.records import Records
from retouchlab_server.recruiting.buying.shortfall import Shortfall
from retouchlab_server.recruiting.clients.calls import OutcomeUnknown
from retouchlab_server.recruiting.money import format_money
from retouchlab_server.recruiting.payments.fair_pay import check_pay
from retouchlab_server.recruiting.platforms.base import ListingState, Order
from retouchlab_server.recruiting.readiness import RESTART, check_ready
from retouchlab_server.recruiting.tables import IN_DOUBT, PaymentKind, PaymentState
from retouchlab_server.study.administration import reopen_places
from retouchlab_server.study.launch import awaits_restart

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


def plan_purchase(records: Records, shortfall: Shortfall, places: int) -> Purchase:
    """Check everything that can be checked, and price the places."""
    platform = records.platform
    if awaits_restart(records.study):
        raise InputError(
            "The protocol or enrolment.ratings_per_pair in study.toml is not the one being served, so the wrong number "
            f"of places would be bought. {RESTART}"
        )
    if not places:
        return Purchase([], shortfall.to_replace)
    if places > shortfall.to_buy:
        raise InputError(
            f"The study has room for {counted(shortfall.to_buy, 'more place')} beyond those on offer, so the rest of "
            f"{places} would find it full. Ask for fewer, or raise enrolment.ratings_per_pair."
        )
    growing = [each for each in records.published if each.is_current and each.state is not ListingState.PAUSED]
    orders = platform.orders(
        records.listings, [each for each in growing if not records.has_lapsed_places(each)], places
    )
    purchase = Purchase(orders, shortfall.to_replace)
    check_pay(records)
    check_ready(records.study)
    _check_listings(records)
    check_budget(records, purchase.cost)
    if (funds := platform.funds()) is not None and purchase.cost > funds:
        cost, balance = (format_money(each, platform.currency) for each in (purchase.cost, funds))
        raise InputError(f"That costs {cost}, and your {platform.name} account holds {balance}. Add funds there first.")
    return purchase


def buy(records: Records, purchase: Purchase) -> list[str]:
    """Place the orders and return the listings' ids.

    An order is keyed by the number of places bought before it, so two commands that saw the same need make one order.
    """
    reopen_places(records.study, purchase.to_replace)
    bought, service, listings = records.places_bought, records.platform.service, []
    for order in purchase.orders:
        details = {"label": service, "amount": order.places * records.platform.reward, "cost": order.cost}
        entry = records.ledger.new_entry(PaymentKind.PLACES, "", f"{service} {bought}", baseline=bought, **details)
        try:
            listings.append(records.ledger.spend([entry], order.send, PaymentState.PAID))
        except InputError as error:
            so_far = (
                f" Before that, {bought - records.places_bought} of {purchase.places} were bought." if listings else ""
            )
            raise InputError(f"{error}{so_far}{f' {SETTLE}' if isinstance(error, OutcomeUnknown) else ''}") from None
        bought += order.places
    return listings


def _check_listings(records: Records) -> None:
    for entry in records.entries:
        if entry.kind == PaymentKind.PLACES and entry.state in IN_DOUBT and entry.label == records.platform.service:
            raise InputError(
                f"An earlier order for places has an unknown outcome. If {records.platform.name} does not show them, "
                f"run `retouchlab recruit resolve STUDY {entry.key[:8]} --not-paid`, then order again."
            )
    if any(listing.state is ListingState.PAUSED and records.on_offer(listing) for listing in records.published):
        raise InputError(
            f"Places on {records.platform.name} are paused or expired. Use `retouchlab recruit resume` first."
        )
