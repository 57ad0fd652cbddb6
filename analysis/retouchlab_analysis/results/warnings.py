"""What a reader of the results should be told about the data."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from retouchlab_analysis.ratings.design import Design
from retouchlab_analysis.reliability.figures import Reliability
from retouchlab_analysis.scores.item_scores import ItemScores
from retouchlab_analysis.screening.verdicts import Screening
from retouchlab_inputs.errors import counted, listed


def data_warnings(
    first: pd.DataFrame, design: Design, screening: Screening, reliability: Reliability, scores: ItemScores
) -> Iterator[str]:
    """Sentences about all `first` ratings and the kept ones, which are the `design`."""
    everyone, excluded = len(screening.observers), len(screening.excluded)
    if excluded > everyone / 3:
        yield (
            f"Screening excluded {excluded:,} of {counted(everyone, 'observer')}, which is unusually many. Check that "
            "the thresholds suit this task, and compare with screening 'none'."
        )
    if (repeated := 1 - len(first) / screening.observers["n"].sum()) > 0.4:  # A short session repeats a third.
        yield (
            f"{repeated:.0%} of the ratings repeat an observer and item, and only first ratings count. If they are of "
            "different conditions or questions, each needs an item name of its own."
        )
    if len(design.values) == 0:
        return
    if len(lost := pd.Index(first["item"].unique()).difference(design.items.labels)):
        yield f"Only excluded observers rated these items, so they have no score: {listed(lost)}."
    if design.islands > 1 and design.residual_df > 0:
        yield (
            f"The design is disconnected: it falls into {design.islands:,} groups that share no item and no observer. "
            "A difference between groups may lie in their items or in their observers, and the figures assume that "
            "observers were assigned at random."
        )
    if not design.shows_noise:
        yield "Too few items were rated twice, so each score's interval is the whole scale."
    elif single := int(np.sum(design.items.counts == 1)):
        yield f"Items with one rating: {single:,}. They lower k, and alpha and split-half reliability leave them out."
    values, counts = np.unique(design.values, return_counts=True)
    if len(values) > 1 and counts.max() > 0.9 * counts.sum():
        yield (
            f"{counts.max() / counts.sum():.1%} of the ratings are {values[counts.argmax()]:g}. ICCs and alpha measure "
            "agreement beyond chance, so they can be near zero although observers nearly always agree."
        )
    if any(estimate.value < 0 for name, estimate in reliability.estimates.items() if name.startswith("ICC")):
        yield "A negative ICC means that items differ less than noise alone would make them. Read it as zero."
    if scores.p910 and scores.p910.regularised and scores.model != "mean":
        yield "P.910's procedure drove an observer's inconsistency to zero, so its results here use a prior."
