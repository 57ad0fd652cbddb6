"""A process of its own for what a test kills or restricts, forked from one that has loaded the program already."""

import multiprocessing
import os

from pytest_socket import socket_allow_hosts
from typer.testing import CliRunner

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.preloaded"])


def start_apart(function, *arguments):
    """Call a module's function there, in this process's environment. Returns the process."""
    process = _FORKS.Process(target=_call, args=(dict(os.environ), function, arguments), daemon=True)
    process.start()
    return process


def exit_code_of(function, *arguments):
    process = start_apart(function, *arguments)
    process.join()
    return process.exitcode


def result_of(function, *arguments):
    ours, theirs = _FORKS.Pipe()
    with theirs:
        start_apart(_send_result, theirs, function, arguments)
    with ours:
        return ours.recv()


def command(*words):
    """Run a command of the program. Returns its exit code, output and errors."""
    from retouchlab.commands.app import app

    result = CliRunner().invoke(app, [str(word) for word in words], catch_exceptions=False)
    return result.exit_code, result.stdout, result.stderr


def _call(environment, function, arguments):
    socket_allow_hosts(["127.0.0.1"])
    os.environ.clear()
    os.environ.update(environment)
    function(*arguments)


def _send_result(pipe, function, arguments):
    pipe.send(function(*arguments))
