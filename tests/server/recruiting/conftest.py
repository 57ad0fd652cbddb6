"""Stand-in platforms on loopback, with dummy credentials, and a served study for each."""

import os
import shutil
from contextlib import ExitStack

import pytest

from retouchlab_server.recruiting.clients import calls
from tests.server.recruiting.labs import Lab, MTurkLab, ProlificLab, make_template
from tests.server.recruiting.stand_ins import mturk, prolific, sona
from tests.server.recruiting.stand_ins.contract import DESCRIPTION, Contract


@pytest.fixture(autouse=True)
def sealed(monkeypatch, tmp_path):
    """No real credential, proxy or payment record of this machine is within reach."""
    for name in list(os.environ):
        if name.startswith("AWS_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    environment = {
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ACCESS_KEY_ID": mturk.ACCESS_KEY,
        "AWS_SECRET_ACCESS_KEY": mturk.SECRET_KEY,
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "PROLIFIC_API_TOKEN": prolific.TOKEN,
        "SONA_CREDIT_TOKEN": sona.CREDIT_TOKEN,
        "RETOUCHLAB_STATE_DIR": str(tmp_path / "state"),
    }
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(calls, "RETRY_DELAYS", (0, 0, 0))


@pytest.fixture(autouse=True)
def unrehearsed(monkeypatch):
    """Publishing is only the start of these tests. Its rehearsal has tests of its own."""
    monkeypatch.setattr("retouchlab.rehearsal.checklist.CHECKS", {})


@pytest.fixture(scope="session")
def contract():
    """Prolific's description of its API may not be redistributed. Where it is at hand, every call is checked by it."""
    return Contract(DESCRIPTION) if DESCRIPTION.is_file() else None


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    return make_template(tmp_path_factory.mktemp("template") / "study")


@pytest.fixture
def folder(template, tmp_path):
    return shutil.copytree(template, tmp_path / "study")


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def link_lab(folder, run, stack):
    return lambda **settings: Lab(folder, run, stack, settings)


@pytest.fixture
def prolific_lab(folder, run, stack, contract):
    platform = stack.enter_context(prolific.ProlificStandIn(contract))
    yield lambda **settings: ProlificLab(folder, run, stack, settings, platform)
    assert platform.violations == []


@pytest.fixture
def mturk_lab(folder, run, stack):
    platform = stack.enter_context(mturk.MTurkStandIn())
    return lambda **settings: MTurkLab(folder, run, stack, settings, platform)


@pytest.fixture(params=["prolific", "mturk"])
def any_lab(request):
    return request.getfixturevalue(f"{request.param}_lab")
