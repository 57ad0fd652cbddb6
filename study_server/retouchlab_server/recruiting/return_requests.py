"""Asking people to return a submission, so that the platform will not pay it."""

from retouchlab_inputs.errors import InputError, listed
from retouchlab_server.recruiting.accounts import Account
from retouchlab_server.recruiting.books import Books
from retouchlab_server.recruiting.platforms.base import Status, Submission
from retouchlab_server.recruiting.returns import explain_returns
from retouchlab_server.recruiting.tables import State

RETURNABLE = (Status.ACTIVE, Status.SUBMITTED, Status.TIMED_OUT)


def returnable(books: Books, accounts: list[Account] | None = None) -> list[tuple[Account, Submission]]:
    """The open submissions of these people, or else all that should be returned, if not asked back before."""
    if not books.platform.asks_for_returns:
        raise books.platform.unsupported("ask for returns")
    if accounts is None:
        accounts = [each for each in books.accounts.values() if _should_return(books, each)]
    elif owed := [each.name for each in accounts if _awaits_approval(books, each)]:
        raise InputError(f"Completed work is paid, and {listed(owed)} completed the study. Use `recruit approve`.")
    return [
        (account, each)
        for account in accounts
        for each in account.submissions
        if each.status in RETURNABLE and not each.return_requested
    ]


def ask_for_return(books: Books, account: Account, submission: Submission, reason: str | None) -> None:
    """Ask one person. It is noted first, so that no crash can make their return look like a withdrawal."""
    explain_returns(books.study, [submission.attempt])
    books.platform.request_return(submission, reason or _usual_reason(books, account))


def _should_return(books: Books, account: Account) -> bool:
    if books.balance(account).would_overpay:
        return True
    if not account.completed:
        return account.status is Status.SUBMITTED
    return account.status is Status.TIMED_OUT and account.reward is not None and account.reward.state == State.FAILED


def _awaits_approval(books: Books, account: Account) -> bool:
    return account.completed and account.status is not Status.TIMED_OUT and not books.balance(account).received


def _usual_reason(books: Books, account: Account) -> str:
    if account.completed or books.balance(account).received:
        return "We pay for your work separately from this submission. Returning it does not withdraw your answers"
    return "Didn't finish the study"
