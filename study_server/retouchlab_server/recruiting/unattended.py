"""What a sync may spend without asking each time."""

from retouchlab_inputs.errors import InputError, counted
from retouchlab_inputs.options import refuse_options
from retouchlab_server.administration import reopen_places
from retouchlab_server.models import State
from retouchlab_server.recruiting import dues
from retouchlab_server.recruiting.balances import rewards_are_owed
from retouchlab_server.recruiting.books import Books
from retouchlab_server.recruiting.buying import affordable, buy, plan_purchase
from retouchlab_server.recruiting.demand import find_demand
from retouchlab_server.recruiting.money import format_money, to_minor
from retouchlab_server.recruiting.paying import pay, plan_payments
from retouchlab_server.recruiting.platforms.base import Platform, Status
from retouchlab_server.recruiting.tables import Kind


def describe_mandate(platform: Platform, *, approve: bool, top_up: bool) -> str:
    """What the researcher is asked to agree to, with its sums. Empty if nothing would be spent."""
    currency, budget, parts = platform.currency, to_minor(platform.settings.budget), []
    if not rewards_are_owed(platform.settings):
        refuse_options("nobody is paid while recruiting.reward is 0", approve=approve)
    if not platform.keeps_records:
        refuse_options(f"this study recruits through {platform.name}, where we cannot buy places", top_up=top_up)
    if approve:
        each = platform.cost(platform.reward, 1)
        parts.append("approve completed work" + (f" at {format_money(each, currency)} each with fees" if each else ""))
    if top_up:
        if not budget:
            raise InputError("Topping up unattended needs a limit. Set recruiting.budget in study.toml.")
        parts.append(f"buy places until {format_money(budget, currency)} is committed in all, fees included")
    return ", and ".join(parts)


def approve_submitted(books: Books) -> list[str]:
    """Approve completed work. Paying someone who returned or timed out costs extra, and is left to `approve`."""
    submitted = [account for account in books.completed if account.status is Status.SUBMITTED]
    plan = plan_payments(books, [due for due in dues.rewards(books, submitted) if not due.obstacle])
    result = pay(books, plan)
    lines = [f"Approved {counted(len(result.paid), 'participant')}."] if result.paid else []
    lines += [f"Pay the people listed in {path}." for path in result.files]
    return lines + [f"{due.name} may be unpaid: {due.obstacle}" for due in result.unpaid + result.unknown]


def top_up(books: Books, screen: str) -> list[str]:
    """Buy the places that are needed: no more than the first wave until it has completed, and none after a halt."""
    settings, demand = books.platform.settings, find_demand(books, screen)
    if demand.on_offer > demand.unfilled:  # The platform offers a timed-out finisher's place again: put it to use.
        reopen_places(books.study, demand.to_replace)
    missing = settings.first_wave - sum(bool(account.submission) for account in books.completed)
    wanted = min(demand.to_buy, missing - demand.on_offer) if missing > 0 else demand.to_buy
    if wanted <= 0 or not books.published or books.study.state() != State.OPEN:
        return []
    if _was_stopped_there(books):
        return [f"No top-up: the study was stopped on {books.platform.name}. `recruit top-up` starts it again."]
    if not (places := affordable(books, wanted)):
        return [f"No top-up: the budget is spent, with {counted(demand.to_buy, 'place')} still to buy."]
    purchase = plan_purchase(books, demand, places)
    buy(books, purchase)
    return [f"Bought {counted(places, 'place')} for {format_money(purchase.cost, books.platform.currency)}."]


def _was_stopped_there(books: Books) -> bool:
    """Whether the latest listing was stopped or, if we cannot tell which that is, any."""
    orders = [entry for entry in books.entries if entry.kind == Kind.PLACES]
    latest = max(orders, key=lambda entry: entry.baseline).listing if orders else ""
    return any(books.was_stopped(listing) and latest in ("", listing.id) for listing in books.published)
