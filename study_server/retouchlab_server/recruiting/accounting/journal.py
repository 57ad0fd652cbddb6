"""A second record of each payment, outside the study folder, where restoring a backup does not undo it."""

import json
import os
from collections.abc import Collection, Iterator

from filelock import FileLock

from retouchlab_inputs.errors import InputError
from retouchlab_server.recruiting.tables import LedgerEntry
from retouchlab_server.study.service_files import state_folder

FORMAT = 1
FIELDS = ("kind", "payee", "label", "as_bonus", "amount", "cost", "baseline", "listing", "state")


class Journal:
    """One small file for each payment that may have been sent. It holds no participant's id."""

    def __init__(self, fingerprint: str) -> None:
        self.folder = state_folder(fingerprint) / "payments" / fingerprint

    def __contains__(self, key: str) -> bool:
        return (self.folder / key).exists()

    def sending_lock(self) -> FileLock:
        """Held during each call that pays. Unlike an entry's state, it does not outlive a command that dies."""
        return FileLock(self.folder / "sending.lock")

    def add(self, entry: LedgerEntry) -> None:
        """Write an entry to disk. If a copy of the study got there first, this raises `FileExistsError`."""
        self.folder.mkdir(parents=True, exist_ok=True)
        draft = self.folder / f"{entry.key}.{os.getpid()}.draft"
        try:
            with draft.open("w", encoding="utf-8") as file:
                json.dump({"format": FORMAT} | {field: getattr(entry, field) for field in FIELDS}, file)
                file.flush()
                os.fsync(file.fileno())
            os.link(draft, self.folder / entry.key)  # Unlike a rename, a link never replaces a file.
        finally:
            draft.unlink(missing_ok=True)

    def remove(self, key: str) -> None:
        """Forget a payment that is known not to have happened."""
        (self.folder / key).unlink(missing_ok=True)

    def entries_besides(self, keys: Collection[str]) -> Iterator[LedgerEntry]:
        """The entries whose keys are not among these."""
        for path in self.folder.glob("*"):
            if path.name not in keys and "." not in path.name:
                try:
                    record = json.loads(path.read_bytes())
                    yield LedgerEntry(key=path.name, **{field: record[field] for field in FIELDS})
                except (ValueError, KeyError):
                    raise InputError(
                        f"The payment record {path} is damaged. Check the platform, then delete it."
                    ) from None
