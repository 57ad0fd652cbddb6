"""A restore, from choosing the backup to opening the study again."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.files import flush_to_disk
from retouchlab_server.recruiting.accounting.ledger import Ledger
from retouchlab_server.recruiting.tables import IN_DOUBT
from retouchlab_server.restoring.carrying import carry_over, remove_the_removed
from retouchlab_server.restoring.drafts import Contents, Unusable, contents_of, draft_named, draft_newest
from retouchlab_server.restoring.targets import InUse, PostgresTarget, SqliteTarget
from retouchlab_server.storage.copies import BACKUPS, MOVED, REPLACED, backups_in, delete_drafts, new_backup_path
from retouchlab_server.storage.database import Database
from retouchlab_server.storage.folder_lock import FolderLock
from retouchlab_server.storage.models import Action, Event
from retouchlab_server.storage.opening import SQLITE_FILE, URL_VARIABLE
from retouchlab_server.study.backups import FAILURE_FILE
from retouchlab_server.study.opening import Study, database_url, read_folder
from retouchlab_server.study.removal.record import read_record


@dataclass(frozen=True)
class Restore:
    """A backup, and the database that it replaces. That has no contents if it was missing, or had some `damage`."""

    backup: Path
    contents: Contents
    replaced: Contents | None
    damage: str
    passed_over: list[str]
    kept: Path | None = None
    payments_in_doubt: int = 0


def restore(
    folder: Path, backup: Path | None, approve: Callable[[Restore], object], *, to_sqlite: bool = False
) -> Restore:
    """Restore a backup, by default the newest good one. `approve` is called before any change, and may raise."""
    folder, settings, keys = read_folder(folder)
    with ExitStack() as stack:
        try:
            stack.callback(FolderLock(folder, alone=True).release)
        except BlockingIOError:
            raise InUse(folder) from None
        target = _target(folder, database_url(settings), keys.fingerprint, stack, to_sqlite=to_sqlite)
        delete_drafts(folder)
        draft = new_backup_path(folder, "restoring").with_suffix(".partial")
        kept = new_backup_path(folder, REPLACED)
        old = kept.with_suffix(".partial")
        stack.callback(delete_drafts, folder)

        passed_over: list[str] = []
        if backup:
            backup, contents = draft_named(folder, backup, draft, keys.fingerprint)
        else:
            backup, contents = draft_newest(folder, draft, keys.fingerprint, passed_over)
        try:
            plan = Restore(backup, contents, target.copy_to(old), "", passed_over)
        except Unusable as error:
            plan = Restore(backup, contents, None, str(error), passed_over)
        approve(plan)

        if plan.replaced:
            carry_over(old, draft, folder, keys, needs_ids=not settings.recruiting.keeps_records)
        remove_the_removed(draft, folder, keys)
        if plan.replaced:
            flush_to_disk(old)
            old.rename(kept)
        elif plan.damage:
            target.keep_damaged(kept := kept.with_suffix(".damaged"))
        flush_to_disk(kept.parent)
        target.replace(draft)
        (folder / BACKUPS / FAILURE_FILE).unlink(missing_ok=True)  # Or the dashboard would ask for another restore.
    with _outlasting_old_removals(folder, kept), Study.open(folder) as study:
        with study.database.write() as db:
            db.add(Event(action=Action.RESTORE, detail=str(backup)))
        # Reading the ledger puts back the payments that only the journal knows of.
        in_doubt = sum(entry.state in IN_DOUBT for entry in Ledger(study).entries())
        contents = contents_of(study.database)
    found = min(kept.parent.glob(f"{kept.name}*"), default=None)
    return replace(plan, contents=contents, kept=found, payments_in_doubt=in_doubt)


@contextmanager
def _outlasting_old_removals(folder: Path, kept: Path) -> Iterator[None]:
    """Opening a backup from release 0.1.0 sweeps for its withdrawals, and every sweep deletes damaged databases.

    This one is later than those withdrawals, so it is put back, unless it was damaged in the middle of a removal.
    """
    may_stay = kept.suffix == ".damaged" and read_record(folder).is_done
    saved = {path: path.read_bytes() for path in kept.parent.glob(f"{kept.name}*") if may_stay}
    yield
    for path, content in saved.items():
        if not path.exists():
            path.touch(mode=0o600)
            path.write_bytes(content)


def _target(
    folder: Path, url: str, fingerprint: str, stack: ExitStack, *, to_sqlite: bool
) -> SqliteTarget | PostgresTarget:
    """Where the study lives. A restore must never leave it with two databases."""
    file = folder / SQLITE_FILE
    if not url:
        if not (file.exists() or to_sqlite) and any(backup.label == MOVED for backup in backups_in(folder)):
            raise InputError(
                f"This study moved to PostgreSQL. Set {URL_VARIABLE} to restore it there. If that database is given "
                "up for good, add --to-sqlite."
            )
        return SqliteTarget(file, fingerprint)
    if to_sqlite:
        raise InputError(f"--to-sqlite cannot apply while {URL_VARIABLE} or database_url is set. Remove that URL.")
    if file.exists():
        raise InputError(
            f"There is {file}, and also a URL in {URL_VARIABLE} or database_url. Remove the URL to restore the file, "
            "or move the file out of the folder to restore to PostgreSQL."
        )
    return PostgresTarget(stack.enter_context(closing(Database(url))), fingerprint)
