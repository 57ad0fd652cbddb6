"""Commands that pay participants."""

import time
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from retouchlab.commands.options import JsonFlag, StudyFolder, YesFlag
from retouchlab.commands.recruit.common import OUT_OF_DATE, UNFINISHED, People, money, open_records, reread
from retouchlab.commands.terminal import command, confirm, finish, print_json, say, show_table, warn
from retouchlab.progress import progress_bar
from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.options import refuse_options

if TYPE_CHECKING:
    from retouchlab_server.recruiting.accounting.records import Records
    from retouchlab_server.recruiting.payments.owed import Payment
    from retouchlab_server.recruiting.payments.paying import PaymentPlan, PaymentResult

app = typer.Typer()

TIME_FORMATS = ["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d"]
Moment = Annotated[
    datetime | None, typer.Option(formats=TIME_FORMATS, metavar="'YYYY-MM-DD HH:MM'", help="Local time.")
]


@app.command()
def approve(folder: StudyFolder, people: People = None, yes: YesFlag = False, as_json: JsonFlag = False) -> None:
    """Pay everyone who completed, excluded or not. Or pay only each --participant, even if they did not complete."""
    from retouchlab_server.recruiting.accounting.balances import rewards_are_owed
    from retouchlab_server.recruiting.payments.owed import rewards

    with open_records(folder) as records:
        if not rewards_are_owed(records.platform.settings):
            refuse_options("nobody is paid while recruiting.reward is 0", participant=people)
        _pay(records, rewards(records, records.find(people) if people else None), yes, as_json)


@app.command()
def bonus(
    folder: StudyFolder,
    reason: Annotated[str, typer.Option(help="What it is for. Nobody gets two bonuses for the same reason.")],
    amount: Annotated[str | None, typer.Option(help="For each person, such as 1.50.")] = None,
    people: People = None,
    table: Annotated[Path | None, typer.Option(help="A table with `participant` and `amount` columns.")] = None,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Pay a bonus to everyone who completed, to each --participant, or by a table."""
    from retouchlab_server.recruiting.money import parse_amount
    from retouchlab_server.recruiting.participant_lists import read_amounts
    from retouchlab_server.recruiting.payments.owed import bonuses

    if table:
        refuse_options("the --table says who gets how much", amount=amount, participant=people)
    elif amount is None:
        raise InputError("Give either --amount, with any --participant, or --table.")
    with open_records(folder) as records:
        if table:
            by_person = read_amounts(table, warn)
            amounts = list(zip(records.find(by_person), by_person.values(), strict=True))
        else:
            each = parse_amount(amount or "")
            amounts = [(account, each) for account in (records.find(people) if people else records.completed)]
        _pay(records, bonuses(records, amounts, reason), yes, as_json, is_optional=True)


@app.command()
def compensate(
    folder: StudyFolder,
    since: Moment = None,
    until: Moment = None,
    people: People = None,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Pay pro rata those stranded by an outage: one that a watching sync saw, or the one from --since to --until."""
    from retouchlab_server.recruiting.payments.owed import caught_in_outages, stranded

    window = (since.timestamp(), until.timestamp() if until else time.time()) if since else None
    if people:
        refuse_options("--participant says who was stranded", since=since, until=until)
    if not since:
        refuse_options("an outage needs its start, as --since", until=until)
    if window and window[0] > window[1]:
        raise InputError("Give --since with a later --until, or else each --participant.")
    with open_records(folder) as records:
        _pay(
            records,
            stranded(records, records.find(people) if people else caught_in_outages(records, window)),
            yes,
            as_json,
        )


@app.command()
def raise_pay(
    folder: StudyFolder,
    hourly: Annotated[str | None, typer.Option(help="The rate to reach. [default: the platform's floor]")] = None,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """When the study ran long, top everyone who completed up to an hourly rate at the median time."""
    from retouchlab_server.recruiting.money import parse_amount
    from retouchlab_server.recruiting.payments.owed import floor_top_ups

    with open_records(folder) as records:
        if not (rate := parse_amount(hourly) if hourly is not None else records.platform.hourly_floor):
            raise InputError("This platform has no hourly floor. Give the rate with --hourly.")
        _pay(records, floor_top_ups(records, rate), yes, as_json)


@app.command()
def ask_return(
    folder: StudyFolder,
    people: People = None,
    reason: Annotated[str | None, typer.Option(help="Shown to the participant, in place of our own words.")] = None,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Ask for the return of submissions that should not or cannot be approved, or of each --participant's."""
    from retouchlab_server.recruiting.payments.return_requests import ask_for_return, returnable

    with open_records(folder) as records:
        submissions = returnable(records, records.find(people) if people else None)
        if submissions:
            confirm(f"Ask {listed(each.person for _, each in submissions)} to return the submission?", yes=yes)
        for account, submission in submissions:
            ask_for_return(records, account, submission, reason)
    if as_json:
        print_json({"asked": [submission.person for _, submission in submissions]})
        return
    say(f"Asked {counted(len(submissions), 'participant')}.")
    finish({}, {"See who has returned theirs": command("recruit", "sync", folder)})


def _pay(records: "Records", payments: "list[Payment]", yes: bool, as_json: bool, is_optional: bool = False) -> None:
    from retouchlab_server.recruiting.accounting.budget import check_budget
    from retouchlab_server.recruiting.payments.paying import pay, plan_payments

    with progress_bar("Checking") as on_progress:
        plan = plan_payments(records, payments, on_progress)
    if is_optional:
        check_budget(records, plan.cost)
    if plan.payments:
        confirm(_question(records, plan), yes=yes)
        if not (yes or plan.still_holds(reread(records))):
            raise InputError(OUT_OF_DATE)
    with progress_bar("Paying") as on_progress:
        result = pay(records, plan, on_progress)
    if as_json:
        groups = vars(result) | {"already_paid": plan.already_paid}
        described = {name: [_describe(payment) for payment in groups[name]] for name in groups if name != "files"}
        print_json(described | {"cost_minor": result.cost, "files": result.files})
    else:
        _show(records, plan, result)
    if result.unpaid or result.unknown:
        raise typer.Exit(UNFINISHED)


def _question(records: "Records", plan: "PaymentPlan") -> str:
    people = counted(len(plan.payments), "participant")
    if not plan.amount:
        return f"Grant credit to {people}?"
    if repeats := sum(
        payment.entry.kind == "bonus" and payment.account.sent(payment.kind) > 0 for payment in plan.payments
    ):
        warn(f"{counted(repeats, 'participant')} already had a bonus for another reason.")
    least, most = (money(records, pick(payment.entry.amount for payment in plan.payments)) for pick in (min, max))
    each = most if least == most else f"{least} to {most}"
    return f"Pay {people} {each} each, which comes to {money(records, plan.cost)} with fees?"


def _describe(payment: "Payment") -> dict[str, object]:
    described = {"participant": payment.name, "amount_minor": payment.entry.amount, "key": payment.entry.key}
    return described | ({"why": payment.obstacle} if payment.obstacle else {})


def _show(records: "Records", plan: "PaymentPlan", result: "PaymentResult") -> None:
    verb = "Listed" if result.files else "Paid"
    say(f"{verb} {counted(len(result.paid), 'participant')}: {money(records, result.cost)} with fees.")
    if plan.already_paid:
        say(f"{counted(len(plan.already_paid), 'participant')} had this payment already.")
    for heading, payments in (("Not paid", result.unpaid), ("Outcome unknown", result.unknown)):
        if payments:
            show_table(
                [heading, "Amount", "Why"],
                [(payment.name, money(records, payment.entry.amount), payment.why) for payment in payments],
            )
    made = {"Pay them from": listed(result.files)} if result.files else {}
    finish(made, {"See where things stand": command("recruit", "sync", records.study.folder)})
