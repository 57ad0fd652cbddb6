"""The checks in their order. docs/reference/checks.md describes them."""

from collections.abc import Callable
from json import JSONDecodeError

import httpx

from retouchlab.rehearsal import address, machine, proxy, session, terms
from retouchlab.rehearsal.findings import Checkup, Finding, Verdict, stop, unchecked
from retouchlab.rehearsal.site import Site
from retouchlab_inputs.errors import InputError
from retouchlab_server.recruiting.readiness import explain_failure
from retouchlab_server.study import Study

Check = Callable[[Site], Verdict]

# Each with the checks that must not have stopped, for it to mean anything.
CHECKS: dict[str, tuple[Check, tuple[str, ...]]] = {
    "texts": (terms.check_texts, ()),
    "photos": (session.check_photos, ()),
    "disk": (machine.check_disk, ()),
    "drive": (machine.check_drive, ()),
    "backup": (machine.check_backup, ()),
    "address": (address.check_address, ()),
    "certificate": (address.check_certificate, ("address",)),
    "server": (address.check_server, ("certificate",)),
    "settings": (address.check_settings, ("server",)),
    "entry": (address.check_entry, ("server",)),
    "forwarding": (proxy.check_forwarding, ("server",)),
    "caching": (proxy.check_caching, ("server",)),
    "request size": (proxy.check_request_size, ("server",)),
    "cookies": (proxy.check_cookies, ("server",)),
    "page": (proxy.check_page, ("server",)),
    "session": (session.check_session, ("settings", "request size", "disk")),
    "download": (session.check_download, ("session", "photos")),
    "platform": (terms.check_platform, ("disk",)),
    "listing": (terms.check_listing, ("platform", "address")),
    "time": (terms.check_time, ("platform",)),
    "pay": (terms.check_pay, ("platform",)),
    "clock": (machine.check_clock, ("server", "platform")),
}


def check_study(study: Study) -> Checkup:
    """Make every check that can be made. The study's data and places stay as they are."""
    findings = {}
    stopped_by: dict[str, str] = {}
    with Site(study) as site:
        for name, (check, needs) in CHECKS.items():
            if cause := next((stopped_by[need] for need in needs if need in stopped_by), None):
                verdict = unchecked(f"This can be checked once “{cause}” passes.")
            else:
                verdict = _attempt(check, site)
            if cause or verdict.level == "stop":
                stopped_by[name] = cause or name
            findings[name] = Finding(name, *verdict)
    return Checkup(findings)


def _attempt(check: Check, site: Site) -> Verdict:
    try:
        return check(site)
    except InputError as error:
        return stop(str(error))
    except (httpx.HTTPError, JSONDecodeError) as error:
        return stop(explain_failure(site.address, error))
