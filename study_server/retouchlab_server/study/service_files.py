"""Keeping a deployed study usable by its service, whichever account runs a command on it."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

ROOT_VARIABLE = "RETOUCHLAB_ROOT"
STATE_VARIABLE = "RETOUCHLAB_STATE_DIR"


def machine_root() -> Path:
    """Where /etc, /usr and /var are. Tests deploy under a folder of their own."""
    return Path(os.environ.get(ROOT_VARIABLE) or "/")


def deployed_state(fingerprint: str) -> Path:
    """The state folder that `deploy` makes for a study. Every account uses it, so that all know of every payment."""
    return machine_root() / "var/lib/retouchlab" / fingerprint


def own_state() -> Path:
    """This account's state folder."""
    return Path(os.environ.get(STATE_VARIABLE) or user_state_path("retouchlab", appauthor=False))


def state_folder(fingerprint: str) -> Path:
    """Where a study's payments and removals are noted, beyond the reach of a restored backup."""
    return deployed if (deployed := deployed_state(fingerprint)).is_dir() else own_state()


def hand_back(folder: Path, fingerprint: str) -> None:
    """Give what root has written for a deployed study to the folder's owner, whose service must go on writing it."""
    if sys.platform != "linux" or os.geteuid() != 0 or not deployed_state(fingerprint).is_dir():
        return
    for top in (folder, deployed_state(fingerprint)):
        if not top.is_dir() or (owner := top.stat()).st_uid == 0:
            continue
        for _, folders, files, parent in os.fwalk(top):
            for name in folders + files:
                with suppress(FileNotFoundError):
                    found = os.stat(name, dir_fd=parent, follow_symlinks=False)
                    # A file with a second name may be one of root's own elsewhere.
                    if found.st_uid == 0 and (name in folders or found.st_nlink == 1):
                        os.chown(name, owner.st_uid, owner.st_gid, dir_fd=parent, follow_symlinks=False)
