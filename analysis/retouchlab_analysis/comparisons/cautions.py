"""What a reader must know of a comparison's design and fit, in plain words."""

from collections.abc import Iterator, Sequence
from shlex import quote

import numpy as np
import pandas as pd

from retouchlab_analysis.comparisons.cells import Cells
from retouchlab_analysis.comparisons.factors import Factor
from retouchlab_analysis.comparisons.phrases import joined
from retouchlab_analysis.comparisons.sampling import RandomEffect, Sample
from retouchlab_inputs.errors import counted, listed

_FEW = 5
_STRAY_SHARE = 0.05


def design_warnings(
    factors: Sequence[Factor], cells: Cells, samples: Sequence[Sample], empty: Sequence[str], unsampled: Sequence[str]
) -> Iterator[str]:
    """Empty cells, samples that are too small, and labels that look like slips."""
    names = " and ".join(factor.name for factor in factors)
    if empty:
        yield (
            f"No ratings have {':'.join(factor.name for factor in factors)} = {listed(empty)}, so the separate effects "
            f"of {names} cannot be tested. The combinations that were rated are compared as one set of conditions."
        )
    for sample in samples:
        noun = sample.noun
        if f"{noun}s" in unsampled:
            yield (
                f"There are too few {noun}s to tell the effect of {names} from chance differences between {noun}s. "
                f"The result holds for these particular {noun}s only. To say more takes several in each condition."
            )
        elif few := _scarce(sample, cells):
            yield f"There are few {noun}s ({few}). Tests and intervals are rough, and only more {noun}s will help."
        for factor in factors:
            if 0 < (count := sample.varying(factor.values)) < _STRAY_SHARE * len(sample):
                yield (
                    f"{factor.name} varies within only {count:,} of the {counted(len(sample), noun)}. "
                    f"If each {noun} should have one {factor.name}, some rows are mislabelled."
                )


def _scarce(sample: Sample, cells: Cells) -> str:
    if len(sample) < _FEW:
        return f"{len(sample)} in all"
    if not cells.conditions:
        return ""
    places = [factor.values for factor in cells.conditions]
    counts = sample.counts(np.ravel_multi_index(places, [len(f.levels) for f in cells.conditions], order="F"))
    names = cells.means(cells.conditions)[0]
    return listed((f"{counts[place]} in {names[place]}" for place in np.flatnonzero(counts < _FEW)), 4)


def model_notes(
    factors: Sequence[Factor], samples: Sequence[Sample], dropped: Sequence[RandomEffect], variances: pd.DataFrame
) -> Iterator[str]:
    """Which columns became trends, which terms were dropped, which variances are zero, and what was assumed."""
    for trend in (factor for factor in factors if factor.is_trend):
        yield (
            f"{trend.name} holds numbers, so it is a straight-line trend, centred on its mean of "
            f"{trend.values.mean():.4g}. If they only name conditions, add --categorical {quote(trend.name)}."
        )
    if dropped:
        terms = listed(effect.formula for effect in dropped)
        yield f"Left out, because in this design the rest of the model already covers the same differences: {terms}."
    if zero := list(variances.loc[variances["variance"] == 0, "term"]):
        yield (
            f"The variance came out as zero for {joined(zero)}, which lme4 calls a singular fit. These ratings show no "
            "more such differences than noise would give. That is common, and the tests can be used, but in a small "
            "study they then find effects a little too readily: be wary of a p just under .05."
        )
    if len(samples) == 2 and not all(samples[1].varying(factor.values) for factor in factors):
        yield "The items are taken to be unrelated. If several were made from one original, add --content COLUMN."
