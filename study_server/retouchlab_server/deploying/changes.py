"""Deploying a study, removing it, and writing its files for somebody else to install."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.files import check_replaceable, write_atomically
from retouchlab_inputs.text import read_text
from retouchlab_server.deploying import files, machine, proxy
from retouchlab_server.deploying.choosing import CREDENTIALS, Wishes, choose, environment_of, variables_of
from retouchlab_server.deploying.deployment import Deployment, deployment_of, deployments
from retouchlab_server.deploying.homes import has_quote
from retouchlab_server.deploying.steps import Step, steps_to_deploy, steps_to_remove
from retouchlab_server.storage.copies import BACKUPS
from retouchlab_server.study.launch import prepare
from retouchlab_server.study.opening import SETTINGS_FILE, Study, read_folder
from retouchlab_server.study.removal.record import copying_lock, editing_record
from retouchlab_server.study.service_files import machine_root, own_state

CONTAINER_USER = "1000:1000"


@dataclass(frozen=True)
class Change:
    """Steps that are shown first and then taken, with what the researcher should know of them."""

    study: Deployment
    steps: list[Step]
    notes: list[str]
    steps_back: Callable[[], list[Step]] | None = None

    def carry_out(self) -> None:
        """Take the steps. If one fails, go back to how things were."""
        for done, step in enumerate(self.steps):
            try:
                step.do()
            except BaseException as error:
                outcome = self._go_back() if done else ""
                if isinstance(error, InputError):
                    raise InputError(f"{error}\n{outcome}".strip()) from error
                raise

    def _go_back(self) -> str:
        if not self.steps_back:
            return "Once that is put right, run this command again to finish."
        failures = []
        for step in self.steps_back():
            try:
                step.do()
            except InputError as error:
                failures.append(str(error))
        return "\n".join(["The changes were undone" + (", except:" if failures else "."), *failures])


def plan_deployment(folder: Path, wishes: Wishes) -> Change:
    """What deploying a study would do. This changes nothing."""
    folder, settings, keys = read_folder(folder)
    _check_systemd()
    before = deployment_of(folder)
    if before and before.fingerprint != keys.fingerprint:
        raise InputError(f"Another study was deployed from {folder}. First run this command with --remove.")
    others = [each for each in deployments() if each != before]
    study = choose(folder, settings, keys.fingerprint, wishes, before, others)
    if study.caddy:
        proxy.check_caddy()
    credentials = CREDENTIALS.get(settings.recruiting.platform, ())
    old_secrets = machine.read(study.credentials_file) or ""
    # The database's URL does not last: the service must use the database that this command finds.
    secrets = files.credentials(environment_of(settings), old_secrets, lasting=credentials)

    notes = [
        f"If the service does not start, rename {path}: newer versions of systemd cannot use a path with a quote."
        for path in study.writable + study.readable
        if has_quote(path)
    ]
    needed = credentials[:2]  # A session token is optional.
    if missing := " and ".join(name for name in needed if f"\n{name}=" not in secrets):
        cure = f"Set {missing}, and run this command again without sudo, which would hide it."
        if study.watch:
            raise InputError(f"--watch needs the platform's credentials. {cure}")
        notes.append(f"The server will not be able to reach the platform. {cure}")

    steps = [Step("Check that the study can be served", partial(_prepare, study))]
    toml = folder / SETTINGS_FILE
    old_toml, old_address = toml.read_bytes(), settings.recruiting.public_url
    if old_address != study.address:
        write = partial(toml.write_bytes, _with_address(toml, study.address))  # In place, so it keeps its owner.
        steps.append(Step(f"Set recruiting.public_url to {study.address} in {toml}", write))
        if old_address:
            notes.append(f"The study's address was {old_address}. Change it wherever you have given that one out.")

    def steps_back() -> list[Step]:
        back = steps_to_deploy(before, study, others, old_secrets) if before else steps_to_remove(study, others)
        return [Step(f"Put {toml} back", partial(toml.write_bytes, old_toml)), *back]

    return Change(study, steps + steps_to_deploy(study, before, others, secrets), notes, steps_back)


def plan_removal(folder: Path) -> Change:
    """What taking a study off the machine would do. This needs neither its database nor its folder."""
    if not (study := deployment_of(folder)):
        known = ", ".join(str(each.folder) for each in deployments()) or "none"
        raise InputError(f"{folder} is not deployed. The studies that are deployed on this machine: {known}.")
    _check_systemd()
    notes = [f"{study.address} will stop answering, also for anyone who is in the middle of a session."]
    return Change(study, steps_to_remove(study, [each for each in deployments() if each != study]), notes)


def write_files(folder: Path, wishes: Wishes, out: Path) -> tuple[Deployment, list[str]]:
    """Write the files, with no secret in them, and touch nothing else. Returns their names too."""
    folder, settings, keys = read_folder(folder)
    before = deployment_of(folder)
    study = choose(
        folder, settings, keys.fingerprint, wishes, before, [each for each in deployments() if each != before]
    )
    status = folder.stat()
    owner = f"{status.st_uid}:{status.st_gid}" if status.st_uid else CONTAINER_USER
    values = {"study": study, "owner": owner, "variables": variables_of(settings), "own_state": own_state()}
    sites = files.sites([study], upstream="{$STUDY_HOST:127.0.0.1}")  # The compose file sets this variable.
    texts = {
        "Caddyfile": files.render("Caddyfile", options=files.render("logs.caddy"), sites=sites),
        **files.units(study),
        **{name: files.render(name, **values) for name in ("Containerfile", "compose.yaml", "README.txt")},
    }
    for name in texts:
        check_replaceable(out / name, files.MARK)
    for name, text in texts.items():
        write_atomically(out / name, text)
    return study, list(texts)


def _check_systemd() -> None:
    if not (machine_root() / "run/systemd/system").is_dir():
        raise InputError(
            "This machine does not run systemd. Run this command on the Debian or Ubuntu server itself, or write the "
            "files for somebody else to install, with --out FOLDER."
        )


def _prepare(deployment: Deployment) -> None:
    with Study.open(deployment.folder) as study:
        prepare(study, preview_only=deployment.preview)
        # Made now, with the two lock files: root's own would be closed to the service while root's command ran.
        with copying_lock(study.folder), editing_record(study.folder):
            (study.folder / BACKUPS).mkdir(mode=0o700, exist_ok=True)


def _with_address(path: Path, address: str) -> bytes:
    """The settings with a new address, and their comments. Keys may be in any letter case."""

    def key(table: dict, name: str) -> str:
        return next((each for each in table if each.strip().lower().replace("-", "_") == name), name)

    with suppress(TOMLKitError):
        document = tomlkit.parse(read_text(path))
        recruiting = document.setdefault(key(document, "recruiting"), tomlkit.table())
        recruiting[key(recruiting, "public_url")] = address
        return tomlkit.dumps(document).encode()
    raise InputError(f'In {path}, set public_url = "{address}" under [recruiting]. Then run this command again.')
