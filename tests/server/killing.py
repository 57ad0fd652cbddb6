"""Real kills in the middle of a command. One process loads the program, and forks for each command that it is sent."""

import itertools
import json
import os
import signal
import subprocess
import sys
import threading
import traceback
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def killer():
    """Yields `was_killed(step, *arguments)`, which runs a command and kills it at that change to the disk."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", __name__], cwd=Path(__file__).parents[2], **pipes) as process:

        def was_killed(step, *arguments):
            print(json.dumps([step, *map(str, arguments)]), file=process.stdin, flush=True)
            code = int(process.stdout.readline())
            assert code in (0, -signal.SIGKILL)
            return code != 0

        yield was_killed


def _run(step, arguments):
    changes = itertools.count(1)

    def count(*_):
        if next(changes) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    if arguments[0] == "withdraw":
        study = Study.open(arguments[1])
        client = httpx.Client(transport=httpx.WSGITransport(create_app(study)), base_url="http://localhost")
    sys.addaudithook(lambda name, _: name in ("os.rename", "os.remove") and count())
    event.listen(Engine, "commit", count)
    event.listen(Engine, "after_cursor_execute", lambda _, __, sql, *rest: sql.startswith("VACUUM") and count())
    if arguments[0] == "withdraw":
        headers = {"Authorization": f"Bearer {arguments[2]}"}
        client.post("api/quit", json={"withdraw": True}, headers=headers).raise_for_status()
        for thread in threading.enumerate():
            if thread.name == "sweep":
                thread.join(60)
        return 0
    return program(arguments, standalone_mode=False) or 0


if __name__ == "__main__":
    import httpx
    import typer
    from sqlalchemy import Engine, event

    import retouchlab_server.exporting.writing
    import retouchlab_server.participants.erasure
    import retouchlab_server.restoring.restore  # noqa: F401
    from retouchlab.commands.app import app
    from retouchlab_server.study import Study
    from retouchlab_server.web.app import create_app

    program = typer.main.get_command(app)
    for line in sys.stdin:
        step, *arguments = json.loads(line)
        if (child := os.fork()) == 0:
            os.dup2(2, 1)
            try:
                os._exit(_run(step, arguments))
            except BaseException:
                traceback.print_exc()
                os._exit(1)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
