"""Colours against the standards' own formulas, and against Chromium."""

import base64
import io
import struct
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms
from skimage import data

from retouchlab_inputs import InputError
from retouchlab_inputs.images import read_image

PHOTO = data.astronaut()[100:228, 120:248]
DEEP = PHOTO.astype(np.uint16) * 257
SRGB_PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
# From linear sRGB to each space's linear values, as CSS Color 4 and ITU-R BT.2087 imply.
TO_ADOBE = np.array([[0.7151, 0.2849, 0], [0, 1, 0], [0, 0.0412, 0.9588]])
TO_P3 = np.array([[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]])
TO_2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
LIGHT = np.where(PHOTO <= 10, PHOTO / 255 / 12.92, ((PHOTO / 255 + 0.055) / 1.055) ** 2.4)
ADOBE_XY = 31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000
SRGB_XY = 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000


def encoded(matrix=None, gamma=None, dtype=np.uint8):
    """The photo in another colour space; without a gamma, under sRGB's curve."""
    light = LIGHT if matrix is None else LIGHT @ matrix.T
    curve = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.rint((light ** (1 / gamma) if gamma else curve) * np.iinfo(dtype).max).astype(dtype)


def error(path, truth=PHOTO):
    return np.abs(read_image(path).astype(float) - truth).mean()


def write_png(path, pixels, **chunks):
    plain = imagecodecs.png_encode(np.ascontiguousarray(pixels))
    extra = b"".join(
        struct.pack(">I", len(body)) + kind.encode() + body + struct.pack(">I", zlib.crc32(kind.encode() + body))
        for kind, body in chunks.items()
    )
    path.write_bytes(plain[:33] + extra + plain[33:])
    return path


def gama(gamma):
    return struct.pack(">I", round(100_000 / gamma))


def chrm(points):
    return struct.pack(">8I", *points)


def iccp(profile):
    return b"profile\0\0" + zlib.compress(profile)


def write_coded(path, pixels, primaries, transfer):
    if path.suffix == ".png":
        write_png(path, pixels, cICP=bytes([primaries, transfer, 0, 1]))
    elif path.suffix == ".avif":
        options = {"primaries": primaries, "transfer": transfer, "pixelformat": "yuv444", "speed": 10}
        path.write_bytes(imagecodecs.avif_encode(np.ascontiguousarray(pixels), 100, **options))
    else:
        codes = {"color_primaries": primaries, "transfer_characteristics": transfer, "matrix_coefficients": 0}
        Image.fromarray(pixels).save(path, quality=-1, chroma=444, full_range_flag=1, **codes)
    return path


def camera_exif(space, index):
    exif = Image.Exif()
    exif[0x8769] = {0xA001: space, 0xA005: {1: index}}
    return exif.tobytes()


@pytest.mark.parametrize("suffix", [".jpg", ".webp", ".png"])
def test_a_cameras_adobe_rgb_is_converted(tmp_path, suffix):
    options = {"quality": 100, "subsampling": 0, "lossless": True, "exif": camera_exif(0xFFFF, "R03")}
    Image.fromarray(encoded(TO_ADOBE, 563 / 256)).save(tmp_path / f"camera{suffix}", **options)
    assert error(tmp_path / f"camera{suffix}") < 0.8


@pytest.mark.parametrize(
    "options",
    [
        {"exif": camera_exif(1, "R98")},
        {"exif": camera_exif(0xFFFF, "R98")},
        {"exif": camera_exif(0xFFFF, "R03"), "icc_profile": SRGB_PROFILE},
        {"exif": camera_exif(0xFFFF, "R03")[:-14]},
        {"icc_profile": SRGB_PROFILE[:200]},
    ],
    ids=["sRGB", "uncalibrated", "exported with a profile", "broken EXIF", "broken profile"],
)
@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_other_marks_leave_a_jpeg_as_it_is(tmp_path, options):
    Image.fromarray(PHOTO).save(tmp_path / "photo.jpg", quality=100, subsampling=0, **options)
    assert error(tmp_path / "photo.jpg") < 0.8


PNGS = {
    "gamma": (encoded(gamma=1.8), {"gAMA": gama(1.8)}),
    "gamma and primaries": (encoded(TO_ADOBE, 2.2), {"gAMA": gama(2.2), "cHRM": chrm(ADOBE_XY)}),
    "sRGB over gamma": (PHOTO, {"sRGB": b"\0", "gAMA": gama(1)}),
    "profile over gamma": (PHOTO, {"iCCP": iccp(SRGB_PROFILE), "gAMA": gama(1)}),
    "code points over profile": (encoded(TO_P3), {"cICP": bytes([12, 13, 0, 1]), "iCCP": iccp(SRGB_PROFILE)}),
    "usual gamma": (PHOTO, {"gAMA": gama(2.2)}),
}
PNGS_BY_THE_STANDARD = {
    "deep linear": (encoded(gamma=1, dtype=np.uint16), {"gAMA": gama(1)}),
    "sRGB written out": (PHOTO, {"gAMA": gama(2.2), "cHRM": chrm(SRGB_XY)}),
    "narrow range": (np.rint(16 + PHOTO * (219 / 255)).astype(np.uint8), {"cICP": bytes([1, 13, 0, 0])}),
    "broken primaries": (encoded(gamma=1.8), {"gAMA": gama(1.8), "cHRM": chrm([0] * 8)}),
}


@pytest.mark.parametrize("case", PNGS | PNGS_BY_THE_STANDARD)
def test_png_colour_chunks_count_in_their_order(tmp_path, case):
    pixels, chunks = (PNGS | PNGS_BY_THE_STANDARD)[case]
    assert error(write_png(tmp_path / "photo.png", pixels, **chunks)) < 0.5


@pytest.mark.parametrize("suffix", [".png", ".avif", ".heic"])
@pytest.mark.parametrize(("primaries", "matrix"), [(12, TO_P3), (9, TO_2020)], ids=["Display P3", "BT.2020"])
def test_wide_colour_spaces_named_by_code_are_converted(tmp_path, suffix, primaries, matrix):
    assert error(write_coded(tmp_path / f"wide{suffix}", encoded(matrix), primaries, 13)) < 0.8


@pytest.mark.parametrize("suffix", [".png", ".avif", ".heic"])
@pytest.mark.parametrize(("transfer", "name"), [(16, "PQ"), (18, "HLG")])
def test_hdr_is_refused_as_such(tmp_path, suffix, transfer, name):
    with pytest.raises(InputError, match=rf"bright\{suffix} is an HDR photo \({name}\)"):
        read_image(write_coded(tmp_path / f"bright{suffix}", PHOTO, 9, transfer))


@pytest.mark.parametrize("suffix", [".png", ".tif", ".webp"])
def test_a_grey_profile_is_applied(tmp_path, suffix):
    profile = imagecodecs.cms_profile("gray", whitepoint=[0.3127, 0.329, 1], gamma=1.8)
    Image.fromarray(encoded(gamma=1.8)[..., 1]).save(tmp_path / f"grey{suffix}", icc_profile=profile, lossless=True)
    assert error(tmp_path / f"grey{suffix}", PHOTO[..., 1:2]) < 0.5


@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("compression", [None, "lzw"])
@pytest.mark.parametrize(
    "pixels",
    [PHOTO, DEEP, DEEP.astype(">u2"), DEEP * np.uint32(65537), PHOTO / np.float32(255)],
    ids=lambda a: a.dtype.str,
)
def test_a_tiff_gives_the_photo_however_it_is_laid_out(tmp_path, planar, compression, pixels):
    layout = {"planarconfig": "separate" if planar else "contig", "compression": compression}
    tifffile.imwrite(tmp_path / "a.tif", np.moveaxis(pixels, 2, 0) if planar else pixels, photometric="rgb", **layout)
    assert error(tmp_path / "a.tif") == 0


@pytest.mark.parametrize(
    ("pixels", "options", "truth"),
    [
        (65535 - DEEP[..., 1], {"photometric": "miniswhite"}, PHOTO[..., 1:2]),
        (DEEP[..., 1] >> 4, {"bitspersample": 12}, PHOTO[..., 1:2]),
        (np.dstack([65535 - DEEP, 0 * DEEP[..., 0]]), {"photometric": "separated"}, PHOTO),
        (np.dstack([DEEP, 0 * DEEP[..., 0]]), {"extrasamples": ["unspecified"]}, PHOTO),
        (np.dstack([DEEP // 2, 0 * DEEP[..., 0] + 32768]), {"extrasamples": ["assocalpha"]}, PHOTO / 2 + 127.5),
        (
            encoded(gamma=1, dtype=np.uint16),
            {
                "iccprofile": imagecodecs.cms_profile(
                    "rgb",
                    whitepoint=np.divide(SRGB_XY[:2], 1e5).tolist(),
                    primaries=np.divide(SRGB_XY[2:], 1e5).tolist(),
                    gamma=1.0,
                )
            },
            PHOTO,
        ),
    ],
    ids=["white is zero", "12 bits", "CMYK", "spare channel", "premultiplied", "linear profile"],
)
def test_deep_tiffs_of_other_kinds_give_the_photo(tmp_path, pixels, options, truth):
    tifffile.imwrite(tmp_path / "deep.tif", pixels, **options)
    assert error(tmp_path / "deep.tif", truth) < 0.5


@pytest.mark.parametrize("orientation", range(1, 9))
def test_deep_and_shallow_tiffs_are_turned_alike(tmp_path, orientation):
    for name, pixels in {"deep.tif": DEEP[:90], "shallow.tif": PHOTO[:90]}.items():
        tifffile.imwrite(tmp_path / name, pixels, extratags=[(274, "H", 1, orientation)], compression="zlib")
    assert error(tmp_path / "deep.tif", read_image(tmp_path / "shallow.tif")) == 0


@pytest.mark.parametrize(
    ("pixels", "options", "reason"),
    [
        (np.float32(4 * LIGHT), {"photometric": "rgb"}, "floating-point values up to"),
        (PHOTO[..., 0].astype(np.int16), {}, "signed numbers"),
        (DEEP, {"photometric": "cielab"}, "16-bit CIELAB TIFF"),
    ],
    ids=["HDR", "signed", "Lab"],
)
def test_a_tiff_that_is_not_read_is_refused_with_the_true_reason(tmp_path, pixels, options, reason):
    tifffile.imwrite(tmp_path / "odd.tif", pixels, **options)
    with pytest.raises(InputError, match=reason):
        read_image(tmp_path / "odd.tif")


@pytest.mark.parametrize("compression", [None, "lzw", "zlib"])
def test_a_deep_tiff_that_is_cut_short_is_refused(tmp_path, compression):
    tifffile.imwrite(path := tmp_path / "cut.tif", DEEP, compression=compression, rowsperstrip=16)
    path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(InputError, match="cut short"):
        read_image(path)


DRAW = """async source => {
    const image = new Image();
    image.src = source;
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), {width: image.width, height: image.height});
    const pen = canvas.getContext("2d");
    pen.fillStyle = "white";
    pen.fillRect(0, 0, image.width, image.height);
    pen.drawImage(image, 0, 0);
    return canvas.toDataURL();
}"""


def as_chromium_shows(page, path):
    shown = page.evaluate(DRAW, f"data:image/{path.suffix[1:]};base64,{base64.b64encode(path.read_bytes()).decode()}")
    return np.array(Image.open(io.BytesIO(base64.b64decode(shown.split(",")[1]))).convert("RGB"))


def test_colours_agree_with_chromium(tmp_path, browser):
    paths = [write_png(tmp_path / f"{case}.png", pixels, **chunks) for case, (pixels, chunks) in PNGS.items()]
    codes = [(primaries, 13) for primaries in (4, 5, 6, 8, 9, 11, 12, 22)] + [(1, code) for code in (1, 4, 5, 6, 8, 14)]
    paths += [write_coded(tmp_path / f"{pair}.avif", PHOTO, *pair) for pair in codes]
    with browser.new_page() as page:
        errors = {path.name: error(path, as_chromium_shows(page, path)) for path in paths}
    assert {name: value for name, value in errors.items() if value > 1} == {}
