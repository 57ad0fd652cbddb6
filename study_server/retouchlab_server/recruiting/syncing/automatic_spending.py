"""What a sync may spend without asking each time."""

from retouchlab_inputs.errors import InputError, counted
from retouchlab_inputs.options import refuse_options
from retouchlab_server.recruiting.accounting.balances import rewards_are_owed
from retouchlab_server.recruiting.accounting.budget import affordable
from retouchlab_server.recruiting.accounting.records import Records
from retouchlab_server.recruiting.buying.purchases import buy, plan_purchase
from retouchlab_server.recruiting.buying.shortfall import find_shortfall
from retouchlab_server.recruiting.money import format_money, to_minor
from retouchlab_server.recruiting.payments.owed import rewards
from retouchlab_server.recruiting.payments.paying import pay, plan_payments
from retouchlab_server.recruiting.platforms.base import Platform, SubmissionStatus
from retouchlab_server.recruiting.tables import PaymentKind
from retouchlab_server.storage.models import State
from retouchlab_server.study.administration import reopen_places


def describe_spending(platform: Platform, *, approve: bool, top_up: bool) -> str:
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
            raise InputError("Topping up without asking needs a limit. Set recruiting.budget in study.toml.")
        parts.append(f"buy places until {format_money(budget, currency)} is committed in all, fees included")
    return ", and ".join(parts)


def approve_submitted(records: Records) -> list[str]:
    """Approve completed work. Paying someone who returned or timed out costs extra, and is left to `approve`."""
    submitted = [account for account in records.completed if account.status is SubmissionStatus.SUBMITTED]
    plan = plan_payments(records, [payment for payment in rewards(records, submitted) if not payment.obstacle])
    result = pay(records, plan)
    lines = [f"Approved {counted(len(result.paid), 'participant')}."] if result.paid else []
    lines += [f"Pay the people listed in {path}." for path in result.files]
    return lines + [f"{payment.name} may be unpaid: {payment.obstacle}" for payment in result.unpaid + result.unknown]


def top_up_places(records: Records, screen: str) -> list[str]:
    """Buy the places that are needed: no more than the first wave until it has completed, and none after a halt."""
    settings, shortfall = records.platform.settings, find_shortfall(records, screen)
    if (
        shortfall.on_offer > shortfall.unfilled
    ):  # The platform offers a timed-out finisher's place again: put it to use.
        reopen_places(records.study, shortfall.to_replace)
    missing = settings.first_wave - sum(bool(account.submission) for account in records.completed)
    wanted = min(shortfall.to_buy, missing - shortfall.on_offer) if missing > 0 else shortfall.to_buy
    if wanted <= 0 or not records.published or records.study.state() != State.OPEN:
        return []
    if _was_stopped_there(records):
        return [f"No top-up: the study was stopped on {records.platform.name}. `recruit top-up` starts it again."]
    if not (places := affordable(records, wanted)):
        return [f"No top-up: the budget is spent, with {counted(shortfall.to_buy, 'place')} still to buy."]
    purchase = plan_purchase(records, shortfall, places)
    buy(records, purchase)
    return [f"Bought {counted(places, 'place')} for {format_money(purchase.cost, records.platform.currency)}."]


def _was_stopped_there(records: Records) -> bool:
    """Whether the latest listing was stopped or, if we cannot tell which that is, any."""
    orders = [entry for entry in records.entries if entry.kind == PaymentKind.PLACES]
    latest = max(orders, key=lambda entry: entry.baseline).listing if orders else ""
    return any(records.was_stopped(listing) and latest in ("", listing.id) for listing in records.published)
