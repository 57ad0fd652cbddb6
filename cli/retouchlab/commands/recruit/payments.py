"""Commands that pay participants."""

import time
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from retouchlab.commands.recruit.common import OUT_OF_DATE, UNFINISHED, People, money, open_books, reread
from retouchlab.options import JsonFlag, StudyFolder, YesFlag
from retouchlab.terminal import command, confirm, finish, print_json, progress, say, show_table, warn
from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.options import refuse_options

if TYPE_CHECKING:
    from retouchlab_server.recruiting.books import Books
    from retouchlab_server.recruiting.dues import Due
    from retouchlab_server.recruiting.paying import PaymentPlan, PaymentResult

app = typer.Typer()

TIME_FORMATS = ["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d"]
Moment = Annotated[
    datetime | None, typer.Option(formats=TIME_FORMATS, metavar="'YYYY-MM-DD HH:MM'", help="Local time.")
]


@app.command()
def approve(folder: StudyFolder, people: People = None, yes: YesFlag = False, as_json: JsonFlag = False) -> None:
    """Pay everyone who completed, excluded or not. Or pay only each --participant, even if they did not complete."""
    from retouchlab_server.recruiting.balances import rewards_are_owed
    from retouchlab_server.recruiting.dues import rewards

    with open_books(folder) as books:
        if not rewards_are_owed(books.platform.settings):
            refuse_options("nobody is paid while recruiting.reward is 0", participant=people)
        _pay(books, rewards(books, books.find(people) if people else None), yes, as_json)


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
    from retouchlab_server.recruiting.dues import bonuses
    from retouchlab_server.recruiting.money import parse_amount
    from retouchlab_server.recruiting.rosters import read_amounts

    if table:
        refuse_options("the --table says who gets how much", amount=amount, participant=people)
    elif amount is None:
        raise InputError("Give either --amount, with any --participant, or --table.")
    with open_books(folder) as books:
        if table:
            by_person = read_amounts(table, warn)
            amounts = list(zip(books.find(by_person), by_person.values(), strict=True))
        else:
            each = parse_amount(amount or "")
            amounts = [(account, each) for account in (books.find(people) if people else books.completed)]
        _pay(books, bonuses(books, amounts, reason), yes, as_json, is_optional=True)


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
    from retouchlab_server.recruiting.dues import caught_in_outages, stranded

    window = (since.timestamp(), until.timestamp() if until else time.time()) if since else None
    if people:
        refuse_options("--participant says who was stranded", since=since, until=until)
    if not since:
        refuse_options("an outage needs its start, as --since", until=until)
    if window and window[0] > window[1]:
        raise InputError("Give --since with a later --until, or else each --participant.")
    with open_books(folder) as books:
        _pay(books, stranded(books, books.find(people) if people else caught_in_outages(books, window)), yes, as_json)


@app.command()
def raise_pay(
    folder: StudyFolder,
    hourly: Annotated[str | None, typer.Option(help="The rate to reach. [default: the platform's floor]")] = None,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """When the study ran long, top everyone who completed up to an hourly rate at the median time."""
    from retouchlab_server.recruiting.dues import floor_top_ups
    from retouchlab_server.recruiting.money import parse_amount

    with open_books(folder) as books:
        if not (rate := parse_amount(hourly) if hourly is not None else books.platform.hourly_floor):
            raise InputError("This platform has no hourly floor. Give the rate with --hourly.")
        _pay(books, floor_top_ups(books, rate), yes, as_json)


@app.command()
def ask_return(
    folder: StudyFolder,
    people: People = None,
    reason: Annotated[str | None, typer.Option(help="Shown to the participant, in place of our own words.")] = None,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Ask for the return of submissions that should not or cannot be approved, or of each --participant's."""
    from retouchlab_server.recruiting.return_requests import ask_for_return, returnable

    with open_books(folder) as books:
        submissions = returnable(books, books.find(people) if people else None)
        if submissions:
            confirm(f"Ask {listed(each.person for _, each in submissions)} to return the submission?", yes=yes)
        for account, submission in submissions:
            ask_for_return(books, account, submission, reason)
    if as_json:
        print_json({"asked": [submission.person for _, submission in submissions]})
        return
    say(f"Asked {counted(len(submissions), 'participant')}.")
    finish({}, {"See who has returned theirs": command("recruit", "sync", folder)})


def _pay(books: "Books", dues: "list[Due]", yes: bool, as_json: bool, is_optional: bool = False) -> None:
    from retouchlab_server.recruiting.buying import check_budget
    from retouchlab_server.recruiting.paying import pay, plan_payments

    with progress("Checking") as on_progress:
        plan = plan_payments(books, dues, on_progress)
    if is_optional:
        check_budget(books, plan.cost)
    if plan.dues:
        confirm(_question(books, plan), yes=yes)
        if not (yes or plan.still_holds(reread(books))):
            raise InputError(OUT_OF_DATE)
    with progress("Paying") as on_progress:
        result = pay(books, plan, on_progress)
    if as_json:
        groups = vars(result) | {"already_paid": plan.already_paid}
        described = {name: [_describe(due) for due in groups[name]] for name in groups if name != "files"}
        print_json(described | {"cost_minor": result.cost, "files": result.files})
    else:
        _show(books, plan, result)
    if result.unpaid or result.unknown:
        raise typer.Exit(UNFINISHED)


def _question(books: "Books", plan: "PaymentPlan") -> str:
    people = counted(len(plan.dues), "participant")
    if not plan.amount:
        return f"Grant credit to {people}?"
    if repeats := sum(due.entry.kind == "bonus" and due.account.sent(due.kind) > 0 for due in plan.dues):
        warn(f"{counted(repeats, 'participant')} already had a bonus for another reason.")
    least, most = (money(books, pick(due.entry.amount for due in plan.dues)) for pick in (min, max))
    each = most if least == most else f"{least} to {most}"
    return f"Pay {people} {each} each, which comes to {money(books, plan.cost)} with fees?"


def _describe(due: "Due") -> dict[str, object]:
    described = {"participant": due.name, "amount_minor": due.entry.amount, "key": due.entry.key}
    return described | ({"why": due.obstacle} if due.obstacle else {})


def _show(books: "Books", plan: "PaymentPlan", result: "PaymentResult") -> None:
    verb = "Listed" if result.files else "Paid"
    say(f"{verb} {counted(len(result.paid), 'participant')}: {money(books, result.cost)} with fees.")
    if plan.already_paid:
        say(f"{counted(len(plan.already_paid), 'participant')} had this payment already.")
    for heading, dues in (("Not paid", result.unpaid), ("Outcome unknown", result.unknown)):
        if dues:
            show_table(
                [heading, "Amount", "Why"], [(due.name, money(books, due.entry.amount), due.why) for due in dues]
            )
    made = {"Pay them from": listed(result.files)} if result.files else {}
    finish(made, {"See where things stand": command("recruit", "sync", books.study.folder)})
