import numpy as np
import pytest
from PIL import Image

from retouchlab.demo.editor import Retouch, retouch
from retouchlab.demo.portraits import bundled_portraits


@pytest.fixture(scope="session")
def versions():
    """A portrait and six different retouches of it."""
    portrait = bundled_portraits()[0]
    rng = np.random.default_rng(1)
    return [portrait.pixels] + [retouch(portrait, Retouch.random(rng), rng) for _ in range(6)]


@pytest.fixture
def photos(tmp_path, versions):
    """A folder with the pairs a to d."""
    folder = tmp_path / "photos"
    folder.mkdir()
    for name, after in zip("abcd", versions[1:], strict=False):
        Image.fromarray(versions[0]).save(folder / f"{name}_before.jpg", quality=95)
        Image.fromarray(after).save(folder / f"{name}_AFTER.png", compress_level=1)
    return folder
