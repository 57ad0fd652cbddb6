"""What commands print. Results go to standard output; progress and warnings go to standard error."""

import json
import math
import os
import re
import shlex
import shutil
import subprocess
import sys
import webbrowser
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import typer

from retouchlab_inputs.errors import InputError

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def print_json(result: Mapping[str, Any]) -> None:
    """Print strict JSON. NumPy values and paths are converted, and a number that is not finite becomes null."""
    print(json.dumps(_plain(result), indent=2))


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, str | int) else str(value)


def printable(text: object) -> str:
    """Text without the control characters by which a comment or a file name could command the terminal."""
    return _CONTROL_CHARACTERS.sub("?", str(text))


def say(text: str = "", *, bold: bool = False) -> None:
    """Print a line of the result. Not for use with --json."""
    typer.secho(printable(text), bold=bold or None)


def warn(text: str) -> None:
    """Print something that the user should know, to standard error."""
    typer.secho(printable(text), fg="yellow", err=True)


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """Print a small table whose cells are already formatted."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    columns = (Column(heading, overflow="fold") for heading in headings)
    table = Table(*columns, title=title, title_justify="left", title_style="bold", box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*map(printable, row))
    Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 160).print(table)


def command(*words: object) -> str:
    """A retouchlab command as the user can paste it into their shell."""
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join([_program(), *map(str, words)])


def _program() -> str:
    """After `make install`, the program is in an environment that the shell may know nothing of."""
    return sys.argv[0] if Path(sys.argv[0]).stem == "retouchlab" and not shutil.which("retouchlab") else "retouchlab"


def open_in_browser(page: Path) -> None:
    """Show a page, if someone is at the terminal. Without a screen, a text browser would take the terminal over."""
    has_screen = sys.platform in ("darwin", "win32") or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if has_screen and sys.stdout.isatty():
        webbrowser.open(page.resolve().as_uri())


def finish(made: Mapping[str, Path | str], next_steps: Mapping[str, str] | None = None) -> None:
    """End a command: what it made ({"Report": path}) and what comes next ({"Preview it": command(...)})."""
    say()
    for label, place in made.items():
        say(f"{label}: {place}")
    if next_steps:
        say("Next:", bold=True)
        for purpose, step in next_steps.items():
            say(f"  {purpose}: {step}")


def labelled(files: Mapping[str, Path]) -> dict[str, Path]:
    """A result's files under the labels that `finish` prints."""
    return {name.replace("_", " ").capitalize(): path for name, path in files.items()}


def confirm(question: str, *, yes: bool) -> None:
    """Go on only with the user's consent, which without a terminal takes --yes."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise InputError(f"{question} Nothing was done. To confirm, run the command again with --yes.")
    typer.confirm(printable(question), abort=True, err=True)
