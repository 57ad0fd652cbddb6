"""Working out how a study is to be deployed: its name, user, port and credentials."""

import os
import re
import sys
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from retouchlab_inputs.errors import InputError
from retouchlab_server.deploying import machine
from retouchlab_server.deploying.address import public_address
from retouchlab_server.deploying.deployment import Deployment
from retouchlab_server.deploying.homes import python_in_homes, to_show
from retouchlab_server.deploying.steps import unit_folder
from retouchlab_server.settings.recruiting import PROLIFIC_TOKEN_VARIABLE
from retouchlab_server.settings.tables import Settings
from retouchlab_server.storage.copies import BACKUPS
from retouchlab_server.storage.opening import URL_VARIABLE
from retouchlab_server.trials.plugins import FOLDER_VARIABLE
from retouchlab_server.web.serving import LOOPBACK, claim_port

PORTS = range(8101, 8300)
LONGEST_NAME = 14  # A user's name has at most 32 characters, of which the prefix and a suffix take 18.
CREDENTIALS = {
    "prolific": (PROLIFIC_TOKEN_VARIABLE,),
    "mturk": ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"),
    "sona": ("SONA_CREDIT_TOKEN",),
}


@dataclass(frozen=True)
class Wishes:
    """What the researcher asked for. None keeps what an earlier deployment had."""

    domain: str | None = None
    port: int | None = None
    preview: bool = False
    watch: bool | None = None
    caddy: bool | None = None


def choose(
    folder: Path,
    settings: Settings,
    fingerprint: str,
    wishes: Wishes,
    before: Deployment | None,
    others: list[Deployment],
) -> Deployment:
    """A study's deployment. This changes nothing."""
    if not (typed := wishes.domain or settings.recruiting.public_url):
        raise InputError("Say where participants will find the study, like this: --domain study.example.org")
    if not str(folder).isprintable():
        raise InputError(f"A service cannot use the folder {str(folder)!r}: rename it, without the odd character.")
    if wishes.watch and not settings.recruiting.keeps_records:
        raise InputError("--watch follows Prolific or Mechanical Turk, and this study recruits on neither.")
    name = before.name if before else _name(folder, fingerprint, others)
    user, former_owner = (before.user, before.former_owner) if before else _user(folder, name)
    backups = (folder / BACKUPS).resolve()
    folders = [folder] if backups.is_relative_to(folder) else [folder, backups]
    writable = to_show(folders, is_owner=not former_owner)
    readable = to_show(python_in_homes(), is_owner=not former_owner)
    study = Deployment(
        name=name,
        folder=folder,
        fingerprint=fingerprint,
        address=public_address(typed),
        port=_port(wishes.port, before, others),
        user=user,
        former_owner=former_owner,
        python=Path(sys.executable),
        folders=folders,
        writable=writable,
        readable=[path for path in readable if path not in writable],
        preview=wishes.preview,
        watch=bool(before and before.watch) if wishes.watch is None else wishes.watch,
        caddy=(not before or before.caddy) if wishes.caddy is None else wishes.caddy,
    )
    for other in others:
        if other.fingerprint == fingerprint:
            raise InputError(f"This study is deployed from {other.folder}. First run `deploy` on that with --remove.")
        if other.address.lower() == study.address.lower():
            raise InputError(
                f"{other.folder} is at {other.address} already. Use another name, or add a path, as in "
                f"--domain {study.host}/{name.removeprefix('retouchlab-')}"
            )
    return study


def variables_of(settings: Settings) -> list[str]:
    """The environment variables that a study's server may need."""
    return [*CREDENTIALS.get(settings.recruiting.platform, ()), URL_VARIABLE, FOLDER_VARIABLE]


def environment_of(settings: Settings) -> dict[str, str]:
    """Those of them that are set now."""
    values = {name: value for name in variables_of(settings) if (value := os.environ.get(name, "").strip())}
    if odd := [name for name, value in values.items() if not value.isprintable()]:
        raise InputError(f"{odd[0]} holds a line break or another odd character. Set it again.")
    if FOLDER_VARIABLE in values:
        values[FOLDER_VARIABLE] = str(Path(values[FOLDER_VARIABLE]).expanduser().resolve())
    return values


def _name(folder: Path, fingerprint: str, others: list[Deployment]) -> str:
    plain = unicodedata.normalize("NFKD", folder.name).encode("ascii", "ignore").decode().lower()
    name = "retouchlab-" + ("-".join(re.findall("[a-z0-9]+", plain))[:LONGEST_NAME].rstrip("-") or "study")
    is_taken = any(other.name == name for other in others) or any(unit_folder().glob(f"{name}.*"))
    return f"{name}-{fingerprint[:6]}" if is_taken or machine.find_account(name) else name


def _user(folder: Path, name: str) -> tuple[str, str | None]:
    """The folder's owner, who can then go on as before. In place of root, the study gets a user of its own."""
    status = folder.stat()
    if status.st_uid and (owner := machine.find_account(status.st_uid)):
        return owner.name, None
    return name, f"{status.st_uid}:{status.st_gid}"


def _port(wished: int | None, before: Deployment | None, others: list[Deployment]) -> int:
    if before and wished in (None, before.port):
        return before.port
    promised = {other.port: other.folder for other in others}
    if wished in promised:
        raise InputError(f"Port {wished} belongs to {promised[wished]}. Leave --port out to get a free one.")
    if wished:
        return claim_port(LOOPBACK, wished)[1]
    for port in PORTS:
        with suppress(InputError):
            if port not in promised:
                return claim_port(LOOPBACK, port)[1]
    raise InputError(f"No port from {PORTS[0]} to {PORTS[-1]} is free. Name one with --port.")
