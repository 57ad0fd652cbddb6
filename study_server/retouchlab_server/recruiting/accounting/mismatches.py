"""Every way in which the platform's records and ours can disagree, with the cure."""

from collections.abc import Iterator
from dataclasses import dataclass

from retouchlab_server.recruiting.accounting.accounts import GAVE_UP, Account
from retouchlab_server.recruiting.accounting.balances import Balance
from retouchlab_server.recruiting.accounting.reconciling import BONUS_DELAY_SECONDS
from retouchlab_server.recruiting.accounting.records import Records
from retouchlab_server.recruiting.platforms.base import SubmissionStatus
from retouchlab_server.recruiting.tables import PaymentState

MAY_BE_APPROVED = (SubmissionStatus.SUBMITTED, SubmissionStatus.ACTIVE, SubmissionStatus.TIMED_OUT)
EXPLANATIONS = {
    "submitted_unfinished": "Submitted without completing. Use `recruit ask-return` or `approve --participant`: "
    "left alone, the platform approves it in the end.",
    "return_pending": "Did not complete, and was asked to return the submission but has not yet.",
    "approved_unfinished": "Approved on the platform without a completed session here.",
    "finished_unsubmitted": "Completed, but has not submitted on the platform.",
    "finished_gave_up": "Completed, but returned or timed out on the platform. `recruit approve` pays them.",
    "finished_rejected": "Completed, but rejected on the platform. Overturn that there.",
    "submitted_twice": "Has more than one submission, and only one session. We approve one at most.",
    "paid_another_way": "Has had the reward, or part of it, separately, so this submission would pay it again. Use "
    "`recruit ask-return`.",
    "overpaid": "Has had more than the reward, through an approval that was not ours.",
    "bonus_missing": "The platform accepted a bonus over an hour ago and does not show it. See `recruit ledger`.",
    "unusual_status": "Has a status on the platform that we do not act on. Review it there.",
}


@dataclass(frozen=True)
class Mismatch:
    """One disagreement about one person."""

    participant: str
    kind: str
    explanation: str


def find_mismatches(records: Records) -> list[Mismatch]:
    """All disagreements. There are none where the platform shows us no records."""
    if not records.platform.keeps_records:
        return []
    return [
        Mismatch(account.name, kind, EXPLANATIONS[kind])
        for account in records.accounts.values()
        for balance in [records.balance(account)]
        for kind in (*_about_the_work(account, balance), *_about_the_money(account, balance, records.read_at))
    ]


def _about_the_work(account: Account, balance: Balance) -> Iterator[str]:
    if account.status is SubmissionStatus.OTHER:
        yield "unusual_status"
    elif not account.completed:
        if account.status is SubmissionStatus.APPROVED:
            yield "approved_unfinished"
        elif account.submission and account.status is SubmissionStatus.SUBMITTED:
            yield "return_pending" if account.submission.return_requested else "submitted_unfinished"
    elif not balance.is_settled:
        if account.status in (None, SubmissionStatus.ACTIVE):
            yield "finished_unsubmitted"
        elif account.status in GAVE_UP:
            yield "finished_gave_up"
        elif account.status is SubmissionStatus.REJECTED:
            yield "finished_rejected"


def _about_the_money(account: Account, balance: Balance, now: float) -> Iterator[str]:
    if sum(each.status in (SubmissionStatus.SUBMITTED, SubmissionStatus.APPROVED) for each in account.submissions) > 1:
        yield "submitted_twice"
    if balance.paid_separately and any(each.status in MAY_BE_APPROVED for each in balance.would_overpay):
        yield "paid_another_way"
    if balance.received > balance.reward:
        yield "overpaid"
    if any(
        entry.state == PaymentState.ACCEPTED and entry.updated_at < now - BONUS_DELAY_SECONDS
        for entry in account.entries
    ):
        yield "bonus_missing"
