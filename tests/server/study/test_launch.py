"""What may change, and when."""

import os

import pytest

from retouchlab_inputs.errors import InputError
from retouchlab_server.monitoring.progress import study_progress
from retouchlab_server.study import Study
from retouchlab_server.study.creation import create_study
from retouchlab_server.web.app import create_app
from tests.server.helpers import SHORT, Participant, edit_settings, make_study, new_pairs, refusal


def test_a_real_study_does_not_open_with_the_placeholder_text(tmp_path, start, run):
    study, _ = create_study(tmp_path / "study", new_pairs(tmp_path / "originals", 8), settings=SHORT)
    outcome = run("serve", study.folder, "--port", 0)
    assert outcome.exit_code == 2
    assert "consent.md, line 1" in outcome.stderr
    assert "--preview" in outcome.stderr
    client = start(study, preview_only=True)
    assert refusal(Participant(client, "ann").enter()) == (409, "paused")
    assert Participant(client, None, preview=study.keys.preview).begin().steps


def test_the_protocol_can_change_until_the_first_rating(study, start):
    client = start(study)
    Participant(client, None, preview=study.keys.preview).complete()
    Participant(client, "ann").begin()
    edit_settings(study, trials=12, repeated_pairs=0, calibration_pairs=3, first_image="after", label_images=True)
    client = start(study)
    steps = Participant(client, "ann").complete().steps
    assert (len(steps), study_progress(study).places_total) == (15, 3)
    assert steps[0]["labels"] == ["After", "Before"]
    assert study.launch_settings.protocol.trials == 12


def test_afterwards_a_change_is_refused_with_the_way_forward(study, start):
    ann = Participant(start(study), "ann").begin()
    ann.save(ann.steps[:3])
    edit_settings(study, scale_max=7)
    with pytest.raises(InputError, match=r"protocol\.scale_max was 5 and is now 7.*Change it back.*--from"):
        start(study)
    edit_settings(study, scale_max=5, ratings_per_pair=4, min_response_ms=1)
    start(study)
    assert study_progress(study).places_total == 8
    assert study.launch_settings.screening == study.settings.screening


@pytest.mark.parametrize("folder", ["stimuli", "photos"])
def test_a_changed_image_is_refused_until_its_pair_is_retired(sqlite_study, start, run, folder):
    path = min((sqlite_study.folder / folder).iterdir())
    os.utime(path, (0, 0))
    start(sqlite_study)
    path.write_bytes(path.read_bytes()[::-1])
    with pytest.raises(InputError, match=f"{path.name}.*retire") as caught:
        start(sqlite_study)
    item = str(caught.value).split("the same pairs (")[1].split(")")[0]
    assert run("retire", sqlite_study.folder, item, "--reason", "Edited").exit_code == 0
    start(sqlite_study)


def test_the_scale_is_a_setting(tmp_path, start):
    study = make_study(tmp_path / "study", **SHORT, scale_min=-1, scale_max=1, scale_labels=["Less", "Same", "More"])
    client = start(study)
    ann = Participant(client, "ann").begin()
    assert all(label in ann.session().text for label in ("Less", "Same", "More"))
    assert ann.save(ann.steps, rating=2).status_code == 400
    ann.complete(rating=0)
    assert study.ratings()["rating"].tolist() == [0] * 8


def test_no_process_serves_another_protocol_than_the_recorded_one(sqlite_study, start, closing):
    forgotten_server = start(sqlite_study)
    edit_settings(sqlite_study, question="Second?")
    ann = Participant(start(sqlite_study), "ann").complete()
    assert refusal(Participant(forgotten_server, "bob").enter()) == (409, "paused")
    edit_settings(sqlite_study, question="Third?")
    respawned = create_app(closing(Study.open(sqlite_study.folder)))
    assert (
        "Second?" in respawned.test_client().get("/api/session", headers={"Authorization": f"Bearer {ann.token}"}).text
    )
