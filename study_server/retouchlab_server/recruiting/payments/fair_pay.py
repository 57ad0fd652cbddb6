"""Whether the reward is fit to offer: in the platform's currency, and above its hourly floor."""

from retouchlab_inputs.errors import InputError
from retouchlab_server.recruiting.accounting.durations import median_minutes, session_minutes
from retouchlab_server.recruiting.accounting.records import Records
from retouchlab_server.recruiting.money import format_money, pay_for_time
from retouchlab_server.recruiting.platforms.base import Platform

SESSIONS_TO_TRUST_MEDIAN = 5


def check_pay(records: Records) -> None:
    """Refuse a reward that is unfit for the stated time or, once there is one, for the measured median."""
    minutes: float = records.platform.settings.minutes
    if len(session_minutes(records)) >= SESSIONS_TO_TRUST_MEDIAN:
        minutes = max(minutes, median_minutes(records) or 0)
    if problem := pay_problem(records.platform, minutes):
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
