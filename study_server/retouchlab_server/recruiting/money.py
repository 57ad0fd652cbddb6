"""Money as whole minor units (cents, pence). Decimals exist only where people type or platforms ask for them."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate, pairwise

from retouchlab_inputs.errors import InputError
from retouchlab_server.settings.recruiting import TYPED_AMOUNT


def to_minor(amount: Decimal | str) -> int:
    """Convert an exact amount of at most two decimals, such as 4.50, to 450."""
    return int(Decimal(amount) * 100)


def parse_amount(text: str) -> int:
    """Read a typed amount. `1,500` could mean two things, so it is refused along with any third decimal."""
    match = re.fullmatch(f"[$£€]? ?({TYPED_AMOUNT})", text.strip())
    if not match or not (minor := to_minor(match[1].replace(",", "."))):
        raise InputError(f"{text!r} is not an amount. Write it above zero with at most two decimals, such as 1.50.")
    return minor


def decimal_text(minor: int) -> str:
    """Write 450 as `4.50`, the form that Mechanical Turk and Prolific's bonus rows take."""
    return str(Decimal(minor).scaleb(-2))


def format_money(minor: int, currency: str) -> str:
    """Write an amount for people, such as `GBP 1,204.50`."""
    return f"{currency} {Decimal(minor).scaleb(-2):,}"


def percent_of(minor: int, percent: int | Decimal) -> int:
    """A percentage of an amount, with halves rounded up as platforms round their fees."""
    return math.floor(minor * Fraction(percent) / 100 + Fraction(1, 2))


def pay_for_time(hourly: int, minutes: float) -> int:
    """The least pay that reaches an hourly rate. Time is counted in whole seconds."""
    return math.ceil(Fraction(hourly * round(minutes * 60), 3600))


def pro_rata(reward: int, done: int, total: int) -> int:
    """The share of a reward earned by part of a session, rounded in the participant's favour."""
    return math.ceil(Fraction(reward * min(done, total), total))


def apportion(total: int, weights: Sequence[int]) -> list[int]:
    """Split a total in proportion to weights, losing no cent."""
    whole = sum(weights) or 1
    marks = [total * reached // whole for reached in accumulate(weights[:-1])]
    return [end - start for start, end in pairwise([0, *marks, total])]
