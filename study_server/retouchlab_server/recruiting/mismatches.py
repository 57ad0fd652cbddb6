"""Every way in which the platform's records and ours can disagree, with the cure."""

from collections.abc import Iterator
from dataclasses import dataclass

from retouchlab_inputs.errors import InputError, listed
from retouchlab_server.recruiting.accounts import GAVE_UP, Account
from retouchlab_server.recruiting.books import Books
from retouchlab_server.recruiting.platforms.base import Status, Submission
from retouchlab_server.recruiting.settling import BONUS_DELAY_SECONDS
from retouchlab_server.recruiting.tables import State

EXPLANATIONS = {
    "submitted_unfinished": "Submitted without completing. Use `recruit ask-return` or `approve --participant`: "
    "left alone, the platform approves it in the end.",
    "return_pending": "Did not complete, and was asked to return the submission but has not yet.",
    "approved_unfinished": "Approved on the platform without a completed session here.",
    "finished_unsubmitted": "Completed, but has not submitted on the platform.",
    "finished_gave_up": "Completed, but returned or timed out on the platform. `recruit approve` pays by bonus.",
    "finished_rejected": "Completed, but rejected on the platform. Overturn that there.",
    "submitted_twice": "Has more than one submission, and only one session. We approve one at most.",
    "paid_another_way": "The ledger has the reward as paid another way, so this submission would pay it again.",
    "bonus_missing": "The platform accepted a bonus over an hour ago and does not show it. See `recruit ledger`.",
    "unusual_status": "Has a status on the platform that we do not act on. Review it there.",
}


@dataclass(frozen=True)
class Mismatch:
    """One disagreement about one person."""

    participant: str
    kind: str
    explanation: str


def find_mismatches(books: Books) -> list[Mismatch]:
    """All disagreements. There are none where the platform shows us no records."""
    if not books.platform.keeps_records:
        return []
    return [
        Mismatch(account.name, kind, EXPLANATIONS[kind])
        for account in books.accounts.values()
        for kind in (*_about_the_work(account), *_about_the_money(account, books.read_at))
    ]


def returnable(books: Books, accounts: list[Account] | None = None) -> list[Submission]:
    """The open submissions of these people, or else those made without completing, if not asked back before."""
    if accounts is None:
        accounts = [each for each in books.accounts.values() if each.status is Status.SUBMITTED and not each.completed]
    elif owed := [each.name for each in accounts if each.completed and not each.is_rewarded]:
        raise InputError(f"Completed work is paid, and {listed(owed)} completed the study. Use `recruit approve`.")
    submissions = (submission for account in accounts for submission in account.submissions)
    return [
        each for each in submissions if each.status in (Status.ACTIVE, Status.SUBMITTED) and not each.return_requested
    ]


def _about_the_work(account: Account) -> Iterator[str]:
    if account.status is Status.OTHER:
        yield "unusual_status"
    elif not account.completed:
        if account.status is Status.APPROVED:
            yield "approved_unfinished"
        elif account.submission and account.status is Status.SUBMITTED:
            yield "return_pending" if account.submission.return_requested else "submitted_unfinished"
    elif not account.is_rewarded:
        if account.status in (None, Status.ACTIVE):
            yield "finished_unsubmitted"
        elif account.status in GAVE_UP:
            yield "finished_gave_up"
        elif account.status is Status.REJECTED:
            yield "finished_rejected"


def _about_the_money(account: Account, now: float) -> Iterator[str]:
    payable = [each for each in account.submissions if each.status in (Status.SUBMITTED, Status.APPROVED)]
    if len(payable) > 1:
        yield "submitted_twice"
    reward = account.reward
    was_paid = payable and account.is_rewarded
    if reward and was_paid and reward.updated_at < now and (reward.as_bonus or account.status is Status.SUBMITTED):
        yield "paid_another_way"
    if any(entry.state == State.ACCEPTED and entry.updated_at < now - BONUS_DELAY_SECONDS for entry in account.entries):
        yield "bonus_missing"
