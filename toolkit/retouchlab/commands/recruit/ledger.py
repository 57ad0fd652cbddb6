"""Commands that show the ledger, and settle what only the researcher can."""

from datetime import datetime
from typing import Annotated

import typer

from retouchlab.commands.options import JsonFlag, StudyFolder, YesFlag
from retouchlab.commands.recruit.common import People, open_records
from retouchlab.commands.terminal import command, confirm, finish, print_json, say, show_table
from retouchlab_inputs.errors import InputError, counted
from retouchlab_inputs.options import refuse_options

app = typer.Typer()


@app.command()
def ledger(folder: StudyFolder, as_json: JsonFlag = False) -> None:
    """List every payment and order, with its state. Needs no platform."""
    from retouchlab_server.recruiting.accounting.ledger import Ledger
    from retouchlab_server.recruiting.accounting.records import read_accounts
    from retouchlab_server.recruiting.money import format_money
    from retouchlab_server.recruiting.tables import IN_DOUBT
    from retouchlab_server.study import Study

    with Study.open(folder) as study:
        entries = Ledger(study).entries()
        names = {payee: account.name for payee, account in read_accounts(study, entries).items()}
    currency = study.settings.recruiting.currency
    rows = [
        {
            "key": entry.key,
            "time": datetime.fromtimestamp(entry.updated_at).astimezone().isoformat(timespec="seconds"),
            "kind": entry.kind,
            "participant": names.get(entry.payee, ""),
            "amount_minor": entry.amount,
            "cost_minor": entry.cost,
            "state": entry.state,
            "reason": entry.label,
            "note": entry.note,
        }
        for entry in entries
    ]
    if as_json:
        print_json({"currency": currency, "entries": rows})
        return
    for row, entry in zip(rows, entries, strict=True):
        reason = row.pop("reason")
        row.update(
            key=entry.key[:8],
            time=f"{datetime.fromtimestamp(entry.updated_at):%Y-%m-%d %H:%M}",
            kind=f"bonus: {reason}" if entry.kind == "bonus" else entry.kind,
            amount_minor=format_money(entry.amount, currency),
            cost_minor=format_money(entry.cost, currency),
        )
    headings = ["Key", "Time", "For", "Participant", "Amount", "With fees", "State", "Note"]
    show_table(headings, [list(row.values()) for row in rows])
    if any(entry.state in IN_DOUBT for entry in entries):
        settle = f"{command('recruit', 'resolve', folder, 'KEY', '--paid')}, or --not-paid"
        finish({}, {"Ask the platform": command("recruit", "sync", folder), "If it cannot tell": settle})


@app.command()
def resolve(
    folder: StudyFolder,
    paid: Annotated[bool, typer.Option("--paid/--not-paid", help="What you found out.")],
    keys: Annotated[list[str] | None, typer.Argument(help="Keys from `recruit ledger`.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every payment that is unknown or held.")] = False,
    people: People = None,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Say whether a payment of unknown outcome was made, or that a --participant got their reward another way."""
    from retouchlab_server.recruiting.accounting import resolving
    from retouchlab_server.recruiting.tables import IN_DOUBT

    if keys:
        refuse_options("the keys say which payments are meant", all=everything, participant=people)
    if everything:
        refuse_options("--all takes every doubtful payment", participant=people)
    if not paid:
        refuse_options("it records a reward as --paid", participant=people)
    if not (keys or everything or people):
        raise InputError("Give keys from `recruit ledger`, or --all, or each --participant with --paid.")
    with open_records(folder) as records:
        if people:
            entries = resolving.paid_another_way(records, records.find(people))
        elif keys:
            entries = resolving.doubtful_entries(records, keys)
        else:
            entries = [entry for entry in records.entries if entry.state in IN_DOUBT]
        verdict = "paid, never to be sent" if paid else "not paid, free to be sent again"
        if not paid:
            resolving.check_nothing_is_on_its_way(records, entries)
        if entries:
            confirm(f"Record {counted(len(entries), 'payment')} as {verdict}?", yes=yes)
        resolved = records.ledger.resolve(entries, paid=paid)
    if as_json:
        print_json({"paid": paid, "resolved": resolved, "changed_meanwhile": len(entries) - resolved})
        return
    say(f"Recorded {counted(resolved, 'payment')} as {verdict}.")
    if resolved < len(entries):
        say("The rest changed meanwhile, so look at the ledger again.")
    resend = {"Send it": "repeat the command that tried before"} if resolved and not paid else {}
    finish({}, resend | {"See where things stand": command("recruit", "sync", folder)})
