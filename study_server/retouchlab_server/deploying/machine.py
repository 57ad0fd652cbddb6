"""Looking at the machine and changing it. Only these commands go through sudo, and no secret is among their words."""

import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from retouchlab_inputs.errors import InputError
from retouchlab_server.study.service_files import machine_root

PROGRAM_FOLDERS = ("usr/local/sbin", "usr/local/bin", "usr/sbin", "usr/bin", "sbin", "bin")


class Failed(InputError):
    """A program ended with an error."""


@dataclass(frozen=True)
class Account:
    """A user of the machine."""

    name: str
    home: Path


def find_program(name: str) -> str | None:
    """Where the system keeps a program. The researcher's own PATH has no say in what root runs."""
    return shutil.which(name, path=os.pathsep.join(str(machine_root() / folder) for folder in PROGRAM_FOLDERS))


def run(name: str, *arguments: object, given: str = "", as_root: bool = True) -> str:
    """Run a program, with `given` as its input, and return its output."""
    programs = ["sudo", name] if as_root and os.geteuid() != 0 else [name]
    if missing := [each for each in programs if not find_program(each)]:
        cure = "Log in as root" if "sudo" in missing else "Install it"
        raise Failed(f"This machine has no `{missing[0]}`. {cure}, and run this command again.")
    words = [*(str(find_program(each)) for each in programs), *map(str, arguments)]
    done = subprocess.run(words, input=given, capture_output=True, encoding="utf-8", errors="replace", cwd="/")
    if done.returncode:
        raise Failed(f"`{shlex.join([name, *map(str, arguments)])}` failed: {(done.stderr or done.stdout).strip()}")
    return done.stdout


def succeeds(name: str, *arguments: object, as_root: bool = True) -> bool:
    """Whether a program that answers a question says yes."""
    try:
        run(name, *arguments, as_root=as_root)
    except Failed:
        return False
    return True


def read(path: Path) -> str | None:
    """A file's text, if it exists."""
    if not path.exists():
        return None
    return path.read_text("utf-8", "replace") if os.access(path, os.R_OK) else run("cat", path)


def find_account(who: str | int) -> Account | None:
    """The user with a name or number."""
    try:
        fields = run("getent", "passwd", who, as_root=False).split(":")
    except Failed:
        return None
    return Account(fields[0], Path(fields[5]))
