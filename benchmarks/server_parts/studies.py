"""Studies and servers to measure."""

import io
import os
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from harness import RETOUCHLAB
from PIL import Image
from skimage import data

from retouchlab_server.study.creation import NewPair, create_study
from retouchlab_server.web.serving import LOOPBACK, claim_port

TWO_QUESTIONS = [
    {"name": "change", "text": "How different does the person look?", "labels": ["Very similar", "Very different"]},
    {"name": "natural", "text": "How natural does the result look?", "labels": ["Artificial", "Natural"]},
]


@contextmanager
def scratch():
    """A temporary folder in the working directory: the system's may be in memory, where syncing costs nothing."""
    with tempfile.TemporaryDirectory(prefix=".benchmark-", dir=Path.cwd()) as folder:
        yield Path(folder)


def photo(size, brighter=0):
    pixels = np.asarray(Image.fromarray(data.astronaut()).resize(size)).astype(int) + brighter
    buffer = io.BytesIO()
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(buffer, "JPEG", quality=90)
    return buffer.getvalue()


def make_study(folder, n_pairs=468, size=(8, 8), questions=(), **settings):
    """A simulated study, which differs from a real one only in admitting many people from one address."""
    before, after = photo(size), photo(size, brighter=30)
    original = folder / "original.jpg"
    original.write_bytes(before)
    pairs = (NewPair(f"pair{n}", original, original, before, after, "image/jpeg", *size, n) for n in range(n_pairs))
    return create_study(folder / "study", pairs, simulated=True, settings={"protocol.questions": questions} | settings)[
        0
    ]


def free_port():
    return claim_port(LOOPBACK, 0)[1]


@contextmanager
def listening(command, port, stop_with=signal.SIGTERM, **options):
    """A server's process, from when it accepts connections until it and its workers are sent the signal."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True, **options) as process:
        try:
            while process.poll() is None and not _accepts(port):
                time.sleep(0.02)
            if process.returncode is not None:
                raise RuntimeError(f"{command} did not start")
            yield process
        finally:
            if process.returncode is None:
                os.killpg(process.pid, stop_with)
                process.wait()


def serving(study, port, *options, stop_with=signal.SIGTERM):
    """`retouchlab serve`, with its default settings."""
    return listening([*RETOUCHLAB, "serve", study.folder, "--port", str(port), *options], port, stop_with)


def _accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0
