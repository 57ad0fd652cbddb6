"""Whether the public address leads, safely, to this study as it is now."""

import ssl
import time
from importlib.metadata import version

import httpx
from babel.dates import format_timedelta

from retouchlab.rehearsal.findings import Verdict, passed, stop, unchecked, warning
from retouchlab.rehearsal.site import Site, is_on_this_computer
from retouchlab_inputs.errors import counted, listed
from retouchlab_server.recruiting.readiness import RESTART, certificate_problem, check_ready, served_state
from retouchlab_server.study.launch import what_is_served

DAY = 86400
WARNING_DAYS, STOP_DAYS = 14, 2
# Caddy and certbot renew a certificate when a third of its life is left, however short that life is.
SHARE_LEFT_WHEN_OVERDUE = 1 / 4
# Commands read these afresh. A server that has older values only shows them wrongly on the dashboard.
RESEARCHERS_OWN = (
    "screening.",
    *(f"recruiting.{key}" for key in ("reward", "currency", "minutes", "budget", "first_wave", "max_dropout_share")),
    *(f"recruiting.{key}" for key in ("desktop_only", "prolific.project", "prolific.filter_set", "prolific.exclude_")),
)


def check_address(site: Site) -> Verdict:
    recruiting = site.recruiting
    if not is_on_this_computer(site.address):
        return passed(f"Participants will be sent to {site.address}.")
    service = {"prolific": recruiting.prolific.api_url, "mturk": recruiting.mturk.endpoint}.get(recruiting.platform, "")
    if is_on_this_computer(service):
        return passed(f"{site.address} is on this computer, and so is the platform.")
    level = warning if recruiting.platform == "link" else stop
    return level(
        f"{site.address} works on this computer alone. For anybody elsewhere, put the study online with "
        "`retouchlab deploy`, and give its https:// address as recruiting.public_url."
    )


def check_certificate(site: Site) -> Verdict:
    if site.address.startswith("http://"):
        return unchecked("The address is on this computer and uses plain HTTP, so there is no certificate.")
    try:
        with site.client.stream("GET", "health") as response:
            certificate = response.extensions["network_stream"].get_extra_info("ssl_object").getpeercert()
    except httpx.HTTPError as error:
        problem = certificate_problem(site.address, error)
        return stop(problem) if problem else unchecked("The address gave no answer.")
    start, end = (ssl.cert_time_to_seconds(certificate[key]) for key in ("notBefore", "notAfter"))
    left = end - time.time()
    lasting = format_timedelta(int(left), threshold=3, locale="en")
    if left > min(WARNING_DAYS * DAY, SHARE_LEFT_WHEN_OVERDUE * (end - start)):
        return passed(f"The certificate is trusted, and lasts another {lasting}.")
    level = stop if left < STOP_DAYS * DAY else warning
    return level(
        f"The certificate expires in {lasting}, and browsers will then refuse the study. Renew it, and reload the "
        "proxy. If it should renew itself, see that ports 80 and 443 are open to the internet."
    )


def check_server(site: Site) -> Verdict:
    served_state(site.study)
    response = site.ask("POST", json={})
    if response.status_code == 401:
        return stop(
            "The proxy does not pass on the Authorization header, so nobody's answers could be saved. Have it pass "
            "that header unchanged."
        )
    if response.status_code == 404:
        return stop(f"The server runs an older retouchlab, or the proxy does not pass on all of api/. {RESTART}")
    if (theirs := site.echo["version"]) != (ours := version("retouchlab")):
        return warning(f"The server runs retouchlab {theirs}, and this is {ours}. {RESTART}")
    return passed("The address serves this study, and its database can be written.")


def check_settings(site: Site) -> Verdict:
    changed = [name for name, value in what_is_served(site.study).items() if site.echo["served"].get(name) != value]
    if not changed:
        return passed("The server has today's study.toml and texts.")
    level = warning if all(name.startswith(RESEARCHERS_OWN) for name in changed) else stop
    return level(f"The server was started before the last change to {listed(changed)}. {RESTART}")


def check_entry(site: Site) -> Verdict:
    check_ready(site.study)
    if not site.places:
        return warning("Every place is completed. Use `retouchlab reopen`, or raise enrolment.ratings_per_pair.")
    if site.recruiting.platform == "prolific":
        if site.prolific_entry.status_code == 503:
            return stop(
                "The server cannot ask Prolific about entrants, so it would admit nobody. Set a valid "
                f"PROLIFIC_API_TOKEN, and see that the server can reach the internet. {RESTART}"
            )
        if not site.checks_entrants:
            return warning(
                "The server takes Prolific's links at their word, and is slow to hand on returned places. Set "
                f"PROLIFIC_API_TOKEN where it runs. {RESTART}"
            )
    return passed(f"The study is open, with {counted(site.places, 'place')} to fill.")
