"""Would more pairs help? Accuracy against the number of training pairs."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from retouchlab_metric.regression.accuracy import Estimate, judge
from retouchlab_metric.regression.folds import MOST_FOR_LEAVE_ONE_OUT, deal_groups
from retouchlab_metric.regression.parallel import Progress, run_jobs
from retouchlab_metric.regression.svr import FittedSVR, Setting

SHARES = (1 / 8, 1 / 4, 1 / 2, 1)
FOLDS = 5
REPEATS = 4
WORTHWHILE_GAIN = 0.02


@dataclass(frozen=True)
class LearningCurve:
    """Held-out R at each mean number of training pairs, and what the last doubling added to it.

    The curve's setting was chosen on all pairs, so it can rise on pure noise. `has_skill` is nested validation's word.
    """

    sizes: tuple[int, ...]
    pearson: tuple[Estimate, ...]
    last_gain: Estimate
    has_skill: bool = True

    @property
    def verdict(self) -> str:
        """The curve in a sentence."""
        gain, low, high = self.last_gain
        if high < WORTHWHILE_GAIN:
            advice = "More pairs of the same kind would add little"
        elif low > 0 and self.has_skill:
            advice = "More pairs would probably help"
        else:
            advice = "These data cannot tell whether more pairs would help"
        return (
            f"{advice}: going from {self.sizes[-2]:,} to {self.sizes[-1]:,} training pairs changed R by "
            f"{gain:+.3f} (95% interval {low:+.3f} to {high:+.3f})."
        )


def learning_curve(
    statistics: np.ndarray,
    ratings: np.ndarray,
    groups: np.ndarray,
    setting: Setting,
    on_progress: Progress | None = None,
) -> LearningCurve:
    """Repeated grouped 5-fold validation at one setting. Training sets grow group by group, as a study's would."""
    repeats = REPEATS if len(ratings) <= MOST_FOR_LEAVE_ONE_OUT else 1
    deals = [deal_groups(groups, FOLDS, seed) for seed in range(repeats)]
    predictions = np.empty((len(SHARES), repeats, len(ratings)))

    def predict_fold(job: tuple[int, int, int]) -> int:
        step, repeat, fold = job
        tested = deals[repeat] == fold
        order = np.argsort(np.random.default_rng([repeat, fold]).permutation(groups.max() + 1)[groups], kind="stable")
        training = order[~tested[order]][: max(round(SHARES[step] * (~tested).sum()), 2)]
        svr = FittedSVR.fit(statistics[training], ratings[training], setting)
        predictions[step, repeat, tested] = np.clip(svr.predict(statistics[tested]), ratings.min(), ratings.max())
        return len(training)

    counts = run_jobs(predict_fold, list(product(range(len(SHARES)), range(repeats), range(FOLDS))), on_progress)
    half, whole = len(SHARES) - 2, len(SHARES) - 1
    stacked = {step: predictions[step].ravel() for step in (half, *range(len(SHARES)))}
    results = judge(np.tile(ratings, repeats), stacked, np.tile(groups, repeats))
    return LearningCurve(
        sizes=tuple(round(size) for size in np.reshape(counts, (len(SHARES), -1)).mean(axis=1)),
        pearson=tuple(results[step].accuracy["pearson"] for step in range(len(SHARES))),
        last_gain=results[whole].difference["pearson"],
    )
