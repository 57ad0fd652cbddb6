"""What must hold before anyone is invited: the public address serves this study, and it is open."""

import httpx

from retouchlab_inputs.errors import InputError
from retouchlab_server.recruiting.clients.calls import http_client
from retouchlab_server.study import Study

HEALTH_TIMEOUT_SECONDS = 10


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
