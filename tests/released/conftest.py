"""What release 0.1.0 stored, and the figures that it gave. Never make these files again with a later version.

The observers are simulated. The study has a finished and a half-way session, a withdrawal, a retired pair, a backup and
payments. `state.zip` is the payment journal from the user's state folder.
"""

import json
import re
import shutil
from pathlib import Path

import pytest

STORED = Path(__file__).parent / "0.1.0"


@pytest.fixture
def released(tmp_path, monkeypatch):
    """A folder with `study`, `export`, `archive` and `model.json`."""
    for packed in STORED.glob("*.zip"):
        shutil.unpack_archive(packed, tmp_path)
    shutil.copy(STORED / "model.json", tmp_path)
    # However old these files grow, the half-way session is still in progress, as it was when they were made.
    settings = tmp_path / "study" / "study.toml"
    settings.write_text(re.sub(r"(idle|max)_minutes = .*", r"\1_minutes = 1e9", settings.read_text("utf-8")), "utf-8")
    monkeypatch.setenv("RETOUCHLAB_STATE_DIR", str(tmp_path / "state"))
    return tmp_path


@pytest.fixture(scope="session")
def figures():
    return json.loads((STORED / "figures.json").read_bytes())
