"""What must hold before anyone is invited: the public address serves this study, and it is open."""

import socket
import ssl
from urllib.parse import urlsplit

import httpx

from retouchlab_inputs.errors import InputError
from retouchlab_server.recruiting.clients.calls import http_client
from retouchlab_server.storage.models import State
from retouchlab_server.study import Study

HEALTH_TIMEOUT_SECONDS = 10
RESTART = "Restart the server: run `retouchlab deploy` again, or `retouchlab serve` if you started it yourself."
GET_ONE = "Get one that browsers trust: `retouchlab deploy` does so by itself."
# By OpenSSL's number for the fault.
CERTIFICATE_FAULTS = {
    9: "is not valid yet. Set the clocks of the server and of this computer.",
    10: "has expired. Renew it, and reload the proxy.",
    18: f"is self-signed. {GET_ONE}",
    19: f"comes from an authority that browsers do not know. {GET_ONE}",
    20: "has no known issuer. Give the proxy the whole chain (fullchain.pem), from an authority that browsers trust.",
    **dict.fromkeys((62, 64), "is for another name. Get one for this name, or correct recruiting.public_url."),
}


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
        raise InputError(explain_failure(address, error)) from None
    if health.get("study") != study.fingerprint:
        raise InputError(
            f"{address} serves another study. Serve {study.folder} there, or change recruiting.public_url."
        )
    if health.get("platform") != study.settings.recruiting.platform:
        raise InputError(f"The server at {address} still expects links from {health.get('platform')}. {RESTART}")
    return str(health.get("state"))


def check_ready(study: Study) -> None:
    """Refuse a study that would turn invited people away, or waste their ratings."""
    if study.simulated:
        raise InputError("This study is for simulated observers. Make a real one with `retouchlab init`.")
    if (state := served_state(study)) == State.OPEN:
        return
    if study.state() == State.OPEN:
        raise InputError(f"The server admits only the preview link. {RESTART} Leave out --preview.")
    raise InputError(f"The study is {state}, so newcomers would be turned away. Use `retouchlab recruit resume`.")


def explain_failure(address: str, error: Exception) -> str:
    """Why a request to the public address got no answer from the study, and the cure."""
    if isinstance(error, httpx.HTTPStatusError):
        asked, status = error.request.url.copy_with(query=None), error.response.status_code
        return f"{asked} does not answer as a study (status {status}). {_cure_for(error.response)}"
    if _cause_of(error, socket.gaierror):
        return (
            f"The name {urlsplit(address).hostname} is not known. Correct recruiting.public_url, or give the name a "
            "DNS record that points at your server."
        )
    if isinstance(error, httpx.HTTPError):
        return certificate_problem(address, error) or (
            f"{address} does not answer as a study ({error or type(error).__name__}). Start the server and its proxy, "
            "open the port in the firewall, and check recruiting.public_url."
        )
    return f"{address} does not answer as a study, but with some other page. Have the proxy pass it to the server."


def certificate_problem(address: str, error: Exception) -> str:
    """Why no encrypted connection was made, and the cure. It is empty for any other fault."""
    fault = _cause_of(error, ssl.SSLError) if isinstance(error, httpx.ConnectError) else None
    if isinstance(fault, ssl.SSLCertVerificationError):
        words = CERTIFICATE_FAULTS.get(fault.verify_code, f"is refused ({fault.verify_message}). {GET_ONE}")
        return f"The certificate of {address} {words}"
    if fault:
        return (
            f"{address} offers no certificate: it speaks plain HTTP, or its proxy has none for this name yet. Put an "
            "HTTPS proxy in front, as `retouchlab deploy` does. Caddy gets one within a minute, if the name points at "
            "the server and ports 80 and 443 are open. Otherwise `journalctl -u caddy` says why not."
        )
    return ""


def _cure_for(response: httpx.Response) -> str:
    if response.is_redirect:
        target = response.headers.get("Location", "").partition("?")[0][:200]
        return (
            f"It redirects to {target}, and answers do not survive a redirect. Make recruiting.public_url the final "
            "address, or have the proxy pass requests on with no redirect or login."
        )
    if response.status_code in (401, 403, 429):
        return "Remove the proxy's password, filter or rate limit for this address: participants would meet it too."
    if response.status_code == 503 and response.headers.get("Content-Type") == "application/json":
        return response.json().get("cause") or f"The server cannot use its database, and its log says why. {RESTART}"
    if response.is_server_error:
        return (
            "Start `retouchlab serve` on the port that the proxy passes requests to, or run `retouchlab deploy` again. "
            "If it is running, remove the proxy's limit on the rate of requests."
        )
    return "Check recruiting.public_url, and that the proxy passes requests on without the address's path prefix."


def _cause_of(error: BaseException | None, kind: type[Exception]) -> BaseException | None:
    while error and not isinstance(error, kind):
        error = error.__cause__ or error.__context__
    return error
