"""Training against plain loops over scikit-learn's NuSVR, and the metric on real human ratings.

The timed parts use simulated statistics and ratings of the paper's size. The plain loops would take hours, so they
are timed on a random sample of their folds, on all cores, at NuSVR's default tolerance.
"""

import json
import sys
import tempfile
import time
from itertools import combinations, product
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from harness import RETOUCHLAB, SHARED, Targets, best_time, main, run_measured
from joblib import Parallel, cpu_count, delayed
from scipy.stats import spearmanr
from skimage.metrics import structural_similarity

from retouchlab_inputs.images import read_image
from retouchlab_metric import STATISTICS
from retouchlab_metric.regression.accuracy import compare_predictors
from retouchlab_metric.regression.folds import Folds, deal_groups
from retouchlab_metric.regression.scoring import predict
from retouchlab_metric.regression.solver.leave_out import predict_without
from retouchlab_metric.regression.solver.svr import GAUSSIAN_GRID, rating_unit
from retouchlab_metric.regression.subsets import SUBSET_GRID, search_subsets
from retouchlab_metric.regression.training import train
from retouchlab_metric.regression.validation import validate

sys.path.append(str(Path(__file__).parents[1]))
from tests.metric.regression import oracle, synthetic

PAIRS = 468
SEED = 468
DEFAULT_TOLERANCE = 1e-3
EACH_PAIR = np.eye(PAIRS, dtype=bool)


def on_all_cores(work, jobs):
    """The results, and the seconds that they took once the worker processes were up."""
    with Parallel(n_jobs=-1) as parallel:
        parallel(delayed(oracle.scaled)(EACH_PAIR) for _ in range(8 * cpu_count()))
        start = time.perf_counter()
        return parallel(delayed(work)(*job) for job in jobs), time.perf_counter() - start


def warm_up():
    """Compile, or load what was compiled."""
    validate(*synthetic.simulated_arrays(20), Folds.plan(20), synthetic.SMALL_GRID)


def nested(targets: Targets) -> None:
    statistics, ratings = synthetic.simulated_arrays(PAIRS, SEED)
    warm_up()
    start = time.perf_counter()
    ours = validate(statistics, ratings, Folds.plan(PAIRS)).held_out.predictions
    seconds = time.perf_counter() - start

    sample, inner = np.random.default_rng(0).choice(PAIRS, cpu_count(), replace=False), deal_groups(np.arange(PAIRS), 5)
    jobs = [(statistics, ratings, EACH_PAIR[fold], inner, GAUSSIAN_GRID, DEFAULT_TOLERANCE) for fold in sample]
    theirs, sampled = on_all_cores(oracle.nested_fold, jobs)
    plain = sampled * PAIRS / len(sample)
    targets.note(
        f"Plain loops: {plain:,.0f} s, from {len(sample)} random folds of {PAIRS}, each with its whole search."
    )
    targets.note(f"On those folds, predictions differ by at most {np.abs(np.ravel(theirs) - ours[sample]).max():.4f}.")
    targets.at_most(f"Nested validation, {PAIRS} pairs, {len(GAUSSIAN_GRID)} settings", seconds, 30, " s")
    targets.at_least("Faster than plain loops", plain / seconds, 50, "×")


def held_out_fit(points, ratings, fold, cost, gamma, tolerance):
    kept = np.arange(len(ratings)) != fold
    return oracle.nu_svr(cost, gamma, tolerance).fit(points[kept], ratings[kept]).predict(points[[fold]])[0]


def subsets(targets: Targets) -> None:
    statistics, ratings = synthetic.simulated_arrays(PAIRS, SEED)
    warm_up()
    seconds = best_time(lambda: search_subsets(statistics, STATISTICS, ratings, np.arange(PAIRS)), repeats=1)

    points, unit, random = oracle.scaled(statistics), rating_unit(ratings), np.random.default_rng(0)
    every_subset = [subset for size in range(1, 9) for subset in combinations(range(8), size)]
    cases = list(product(every_subset, SUBSET_GRID.costs, SUBSET_GRID.gammas))
    jobs = [
        (points[:, subset], ratings, random.integers(PAIRS), cost * unit, gamma, DEFAULT_TOLERANCE)
        for subset, cost, gamma in (cases[index] for index in random.choice(len(cases), 600, replace=False))
    ]
    plain = on_all_cores(held_out_fit, jobs)[1] * len(cases) * PAIRS / len(jobs)
    targets.note(f"Plain loops: {plain:,.0f} s, from {len(jobs)} random fits of {len(cases) * PAIRS:,}.")
    targets.at_most(f"255 subsets, {len(SUBSET_GRID)} settings", seconds, 180, " s")
    targets.at_least("Faster than plain loops", plain / seconds, 20, "×")


def agreement(targets: Targets) -> None:
    """The update by itself, without the run's own check that would replace it by refits."""
    random, costs = np.random.default_rng(0), (0.125, 2, 32)
    for kind, (statistics, ratings) in synthetic.awkward_arrays(PAIRS, SEED).items():
        points, ours, jobs = oracle.scaled(statistics), [], []
        for gamma in (2**-7, 2**-3, 2):
            predictions = predict_without(points, ratings, EACH_PAIR, points, gamma, costs)
            for (index, cost), _ in product(enumerate(costs), range(3)):
                fold = random.integers(PAIRS)
                ours.append(predictions[index, fold, fold])
                jobs.append((points, ratings, fold, cost, gamma, 1e-6))
        theirs, _ = on_all_cores(held_out_fit, jobs)
        difference = np.abs(np.subtract(ours, theirs)).max()
        targets.at_most(f"Largest difference from {len(jobs)} tight refits, {kind}", difference, 0.005)


def intervals(targets: Targets) -> None:
    fresh = synthetic.simulated_table(10_000, SEED + 100)
    for seed in (SEED, SEED + 1):
        table = predict(train(synthetic.simulated_pairs(PAIRS, seed, scale=(1, 5))).model, fresh)
        covered = fresh["score"].between(table["low"], table["high"]).mean()
        detail = f"{covered:.1%} (target: 87% to 93%)"
        targets.check(f"New pairs inside 90% intervals, training seed {seed}", 0.87 <= covered <= 0.93, detail)


def colour_ssim(before: Path, after: Path) -> float:
    """SSIM on CIELAB's a* and b*, as 8-bit channels."""
    first, second = (cv2.cvtColor(read_image(path), cv2.COLOR_RGB2Lab)[..., 1:] for path in (before, after))
    return structural_similarity(first, second, channel_axis=2)


def human_ratings(targets: Targets) -> None:
    """Crowd ratings of colour edits (Mullery and Whelan's HECD), with whole scenes held out."""
    source = SHARED / "images" / "rated_hecd" / "pairs.csv"
    options = ["--target", "mean_z", "--regions", "whole", "--features", "extended", "--json"]
    with tempfile.TemporaryDirectory() as out:
        result = json.loads(run_measured([*RETOUCHLAB, "train", source, *options, "--out", out], timeout=3600).stdout)
        predictions = pd.read_csv(Path(out, "held_out.csv"))["prediction"].to_numpy()
    pairs = pd.read_csv(source)
    targets.check("Every pair was measured", len(predictions) == len(pairs), f"{len(predictions)} of {len(pairs)}")
    jobs = [(source.parent / pair.before, source.parent / pair.after) for pair in pairs.itertuples()]
    peer, ratings = np.array(on_all_cores(colour_ssim, jobs)[0]), pairs["mean_z"].to_numpy()
    results = compare_predictors(ratings, {"peer": peer, "ours": predictions}, pairs["group"].to_numpy())
    gain = results["ours"].difference["spearman"]
    for name, figures in {"extended": result["validation"], **result["baselines"]}.items():
        targets.note(
            "Spearman, {}: {:.3f} ({low:.3f} to {high:.3f})".format(
                name, figures["spearman"], **figures["intervals"]["spearman"]
            )
        )
    targets.note(f"Spearman, SSIM on a*b*: {spearmanr(ratings, peer).statistic:.3f}")
    targets.note(f"The gain's 95% interval over scenes: {gain.low:+.3f} to {gain.high:+.3f}")
    targets.at_least("Gain over SSIM on a*b*", gain.value, 0.05)


if __name__ == "__main__":
    main({part.__name__: part for part in (nested, subsets, agreement, intervals, human_ratings)})
