"""Doing what a page of the manual says, in its order."""

import io
import signal
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import httpx

from tests.manual import examples


def follow(page, run, wanted=lambda words: True):
    """Save its files, and run its commands and code, in the current folder. Returns what each printed."""
    names, printed = {}, {}
    for block in examples(page):
        if block.title:
            Path(block.title).write_text(block.text, "utf-8")
        elif block.language == "python":
            with redirect_stdout(io.StringIO()) as output:
                exec(block.text, names)
            printed[block.text] = output.getvalue()
            assert "print(" not in block.text or printed[block.text]
        for words in filter(wanted, block.commands):
            printed[" ".join(words)] = _serve(words) if words[0] == "serve" else _succeed(run, words)
    return printed


def _succeed(run, words):
    result = run(*words)
    assert result.exit_code == 0, (words, result.stderr)
    return result.stdout


def _serve(words):
    """Open the preview link that it prints, and press Ctrl-C."""
    command = [sys.executable, "-u", "-m", "retouchlab", *words, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            line = next(line for line in server.stdout if line.startswith("Preview: "))
            return httpx.get(line.split()[1]).raise_for_status().text
        finally:
            server.send_signal(signal.SIGINT)
