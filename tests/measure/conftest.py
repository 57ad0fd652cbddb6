import numpy as np
import pytest
from skimage import data

from retouchlab_metric.regions import Part, Regions
from tests.measure import edits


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
