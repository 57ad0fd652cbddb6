"""Visual patterns in a notebook."""

import numpy as np

from retouchlab.reports.notebook.view import view
from retouchlab.reports.page import figure_uri
from retouchlab.reports.patterns.picture import partition_figure
from retouchlab_metric.patterns import Partition


def partition_view(image: np.ndarray, partition: Partition, headline: str) -> str:
    """Each pattern with its energy and its bands."""
    picture = figure_uri(partition_figure(image, partition), photographic=True)
    return view(headline, warnings=partition.notes, pictures={"The patterns": picture})
