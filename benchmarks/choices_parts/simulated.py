"""How often intervals cover and flags are right, in simulated studies whose observers differ in taste."""

import numpy as np
import pandas as pd
from harness import Targets
from joblib import Parallel, delayed

from retouchlab_analysis.choices import Choices, analyze_choices, scale_choices, simulate_choices

STUDIES, _FIRST_SEED, _AT_ONCE = 2000, 100_000, 100
DESIGNS = {
    "7 items, 20 observers, 60 choices each": {},
    "the same with strong tastes": {"taste": 0.7},
    "the same with 8 observers": {"observers": 8},
    "7 items, 18 observers, 14 choices each": {"observers": 18, "per_observer": 14},
    "the same with many unanimous pairs": {"observers": 18, "per_observer": 14, "spread": 2.2},
    "40 items, 100 observers, 30 choices each": {"items": 40, "observers": 100, "per_observer": 30},
}
THIN_DESIGNS = {
    "3 items, 15 observers, 3 choices each": {"items": 3, "observers": 15, "per_observer": 3},
    "100 items, 40 observers, 20 choices each": {"items": 100, "observers": 40, "per_observer": 20},
}
"""Each item has so few choices that its interval is cautious on purpose."""


def _covered(design: dict, first_seed: int) -> np.ndarray:
    """The shares of the clustered intervals, and of plain ones, that hold the truth."""
    shares = []
    for seed in range(first_seed, first_seed + _AT_ONCE):
        choices, truth = simulate_choices(**design, seed=seed)
        scores = scale_choices(choices)
        truth = truth[scores.index] - truth[scores.index].groupby(scores["scale"]).transform("mean")
        plainly = (scores["score"] - truth).abs() < 1.96 * scores["se_plain"]
        shares.append([truth.between(scores["low"], scores["high"]).mean(), plainly.mean()])
    return np.mean(shares, axis=0)


def coverage(targets: Targets) -> None:
    for name, design in (DESIGNS | THIN_DESIGNS).items():
        batches = (delayed(_covered)(design, _FIRST_SEED + start) for start in range(0, STUDIES, _AT_ONCE))
        ours, plain = 100 * np.mean(Parallel(n_jobs=-1)(batches), axis=0)
        figures = f"{ours:.1f}% in {STUDIES:,} studies, and {plain:.1f}% without clustering"
        if name in DESIGNS:
            targets.check(f"{name}, intervals cover", 93 <= ours <= 97, f"{figures} (target: 93 to 97)")
        else:
            targets.note(f"{name}: {figures}")


def _flags(per_observer: int, seed: int) -> list[float]:
    honest = simulate_choices(10, 27, per_observer, seed=seed).choices
    random = simulate_choices(10, 3, per_observer, spread=0, taste=0, seed=seed + 1).choices
    found = analyze_choices(Choices(pd.concat([honest, random.assign(observer="random " + random["observer"])])))
    caught = sum(who.startswith("random") for who in found.flagged)
    return [caught / 3, (len(found.flagged) - caught) / 27, found.side_bias.p < 0.05]


def observers(targets: Targets) -> None:
    for per_observer in (30, 60, 120):
        studies = Parallel(n_jobs=-1)(delayed(_flags)(per_observer, _FIRST_SEED + 2 * study) for study in range(100))
        caught, wronged, side = 100 * np.mean(studies, axis=0)
        targets.note(
            f"{per_observer} choices each, 100 studies: flagged {caught:.0f}% of random observers and {wronged:.1f}% "
            f"of the others; found a side bias, where there is none, in {side:.0f}%"
        )
