import numpy as np
import pytest
from PIL import Image

from retouchlab.demo.editor import SALIENCE, Retouch, retouch
from retouchlab.demo.portraits import bundled_portraits, own_portraits


def test_the_demo_leaves_a_folder_that_it_did_not_make(run, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    assert run("demo", tmp_path).exit_code == 2
    assert (tmp_path / "report.html").read_text() == "mine"


@pytest.mark.parametrize("tool", SALIENCE)
def test_a_stronger_tool_changes_more_and_sways_observers_more(tool):
    portrait = bundled_portraits()[0]
    settings = [Retouch(**{tool: strength}) for strength in (0, 0.4, 1)]
    changes = [
        np.abs(retouch(portrait, each, np.random.default_rng(0)) - 1.0 * portrait.pixels).sum() for each in settings
    ]
    assert 0 == changes[0] < changes[1] < changes[2]
    assert 1 == settings[0].opinion < settings[1].opinion < settings[2].opinion < 5


def test_the_faces_of_other_photos_are_found(tmp_path):
    hopper = bundled_portraits()[1]
    Image.fromarray(hopper.pixels[50:]).save(tmp_path / "portrait.png")
    Image.new("RGB", (300, 300), "teal").save(tmp_path / "wall.png")
    (found,) = own_portraits(tmp_path, 5, find_faces=True, warn=print)
    assert np.abs(found.features + np.array([0, 50]) - hopper.features).max() < 6
