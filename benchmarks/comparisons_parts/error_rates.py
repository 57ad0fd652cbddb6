"""How often tests fire and intervals cover, in simulated studies where the truth is known."""

import numpy as np
import pandas as pd
from comparisons_parts.designs import NULL_DESIGNS
from harness import Targets
from joblib import Parallel, delayed

STUDIES = 2000
_AT_ONCE = 100


def _null_studies(name: str, seeds: range) -> list[dict[str, float]]:
    rows = []
    for seed in seeds:
        found = NULL_DESIGNS[name].compared(seed)
        effects = found.contrasts if len(found.contrasts) else found.trends
        fired = dict(zip(found.tests["term"], found.tests["p"] < 0.05, strict=True))
        covered = np.mean((effects["low"] <= 0) & (effects["high"] >= 0))
        rows.append(fired | {"covered": covered, "singular": found.singular})
    return rows


def error_rates(targets: Targets) -> None:
    for name in NULL_DESIGNS:
        batches = (delayed(_null_studies)(name, range(s, s + _AT_ONCE)) for s in range(0, STUDIES, _AT_ONCE))
        rates = 100 * pd.DataFrame([row for batch in Parallel(n_jobs=-1)(batches) for row in batch]).mean()
        targets.note(f"{name}: {STUDIES:,} studies with no effect, {rates.pop('singular'):.0f}% with a singular fit")
        covered = rates.pop("covered")
        for term, rate in rates.items():
            targets.check(
                f"{name}, the 5% test of {term} fires", 3.5 <= rate <= 6.5, f"{rate:.2f}% (target: 3.5 to 6.5)"
            )
        targets.check(f"{name}, intervals cover", 93 <= covered <= 97, f"{covered:.2f}% (target: 93 to 97)")
