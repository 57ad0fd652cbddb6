"""What must be done about payment before a person's id, or everyone's, is erased."""

from sqlalchemy import update

from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_server.recruiting.accounting.accounts import Account
from retouchlab_server.recruiting.accounting.balances import balance_of, pays_people
from retouchlab_server.recruiting.accounting.ledger import Ledger
from retouchlab_server.recruiting.accounting.records import read_accounts
from retouchlab_server.recruiting.money import format_money
from retouchlab_server.recruiting.tables import Completion
from retouchlab_server.study import Study


def pay_after_erasing(study: Study, person: str) -> list[str]:
    """What erasing a person would mean for money that has yet to reach them. This changes nothing."""
    account, settings = (
        read_accounts(study, Ledger(study).peek()).get(study.keys.payee(person)),
        study.settings.recruiting,
    )
    if account and account.is_in_doubt:
        return ["A payment to them has an unknown outcome. It stays in `retouchlab recruit ledger`, without their id."]
    if not (account and _is_owed(study, account)):
        return []
    amount = balance_of(account, settings).outstanding
    owed = f"They are still owed {format_money(amount, settings.currency) if amount else 'their reward'}."
    if settings.keeps_records:
        return [f"{owed} The proof that they completed is kept, so they can still be paid."]
    return [f"{owed} Their id is kept until they are paid, so you will have to erase it again. Better pay them first."]


def before_erasing(study: Study, person: str) -> list[str]:
    """Keep the proof that a person completed, so that they are still paid, and once. Returns lines to show."""
    account = read_accounts(study, Ledger(study).entries()).get(study.keys.payee(person))
    if account is None:
        return []
    lines = []
    if account.completed:
        needs_id = _is_owed(study, account) and not study.settings.recruiting.keeps_records
        with study.database.write() as db:
            db.merge(Completion(payee=account.payee, person=account.person if needs_id else None))
        if _is_owed(study, account):
            kept = " Their id is kept, apart from all else, until then." if needs_id else ""
            lines.append(f"They completed the study, so `retouchlab recruit approve` will still pay them.{kept}")
    return lines


def before_destroying_ids(study: Study) -> None:
    """Refuse while anyone is unpaid. Otherwise remove the ids that recruiting holds."""
    accounts = read_accounts(study, Ledger(study).entries()).values()
    if owed := [account.name for account in accounts if _is_owed(study, account) or account.is_in_doubt]:
        raise InputError(
            f"The ids are still needed to pay {counted(len(owed), 'participant')}: {listed(owed)}. Run `retouchlab "
            "recruit approve`. Record a payment made another way with `recruit resolve --participant ID --paid`."
        )
    with study.database.write() as db:
        db.execute(update(Completion).values(person=None))
        for account in accounts:
            if account.completed:
                db.merge(Completion(payee=account.payee, person=None))


def _is_owed(study: Study, account: Account) -> bool:
    return pays_people(study) and account.completed and not balance_of(account, study.settings.recruiting).is_settled
