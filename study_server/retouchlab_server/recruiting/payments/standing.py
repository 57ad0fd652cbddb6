"""Who is paid, owed and waiting, by our own records. The platform is not asked, and nothing is written."""

from dataclasses import dataclass
from typing import Literal

from retouchlab_server.recruiting.accounting.accounts import Account
from retouchlab_server.recruiting.accounting.balances import balance_of, pays_people
from retouchlab_server.recruiting.accounting.ledger import Ledger
from retouchlab_server.recruiting.accounting.records import read_accounts
from retouchlab_server.recruiting.tables import SENDABLE, TOWARD_REWARD, PaymentState
from retouchlab_server.study import Study
from retouchlab_server.study.summaries import SessionSummary

Stage = Literal["owed", "waiting", "paid"]
STAGES: tuple[Stage, ...] = ("owed", "waiting", "paid")


@dataclass(frozen=True, slots=True)
class Standing:
    """One person's money in minor units, by stage. It is `waiting` from when it is sent until it is seen to arrive.

    A stage can hold nothing, as with course credit. `observer` is None once their session or their id is gone.
    """

    observer: str | None
    completed_at: float | None
    amounts: dict[Stage, int]

    @property
    def stage(self) -> Stage:
        """The one that most needs the researcher."""
        return min(self.amounts, key=STAGES.index)


def standings(study: Study, sessions: list[SessionSummary]) -> list[Standing]:
    """Everyone who has earned or been sent anything. Those who are owed come first."""
    accounts = read_accounts(study, Ledger(study).peek(), sessions).values()
    found = [standing for account in accounts if (standing := standing_of(study, account)).amounts]
    return sorted(found, key=lambda standing: STAGES.index(standing.stage))


def standing_of(study: Study, account: Account) -> Standing:
    """Their reward and every other payment."""
    amounts: dict[Stage, int] = {}
    balance = balance_of(account, study.settings.recruiting)
    if pays_people(study) and account.completed and not (balance.is_settled or balance.is_in_doubt):
        amounts["owed"] = balance.outstanding
    for entry in account.entries:
        if entry.state not in SENDABLE:
            stage: Stage = "paid" if entry.state == PaymentState.PAID else "waiting"
        elif entry.kind in TOWARD_REWARD and (account.completed or balance.is_settled):
            continue  # The balance has counted it.
        else:
            stage = "owed"
        amounts[stage] = amounts.get(stage, 0) + entry.amount
    session = account.session
    return Standing(session.observer if session else None, session.completed_at if session else None, amounts)
