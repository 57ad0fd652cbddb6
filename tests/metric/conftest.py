import numpy as np
import pandas as pd
import pytest
from matplotlib import cbook
from PIL import Image
from scipy import ndimage
from skimage import data

from retouchlab_metric.regions import Part, Regions, find_regions, models_available
from tests.metric import edits


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RETOUCHLAB_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def models():
    if not models_available():
        pytest.skip("the region models are not installed: run retouchlab fetch-models")


@pytest.fixture(scope="session")
def astronaut(models):
    return data.astronaut()


@pytest.fixture(scope="session")
def found(astronaut):
    return find_regions(astronaut)


@pytest.fixture(scope="session")
def couple(astronaut):
    """The astronaut, and to her right Grace Hopper, whose face is the larger."""
    hopper = Image.open(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)).resize((437, 512))
    return np.hstack([astronaut[:, :400], np.array(hopper)])


@pytest.fixture
def save(tmp_path, empty_cache):
    def save(name, pixels, **options):
        Image.fromarray(pixels).save(tmp_path / name, **options)
        return tmp_path / name

    return save


@pytest.fixture
def pairs(save):
    """Four small pairs without people, each blurred more than the last."""
    before = data.chelsea()[60:188, 140:268]
    afters = [ndimage.gaussian_filter(before, (sigma, sigma, 0)) for sigma in (0.5, 0.8, 1.1, 1.4)]
    return pd.DataFrame(
        {
            "item": ["007", "NA", "=1+1", "../d"],
            "before": save("before.png", before),
            "after": [save(f"after{number}.png", after) for number, after in enumerate(afters)],
        }
    )


@pytest.fixture(scope="session")
def photo():
    """The astronaut's head and shoulders, enlarged to a face 135 pixels wide."""
    return edits.resize(data.astronaut()[:300, 90:360], 1.5)


@pytest.fixture(scope="session")
def regions(photo):
    """Drawn from ellipses, so that these tests need no region model."""
    y, x = np.indices(photo.shape[:2])
    labels = np.zeros(photo.shape[:2], np.uint8)
    labels[np.hypot((x - 190) / 185, (y - 450) / 200) < 1] = Part.TORSO
    labels[np.hypot((x - 205) / 100, (y - 140) / 115) < 1] = Part.HAIR
    labels[np.hypot((x - 202) / 66, (y - 182) / 80) < 1] = Part.FACE
    return Regions(labels, scale=135.0, source="mask")
