"""The benchmark's photos. The method's constants were chosen on other photos, and with other seeds."""

from functools import cache

import numpy as np
from harness import SHARED

from retouchlab_inputs.images import read_image
from retouchlab_metric.regions import Regions, find_regions
from tests.metric import edits

IMAGES = SHARED / "images"
PORTRAITS = (
    "portraits_london/129_03.jpg",
    "portraits_london/140_03.jpg",
    "portraits_london/064_03.jpg",
    "people_stock/clic_50d13125b6.jpg",
)


@cache
def portrait(name: str, side: int) -> tuple[np.ndarray, Regions]:
    """A photo with its longer side brought to `side`, and the regions by which to place edits on it."""
    image = read_image(IMAGES / name)
    image = edits.resize(image, side / max(image.shape))
    return image, find_regions(image)
