"""Single images, versions to compare, and the further columns of a study's table."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from skimage import data
from sqlalchemy import select

from retouchlab import Study
from retouchlab_inputs.errors import InputError
from retouchlab_server.storage.models import Pair

SINGLE = {"display": "single", "calibration_pairs": 0}
COMPARED = {
    "display": "side_by_side",
    "calibration_pairs": 0,
    "compare_within": "source",
    "protocol.questions": [{"name": "more", "text": "Which is more retouched?", "response": "choice"}],
}


@pytest.fixture(autouse=True)
def cats(tmp_path, monkeypatch):
    """One scene as several tools might save it."""
    monkeypatch.chdir(tmp_path)
    cat = Image.fromarray(data.chelsea()[:300, :400])
    for name, size in {"a.png": (400, 300), "b.jpg": (200, 150), "c.webp": (301, 225), "tiny.png": (100, 75)}.items():
        cat.resize(size).save(name)
    cat.crop((50, 0, 350, 300)).save("square.png")


def items(study):
    with study.database.read() as db:
        return {pair.item: pair for pair in db.scalars(select(Pair))}


def test_single_images_keep_their_columns_and_cannot_be_measured(run):
    table = pd.DataFrame({"Image": ["a.png", "b.jpg"], "retouched": ["yes", "no"], "person": ["Ann", "007"]})
    table.to_csv("images.csv", index=False)
    with Study.create("study", "images.csv", settings=SINGLE) as study:
        assert not study.report.flags
        found = items(study)
    assert (found["b"].columns, found["b"].before) == ({"retouched": "no", "person": "007"}, None)
    assert Image.open(f"study/{found['a'].after_stimulus}").size == (400, 300)
    for job in (["measure", "study"], ["train", "study", "--out", "model"], ["measure", "images.csv"]):
        outcome = run(*job)
        assert outcome.exit_code == 2
        assert "single images" in " ".join(outcome.stderr.split())


def test_a_folder_of_loose_photos_serves_only_where_one_photo_is_shown(tmp_path):
    for path in ("photos/ann/one.png", "photos/ann/two.png", "photos/bo/one.png"):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        Image.open("tiny.png").save(path)
    with pytest.raises(InputError, match="holds no pairs"):
        Study.create("study", "photos", regions="whole")
    with Study.create("study", "photos", settings=SINGLE) as study:
        assert items(study)["ann/two"].columns == {"folder": "ann", "file": "two"}
        assert study.report.flags["bo/one"] == ["Duplicate: it is the same file as ann/one."]


@pytest.mark.parametrize("as_pairs", [False, True])
def test_versions_share_one_size_and_encoding_also_when_added_later(as_pairs):
    def table(*files):
        photos = {"before": "a.png", "after": files} if as_pairs else {"image": files}
        return pd.DataFrame(photos | {"source": "cat"})

    with Study.create("study", table("a.png", "b.jpg", "c.webp"), settings=COMPARED, regions="whole") as study:
        flags = study.add(table("tiny.png", "square.png")).flags
        shown = {item: Image.open(study.folder / pair.after_stimulus) for item, pair in items(study).items()}
    assert len({(image.size, image.format, str(image.quantization)) for image in shown.values()}) == 1
    assert shown["a"].size == pytest.approx((200, 150), abs=2)
    assert np.abs(np.subtract(shown["a"], shown["c"], dtype=float)).mean() < 4
    assert {item: said[-1].split(":")[0] for item, said in flags.items()} == {"tiny": "Enlarged", "square": "Cut"}


def test_versions_that_were_prepared_for_another_design_are_refused():
    Study.create("first", pd.DataFrame({"image": ["a.png", "b.jpg"], "source": "cat"}), settings=SINGLE).__exit__()
    with pytest.raises(InputError, match="a is 400 × 300"):
        Study.create("second", inherit_from="first", settings=COMPARED)


def test_columns_survive_adding_and_inheriting():
    with Study.create("first", pd.DataFrame({"image": ["a.png"], "tool": "x"}), settings=SINGLE) as study:
        study.add(pd.DataFrame({"image": ["a.png", "b.jpg"], "Tool": ["x", "y"], "sex": ["f", "m"]}))
        with pytest.raises(InputError, match="The tool of a is 'x' in the study, and 'z' in the table"):
            study.add(pd.DataFrame({"image": ["a.png"], "tool": "z"}))
    with Study.create("second", pd.DataFrame({"image": ["c.webp"], "TOOL": "z"}), inherit_from="first") as study:
        found = {item: [*pair.columns.items()] for item, pair in items(study).items()}
    assert found == {"c": [("TOOL", "z")], "a": [("TOOL", "x"), ("sex", "f")], "b": [("TOOL", "y"), ("sex", "m")]}
