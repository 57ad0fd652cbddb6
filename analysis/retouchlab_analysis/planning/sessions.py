"""What observers cost."""

from dataclasses import dataclass
from math import ceil

from retouchlab_analysis.outcomes import Outcomes
from retouchlab_analysis.outcomes.flow import ANALYSED, PAID_BUT_LOST
from retouchlab_analysis.results.analysis import Analysis
from retouchlab_inputs.errors import InputError

PAPER_EXCLUDED = 0.095
_PAPER_MINUTES_PER_ITEM = 30 / 60


@dataclass(frozen=True)
class Pay:
    """What an observer earns in an hour, the platform's `fee` on top, and the share who are paid but excluded."""

    hourly_pay: float = 12
    fee: float = 0.333
    excluded_share: float = PAPER_EXCLUDED

    def __post_init__(self) -> None:
        if not 0 <= self.hourly_pay < 1e9:
            raise InputError("Pay must not be negative.")
        if not (0 <= self.fee <= 1 and 0 <= self.excluded_share < 1):
            raise InputError("The fee and the excluded share are fractions from 0 to 1: write 0.2 for 20%.")

    def bill(self, analysed: int, minutes: float) -> tuple[int, float, float]:
        """The observers to pay so that `analysed` are left, their hours, and the cost."""
        if not 0 < minutes < 1e6:
            raise InputError(f"A session's minutes must be above zero, not {minutes:g}.")
        observers = whole(analysed / (1 - self.excluded_share))
        hours = observers * minutes / 60
        return observers, hours, round(hours * self.hourly_pay * (1 + self.fee), 2)


def usual_pace(pilot: object) -> float:
    """Minutes for each item: a pilot's, or else those of Kee and Farid's study."""
    if isinstance(pilot, Analysis) and pilot.session_minutes:
        return pilot.session_minutes / float(pilot.kept.groupby("observer").size().median())
    return _PAPER_MINUTES_PER_ITEM


def usual_minutes(pilot: object) -> float | None:
    """The length of a session that ends in a questionnaire, if a pilot shows it."""
    return pilot.session_minutes if isinstance(pilot, Outcomes) else None


def usual_excluded_share(pilot: object) -> float:
    """A pilot's, or else that of Kee and Farid's study."""
    if isinstance(pilot, Outcomes) and pilot.compared:
        counts = next(iter(pilot.compared.values())).flow.sum()
        return float(1 - counts[ANALYSED] / counts.filter([*PAID_BUT_LOST, ANALYSED]).sum())
    return len(pilot.excluded) / pilot.n_observers if isinstance(pilot, Analysis) else PAPER_EXCLUDED


def whole(amount: float) -> int:
    """Round up, but not for the last bit of a float."""
    return ceil(amount * (1 - 1e-12))
