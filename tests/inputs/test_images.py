import io

import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms
from skimage import data

from retouchlab_inputs import InputError
from retouchlab_inputs.images import IMAGE_SUFFIXES, decoding, read_image

PHOTO = data.astronaut()[:120, 160:260]


def difference(first, second):
    return np.abs(first.astype(float) - second).mean()


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".avif", ".heic", ".bmp", ".gif"])
def test_each_format_gives_the_photo(tmp_path, suffix):
    Image.fromarray(PHOTO).save(tmp_path / f"photo{suffix}", quality=95)
    assert difference(read_image(tmp_path / f"photo{suffix}"), PHOTO) < 4


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
def test_a_photo_taken_sideways_is_turned_upright_once(tmp_path, suffix):
    exif = Image.Exif()
    exif[0x0112] = 6  # To be turned clockwise.
    Image.fromarray(np.rot90(PHOTO)).save(tmp_path / f"photo{suffix}", exif=exif, quality=95)
    assert difference(read_image(tmp_path / f"photo{suffix}"), PHOTO) < 4


def test_sixteen_bit_grey_is_scaled_not_clipped(tmp_path):
    Image.fromarray(np.array([[0, 128 * 257, 65535]], np.uint16)).save(tmp_path / "deep.png")
    assert read_image(tmp_path / "deep.png")[0, :, 1].tolist() == [0, 128, 255]


def test_cmyk_is_not_inverted(tmp_path):
    Image.fromarray(PHOTO).convert("CMYK").save(tmp_path / "print.jpg", quality=95)
    assert difference(read_image(tmp_path / "print.jpg"), PHOTO) < 4


def test_what_hides_under_transparency_does_not_show(tmp_path):
    Image.fromarray(np.array([[[200, 0, 0, 0], [0, 0, 200, 255]]], np.uint8)).save(tmp_path / "cut.png")
    assert read_image(tmp_path / "cut.png").tolist() == [[[255, 255, 255], [0, 0, 200]]]


def test_the_colour_profile_is_applied(tmp_path):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red_and_blue_swapped = profile.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    Image.fromarray(PHOTO[..., ::-1]).save(tmp_path / "odd.png", icc_profile=red_and_blue_swapped)
    assert difference(read_image(tmp_path / "odd.png"), PHOTO) < 1


def test_awkward_files_agree_with_opencv(shared):
    compared = 0
    for path in (shared / "images" / "awkward_files").iterdir():
        if path.suffix not in IMAGE_SUFFIXES:
            continue
        ours = read_image(path)
        assert (ours.dtype, ours.shape[2]) == (np.uint8, 3)
        with Image.open(path) as stored:
            # OpenCV applies no profile or gamma, drops transparency, and leaves one WebP lying on its side.
            comparable = not (stored.has_transparency_data or stored.info.keys() & {"icc_profile", "gamma"})
        if path.name == "hopper_orientation_6.webp":
            assert difference(ours, read_image(path.with_name("hopper.png"))) < 8
        elif comparable and path.suffix not in {".heic", ".heif", ".avif"}:
            assert difference(ours, cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)) < 2, path.name
            compared += 1
    assert compared > 15


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
@pytest.mark.parametrize("share", [0, 0.01, 0.6])
def test_an_empty_or_truncated_file_is_refused_by_name(tmp_path, kind, share):
    buffer = io.BytesIO()
    Image.fromarray(PHOTO).save(buffer, kind)
    (tmp_path / "cut.img").write_bytes(buffer.getvalue()[: int(buffer.tell() * share)])
    with pytest.raises(InputError, match=r"cut\.img is (empty|damaged)"):
        read_image(tmp_path / "cut.img")


def test_a_photo_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_PIXELS", 1_000_000)
    Image.new("L", (1001, 1000)).save(tmp_path / "large.png")
    with pytest.raises(InputError, match="more than 1 megapixels"):
        read_image(tmp_path / "large.png")
