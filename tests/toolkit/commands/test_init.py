import signal
import subprocess
import sys
import time
from functools import partial

import numpy as np
import pytest
from PIL import Image
from skimage import data

from retouchlab_server.study import Study

QUICK = ("--regions", "whole")


def test_a_folder_becomes_a_study_that_is_shrunk_to_fit(run, photos, tmp_path):
    (photos / "a_before.jpg").rename(photos / "e_before.jpg")
    result = run("init", tmp_path / "study", "--pairs", photos)
    assert result.exit_code == 0
    assert "3 trials in place of 70" in result.stdout
    assert "a_AFTER.png: no 'before' photo" in result.stderr
    assert "e_before.jpg: no 'after' photo" in result.stderr
    with Study.open(tmp_path / "study") as study:
        assert list(study.pairs()["item"]) == ["b", "c", "d"]
        assert not study.simulated


def test_a_line_that_is_passed_over_is_named(run, photos, tmp_path):
    (photos / "pairs.csv").write_text("item,before,after\na,a_before.jpg,a_AFTER.png\nMean,b_before.jpg,b_AFTER.png\n")
    result = run("init", tmp_path / "study", "--pairs", photos / "pairs.csv", *QUICK)
    assert "Passed over 1 title, comment or summary line: 3." in result.stderr


def test_ctrl_c_leaves_no_study_and_no_crash(photos, tmp_path):
    (photos / "pairs.csv").write_text("before,after\n" + "a_before.jpg,a_AFTER.png\n" * 500)
    command = [sys.executable, "-m", "retouchlab", "init", tmp_path / "study", "--pairs", photos / "pairs.csv"]
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # Background jobs inherit "ignore".
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=listen) as process:
        while process.poll() is None and not any(tmp_path.glob(".study*/*/stimuli/*")):
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1].endswith("Interrupted.\n")
    assert (process.returncode, list(tmp_path.iterdir())) == (130, [photos])


def test_stimuli_share_a_frame_and_reveal_nothing(run, versions, tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "Secret artist"
    Image.fromarray(np.rot90(versions[0])).save(tmp_path / "secret_before.jpg", exif=exif, quality=95)
    Image.fromarray(versions[0][20:420, 60:460]).resize((600, 600)).save(tmp_path / "secret_after.png")
    run("init", tmp_path / "study", "--pairs", tmp_path, *QUICK)
    stimuli = list((tmp_path / "study" / "stimuli").iterdir())
    first, second = (np.array(Image.open(path), float) for path in stimuli)
    assert first.shape == second.shape
    assert np.abs(first - second).mean() < 4
    for path in stimuli:
        assert not any(word in path.name for word in ("secret", "before", "after"))
        assert b"Secret" not in path.read_bytes()


def test_doubtful_pairs_are_flagged_and_shown(run, photos, versions, tmp_path):
    extra = {
        "e": (Image.fromarray(image).resize((400, 400), Image.Resampling.LANCZOS) for image in versions[:2]),
        "f": map(Image.fromarray, (versions[2], versions[0])),
        "g": map(Image.fromarray, (data.coffee(), versions[0])),
        "h": map(Image.fromarray, (data.coffee(), data.coffee())),
    }
    for name, pair in extra.items():
        for role, image in zip(("before", "after"), pair, strict=True):
            image.save(photos / f"{name}_{role}.jpg", quality=90)
    made = run("init", tmp_path / "study", "--pairs", photos, "--set", "calibration_pairs=4", "--json").json
    flags = {item: " ".join(flags) for item, flags in made["flags"].items()}
    assert sorted(flags) == ["e", "f", "g", "h"]
    assert "same as a." in flags["e"]
    assert "same as b, with before and after swapped" in flags["f"]
    assert "Mismatch" in flags["g"]
    assert "Identical" in flags["h"] and "No person" in flags["h"]
    assert (tmp_path / "study" / "contact-sheet.html").read_text("utf-8").count("<figure>") == 4 + 4 + 8
    with Study.open(tmp_path / "study") as study:
        assert "g" not in study.calibration_items()


@pytest.mark.parametrize("fault", ["missing", "empty", "truncated"])
@pytest.mark.parametrize("name", ["c_AFTER.png", "pairs.csv"])
def test_a_bad_file_is_named_and_leaves_no_study(run, photos, tmp_path, name, fault):
    (photos / "pairs.csv").write_text("before,after\n" + "".join(f"{n}_before.jpg,{n}_AFTER.png\n" for n in "abcd"))
    content = (photos / name).read_bytes()
    (photos / name).unlink()
    if fault != "missing":
        (photos / name).write_bytes(content[: len(content) * 3 // 5] if fault == "truncated" else b"")
    result = run("init", tmp_path / "study", "--pairs", photos / "pairs.csv", *QUICK)
    assert result.exit_code == 2
    assert name in result.stderr
    assert list(tmp_path.iterdir()) == [photos]


def test_a_folder_in_use_is_left_alone(run, photos):
    before = sorted(photos.iterdir())
    assert "already exists" in run("init", photos, "--pairs", photos).stderr
    assert sorted(photos.iterdir()) == before


def test_settings_and_calibration_pass_from_a_pilot_to_the_main_study(run, photos, tmp_path):
    options = "--set", "question=How = different?", "--calibration", "a, c"
    assert run("init", tmp_path / "pilot", "--pairs", photos, *options, *QUICK).exit_code == 0
    assert run("init", tmp_path / "main", "--from", tmp_path / "pilot", "--json").json["n_pairs"] == 4
    with Study.open(tmp_path / "main") as study:
        assert study.settings.protocol.question == "How = different?"
        assert sorted(study.calibration_items()) == ["a", "c"]


def test_pairs_can_be_added(run, photos, tmp_path):
    run("init", tmp_path / "study", "--pairs", photos, *QUICK)
    (photos / "more.csv").write_text("id,before,after\n007,a_AFTER.png,b_AFTER.png\n")
    made = run("init", tmp_path / "study", "--add", "--pairs", photos / "more.csv", *QUICK, "--json").json
    assert made["n_pairs"] == 5
    assert made["contact_sheet"].endswith("contact-sheet.html")


@pytest.mark.parametrize(
    "assignment", ['question=["One?", "Two?"]', "question=[One?, Two?]", "title={a = 1}", "title=true", "trials=[4]"]
)
def test_a_value_that_the_file_would_refuse_is_refused(run, photos, tmp_path, assignment):
    result = run("init", tmp_path / "study", "--pairs", photos, "--set", assignment, *QUICK)
    assert (result.exit_code, assignment.partition("=")[0] in result.stderr) == (2, True)


def test_values_are_written_as_in_the_file(run, photos, tmp_path):
    assignments = [
        'question="Is it \\"real\\"?"',
        "title=[Pilot] faces #2",
        "completion_code=12E3",
        "device={min_width = 0}",
        'questions=[{Name = "hand", text = "Your hand", options = ["Left", "Right"]}]',
    ]
    run("init", tmp_path / "study", "--pairs", photos, *(f"--set={text}" for text in assignments), *QUICK)
    with Study.open(tmp_path / "study") as study:
        settings = study.settings
    assert (settings.protocol.question, settings.title) == ('Is it "real"?', "[Pilot] faces #2")
    assert (settings.recruiting.link.completion_code, settings.device.min_width) == ("12E3", 0)
    assert [question.name for question in settings.questionnaire.questions] == ["hand"]


@pytest.mark.parametrize(
    ("given", "refused"),
    [
        ("--pairs {photos}", "--anchors 10"),
        ("--pairs {photos}", "--keep-out"),
        ("--pairs {photos} --regions whole", "--person 1"),
        ("--pairs {photos} --set calibration_pairs=3", "--calibration a,b"),
        *(("--from pilot", option) for option in ("--anchors 2", "--max-side 1600", "--regions auto", "--sheet x")),
        *(("--add --pairs {photos}", option) for option in ("--anchors 0", "--simulated", "--set a=1", "--from x")),
    ],
)
def test_an_option_that_cannot_apply_is_refused(run, photos, tmp_path, given, refused):
    result = run("init", tmp_path / "study", *(word.format(photos=photos) for word in f"{given} {refused}".split()))
    assert (result.exit_code, f"{refused.split()[0]} cannot apply" in result.stderr) == (2, True)


def test_the_person_to_measure_is_kept_and_inherited(run, versions, tmp_path):
    for role, right in (("before", versions[0]), ("after", versions[1])):
        Image.fromarray(np.hstack([versions[0], right])).save(tmp_path / f"{role}.jpg", quality=95)
    (tmp_path / "pairs.csv").write_text("item,before,after,person\na,before.jpg,after.jpg,1\nb,before.jpg,after.jpg,\n")
    assert "after.jpg" in run("init", tmp_path / "pilot", "--pairs", tmp_path / "pairs.csv", "--person", 3).stderr
    run("init", tmp_path / "pilot", "--pairs", tmp_path / "pairs.csv", "--person", 2)
    run("init", tmp_path / "main", "--from", tmp_path / "pilot")
    with Study.open(tmp_path / "main") as study:
        assert list(study.pairs()["person"]) == [1, 2]


@pytest.mark.parametrize(("cell", "options"), [("yes", []), ("", ["--same-photo"])])
def test_a_pair_that_the_user_vouches_for_is_no_mismatch_and_can_be_measured(run, tmp_path, cell, options):
    for name, pixels in {"one": data.chelsea(), "other": data.coffee()}.items():
        Image.fromarray(pixels[100:228, 150:278]).save(tmp_path / f"{name}.png")
    (tmp_path / "pairs.csv").write_text(f"before,after,Same photo\none.png,other.png,{cell}\n")
    assert (
        run("init", tmp_path / "study", "--pairs", tmp_path / "pairs.csv", *QUICK, *options, "--json").json["flags"]
        == {}
    )
    assert list(run("measure", tmp_path / "study", *QUICK, "--json").json["statistics"]) == ["other"]
