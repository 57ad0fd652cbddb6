"""Our own studies of forced choices, from simulated observers to a scale and a model."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image
from scipy import ndimage
from skimage import data

import retouchlab
from retouchlab import InputError, Study
from tests.toolkit.seeding import seeded_draws

TOOLS = {"none": 0, "light": 0.7, "heavy": 1.5}
ASKED = {
    "display": "side_by_side",
    "calibration_pairs": 0,
    "protocol.questions": [{"name": "more", "text": "Which is more retouched?", "response": "choice"}],
}

pytestmark = pytest.mark.usefixtures("quick_training")


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("photos"), []
    for number in range(10):
        part = data.astronaut()[number // 4 * 128 :, number % 4 * 128 :][:128, :128]
        for tool, sigma in TOOLS.items():
            Image.fromarray(ndimage.gaussian_filter(part, (sigma, sigma, 0))).save(
                path := folder / f"{number}{tool}.png"
            )
            rows.append((path.stem, folder / f"{number}none.png", path, f"part {number}", tool))
    return pd.DataFrame(rows, columns=["item", "before", "after", "source", "tool"])


@seeded_draws()
def simulated_study(run, folder, photos, effects=(), **settings):
    photos.to_csv(table := folder.with_suffix(".csv"), index=False)
    with Study.create(
        folder, table, settings=ASKED | {"ratings_per_pair": 16} | settings, regions="whole", simulated=True
    ):
        pass
    outcome = run("simulate", folder, *(word for effect in effects for word in ("--effect", effect)))
    assert outcome.exit_code == 0, outcome.stderr
    return folder


@pytest.fixture(scope="module")
def study(run, photos, tmp_path_factory):
    folder = tmp_path_factory.mktemp("studies") / "study"
    return simulated_study(run, folder, photos, ["tool=heavy:+1"], compare_within="source")


def test_a_study_its_export_and_its_table_give_one_scale(run, study, tmp_path):
    found = retouchlab.analyze(study, screen="none")
    assert found.simulated and found.scores.index[0] == "heavy" and {*found.scores.index} == {*TOOLS}
    assert {*found.contents["part 3"].index} == {"3none", "3light", "3heavy"}
    assert run("export", study, "--out", tmp_path / "export").exit_code == 0
    exported = retouchlab.analyze(tmp_path / "export", screen="none", by="tool", content="source")
    assert exported.to_dict() == found.to_dict()
    table = retouchlab.analyze(tmp_path / "export/ratings.csv", screen="none", content="source")
    pd.testing.assert_frame_equal(table.scores, found.scores)
    with pytest.raises(InputError, match="Give --by one of tool"):
        retouchlab.analyze(study, by="colour")


def test_a_withdrawal_reaches_the_scales_and_their_figures(run, study, tmp_path):
    folder = shutil.copytree(study, tmp_path / "study")
    assert run("analyze", folder, "--figures", "pdf").exit_code == 0
    observer = pd.read_csv(folder / "analysis/observers.csv")["observer"][0]
    outcome = run("erase", folder, observer, "--yes")
    assert outcome.exit_code == 0, outcome.stderr
    assert [path.name for path in (folder / "analysis").rglob("*.*")] == ["report.html"]
    assert "was deleted" in (folder / "analysis/report.html").read_text()
    assert run("analyze", folder).exit_code == 0


def test_training_takes_distances_from_the_unretouched_photo(study, photos, tmp_path):
    found = retouchlab.analyze(study, out=tmp_path)
    scores = found.separate_scores["score"]
    expected = {item: scores[item] - scores[f"{item[0]}none"] for item in scores.index if "none" not in item}
    assert retouchlab.train(study, regions="whole").pairs.table["rating"].to_dict() == pytest.approx(expected)

    table = pd.read_csv(Path(found.files["separate_scores"])).merge(photos)
    assert retouchlab.train(table, regions="whole").pairs.table["rating"].to_dict() == pytest.approx(expected)
    with pytest.raises(InputError, match=r"not among the items of 1 scale \(part 3\)"):
        retouchlab.train(table[table["item"] != "3none"], regions="whole")


def test_training_refuses_scales_without_their_unretouched_photo(run, photos, tmp_path):
    study = simulated_study(run, tmp_path / "study", photos[photos["tool"] != "none"], compare_within="source")
    with pytest.raises(InputError, match="distances from the unretouched photo"):
        retouchlab.train(study, regions="whole")


def test_choices_between_before_and_after_give_each_pair_a_scale(run, photos, tmp_path):
    study = simulated_study(run, tmp_path / "study", photos[photos["tool"] != "none"])
    found = retouchlab.analyze(study)
    assert {*found.scores.index} == {"before", "after"} and len(found.contents) == 20
    assert {*retouchlab.analyze(study, by="tool").scores.index} == {"before", "light", "heavy"}
    trained = retouchlab.train(study, regions="whole").pairs.table["rating"]
    assert trained["4heavy"] == pytest.approx(2 * found.contents["4heavy"].loc["after", "score"])
