"""Which pixels belong to a person."""

import numpy as np
from scipy.special import expit

from retouchlab_metric.regions.networks import Network
from retouchlab_metric.regions.people import Person
from retouchlab_metric.regions.views import Photo

SELFIE = Network("selfie_segmentation.tflite", 256, 0)


def find_silhouette(photo: Photo, person: Person) -> np.ndarray:
    """A boolean map of the person."""
    views = [photo.whole()]
    maps = [view.paste(SELFIE.run(photo, view)[0][..., 0], photo.shape) for view in views]
    if person.body:
        maps.append(person.body.view.paste(expit(person.body.silhouette), photo.shape))
    return np.mean(maps, axis=0) > 0.5
