"""The steps that take the machine from one deployment of a study to another, or to none."""

import os
import shlex
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from retouchlab_inputs.errors import InputError
from retouchlab_server.deploying import files, machine, proxy
from retouchlab_server.deploying.deployment import Deployment, own_folder
from retouchlab_server.storage.copies import BACKUPS
from retouchlab_server.storage.opening import SQLITE_FILE
from retouchlab_server.study.keys import SECRETS_FILE
from retouchlab_server.study.opening import SETTINGS_FILE
from retouchlab_server.study.removal.record import REMOVALS
from retouchlab_server.study.service_files import machine_root, own_state
from retouchlab_server.web.serving import LOOPBACK, local_address, wait_until_served

RECORDS = ("payments", REMOVALS)  # The parts of a state folder. Each has a folder for each study.


@dataclass(frozen=True)
class Step:
    """Something to do, and the words and `text` that show it beforehand."""

    words: str
    do: Callable[[], object]
    text: str = ""


def steps_to_deploy(study: Deployment, before: Deployment | None, others: list[Deployment], secrets: str) -> list[Step]:
    """Bring a study up, or change how it runs. `secrets` is the text of its environment file."""
    units = files.units(study)
    given_up = [unit for unit in before.enabled_units if unit not in units] if before else []
    return [
        # The record first: whatever a kill leaves half done, a second run or --remove can then see to.
        *_put(study.record_file, study.model_dump_json(indent=1) + "\n", is_shown=False),
        *_prepare_account(study),
        *_make_private(study.folder),
        *_put(study.credentials_file, secrets, mode="600", is_shown=False),
        *_take_away(given_up, given_up),
        *(step for name, text in units.items() for step in _put(unit_folder() / name, text)),
        _run("systemctl", "daemon-reload"),
        _run("systemctl", "enable", *study.enabled_units),
        _run("systemctl", "restart", study.running_units[0]),
        Step(f"Wait for the study to answer on port {study.port}", partial(_wait_for, study)),
        _run("systemctl", "start", f"{study.name}.backup.service"),
        *(_update_caddy([*others, study]) if study.caddy or (before and before.caddy) else ()),
        _run("systemctl", "restart", *study.enabled_units[1:]),
    ]


def steps_to_remove(study: Deployment, others: list[Deployment]) -> list[Step]:
    """Take a study off the machine. Its folder stays, and so does any record of payments or removals."""
    return [
        *_take_away(study.enabled_units, list(files.units(study))),
        _run("systemctl", "daemon-reload"),
        *(_update_caddy(others) if study.caddy else ()),
        *_put(machine_root() / f"var/lib/systemd/timers/stamp-{study.name}.backup.timer", None),
        *_release_account(study),
        *_put(study.credentials_file, None),
        *_put(study.record_file, None),
        Step("Delete its own folders, if they are empty", _tidy),
    ]


def unit_folder() -> Path:
    """Where an administrator's units go."""
    return machine_root() / "etc/systemd/system"


def _run(*words: object) -> Step:
    return Step(f"Run {shlex.join(map(str, words))}", partial(machine.run, str(words[0]), *words[1:]))


def _put(path: Path, text: str | None, *, mode: str = "644", is_shown: bool = True) -> Iterator[Step]:
    """Make a file hold a text, or not exist."""
    if text is None and path.exists():
        yield Step(f"Delete {path}", partial(machine.run, "rm", "-f", path))
    elif text is not None and text != machine.read(path):
        write = partial(machine.run, "install", "-D", "-m", mode, "/dev/stdin", path, given=text)
        yield Step(f"Write {path}" + (", which only root can read" if mode == "600" else ""), write, text * is_shown)


def _take_away(enabled: list[str], names: list[str]) -> Iterator[Step]:
    if present := [name for name in names if (unit_folder() / name).exists()]:
        yield _run("systemctl", "stop", *present)
    if present_and_enabled := [name for name in enabled if name in present]:
        yield _run("systemctl", "disable", *present_and_enabled)
    for name in present:
        yield from _put(unit_folder() / name, None)


def _update_caddy(studies: list[Deployment]) -> Iterator[Step]:
    served = [study for study in studies if study.caddy]
    wanted = proxy.caddy_files(served)
    for path, text in wanted.items():
        yield from _put(path, text)
    if served:
        caddyfile = proxy.our_caddyfile() if wanted[proxy.our_caddyfile()] else proxy.their_caddyfile()
        yield _run("caddy", "adapt", "--config", caddyfile)  # A reload would fail too, but not say why.
    yield _run("systemctl", "daemon-reload")
    if served:
        yield _run("systemctl", "enable", "caddy.service")
        yield _run("systemctl", "reload-or-restart", "caddy.service")
    elif machine.find_program("caddy"):
        yield _run("systemctl", "try-reload-or-restart", "caddy.service")


def _prepare_account(study: Deployment) -> Iterator[Step]:
    if study.former_owner and not machine.find_account(study.user):
        options = "--system", "--user-group", "--home-dir", study.state, "--shell", "/usr/sbin/nologin"
        yield _run("useradd", *options, study.user)
    is_new = not study.state.exists()
    # Made now, because one that root made during a command would be closed to the service until that command ended.
    yield _run("install", "-d", "-m", "700", study.state, *(study.state / part / study.fingerprint for part in RECORDS))
    for earlier in _earlier_states(study) if is_new else ():
        for part in RECORDS:
            if machine.succeeds("test", "-d", records := earlier / part / study.fingerprint):
                yield _run("cp", "-R", records, study.state / part)
    yield _run("chown", "-R", "-h", f"{study.user}:", study.state, *(study.folders if study.former_owner else ()))


def _make_private(folder: Path) -> Iterator[Step]:
    """These are made private, and come out readable by all when they are copied by way of Windows or a zip file."""
    paths = (folder / name for name in (SECRETS_FILE, SETTINGS_FILE, SQLITE_FILE, BACKUPS))
    if public := [path for path in paths if path.exists() and path.stat().st_mode & stat.S_IROTH]:
        yield _run("chmod", "o-rwx", *public)


def _earlier_states(study: Deployment) -> list[Path]:
    """Where the accounts that may have run commands on the study have noted its payments and removals."""
    accounts = map(machine.find_account, {"root", study.user, os.environ.get("SUDO_USER", "root")})
    return sorted({own_state(), *(account.home / ".local/state/retouchlab" for account in accounts if account)})


def _release_account(study: Deployment) -> Iterator[Step]:
    if study.state.exists():
        records = [study.state / part for part in RECORDS if machine.succeeds("test", "-d", study.state / part)]
        if records and machine.run("find", *records, "-type", "f", "!", "-name", "*.lock"):
            yield Step(f"Keep {study.state}, the record of payments and removals", lambda: None)
        else:
            yield _run("rm", "-r", study.state)
    if study.former_owner and machine.find_account(study.user):

        def give_back() -> None:
            if left := [path for path in (study.state, *study.folders) if path.exists()]:
                machine.run("chown", "-R", "-h", f"--from={study.user}", study.former_owner, *left)

        yield Step(f"Give {study.folder} back to its former owner", give_back)
        yield _run("userdel", study.user)


def _tidy() -> None:
    for folder in (own_folder(), unit_folder() / "caddy.service.d", machine_root() / "var/lib/retouchlab"):
        if folder.is_dir():
            machine.run("rmdir", "--ignore-fail-on-non-empty", folder)


def _wait_for(study: Deployment) -> None:
    unit = study.running_units[0]
    is_running = partial(machine.succeeds, "systemctl", "is-active", unit, as_root=False)
    if not wait_until_served(local_address(LOOPBACK, study.port), is_running):
        said = machine.run("journalctl", f"--unit={unit}", "--lines=12", "--output=cat", "--no-pager")
        raise InputError(f"The study's service did not start. Its log ends:\n{said.strip()}")
