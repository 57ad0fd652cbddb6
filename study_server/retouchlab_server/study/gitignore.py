"""Keeping secrets, ids and comments out of Git, where no erasure could reach them."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

PRIVATE_IN_EXPORT = ("ids.csv", "comments.csv", ".*.draft", ".draft-*/")
PRIVATE_IN_STUDY = ("secrets.json", "*.sqlite*", "backups/", "payouts/", "removals/", "*.partial", *PRIVATE_IN_EXPORT)


def ignore(folder: Path, patterns: Sequence[str]) -> None:
    """Add to a folder's .gitignore the patterns that it lacks."""
    if missing := [pattern for pattern in patterns if pattern not in _patterns(folder)]:
        with (folder / ".gitignore").open("a", encoding="utf-8") as file:
            file.write("\n" * bool(file.tell()) + "\n".join(missing) + "\n")


def upgrade_gitignore(folder: Path) -> None:
    """Complete the list that release 0.1.0 gave a study. After that, the list is the researcher's to edit."""
    with suppress(OSError):
        patterns = _patterns(folder)
        if "study.sqlite*" in patterns and "*.sqlite*" not in patterns:
            ignore(folder, PRIVATE_IN_STUDY)


def _patterns(folder: Path) -> list[str]:
    path = folder / ".gitignore"
    return path.read_text("utf-8", "replace").splitlines() if path.is_file() else []
