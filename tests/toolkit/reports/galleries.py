"""Made-up measurements for a gallery."""

import hashlib

import numpy as np
import pandas as pd

from retouchlab_metric.alignment.grids import PixelGrid
from retouchlab_metric.batch import MeasuredPairs
from retouchlab_metric.edits import Edit, Edits
from retouchlab_metric.edits.vocabulary import KINDS
from retouchlab_metric.jobs.previews import Preview

MARKS = [[[20, 30], [90, 30]], [[40, 50], [80, 50], [60, 90]]]


def edits_of(amounts):
    """Amounts over 1 are edits. Kinds that are not given could not be judged."""
    found = [
        Edit(name, amount, KINDS[name].text(amount), 1, abs(amount) / KINDS[name].plain, MARKS)
        for name, amount in amounts.items()
        if abs(amount) > 1
    ]
    unjudged = {name: "not in the picture" for name in KINDS if name not in amounts}
    return Edits(tuple(found), amounts, dict.fromkeys(amounts, 1), unjudged)


def measured_pairs(amounts, before, after, shape, failures=None):
    """`amounts` are by item and then by kind. All pairs show the same two photos, each under names of its own."""
    grid = PixelGrid(np.eye(3), np.eye(3), shape)
    return MeasuredPairs(
        pd.DataFrame({"mean_squared_error": 0.0}, index=list(amounts)),
        edits={item: edits_of(own) for item, own in amounts.items()},
        previews={
            item: Preview(hashlib.sha256(item.encode()).hexdigest()[:20], before, after, grid) for item in amounts
        },
        failures=failures or {},
        settings={},
        notes={},
        person={},
        others={},
        n_cached=0,
    )
