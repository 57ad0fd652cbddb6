"""Pools that we cannot pay through: a payment is a row in a payout file, which the researcher acts on."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from retouchlab_server.recruiting.admission.base import Admission, Entrant
from retouchlab_server.recruiting.clients.calls import PlatformError
from retouchlab_server.recruiting.money import decimal_text, percent_of
from retouchlab_server.recruiting.platforms.base import Payout, Platform, Transfer

CONNECT_HOURLY_FLOOR = 750
CONNECT_FEE_PERCENT = 25


class ByHand(Platform):
    """A lab's own participants, CloudResearch Connect, or any other pool reached by link."""

    def __init__(self, admission: Admission, folder: Path) -> None:
        super().__init__(admission)
        self._folder = folder
        is_connect = self.settings.platform == "connect"
        self.name = "CloudResearch Connect" if is_connect else "a link"
        self._fee_percent = self.settings.link.fee_percent or (CONNECT_FEE_PERCENT if is_connect else 0)

    @property
    def hourly_floor(self) -> int:
        return CONNECT_HOURLY_FLOOR if self.settings.platform == "connect" else 0

    def cost(self, reward: int, places: int) -> int:
        return places * (reward + percent_of(reward, self._fee_percent))

    def approvals(self, payouts: Sequence[Payout]) -> list[Transfer]:
        return self.bonuses(payouts, "Completed the study")

    def bonuses(self, payouts: Sequence[Payout], reason: str) -> list[Transfer]:
        cost = sum(self.cost(payout.amount, 1) for payout in payouts)
        return [Transfer(payouts, cost, partial(self._write, payouts, reason))] if payouts else []

    def _write(self, payouts: Sequence[Payout], reason: str, token: str) -> Path:
        import pandas as pd

        from retouchlab_inputs.spreadsheets import write_csv

        rows = [
            {
                "participant": payout.submission.person,
                "amount": decimal_text(payout.amount),
                "currency": self.settings.currency,
                "reason": reason,
                "code": self.admission.exit("completed", Entrant(payout.submission.person)).code,
            }
            for payout in payouts
        ]
        path = self._folder / f"{datetime.now(UTC):%Y-%m-%d-%H%M%S}-{token[:8]}.csv"
        try:
            write_csv(pd.DataFrame(rows), path)
        except OSError as error:
            raise PlatformError(f"Cannot write {path}: {error.strerror}.") from None
        return path
