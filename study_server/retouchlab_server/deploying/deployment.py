"""The record of a deployed study, which any account can read."""

from pathlib import Path
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from retouchlab_inputs.errors import InputError
from retouchlab_server.study.service_files import deployed_state, machine_root


def own_folder() -> Path:
    """Where records, credentials and Caddy's files are."""
    return machine_root() / "etc/retouchlab"


class Deployment(BaseModel, frozen=True):
    """How one study is served. It holds no secret."""

    format: int = 1
    name: str  # Of its units and files.
    folder: Path
    fingerprint: str
    address: str
    port: int
    user: str
    former_owner: str | None  # The folder's, as "uid:gid", if the user was made for this study.
    python: Path
    folders: list[Path]  # Its own, and that of its backups if they are linked from elsewhere.
    writable: list[Path]  # With `readable`, all that the service sees of home folders.
    readable: list[Path]
    preview: bool
    watch: bool
    caddy: bool

    @property
    def host(self) -> str:
        """The domain name."""
        return urlsplit(self.address).netloc

    @property
    def prefix(self) -> str:
        """The path after the name, which is empty or starts with a slash."""
        return urlsplit(self.address).path

    @property
    def state(self) -> Path:
        """Its record of payments and removals."""
        return deployed_state(self.fingerprint)

    @property
    def record_file(self) -> Path:
        """Where this record is kept."""
        return own_folder() / f"{self.name}.json"

    @property
    def credentials_file(self) -> Path:
        """Its environment variables, which only root can read."""
        return own_folder() / f"{self.name}.env"

    @property
    def running_units(self) -> list[str]:
        """The services that keep the study open."""
        return [f"{self.name}.service", *([f"{self.name}.watch.service"] if self.watch else [])]

    @property
    def enabled_units(self) -> list[str]:
        """The units that start with the machine."""
        return [*self.running_units, f"{self.name}.backup.timer"]


def deployments() -> list[Deployment]:
    """Every study that is deployed on this machine."""
    found = []
    for path in sorted(own_folder().glob("*.json")):
        try:
            found.append(Deployment.model_validate_json(path.read_bytes()))
        except ValidationError:
            raise InputError(f"{path} is damaged, or was not written by retouchlab. Move it away.") from None
    return found


def deployment_of(folder: Path) -> Deployment | None:
    """How the study at a path is deployed, if it is. The folder need not exist any more."""
    return next((each for each in deployments() if each.folder == folder.resolve()), None)
