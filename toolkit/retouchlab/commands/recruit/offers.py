"""Commands that put places on offer, and take them off."""

from typing import TYPE_CHECKING, Annotated

import typer

from retouchlab.commands.administer import set_study_state
from retouchlab.commands.check import show_findings
from retouchlab.commands.options import JsonFlag, Screen, StudyFolder, YesFlag
from retouchlab.commands.recruit.common import OUT_OF_DATE, money, open_records, reread
from retouchlab.commands.terminal import command, confirm, finish, print_json, say, show_table, warn
from retouchlab_inputs.errors import InputError, counted, listed

if TYPE_CHECKING:
    from retouchlab_server.recruiting.accounting.records import Records
    from retouchlab_server.recruiting.buying.shortfall import Shortfall

app = typer.Typer()

FirstPlaces = Annotated[int | None, typer.Option("--places", min=1, help="[default: recruiting.first_wave]")]
Places = Annotated[int | None, typer.Option(min=1, max=1_000_000, help="[default: as many as are needed]")]


@app.command()
def quote(folder: StudyFolder, places: Places = None, as_json: JsonFlag = False) -> None:
    """Show what the remaining places cost, fees included. Spends nothing."""
    from retouchlab_server.recruiting.money import format_money
    from retouchlab_server.recruiting.payments.fair_pay import pay_problem
    from retouchlab_server.recruiting.platforms.choosing import open_platform
    from retouchlab_server.study import Study
    from retouchlab_server.study.launch import places_wanted

    with Study.open(folder) as study:
        platform, places = open_platform(study), places or places_wanted(study)
    settings, cost = platform.settings, platform.cost(platform.reward, places)
    amounts = {
        "reward": ("Reward for each", platform.reward),
        "hourly": (f"Hourly, at {settings.minutes} minutes", platform.reward * 60 // settings.minutes),
        "fees": ("Fees and tax", cost - places * platform.reward),
        "total": ("Total", cost),
    }
    for problem in filter(None, (platform.notice, pay_problem(platform, settings.minutes))):
        warn(problem)
    if not (platform.reward or platform.hourly_floor):
        warn("Nobody is paid, as recruiting.reward is 0 in study.toml.")
    if as_json:
        sums = {f"{key}_minor": amount for key, (_, amount) in amounts.items()}
        print_json({"platform": settings.platform, "places": places, "currency": platform.currency, **sums})
        return
    rows = [(label, format_money(amount, platform.currency)) for label, amount in amounts.values()]
    show_table([f"{counted(places, 'place')} through {platform.name}", "Amount"], rows)
    say("Replacing observers whom screening excludes costs extra, as they are paid too.")
    finish({}, {"Invite people": command("recruit", "publish" if platform.keeps_records else "link", folder)})


@app.command()
def draft(folder: StudyFolder, places: FirstPlaces = None, as_json: JsonFlag = False) -> None:
    """Make or update a draft on Prolific, to look at before publishing. Spends nothing."""
    from retouchlab_server.recruiting.payments.fair_pay import check_pay
    from retouchlab_server.recruiting.readiness import public_url

    with open_records(folder) as records:
        public_url(records.study)
        check_pay(records)
        listing = records.platform.draft(records.listings, places or records.platform.settings.first_wave)
    if as_json:
        print_json({"listing": listing})
    else:
        finish({f"Draft on {records.platform.name}": listing}, {"Publish it": command("recruit", "publish", folder)})


@app.command()
def publish(folder: StudyFolder, places: FirstPlaces = None, yes: YesFlag = False, as_json: JsonFlag = False) -> None:
    """Rehearse the study as `check` does, and offer a small first wave of places."""
    from retouchlab_server.recruiting.buying.shortfall import find_shortfall

    with open_records(folder) as records:
        if records.published:
            raise InputError(f"The study is published already. To add places: {command('recruit', 'top-up', folder)}")
        _rehearse(records)
        shortfall = find_shortfall(records)
        _buy(records, shortfall, places or min(records.platform.settings.first_wave, shortfall.to_buy), yes, as_json)


@app.command()
def top_up(
    folder: StudyFolder,
    places: Places = None,
    screen: Screen = "default",
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Add places: as many as bring each pair to its quota after screening, within the budget."""
    from retouchlab_server.recruiting.accounting.budget import affordable
    from retouchlab_server.recruiting.buying.shortfall import find_shortfall

    with open_records(folder) as records:
        if records.platform.keeps_records and not records.published:
            raise InputError(f"Nothing is published yet. Start with: {command('recruit', 'publish', folder)}")
        shortfall = find_shortfall(records, screen)
        if places is None:
            places = affordable(records, shortfall.to_buy) or shortfall.to_buy
            if places < shortfall.to_buy:
                warn(f"The budget covers {places} of the {counted(shortfall.to_buy, 'place')} needed.")
        _buy(records, shortfall, places, yes, as_json)


@app.command()
def pause(folder: StudyFolder, as_json: JsonFlag = False) -> None:
    """Let nobody new start, here or on the platform. Those who have begun can finish."""
    set_study_state(folder, "paused", as_json, {"Go on": command("recruit", "resume", folder)})


@app.command()
def resume(folder: StudyFolder, as_json: JsonFlag = False) -> None:
    """Open the study again, here and on the platform."""
    set_study_state(folder, "open", as_json, {"Watch it": command("recruit", "sync", folder, "--watch")})


@app.command()
def stop(folder: StudyFolder, as_json: JsonFlag = False) -> None:
    """End recruiting, here and on the platform. Those who have begun can finish."""
    set_study_state(
        folder,
        "closed",
        as_json,
        {"Pay everyone": command("recruit", "approve", folder), "Analyse": command("analyze", folder)},
    )


def _rehearse(records: "Records") -> None:
    from retouchlab.rehearsal.checklist import check_study

    checkup = check_study(records.study)
    show_findings([finding for finding in checkup.findings.values() if finding.level != "passed"], err=True)
    if not checkup.ok:
        raise InputError(
            f"Nothing was published, because of {counted(len(checkup.at('stop')), 'stop')} above. To try again without "
            f"spending: {command('check', records.study.folder)}"
        )


def _buy(records: "Records", shortfall: "Shortfall", places: int, yes: bool, as_json: bool) -> None:
    from retouchlab_server.recruiting.buying.purchases import buy, plan_purchase
    from retouchlab_server.recruiting.buying.shortfall import find_shortfall

    purchase = plan_purchase(records, shortfall, places)
    summary = (
        f"{counted(places, 'place')} on {records.platform.name} for {money(records, purchase.cost)}, fees included"
    )
    if places:
        confirm(f"Buy {summary}?", yes=yes)
        if not yes and find_shortfall(reread(records), shortfall.screen).to_buy < places:
            raise InputError(OUT_OF_DATE)
    listings = buy(records, purchase)
    if as_json:
        print_json({"places": places, "cost_minor": purchase.cost, "listings": listings})
    elif places:
        say(f"Bought {summary}.")
        finish(
            {"On offer": listed(listings)}, {"Watch it": command("recruit", "sync", records.study.folder, "--watch")}
        )
    else:
        say(f"No places to buy: {shortfall.needed} needed, {shortfall.on_offer} on offer.")
