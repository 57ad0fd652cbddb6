"""Visual pattern partitioning (Dosil, Fdez-Vidal and Pardo, 2005), for images and volumes.

A pattern is a set of frequency bands whose energy rises and falls in the same places. `bank` splits the image into
bands, `selection` keeps those above the noise, `measures` compares their energy maps, and `clustering` groups them.

Reference: Dosil, Fdez-Vidal and Pardo, "Dissimilarity measures for visual pattern partitioning", 2005.
"""

from retouchlab_metric.patterns.bank import Band, FilterBank, Orientation
from retouchlab_metric.patterns.clustering import davies_bouldin
from retouchlab_metric.patterns.measures import MEASURES, dissimilarity, dissimilarity_matrices, suppress_non_maxima
from retouchlab_metric.patterns.partitioning import partition
from retouchlab_metric.patterns.reading import read_grey
from retouchlab_metric.patterns.results import Partition, Pattern
from retouchlab_metric.patterns.settings import LITERAL, RECOMMENDED, Settings

__all__ = [
    "LITERAL",
    "MEASURES",
    "RECOMMENDED",
    "Band",
    "FilterBank",
    "Orientation",
    "Partition",
    "Pattern",
    "Settings",
    "davies_bouldin",
    "dissimilarity",
    "dissimilarity_matrices",
    "partition",
    "read_grey",
    "suppress_non_maxima",
]
