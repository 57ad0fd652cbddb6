"""Asking people to return a submission, so that the platform will not pay it."""

from retouchlab_inputs.errors import InputError, listed
from retouchlab_server.locales import N_
from retouchlab_server.recruiting.accounting.accounts import Account
from retouchlab_server.recruiting.accounting.records import Records
from retouchlab_server.recruiting.accounting.returns import explain_returns
from retouchlab_server.recruiting.platforms.base import Submission, SubmissionStatus
from retouchlab_server.recruiting.tables import PaymentState

RETURNABLE = (SubmissionStatus.ACTIVE, SubmissionStatus.SUBMITTED, SubmissionStatus.TIMED_OUT)


def returnable(records: Records, accounts: list[Account] | None = None) -> list[tuple[Account, Submission]]:
    """The open submissions of these people, or else all that should be returned, if not asked back before."""
    if not records.platform.asks_for_returns:
        raise records.platform.unsupported("ask for returns")
    if accounts is None:
        accounts = [each for each in records.accounts.values() if _should_return(records, each)]
    elif owed := [each.name for each in accounts if _awaits_approval(records, each)]:
        raise InputError(f"Completed work is paid, and {listed(owed)} completed the study. Use `recruit approve`.")
    return [
        (account, each)
        for account in accounts
        for each in account.submissions
        if each.status in RETURNABLE and not each.return_requested
    ]


def ask_for_return(records: Records, account: Account, submission: Submission, reason: str | None) -> None:
    """Ask one person. It is noted first, so that no crash can make their return look like a withdrawal."""
    explain_returns(records.study, [submission.attempt])
    records.platform.request_return(
        submission, reason or records.study.language.gettext(_usual_reason(records, account))
    )


def _should_return(records: Records, account: Account) -> bool:
    if records.balance(account).would_overpay:
        return True
    if not account.completed:
        return account.status is SubmissionStatus.SUBMITTED
    return (
        account.status is SubmissionStatus.TIMED_OUT
        and account.reward is not None
        and account.reward.state == PaymentState.FAILED
    )


def _awaits_approval(records: Records, account: Account) -> bool:
    return (
        account.completed and account.status is not SubmissionStatus.TIMED_OUT and not records.balance(account).received
    )


def _usual_reason(records: Records, account: Account) -> str:
    if account.completed or records.balance(account).received:
        return N_("We pay for your work separately from this submission. Returning it does not withdraw your answers")
    return N_("Didn't finish the study")
