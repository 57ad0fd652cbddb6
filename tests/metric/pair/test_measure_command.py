import shutil

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis.strategies import lists, text
from PIL import Image
from skimage import data

from retouchlab.reports.measurement.files import file_stem
from retouchlab.reports.measurement.picture import measurement_figure
from retouchlab_inputs.spreadsheets import write_csv
from retouchlab_inputs.tables import read_table
from retouchlab_metric import STATISTICS, measure
from tests.manual import ROOT
from tests.metric.edits import bump, warp


def test_an_edited_mask_is_used_and_never_overwritten(run, astronaut, save, tmp_path):
    moved = warp(astronaut, bump(astronaut.shape, (224, 145), 15) * [3, 0])
    pair, out = (save("a.png", astronaut), save("b.png", moved)), tmp_path / "out"
    first = run("measure", *pair, "--out", out, "--json").json
    assert tuple(first["statistics"]) == STATISTICS
    assert Image.open(out / "picture.png").width > 1000
    assert run("measure", *pair, "--regions", out / "regions.png", "--json").json["statistics"] == first["statistics"]

    mask = np.array(Image.open(out / "regions.png"))
    mask[110:200] = 0  # Takes the moved mouth out of the face.
    Image.fromarray(mask).save(out / "regions.png")
    edited = run("measure", *pair, "--regions", out / "regions.png", "--json").json
    assert edited["statistics"]["face_warp_mean"] < first["statistics"]["face_warp_mean"] / 4
    assert "was kept" in run("measure", *pair, "--out", out).stderr
    assert np.array_equal(Image.open(out / "regions.png"), mask)


def test_the_flow_file_holds_the_total_displacement(run, save, tmp_path):
    cat = data.chelsea()
    pair = save("a.png", cat[40:240, 100:340]), save("b.png", cat[47:227, 112:322])
    assert run("measure", *pair, "--regions", "whole", "--flow", tmp_path / "total.flo").exit_code == 0
    flow = cv2.readOpticalFlow(str(tmp_path / "total.flo"))
    assert flow.shape == (180, 210, 2)
    assert abs(flow - [12, 7]).mean() < 0.1


def test_the_picture_points_the_way_that_things_moved_and_numbers_the_people(couple):
    nose_to_the_right = warp(couple, bump(couple.shape, (224, 125), 15) * [-3, 0])
    figure = measurement_figure(measure(couple, nose_to_the_right, person=1))
    panels = {axes.get_title(): axes for axes in figure.axes}
    assert [label.get_text() for label in panels["Regions: person 1 of 2"].texts] == ["1", "2"]
    (arrows,) = panels["Face: warp"].collections
    assert arrows.U.mean() > 5 * abs(arrows.V.mean())


def test_a_table_keeps_its_columns_and_lists_its_failures(run, pairs, tmp_path):
    pairs.after[1].unlink()
    write_csv(pairs.assign(score=[1, 2, 3, 4.5]), tmp_path / "pairs.csv")
    result = run(
        "measure", tmp_path / "pairs.csv", "--regions", "whole", "--workers", 1, "--out", tmp_path / "out", "--json"
    ).json
    table = read_table(tmp_path / "out" / "statistics.csv")
    assert list(table.cells["item"]) == list(result["statistics"]) == ["007", "=1+1", "../d"]
    assert list(table.numbers("score")) == [1, 3, 4.5]
    assert list(table.numbers("ssim_mean")) == pytest.approx(
        [row["ssim_mean"] for row in result["statistics"].values()]
    )
    assert list(read_table(tmp_path / "out" / "failures.csv").cells["item"]) == list(result["failures"]) == ["NA"]


def test_a_folder_of_pairs_gets_its_pictures(run, pairs, tmp_path):
    (tmp_path / "photos").mkdir()
    pairs.before[0].rename(tmp_path / "photos" / "cat_before.png")
    pairs.after[0].rename(tmp_path / "photos" / "cat_after.png")
    outcome = run("measure", tmp_path / "photos", "--regions", "whole", "--pictures", "--out", tmp_path / "out")
    assert "Measured 1 of 1 pair." in outcome.stdout
    assert (tmp_path / "out" / "pictures" / "cat.png").exists()


@given(lists(text(min_size=1), unique=True))
def test_items_get_safe_file_names_of_their_own(items):
    stems = [file_stem(item) for item in [*items, *({item.upper() for item in items} - set(items))]]
    assert len({stem.lower() for stem in stems}) == len(stems)
    assert not any(set(stem) & set('/\\.:*?"<>|\0') or len(stem.encode()) > 250 for stem in stems)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("before.png after0.png", "after0.png. No person was found"),
        ("before.png gone.png", "gone.png does not exist"),
        ("before.png", "Give the retouched photo after it"),
        ("before.png after0.png --regions hole", "no file hole"),
        ("before.png after0.png --regions whole --person 2", "--person"),
        ("before.png after0.png --flow before.png", "must end in .flo"),
        ("before.png after0.png --out before.png", "is a file"),
        ("picture.png after0.png --out .", "picture.png exists"),
        ("pairs.csv --out .", "would lose its own columns: my rating"),
        (". .", "the one folder that holds before/ and after/"),
        ("pairs.csv --flow a.flo", "for one pair"),
        ("pairs.csv --pictures", "there is no --out"),
        ("pairs.csv", "No pair of pairs.csv could be measured"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(models, run, pairs, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pairs.csv").write_text("before,after\nbefore.png,gone.png\n")
    (tmp_path / "statistics.csv").write_text("item,method_version,my rating\na,1,3\n")
    (tmp_path / "picture.png").write_bytes(pairs.before[0].read_bytes())
    outcome = run("measure", *arguments.split())
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert cause in outcome.stderr


def test_the_pictures_of_pairs_that_left_the_table_are_removed(run, pairs, tmp_path):
    pairs, out = pairs.assign(item=list("abcd")), tmp_path / "out"
    arguments = "measure", tmp_path / "pairs.csv", "--regions", "whole", "--workers", 1, "--out", out
    write_csv(pairs[:2], tmp_path / "pairs.csv")
    run(*arguments, "--pictures")
    shutil.copy(pairs.before[0], out / "pictures" / "mine.png")
    write_csv(pairs[:1], tmp_path / "pairs.csv")
    outcome = run(*arguments)
    assert sorted(path.name for path in (out / "pictures").iterdir()) == ["a.png", "mine.png"]
    assert "from an earlier run" in outcome.stderr


def test_score_rates_the_person_who_is_named(run, couple, save, tmp_path):
    pair = save("a.png", couple), save("b.png", warp(couple, bump(couple.shape, (224, 125), 25) * [-4, 0]))
    table, model = tmp_path / "pairs.csv", ROOT / "tests" / "released" / "0.1.0" / "model.json"
    table.write_text("item,before,after,person\nnamed,a.png,b.png,1\nleft open,a.png,b.png,\n")
    edited, untouched = (run("score", *pair, "--model", model, "--person", n, "--json").json["rating"] for n in (1, 2))
    assert edited > untouched + 0.3
    scores = run("score", table, "--model", model, "--person", 2, "--json").json["scores"]
    assert [row["rating"] for row in scores.values()] == pytest.approx([edited, untouched])
