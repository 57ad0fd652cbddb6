"""What participants are told and offered: the texts, the pay, the time, and the listing on the platform."""

import statistics

from sqlalchemy import select

from retouchlab.rehearsal.findings import Verdict, passed, stop, unchecked, warning
from retouchlab.rehearsal.site import Site
from retouchlab_inputs.errors import counted, listed
from retouchlab_server.locales.catalogues import own_catalogue, untranslated_messages
from retouchlab_server.recruiting.accounting.durations import session_minutes
from retouchlab_server.recruiting.clients.calls import read_credential
from retouchlab_server.recruiting.money import format_money
from retouchlab_server.recruiting.payments.fair_pay import check_pay as refuse_unfair_pay
from retouchlab_server.recruiting.payments.fair_pay import pay_problem
from retouchlab_server.recruiting.platforms.base import ListingState
from retouchlab_server.storage.models import Participation, Status
from retouchlab_server.study.launch import refuse_placeholders
from retouchlab_server.study.texts import Texts

TOLERATED_OVERRUN = 1.25


def check_texts(site: Site) -> Verdict:
    study = site.study
    refuse_placeholders(Texts.read(study.folder, study.settings.design.arms))
    if missing := untranslated_messages(study.language):
        catalogue = own_catalogue(study.settings.language, study.folder)
        return stop(f"{catalogue} leaves {counted(len(missing), 'message')} in English. Translate them.")
    if not study.settings.contact:
        return warning(
            "Nobody in trouble would know whom to write to. Set contact in study.toml to your email address."
        )
    return passed("The consent form, the instructions and the debrief are filled in.")


def check_time(site: Site) -> Verdict:
    stated = site.recruiting.minutes
    minutes, basis = _measured_minutes(site)
    if not minutes:
        return unchecked(
            "No session has been timed. Take the study yourself at a participant's pace, by the preview link from "
            "`retouchlab links`."
        )
    facts = f"A session takes {minutes:.3g} minutes ({basis}), and people are told {stated}."
    if minutes > TOLERATED_OVERRUN * stated:
        return warning(f"{facts} Raise recruiting.minutes, and the reward with it.")
    return passed(facts)


def check_pay(site: Site) -> Verdict:
    platform, stated = site.records.platform, site.recruiting.minutes
    refuse_unfair_pay(site.records)
    minutes, basis = _measured_minutes(site)
    if minutes > stated and (problem := pay_problem(platform, minutes)):
        return warning(f"{problem} That time is {basis}.")
    if not platform.reward:
        return passed("No money is offered, as recruiting.reward is 0.")
    hourly = format_money(int(platform.reward * 60 / max(minutes, stated)), platform.currency)
    return passed(f"The reward is {hourly} an hour, at the {'measured' if minutes > stated else 'stated'} time.")


def _measured_minutes(site: Site) -> tuple[float, str]:
    """The time that a session takes, by the best evidence that there is, and that evidence. 0 if there is none."""
    taken = select((Participation.completed_at - Participation.started_at) / 60)
    with site.study.database.read() as db:
        previews = [each for each in db.scalars(taken.filter_by(preview=True, status=Status.COMPLETED)) if each]
    for minutes, noun in ((session_minutes(site.records), "session"), (previews, "preview")):
        if minutes:
            return statistics.median(minutes), f"the median of {counted(len(minutes), noun)}"
    protocol = site.study.settings.protocol
    least = protocol.least_seconds * (protocol.calibration_pairs + protocol.trials) / 60
    return (least, "the least that protocol.least_seconds allows") if least > site.recruiting.minutes else (0, "")


def check_platform(site: Site) -> Verdict:
    platform, recruiting = site.records.platform, site.recruiting
    if platform.keeps_records:
        return warning(platform.notice) if platform.notice else passed(f"{platform.name} accepts your credentials.")
    if recruiting.platform == "connect" and not (recruiting.link.completion_url or recruiting.link.completion_code):
        return stop("Nobody could submit on Connect. Paste its redirect address or code into [recruiting.link].")
    if recruiting.platform == "sona":
        if not (recruiting.sona.site and recruiting.sona.experiment_id):
            return stop("No credit could be granted. Set site and experiment_id under [recruiting.sona].")
        read_credential("SONA_CREDIT_TOKEN", "the credit_token in Sona's completion address")
    return passed(f"Recruiting through {platform.name} has the settings that it needs.")


def check_listing(site: Site) -> Verdict:
    platform, remarks = site.records.platform, []
    if site.recruiting.platform == "link":
        return passed("You hand out the link yourself, so no listing can disagree with study.toml.")
    if not platform.keeps_records:
        return unchecked(f"The listing on {platform.name} cannot be read. Compare its link with `recruit link`'s.")
    for listing in site.records.listings:
        is_draft = listing.state is ListingState.DRAFT
        name = f"The {'draft' if is_draft else 'listing'} {listing.id} on {platform.name}"
        if is_draft and not listing.is_current:
            remarks.append(
                f"{name} has other terms than study.toml. Publishing overwrites them, as does `recruit draft`."
            )
        elif listing.state is not ListingState.ENDED and (differences := platform.differences(listing)):
            problem = f"{name} differs from study.toml in its {listed(differences)}."
            if any(differences.values()):
                cure = "Delete it there, and run `recruit draft`" if is_draft else "Change study.toml back, or stop it"
                return stop(f"{problem} People could not enter, or would be paid wrongly. {cure}.")
            remarks.append(f"{problem} If you did not mean that, change one of them.")
    cost, funds = platform.cost(platform.reward, site.places), platform.funds()
    if funds is not None and not site.records.published and funds < cost:
        needed, held = (format_money(amount, platform.currency) for amount in (cost, funds))
        remarks.append(f"The whole study costs {needed}, and the account holds {held}. Add funds before they run out.")
    return warning(" ".join(remarks)) if remarks else passed(f"Nothing on {platform.name} disagrees with study.toml.")
