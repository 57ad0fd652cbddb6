"""What the budget still covers."""

from bisect import bisect_right

from retouchlab_inputs.errors import InputError
from retouchlab_server.recruiting.accounting.records import Records
from retouchlab_server.recruiting.money import format_money, to_minor


def budget_left(records: Records) -> int | None:
    """What remains of the budget, if there is one."""
    budget = to_minor(records.platform.settings.budget)
    return max(0, budget - records.committed) if budget else None


def check_budget(records: Records, cost: int) -> None:
    """Refuse an optional spend that the budget does not cover. Pay that is owed is never checked against it."""
    if (left := budget_left(records)) is not None and cost > left:
        currency = records.platform.currency
        raise InputError(
            f"That costs {format_money(cost, currency)}, and {format_money(left, currency)} of the budget is left. "
            "Ask for less, or raise recruiting.budget. Nothing was spent."
        )


def affordable(records: Records, places: int) -> int:
    """As many of these places as the budget covers."""
    left, platform = budget_left(records), records.platform
    if left is None or platform.cost(platform.reward, places) <= left:
        return places
    return bisect_right(range(1, places), left, key=lambda count: platform.cost(platform.reward, count))
