"""Would more pairs help? Held-out accuracy against the number of training pairs."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from retouchlab_metric.regression.accuracy import Estimate, compare_predictors
from retouchlab_metric.regression.folds import MOST_FOR_LEAVE_ONE_OUT, Folds, deal_groups
from retouchlab_metric.regression.parallel import Progress
from retouchlab_metric.regression.search import choose_setting
from retouchlab_metric.regression.solver.svr import FittedSVR, Grid

SHARES_OF_A_HALF = (1 / 4, 1 / 2, 1)
REPEATS = 2
FEWEST_PAIRS = 5
WORTHWHILE_GAIN = 0.02


@dataclass(frozen=True)
class LearningCurve:
    """Held-out R at each mean number of training pairs, and what the last step added to it."""

    sizes: tuple[int, ...]
    pearson: tuple[Estimate, ...]
    last_gain: Estimate

    @property
    def verdict(self) -> str:
        """The curve in a sentence. Without skill, held-out R wanders below zero and its changes mean nothing."""
        (gain, low, high), has_skill = self.last_gain, self.pearson[-1].low > 0
        if has_skill and high < WORTHWHILE_GAIN:
            advice = "More pairs of the same kind would add little"
        elif has_skill and low > 0:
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
    folds: Folds,
    held_out: np.ndarray,
    grid: Grid,
    on_progress: Progress | None = None,
) -> LearningCurve:
    """Models of an eighth, a quarter and a half of the pairs, ending at the validation's own `held_out` predictions.

    The groups are dealt into halves. Each half chooses a setting by itself, and its models predict the other half.
    """
    repeats = REPEATS if len(ratings) <= MOST_FOR_LEAVE_ONE_OUT else 1
    shares = [share for share in SHARES_OF_A_HALF if share * len(ratings) / 2 >= FEWEST_PAIRS]
    predictions = np.empty((len(shares), repeats, len(ratings)))
    for done, (repeat, side) in enumerate(product(range(repeats), range(2)), start=1):
        tested = deal_groups(folds.groups, 2, repeat) == side
        # Training sets grow group by group, as a study's would.
        turns = np.random.default_rng([repeat, side]).permutation(folds.groups.max() + 1)[folds.groups]
        half = np.flatnonzero(~tested)[np.argsort(turns[~tested], kind="stable")]
        setting = choose_setting(statistics[half], ratings[half], folds.groups[half], grid)
        for step, share in enumerate(shares):
            known = half[: max(round(share * len(half)), 2)]
            predicted = FittedSVR.fit(statistics[known], ratings[known], setting).predict(statistics[tested])
            predictions[step, repeat, tested] = np.clip(predicted, ratings[half].min(), ratings[half].max())
        if on_progress:
            on_progress(done, 2 * repeats)

    points = [*predictions.reshape(len(shares), -1), np.tile(held_out, repeats)]
    half_first = {step: points[step] for step in (len(shares) - 1, *range(len(points)))}
    results = compare_predictors(
        np.tile(ratings, repeats), half_first, np.tile(folds.groups, repeats), pearson_only=True
    )
    sizes = [share * len(ratings) / 2 for share in shares] + [(~folds.held_out).sum(axis=1).mean()]
    return LearningCurve(
        sizes=tuple(round(size) for size in sizes),
        pearson=tuple(results[step].accuracy["pearson"] for step in range(len(points))),
        last_gain=results[len(shares)].difference["pearson"],
    )
