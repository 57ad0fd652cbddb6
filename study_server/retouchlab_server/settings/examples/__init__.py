"""The designs that `init --design` starts from. Each is a study.toml that holds only what differs from the defaults."""

from itertools import takewhile
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.text import read_text
from retouchlab_server.settings.file import read_values, with_full_keys

EXAMPLES = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}


class StartingPoint(NamedTuple):
    """Settings by their full keys, and the comment that heads their file."""

    settings: dict[str, Any]
    preface: str


def read_design(design: str | PathLike[str]) -> StartingPoint:
    """An example by its name, or a settings file of the user's own."""
    path = EXAMPLES.get(str(design).strip().lower(), Path(design))
    if not path.is_file():
        raise InputError(f"There is no design called {design}. Choose from {listed(EXAMPLES)}, or name a .toml file.")
    comment = takewhile(lambda line: line.startswith("#"), read_text(path).splitlines())
    return StartingPoint(with_full_keys(read_values(path)), "".join(f"{line}\n" for line in comment))
