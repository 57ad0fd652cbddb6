"""What a service must be shown of the home folders, which are otherwise hidden from it."""

import os
import stat
import sys
from pathlib import Path

from retouchlab_server.trials.plugins import FOLDER_VARIABLE

HOMES = (Path("/home"), Path("/root"))


def has_quote(path: Path) -> bool:
    """From version 255 on, systemd loses the quotes in the path of a folder that it is to show to a service."""
    return "'" in str(path) or '"' in str(path)


def to_show(paths: list[Path], *, is_owner: bool) -> list[Path]:
    """The paths, each replaced by a folder above it if that avoids a quote, and the service can pass through it."""
    shown = set()
    for path in paths:
        way = [path, *path.parents[:-1]]
        plain = next((index for index, each in enumerate(way) if not has_quote(each)), 0)
        can_pass = is_owner or all(each.stat().st_mode & stat.S_IXOTH for each in way[1 : plain + 1])
        shown.add(way[plain] if can_pass else path)
    return sorted(shown)


def python_in_homes() -> list[Path]:
    """The outermost of Python's folders that lie in a home folder, under their names and those that they link to."""
    folders = _python_folders()
    found = {path for folder in folders for path in (folder, folder.resolve()) if not {*path.parents}.isdisjoint(HOMES)}
    return sorted(path for path in found if found.isdisjoint(path.parents))


def _python_folders() -> list[Path]:
    """All that this Python reads. The first entry of its path is only where it was started."""
    program = Path(sys.executable)
    folders: list[str | Path] = [
        sys.prefix,
        sys.base_prefix,
        *sys.path[0 if sys.flags.safe_path else 1 :],
        program.parent,
    ]
    while program.is_symlink():
        program = program.parent / program.readlink()
        folders.append(program.parent)
    if plugins := os.environ.get(FOLDER_VARIABLE):
        folders.append(Path(plugins).expanduser())
    return [Path(os.path.abspath(folder)) for folder in folders if Path(folder).exists()]  # noqa: PTH100
