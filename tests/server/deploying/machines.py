"""A Debian machine under a temporary root. Caddy and coreutils are real; systemd and the list of users are played."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from retouchlab_server.deploying import machine

REAL = ("caddy", "cat", "chmod", "chown", "cp", "find", "install", "rm", "rmdir", "test")
AS_INSTALLED = "# A comment.\n:80 {\n\troot * /usr/share/caddy\n\n\t# Another.\n\tfile_server\n}\n"
IS_ROOT = os.geteuid() == 0
FIRST_NEW_UID = 61000


def need(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


def settings_in(unit, key):
    """The words of each line that sets `key`, read as systemd reads them."""
    return [shlex.split(value.replace("%%", "%")) for value in re.findall(f"(?m)^{key}=(.+)$", unit.read_text())]


class Machine:
    def __init__(self, root, monkeypatch):
        self.root, self.units, self.caddyfile = root, root / "etc/systemd/system", root / "etc/caddy/Caddyfile"
        for folder in (
            self.units,
            self.caddyfile.parent,
            root / "usr/bin",
            root / "run/systemd/system",
            root / "var/lib",
        ):
            folder.mkdir(parents=True)
        for program in REAL:
            (root / "usr/bin" / program).symlink_to(need(program))
        (root / "usr/bin/sudo").write_text('#!/bin/sh\necho "$@" >>"$0.log"\nexec "$@"\n')
        (root / "usr/bin/sudo").chmod(0o755)
        self.caddyfile.write_text(AS_INSTALLED)
        self.users = {"root": 0} | ({} if IS_ROOT else {"researcher": os.geteuid()})
        self.enabled, self.processes, self.calls = set(), {}, []
        self.listening = 'LISTEN 0 4096 *:80 *:* users:(("caddy",pid=1,fd=3))\n'
        self.journal = root.parent / "journal"
        self.runs_services, self.failing = False, None
        self._really_run = machine.run
        monkeypatch.setenv("RETOUCHLAB_ROOT", str(root))
        monkeypatch.setattr(machine, "run", self.run)

    def files(self):
        paths = (path for top in ("etc", "var") for path in (self.root / top).rglob("*"))
        return {path: path.is_file() and path.read_text() for path in paths}

    def run(self, name, *arguments, **options):
        words = [str(each) for each in arguments]
        self.calls.append([name, *words])
        if self.failing and self.failing in " ".join(self.calls[-1]):
            self.failing = None
            raise machine.Failed("It failed on purpose.")
        if name in REAL:
            return self._really_run(name, *(self._with_numbers(words) if name == "chown" else words), **options)
        return getattr(self, f"_{name}")(*words) or ""

    def _with_numbers(self, words):
        """The real chown knows none of these users."""
        for user, uid in self.users.items():
            group = uid if IS_ROOT else os.getegid()
            words = [
                {f"{user}:": f"{uid}:{group}", f"--from={user}": f"--from={uid}"}.get(word, word) for word in words
            ]
        return words

    def _getent(self, _, who):
        for user, uid in self.users.items():
            if who in (user, str(uid)):
                return f"{user}:x:{uid}:{uid}::{self.root}/home/{user}:/bin/sh\n"
        raise machine.Failed("No such user.")

    def _useradd(self, *words):
        assert re.fullmatch(r"[a-z][a-z0-9-]{0,31}", words[-1]) and words[-1] not in self.users
        self.users[words[-1]] = FIRST_NEW_UID + len(self.users)

    def _userdel(self, user):
        del self.users[user]

    def _ss(self, *_):
        return self.listening

    def _journalctl(self, *_):
        return self.journal.read_text()

    def _systemctl(self, verb, *units):
        ours = [unit for unit in units if unit.startswith("retouchlab")]
        if missing := [unit for unit in ours if not (self.units / unit).exists()]:
            raise machine.Failed(f"Unit {missing[0]} not found.")
        if verb == "show":
            return f"ExecStart={{ argv[]={' '.join(self.caddy_command())} }}"
        if verb == "is-active" and (units[0] not in self.processes or self.processes[units[0]].poll() is not None):
            raise machine.Failed("inactive")
        for unit in ours:
            if verb in ("enable", "disable"):
                self.enabled.add(unit) if verb == "enable" else self.enabled.discard(unit)
            if verb in ("stop", "restart"):
                self.stop(unit)
            if verb in ("start", "restart") and self.runs_services and unit.endswith(".service"):
                self.start(unit)
        return ""

    def caddy_command(self):
        drop_in = self.units / "caddy.service.d/retouchlab.conf"
        return (
            settings_in(drop_in, "ExecStart")[-1]
            if drop_in.exists()
            else ["caddy", "run", "--config", str(self.caddyfile)]
        )

    def start(self, name):
        """Run a unit's own commands, as its user, with its environment and its view of the home folders."""
        unit = self.units / name
        [[user]], [[credentials]] = settings_in(unit, "User"), settings_in(unit, "EnvironmentFile")
        [before], [command] = (
            [[word.replace("$$", "$") for word in words] for words in settings_in(unit, key)]
            for key in ("ExecStartPre", "ExecStart")
        )
        environment = {"PATH": "/usr/bin:/bin", "RETOUCHLAB_ROOT": str(self.root), "OMP_NUM_THREADS": "1"}
        environment |= dict(
            word.split("=", 1) for word in shlex.split(Path(credentials[1:]).read_text(), comments=True)
        )
        environment |= dict(word.split("=", 1) for [word] in settings_in(unit, "Environment"))
        self.run("chown", *before[1:])
        if IS_ROOT:
            view = [need("bwrap"), "--dev-bind", "/", "/"]
            for home in ("/home", "/root", self.root / "home"):
                view += ["--tmpfs", home]
            for key, option in (("BindReadOnlyPaths", "--ro-bind"), ("BindPaths", "--bind")):
                for [path] in settings_in(unit, key):
                    path = Path(path.removeprefix("-"))
                    view += [word for above in path.parents[::-1] for word in ("--dir", above)] + [option, path, path]
            uid = self.users[user]
            command = [
                *view,
                "setpriv",
                f"--reuid={uid}",
                f"--regid={uid}",
                "--clear-groups",
                "--no-new-privs",
                *command,
            ]
        with self.journal.open("a") as log:
            process = subprocess.Popen(
                command, env=environment, cwd="/", umask=0o077, stdout=log, stderr=log, start_new_session=True
            )
        if settings_in(unit, "Type") != [["oneshot"]]:
            self.processes[name] = process
        elif process.wait():
            raise machine.Failed(self.journal.read_text())

    def stop(self, name):
        if (process := self.processes.pop(name, None)) and process.poll() is None:
            os.killpg(process.pid, 9)
            process.wait()
