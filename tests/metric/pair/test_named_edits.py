"""Named edits, as users of the commands see them."""

import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import retouchlab
from retouchlab.reports.measurement.marks import edits_figure
from retouchlab_metric.batch.edit_columns import edit_columns
from tests.manual import ROOT
from tests.metric.edits import bump, offsets, warp
from tests.toolkit.reports.galleries import edits_of

MOUTH = (223, 146)


@pytest.fixture(scope="module")
def photos(astronaut, tmp_path_factory):
    """The astronaut as she is, and with a wider mouth."""
    folder = tmp_path_factory.mktemp("photos")
    wider = warp(astronaut, offsets(astronaut.shape, MOUTH) * bump(astronaut.shape, (223, 150), 13) * [-0.45, 0])
    for name, pixels in {"before": astronaut, "after": wider}.items():
        Image.fromarray(pixels[:256, 96:352]).save(folder / f"{name}.png")
    rows = "item,before,after,Mouth width", "same,before.png,before.png,a", "wider,before.png,after.png,b"
    (folder / "pairs.csv").write_text("\n".join(rows))
    return folder


def test_one_pair_leads_with_its_edits_and_says_what_was_not_judged(run, photos):
    words = run("measure", photos / "before.png", photos / "after.png").stdout
    result = retouchlab.measure(photos / "before.png", photos / "after.png")
    first = result.to_dict()["edits"][0]
    assert (first["name"], first["amount"] > 5) == ("mouth_width", True)
    assert words.lower().startswith(first["text"])
    assert "leg length" in words.partition("Not judged:")[2].lower()

    after = edits_figure(result, result.edits).axes[-1]
    assert first["text"] in [label.get_text().lower() for label in after.texts]
    to_photo = result.face_view.grid.to_after
    middle = to_photo @ [*after.lines[0].get_xydata().mean(axis=0), 1]
    assert (middle[0] + 96, middle[1]) == pytest.approx(MOUTH, abs=6)


def test_many_pairs_come_worst_first_with_a_whole_gallery_from_the_cache_too(run, photos, tmp_path):
    words = run("measure", photos / "pairs.csv", "--out", tmp_path / "first").stdout
    assert words.index("wider") < words.index("same")
    model = ROOT / "tests" / "released" / "0.1.0" / "model.json"
    scored = run("score", photos / "pairs.csv", "--model", model, "--out", tmp_path / "second", "--json").json
    assert scored["scores"]["wider"]["edits"][0]["name"] == "mouth_width"
    assert "Highest rating" in (tmp_path / "second" / "gallery.html").read_text("utf-8")
    first, second = (
        {path.name: path.read_bytes() for path in (tmp_path / out / "gallery-images").iterdir()}
        for out in ("first", "second")
    )
    assert len(first) == 4
    assert first == second

    table = pd.read_csv(tmp_path / "first" / "statistics.csv", index_col="item")
    assert list(table["mouth_width_direction"]) == ["unchanged", "more"]
    assert list(table["given_Mouth width"]) == ["a", "b"]
    assert retouchlab.measure(photos / "pairs.csv", out=tmp_path / "first").n_cached == 2


def test_a_gallery_drops_its_own_old_images_and_replaces_no_page_of_the_users(run, pairs, tmp_path):
    images = tmp_path / "out" / "gallery-images"
    retouchlab.measure(pairs[:2], regions="whole", out=images.parent)
    shutil.copy(pairs.before[0], images / "mine-before.jpg")
    result = retouchlab.measure(pairs[:1], regions="whole", out=images.parent)
    assert set(images.iterdir()) == {images / "mine-before.jpg", *result.previews["007"].files(images)}
    result.files["gallery"].write_text("My own page")
    with pytest.raises(retouchlab.InputError, match=r"gallery\.html exists"):
        result.save(images.parent)


def test_a_column_tells_no_edit_from_one_that_could_not_be_judged():
    amounts = {"slim": {"waist_width": -9}, "noise": {"waist_width": 0.5}, "hidden": {"jaw_width": 0}, "nobody": {}}
    table = edit_columns({item: edits_of(own) for item, own in amounts.items()})
    np.testing.assert_array_equal(table["waist_width"], [-9, 0, np.nan, np.nan])
    assert list(table["waist_width_direction"].fillna("")) == ["less", "unchanged", "", ""]
    assert list(table["edit_size"].isna()) == [False, False, False, True]
