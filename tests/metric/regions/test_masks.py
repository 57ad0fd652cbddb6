import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from hypothesis.strategies import integers
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from skimage import data

from retouchlab_inputs.errors import InputError
from retouchlab_metric.regions import Part, Regions, read_regions, save_regions
from retouchlab_metric.regions.masks import PAINTS, read_mask, was_edited

LABELS = np.zeros((200, 160), np.uint8)
for part, centre, radius in [(4, (80, 140), 58), (3, (80, 150), 35), (2, (80, 50), 40), (1, (80, 62), 26)]:
    cv2.circle(LABELS, centre, radius, part, -1)
PAINTED = np.array(list(PAINTS.values()), np.uint8)[LABELS]
SUBJECT = (LABELS > 0).astype(np.uint8)
STOCK_COLOURS = np.array([(0, 0, 0), (237, 28, 36), (255, 242, 0), (63, 72, 204), (34, 177, 76)], np.uint8)


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=12), elements=integers(0, 4)).filter(np.any))
def test_any_regions_read_back_as_saved(tmp_path, labels):
    save_regions(Regions(labels, 1, "auto"), tmp_path / "mask.png")
    assert np.array_equal(read_mask(tmp_path / "mask.png", labels.shape).values, labels)


@pytest.mark.parametrize(
    ("name", "pixels"),
    [
        ("stock colours.png", STOCK_COLOURS[LABELS]),
        ("soft brush.png", cv2.GaussianBlur(PAINTED, (0, 0), 1.5)),
        ("lossy.jpg", PAINTED),
        ("erased to white.png", np.where(SUBJECT[..., None], PAINTED, 255).astype(np.uint8)),
        ("half-clear layer.png", np.dstack([PAINTED, SUBJECT * 128])),
    ],
)
def test_a_painted_mask_survives_a_paint_program(save, name, pixels):
    mask = read_mask(save(name, pixels), LABELS.shape)
    assert mask.painted
    assert (mask.values == LABELS).mean() > 0.98
    assert not (mask.values == Part.FACE)[95:].any()  # Blends along other edges must not turn into face.
    assert not (mask.values == Part.FACE)[:30].any()


@pytest.mark.parametrize(
    ("name", "pixels"),
    [
        ("grey.png", SUBJECT * 255),
        ("one bit.png", SUBJECT > 0),
        ("zero and one.png", SUBJECT),
        ("class numbers.png", LABELS * 9),
        ("sixteen bits.png", SUBJECT.astype(np.uint16) * 65535),
        ("lossy.jpg", np.dstack([SUBJECT * 255] * 3)),
        ("feathered.png", cv2.GaussianBlur(SUBJECT * 255, (0, 0), 3)),
        ("black on a clear layer.png", np.dstack([0 * PAINTED, SUBJECT * 255])),
        ("white on a clear layer.png", np.dstack([0 * PAINTED + 255, SUBJECT * 255])),
        ("cut-out.png", np.dstack([data.astronaut()[:200, 140:300], SUBJECT * 255])),
        ("grey cut-out.png", np.dstack([data.camera()[50:250, 140:300], SUBJECT * 255])),
    ],
)
def test_a_plain_mask_gives_its_subject(save, name, pixels):
    mask = read_mask(save(name, pixels), LABELS.shape)
    assert not mask.painted
    assert (mask.values == SUBJECT).mean() > 0.99


@pytest.mark.parametrize(
    ("pixels", "cause"),
    [
        (0 * SUBJECT, "is empty"),
        (SUBJECT[:150] * 255, "160 × 150 pixels, but the after photo is 160 × 200"),
        (data.astronaut()[:200, 140:300], "does not look like a mask"),
        (data.camera()[50:250, 140:300], "does not look like a mask"),
        (np.where((LABELS == 3)[..., None], (255, 0, 255), PAINTED).astype(np.uint8), "does not look like a mask"),
    ],
    ids=["empty", "cropped", "photo", "grey photo", "unknown paint"],
)
def test_a_bad_mask_is_refused_by_name(save, pixels, cause):
    with pytest.raises(InputError, match=rf"bad\.png.*{cause}"):
        read_mask(save("bad.png", pixels), LABELS.shape)


def test_saved_regions_come_back_with_their_scale_and_landmarks(astronaut, found, tmp_path):
    save_regions(found, tmp_path / "regions.png")
    again = read_regions(tmp_path / "regions.png", astronaut)
    assert np.array_equal(again.labels, found.labels)
    assert again.scale == found.scale
    assert np.array_equal(again.landmarks, found.landmarks)


def test_a_painted_mask_works_without_the_models(astronaut, found, tmp_path, monkeypatch):
    monkeypatch.setenv("RETOUCHLAB_MODELS", str(tmp_path))
    save_regions(found.resized((256, 256)), tmp_path / "half size.png")
    again = read_regions(tmp_path / "half size.png", astronaut)
    assert (again.labels == found.labels).mean() > 0.98
    assert again.scale == pytest.approx(found.scale, rel=0.08)


def test_a_person_in_a_plain_mask_is_divided_into_parts(couple, found, save):
    white = np.pad(found.person[:, :400], ((0, 0), (0, 437)))
    regions = read_regions(save("left.png", white), couple)
    assert np.array_equal(regions.person, white)
    assert (regions.labels[125, 224], regions.labels[35, 225]) == (Part.FACE, Part.HAIR)


def test_a_thing_in_a_plain_mask_is_both_face_and_body(save):
    regions = read_regions(save("cup.png", SUBJECT * 255), data.coffee()[:200, :160])
    assert np.array_equal(regions.face, SUBJECT > 0)
    assert np.array_equal(regions.body_weights, SUBJECT)
    assert "both face and body" in regions.notes[0]


def test_an_inverted_mask_is_refused(astronaut, found, save):
    with pytest.raises(InputError, match="Invert"):
        read_regions(save("inverted.png", ~found.person), astronaut)


def test_an_edit_is_noticed_even_if_the_program_keeps_our_text(tmp_path):
    path = tmp_path / "regions.png"
    save_regions(Regions(LABELS, 50, "auto"), path)
    assert not was_edited(path)
    image, text = Image.open(path).convert("RGB"), PngInfo()
    for key, value in image.info.items():
        text.add_text(key, value)
    image.putpixel((0, 0), (255, 0, 0))
    image.save(path, pnginfo=text)
    assert was_edited(path)
