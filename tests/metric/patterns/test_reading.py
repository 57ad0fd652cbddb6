import numpy as np
import pytest
import tifffile
from PIL import Image

from retouchlab_inputs.errors import InputError
from retouchlab_metric.patterns import read_grey

VOLUME = np.random.default_rng(0).integers(0, 4000, (9, 12, 15)).astype(np.uint16)
BYTES = (VOLUME // 16).astype(np.uint8)


def page_by_page(path, volume):
    with tifffile.TiffWriter(path) as writer:
        for page in volume:
            writer.write(page)


def with_lzw(path, volume):
    first, *others = map(Image.fromarray, volume)
    first.save(path, save_all=True, append_images=others, compression="tiff_lzw")


def for_imagej(path, volume):
    tifffile.imwrite(path, volume, imagej=True, byteorder=">")


@pytest.mark.parametrize("volume", [VOLUME, BYTES, VOLUME.astype(np.float32) - 2000.5])
@pytest.mark.parametrize("save", [tifffile.imwrite, page_by_page, with_lzw, for_imagej])
def test_a_stack_keeps_its_values_however_it_was_saved(tmp_path, save, volume):
    save(tmp_path / "stack.TIFF", volume)
    np.testing.assert_array_equal(read_grey(tmp_path / "stack.TIFF"), volume)


@pytest.mark.parametrize("dtype", [np.uint16, np.int16, np.uint32, np.int64, np.float64])
@pytest.mark.parametrize("values", [VOLUME, VOLUME[0]])
def test_a_tiff_of_any_depth_keeps_its_values(tmp_path, values, dtype):
    tifffile.imwrite(tmp_path / "deep.tif", (values % 7).astype(dtype))
    np.testing.assert_array_equal(read_grey(tmp_path / "deep.tif"), (values % 7).astype(dtype))


@pytest.mark.parametrize("grey", [BYTES, BYTES[0]])
@pytest.mark.parametrize(("name", "save"), [("colour.npy", np.save), ("colour.tif", tifffile.imwrite)])
def test_colour_becomes_luma(tmp_path, name, save, grey):
    save(tmp_path / name, np.stack([grey, 0 * grey, 0 * grey], axis=-1))
    np.testing.assert_allclose(read_grey(tmp_path / name), 0.299 * grey, atol=0.51)


def test_axes_of_length_one_are_dropped(tmp_path):
    np.save(tmp_path / "wrapped.npy", VOLUME[None, ..., None])
    np.testing.assert_array_equal(read_grey(tmp_path / "wrapped.npy"), VOLUME)


@pytest.mark.parametrize("kept", [3, 40, 200, 2000])
@pytest.mark.parametrize(("name", "save"), [("cut.npy", np.save), ("cut.tif", tifffile.imwrite), ("cut.tif", with_lzw)])
def test_a_file_cut_short_is_refused(tmp_path, name, save, kept):
    save(tmp_path / name, VOLUME)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:kept])
    with pytest.raises(InputError, match="damaged"):
        read_grey(tmp_path / name)


def test_a_pickle_is_never_loaded(tmp_path):
    np.save(tmp_path / "objects.npy", VOLUME.astype(object))
    with pytest.raises(InputError, match="no array of numbers"):
        read_grey(tmp_path / "objects.npy")


def test_a_series_of_volumes_is_refused(tmp_path):
    tifffile.imwrite(tmp_path / "film.tif", np.array([VOLUME] * 2), imagej=True)
    with pytest.raises(InputError, match="one channel or time point"):
        read_grey(tmp_path / "film.tif")
