"""Fitting the studies into the machine's Caddy, whose own Caddyfile is never changed."""

import re
from pathlib import Path

from retouchlab_inputs.errors import InputError
from retouchlab_server.deploying import files, machine
from retouchlab_server.deploying.deployment import Deployment, own_folder
from retouchlab_server.study.service_files import machine_root

AS_INSTALLED = ":80 { root * /usr/share/caddy file_server }"
OWN_PROXY = "add --no-caddy, and send requests to the study from your own proxy: see docs/reference/hosting.md"


def their_caddyfile() -> Path:
    """The one that came with Caddy."""
    return machine_root() / "etc/caddy/Caddyfile"


def our_caddyfile() -> Path:
    """The one that Caddy is pointed at, while its own is as it was installed."""
    return own_folder() / "Caddyfile"


def check_caddy() -> None:
    """Refuse a machine on which Caddy cannot serve the study, or could only if somebody's set-up were changed."""
    for line in machine.run("ss", "-Hltnp", "sport = :80 or sport = :443").splitlines():
        program = found[1] if (found := re.search(r'\(\("([^"]+)"', line)) else "Another program"
        if program != "caddy":
            port = line.split()[3].rpartition(":")[2]
            raise InputError(f"{program} is using port {port}, which Caddy needs. Stop it, or {OWN_PROXY}.")
    if not machine.find_program("caddy"):
        raise InputError("Caddy is not installed. Run `sudo apt-get install caddy`, and then this command again.")
    started_with = machine.run("systemctl", "show", "caddy.service", "--property=ExecStart", as_root=False)
    is_managed_otherwise = machine.succeeds("systemctl", "is-active", "caddy-api.service", as_root=False)
    if is_managed_otherwise or not any(str(path) in started_with for path in (their_caddyfile(), our_caddyfile())):
        raise InputError(f"Caddy does not run as a service from {their_caddyfile()}. Set it up so, or {OWN_PROXY}.")
    if not (_imports_ours() or _may_wrap()):
        options, sites = _imports()
        raise InputError(
            f"{their_caddyfile()} is somebody's own, so it is left alone. Add these lines to it, and run this command "
            f"again. The first three go at the very top; if a block opens there with a lone {{ already, put the second "
            f"line into that block. It stops Caddy from logging failed requests, for all its sites.\n\n"
            f"{{\n\t{options}\n}}\n{sites}"
        )


def caddy_files(studies: list[Deployment]) -> dict[Path, str | None]:
    """Each file's text for these studies, or None if it is not to exist."""
    options, sites = _imports()
    wraps = studies and not _imports_ours() and _may_wrap()
    caddyfile = files.render("Caddyfile", options=options, sites=f"import {their_caddyfile()}\n{sites}")
    drop_in = files.render("caddy.conf", caddy=machine.find_program("caddy"), caddyfile=our_caddyfile())
    return {
        own_folder() / "logs.options": files.render("logs.caddy") if studies else None,
        own_folder() / "studies.sites": files.sites(studies) if studies else None,
        our_caddyfile(): caddyfile if wraps else None,
        machine_root() / "etc/systemd/system/caddy.service.d/retouchlab.conf": drop_in if wraps else None,
    }


def _imports() -> tuple[str, str]:
    """Patterns, because Caddy accepts one that matches nothing, as these will once the last study is removed."""
    return f"import {own_folder()}/*.options", f"import {own_folder()}/*.sites"


def _their_words() -> str:
    return " ".join(re.sub(r"(?m)(^|\s)#.*", "", machine.read(their_caddyfile()) or "").split())


def _imports_ours() -> bool:
    return all(line in _their_words() for line in _imports())


def _may_wrap() -> bool:
    """Sites that were added after ours go on being served. A second block of global options is an error to Caddy."""
    words = _their_words()
    return words == AS_INSTALLED or (our_caddyfile().exists() and not words.startswith("{"))
