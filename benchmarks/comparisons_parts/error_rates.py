"""How often tests fire and intervals cover, in simulated studies where the truth is known."""

import numpy as np
import pandas as pd
from comparisons_parts.designs import DESIGNS, NULL_DESIGNS
from harness import Targets
from joblib import Parallel, delayed

STUDIES = 2000
_AT_ONCE = 100


def _null_studies(name: str, seeds: range) -> list[dict[str, float]]:
    rows = []
    for seed in seeds:
        found = DESIGNS[name].compared(seed)
        effects = found.contrasts if len(found.contrasts) else found.trends
        fired = dict(zip(found.tests["term"], found.tests["p"] < 0.05, strict=True))
        covered = np.mean((effects["low"] <= 0) & (effects["high"] >= 0))
        rows.append(fired | {"covered": covered, "singular": found.singular})
    return rows


def _rates(name: str) -> pd.Series:
    batches = (delayed(_null_studies)(name, range(s, s + _AT_ONCE)) for s in range(0, STUDIES, _AT_ONCE))
    return 100 * pd.DataFrame([row for batch in Parallel(n_jobs=-1)(batches) for row in batch]).mean()


def error_rates(targets: Targets) -> None:
    for name in NULL_DESIGNS:
        rates = _rates(name)
        targets.note(f"{name}: {STUDIES:,} studies with no effect, {rates.pop('singular'):.0f}% with a singular fit")
        covered = rates.pop("covered")
        for term, rate in rates.items():
            detail = f"{rate:.2f}% (target: 3.5% to 6.5%)"
            targets.check(f"{name}, the 5% test of {term} fires", 3.5 <= rate <= 6.5, detail)
        targets.check(f"{name}, intervals cover", 93 <= covered <= 97, f"{covered:.2f}% (target: 93% to 97%)")


def few_originals(targets: Targets) -> None:
    """The model's known weakness: where a variance often comes out as zero, its tests fire a little too often."""
    name = "2 x 2 of ten originals"
    targets.note(f"{name}: " + ", ".join(f"{what} {rate:.2f}%" for what, rate in _rates(name).items()))
