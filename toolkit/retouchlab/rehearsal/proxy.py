"""What the proxy in front of the server does to requests and replies."""

import re
from urllib.parse import urljoin

import httpx

from retouchlab.rehearsal.findings import Verdict, passed, stop, unchecked, warning
from retouchlab.rehearsal.site import Site
from retouchlab_inputs.errors import counted

LARGEST_ANSWER_BYTES = 100_000  # A trial with the most toggles that are recorded.
FILES_OF_PAGE = re.compile(r'<(?:script|link)\b[^>]*\b(?:src|href)="((?:static|plugins)/[^"]+)"')
IMPORTS_OF_SCRIPT = re.compile(r'\bfrom "(\.\.?/[^"]+)"')


def check_forwarding(site: Site) -> Verdict:
    if site.address.startswith("http://"):
        return unchecked("The address is on this computer and uses plain HTTP, so no proxy is needed.")
    if problem := _why_all_share_an_address(site):
        limit = site.study.settings.enrolment.per_address_per_hour
        level = stop if site.places > limit and not site.checks_entrants else warning
        return level(f"All participants would seem to share one address, which is allowed {limit} an hour. {problem}")
    if site.echo["forwarded_proto"] != "https":
        return warning(
            "The server is not told that the address uses HTTPS, so the dashboard's login could be sent unencrypted. "
            "Have the proxy send X-Forwarded-Proto: https."
        )
    return passed("The proxy passes on each visitor's address, and says that it uses HTTPS.")


def _why_all_share_an_address(site: Site) -> str:
    if not site.echo["forwarded_for"]:
        return "Have the proxy send each visitor's own address as X-Forwarded-For."
    if not site.echo["believes_proxy"]:
        return "X-Forwarded-For is believed only from a private address: let the proxy reach the server by one."
    if "," in site.echo["forwarded_for"]:
        return "There are two proxies in a row: have the inner one pass on X-Forwarded-For without adding to it."
    return ""


def check_caching(site: Site) -> Verdict:
    first, second = (site.ask("GET").raise_for_status().json()["nonce"] for _ in range(2))
    if first == second:
        return stop(
            "The proxy answers from its cache, so one participant could be given another's session. Turn off its "
            "caching for everything under api/ and dashboard/."
        )
    return passed("Replies come from the server, and not from a cache.")


def check_request_size(site: Site) -> Verdict:
    try:
        response = site.ask("POST", json="x" * LARGEST_ANSWER_BYTES)
        has_arrived = response.is_success and response.json()["body_bytes"] >= LARGEST_ANSWER_BYTES
    except httpx.TransportError:  # A proxy may hang up while the body is still being sent.
        has_arrived = False
    if has_arrived:
        return passed(f"A request of {LARGEST_ANSWER_BYTES // 1000} kB arrives whole.")
    return stop(
        f"A request of {LARGEST_ANSWER_BYTES // 1000} kB did not arrive, so a long comment or trial could be lost. Let "
        "the proxy and its firewall accept bodies of 256 kB (client_max_body_size, in nginx)."
    )


def check_cookies(site: Site) -> Verdict:
    # An earlier reply of the echo has set one.
    if site.ask("POST", json={}).raise_for_status().json()["has_cookie"]:
        return passed("Cookies pass both ways, which the dashboard's login needs.")
    return warning(
        "The proxy removes cookies. Participants need none, but you could not log in to the dashboard. Have it pass "
        "on the Cookie and Set-Cookie headers."
    )


def check_page(site: Site) -> Verdict:
    page = site.client.get("", params={"participant": "check"}).raise_for_status()
    waiting = FILES_OF_PAGE.findall(page.text)
    if not waiting:
        return stop(f"{site.address}/ shows some other page. Have the proxy pass that address to the server too.")
    if not all(map(_allows_our_photos, page.headers.get_list("Content-Security-Policy", split_commas=True))):
        return stop(
            "The proxy adds a Content-Security-Policy that hides the photos. Have it leave that header alone: the "
            "server sends a strict one of its own."
        )
    if site.recruiting.platform == "mturk" and "X-Frame-Options" in page.headers:
        return stop("The proxy adds X-Frame-Options, so the platform's frame would stay empty. Remove that header.")
    loaded = set()
    while waiting:
        if (name := waiting.pop()) in loaded:
            continue
        file, kind = site.client.get(name), "css" if name.endswith(".css") else "javascript"
        if not (file.is_success and kind in file.headers.get("Content-Type", "")):
            return stop(
                f"The page cannot start, because {site.address}/{name} does not arrive as {kind} (status "
                f"{file.status_code}). Have the proxy pass everything under the study's address to the server."
            )
        loaded.add(name)
        waiting += [urljoin(name, other) for other in IMPORTS_OF_SCRIPT.findall(file.text)]
    return passed(f"The page loads, with its {counted(len(loaded), 'file')}.")


def _allows_our_photos(policy: str) -> bool:
    """The page shows them from memory. A browser obeys every policy that it is sent."""
    rules = {words[0].lower(): words[1:] for words in map(str.split, policy.split(";")) if words}
    return "blob:" in rules.get("img-src", rules.get("default-src", ["blob:"]))
