import shutil
import tempfile
from pathlib import Path

import pytest

from retouchlab_server.deploying import steps
from tests.server.deploying.machines import Machine
from tests.server.helpers import SHORT, make_study

AWKWARD = 'Zoë\'s "faces" 100%n $HOME {x}; a\\b:c'


@pytest.fixture
def live_machine(monkeypatch):
    """Its services really run. It is not in pytest's own folder, which no other user can enter."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        monkeypatch.setenv("RETOUCHLAB_STATE_DIR", f"{folder}/state")
        machine = Machine(Path(folder).resolve() / "root", monkeypatch)
        machine.runs_services = True
        yield machine
        for name in list(machine.processes):
            machine.stop(name)


@pytest.fixture
def machine(live_machine, monkeypatch):
    live_machine.runs_services = False
    monkeypatch.setattr(steps, "wait_until_served", lambda *_: True)
    return live_machine


@pytest.fixture(scope="session")
def two_studies(tmp_path_factory):
    folders = [tmp_path_factory.mktemp("template") / "study" for _ in range(2)]
    for folder in folders:
        make_study(folder, **SHORT, **{"recruiting.reward": "3.00"}).database.close()
    return folders


@pytest.fixture
def place_study(live_machine, two_studies):
    """Put a study into a private home folder."""
    (home := live_machine.root / "home/private").mkdir(parents=True, mode=0o700)
    templates = iter(two_studies)
    return lambda name=AWKWARD: shutil.copytree(next(templates), home / name)
