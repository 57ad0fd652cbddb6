"""What must hold before anyone is invited: the address serves this study, and the pay is fair."""

import httpx

from retouchlab_inputs.errors import InputError
from retouchlab_server.recruiting.books import Books
from retouchlab_server.recruiting.dues import median_minutes, session_minutes
from retouchlab_server.recruiting.money import format_money, pay_for_time
from retouchlab_server.recruiting.platforms.base import Platform
from retouchlab_server.recruiting.platforms.calls import http_client
from retouchlab_server.study import Study

HEALTH_TIMEOUT_SECONDS = 10
SESSIONS_TO_TRUST_MEDIAN = 5


def public_url(study: Study) -> str:
    """The address that participants use."""
    if not study.settings.recruiting.public_url:
        raise InputError(
            f"Set recruiting.public_url in {study.folder / 'study.toml'} to the https:// address at which "
            "participants reach this study."
        )
    return study.settings.recruiting.public_url


def served_state(study: Study) -> str:
    """Ask the public address whether it serves this very study, and return the state that it reports."""
    address = public_url(study)
    try:
        with http_client(address, HEALTH_TIMEOUT_SECONDS) as client:
            health = dict(client.get("/health").raise_for_status().json())
    except (httpx.HTTPError, ValueError, TypeError) as error:
        cause = f"status {error.response.status_code}" if isinstance(error, httpx.HTTPStatusError) else error
        raise InputError(
            f"{address} does not answer as a study ({cause}). Check `retouchlab serve`, your proxy, and "
            "recruiting.public_url."
        ) from None
    if health.get("study") != study.fingerprint:
        raise InputError(
            f"{address} serves another study. Serve {study.folder} there, or change recruiting.public_url."
        )
    if health.get("platform") != study.settings.recruiting.platform:
        raise InputError(f"The server at {address} still expects links from {health.get('platform')}. Restart it.")
    return str(health.get("state"))


def check_ready(study: Study) -> None:
    """Refuse a study that would turn invited people away, or waste their ratings."""
    if study.simulated:
        raise InputError("This study is for simulated observers. Make a real one with `retouchlab init`.")
    if (state := served_state(study)) != "open":
        raise InputError(f"The study is {state}, so newcomers would be turned away. Use `retouchlab recruit resume`.")


def check_pay(books: Books) -> None:
    """Refuse a reward that is unfit for the stated time or, once there is one, for the measured median."""
    minutes: float = books.platform.settings.minutes
    if len(session_minutes(books)) >= SESSIONS_TO_TRUST_MEDIAN:
        minutes = max(minutes, median_minutes(books) or 0)
    if problem := pay_problem(books.platform, minutes):
        raise InputError(problem)


def pay_problem(platform: Platform, minutes: float) -> str:
    """Why the reward is not fit to offer for sessions of this length, or nothing."""
    if platform.currency != platform.settings.currency:
        return (
            f"Your {platform.name} workspace pays in {platform.currency}, but the reward is set in "
            f'{platform.settings.currency}. Set recruiting.currency to "{platform.currency}", and check the reward.'
        )
    least, settings = pay_for_time(platform.hourly_floor, minutes), platform.settings
    if platform.reward >= least:
        return ""
    reward, floor, fair = (
        format_money(each, settings.currency) for each in (platform.reward, platform.hourly_floor, least)
    )
    basis = "stated" if minutes == settings.minutes else "median"
    return (
        f"{reward} for the {basis} {minutes:.3g} minutes is below the floor of {floor} an hour on {platform.name}. "
        f"Raise recruiting.reward to at least {fair}."
    )
