import json

import numpy as np
import pytest
import tifffile
from PIL import Image

from retouchlab.reports.patterns.picture import partition_figure
from retouchlab_metric.patterns import LITERAL, partition
from tests.metric.patterns import collages, scenes


@pytest.fixture
def photo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    image = scenes.draw(scenes.two_patches, (96, 128), 501).image
    Image.fromarray(image.round().astype(np.uint8)).save(tmp_path / "two patches.png")
    return tmp_path / "two patches.png"


def test_a_collage_is_written_as_images_that_label_its_pixels(run, tmp_path):
    image, truth = collages.collage(("brick", "gravel"), "halves", (160, 192), 500)
    Image.fromarray(image).save(tmp_path / "collage.png")
    result = run("patterns", tmp_path / "collage.png", "--out", tmp_path, "--json").json
    first, second = (np.array(Image.open(tmp_path / pattern["file"])) for pattern in result["patterns"])
    assert abs(np.mean((first > second) == truth) - 0.5) > 0.45
    assert result["kind"] == "textures"
    assert json.loads((tmp_path / "patterns.json").read_text())["patterns"] == result["patterns"]
    assert Image.open(tmp_path / result["picture"]).width > 1000


@pytest.mark.parametrize(
    ("suffix", "save", "load"), [("npy", np.save, np.load), ("tif", tifffile.imwrite, tifffile.imread)]
)
def test_a_volume_is_written_as_exact_volumes(run, tmp_path, suffix, save, load):
    volume = scenes.draw(scenes.crossed_gratings, (40, 48, 56), 501).image
    save(tmp_path / f"volume.{suffix}", volume)
    result = run("patterns", tmp_path / f"volume.{suffix}", "--out", tmp_path / "out", "--json").json
    expected = partition(volume)
    assert len(expected.patterns) == 2
    for written, pattern in zip(result["patterns"], expected.patterns, strict=True):
        np.testing.assert_array_equal(load(tmp_path / "out" / written["file"]), pattern.energy)
        np.testing.assert_array_equal(load(tmp_path / "out" / written["appearance"]), pattern.appearance)
        assert written["bands"][0].keys() == {"wavelength", "azimuth", "elevation"}
    np.testing.assert_array_equal(load(tmp_path / "out" / result["strongest"]), expected.strongest() + 1)


def test_a_second_run_replaces_the_first_and_nothing_else(run, photo):
    folder = photo.with_name("two patches-patterns")
    assert "2 patterns" in run("patterns", photo).stdout
    (folder / "pattern-2 notes.txt").write_text("mine")
    result = run("patterns", photo, "--count", 1, "--preset", "literal", "--measure", "lin-k", "--format", "npy")
    assert "1 pattern;" in result.stdout
    assert sorted(path.name for path in folder.glob("pattern-*")) == [
        "pattern-1-appearance.npy",
        "pattern-1.npy",
        "pattern-2 notes.txt",
    ]
    assert "would be overwritten" in run("patterns", folder / "pattern-1.npy", "--out", folder).stderr


def test_a_file_of_the_users_is_not_overwritten(run, photo):
    photo.with_name("pattern-1.png").write_text("mine")
    assert run("patterns", photo, "--out", ".").exit_code == 2
    assert photo.with_name("pattern-1.png").read_text() == "mine"


def test_a_flat_image_has_no_pattern_and_is_no_error(run, tmp_path):
    Image.new("RGB", (40, 40), "teal").save(tmp_path / "flat.png")
    result = run("patterns", tmp_path / "flat.png", "--out", tmp_path / "out")
    assert result.exit_code == 0
    assert "All values are the same" in result.stderr


@pytest.mark.parametrize(
    ("values", "options", "cause"),
    [
        (np.zeros((4, 4)), [], "bad.npy is 4 × 4"),
        (np.zeros((1, 1)), [], "bad.npy is 1 × 1"),
        (np.zeros(50), [], "2 axes"),
        (np.zeros((9, 9, 9, 9)), [], "2 axes"),
        (np.full((20, 20), np.nan), [], "NaN"),
        (np.zeros((200, 200, 200), np.uint8), [], "Crop or downsample"),
        (np.zeros((9, 9, 9)), ["--format", "png"], "is a volume"),
        (np.eye(20), ["--count", "0"], "from 1 to 24"),
        (np.eye(20), ["--floor", "5"], "less than 1"),
        (np.eye(20), ["--measure", "cosine"], "Choose one of: correlation"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(run, tmp_path, values, options, cause):
    np.save(tmp_path / "bad.npy", values)
    result = run("patterns", tmp_path / "bad.npy", "--out", tmp_path / "out", *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert not (tmp_path / "out").exists()


def test_the_picture_shows_the_strongest_of_many_patterns():
    image = collages.photograph("grass")[:64, :64]
    figure = partition_figure(image, partition(image, count=12, settings=LITERAL))
    titles = [axes.get_title("left") for axes in figure.axes]
    assert [title for title in titles if title.startswith("Pattern")] == [f"Pattern {n}" for n in range(1, 9)]
