"""Scores from forced choices, as the metric needs them: each pair's distance from its unretouched photo.

The zero of a scale is the mean of whichever versions were compared, so scores of different originals say nothing about
each other until each scale is moved to put its unretouched photo at zero.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.files import file_digest
from retouchlab_inputs.tables import Table
from retouchlab_metric.regression.tables import read_items

SCALE_COLUMN = "jod_scale"


def anchored(scores: pd.DataFrame, source: Path) -> pd.DataFrame:
    """The retouched items, with their ``score`` and its ``variance`` measured from their unretouched photos.

    `scores` has ``jod_scale``, ``score``, ``se``, and the paths ``before`` and ``after``. An item is the anchor of
    those on its scale whose before photo is its own after photo.
    """
    digest = cache(file_digest)
    before, after = (scores[side].map(digest, na_action="ignore") for side in ("before", "after"))
    is_retouched = before.notna() & before.ne(after)
    spread = scores.groupby(SCALE_COLUMN)["score"].transform("size")
    scores = scores.assign(variance=scores["se"] ** 2 * spread / np.maximum(spread - 1, 1))
    anchors = scores.groupby([scores[SCALE_COLUMN], after])[["score", "variance"]].mean()
    retouched = scores[is_retouched]
    own = anchors.reindex(pd.MultiIndex.from_arrays([retouched[SCALE_COLUMN], before[is_retouched]]))
    lacking = retouched[SCALE_COLUMN][own["score"].isna().to_numpy()].unique()
    if len(lacking) or retouched.empty:
        which = f"{counted(len(lacking), 'scale')} ({listed(lacking, 4)})" if len(lacking) else "every scale"
        raise InputError(
            f"{source}: scores from choices can be trained on only as distances from the unretouched photo, and that "
            f"was not among the items of {which}. Give each retouched item its before photo, and let observers "
            "compare that photo too, as an item whose before and after are the same file."
        )
    return retouched.assign(
        score=retouched["score"] - own["score"].to_numpy(), variance=retouched["variance"] + own["variance"].to_numpy()
    )


def with_photos(scores: pd.DataFrame, items: pd.DataFrame) -> pd.DataFrame:
    """A study's separate scores with the photos of its `items`. Both are by item."""
    if scores[SCALE_COLUMN].isin(items.index).all() and {*scores.index} == {"before", "after"}:
        # Each trial set one pair's two photos against each other, and the pair names their scale.
        photos = items.loc[scores[SCALE_COLUMN], ["before", "after"]]
        shown = photos["after"].where(scores.index == "after", photos["before"])
        scores = scores.assign(before=photos["before"].array, after=shown.array)
        return scores.set_axis(photos.index.where(scores.index == "after", photos.index + " (before)"))
    return scores.join(items[["before", "after"]])


def anchored_table(table: Table, scores: pd.Series) -> pd.Series:
    """By line, the `anchored` scores of a table that `analyze` wrote, to which the photos have been added."""
    rows = replace(table, cells=table.cells.loc[scores.index])
    photos = read_items(rows, photos_needed=True).reindex(columns=["before", "after"])
    known = {"score": scores, "se": np.nan, SCALE_COLUMN: rows.cells[table.require(SCALE_COLUMN)]}
    return anchored(photos.assign(**known), table.path)["score"].rename(scores.name)


def reliability_of(scores: pd.DataFrame) -> float | None:
    """The share of the `anchored` scores' variance that is not their error."""
    if scores["variance"].isna().any() or not scores["score"].var() > 0:
        return None
    return max(0.0, 1 - scores["variance"].mean() / scores["score"].var())


def anchoring_note(source: Path) -> str:
    """What the user should know of such a model."""
    return f"{source}: each rating is a pair's distance from its unretouched photo in JOD units, from forced choices."
