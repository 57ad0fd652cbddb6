"""Training against plain loops over scikit-learn's NuSVR, and the metric on real human ratings.

The timed parts use simulated statistics and ratings of the paper's size. Our time is that of the whole command, from
start-up to the report, with its baseline and learning curve. The peer's is that of the named job alone, on all cores,
with each kernel computed once and NuSVR's default tolerance, which is looser than ours. The peer would take half an
hour, so its time is extrapolated from a random sample of its folds.
"""

import sys
import tempfile
import time
from itertools import combinations, product
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from harness import RETOUCHLAB, RUNS, SHARED, Targets, main, run_measured, spread
from joblib import Parallel, cpu_count, delayed
from scipy.stats import spearmanr
from skimage.metrics import structural_similarity
from sklearn import config_context
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import NuSVR

import retouchlab
from retouchlab_inputs.images import read_image
from retouchlab_metric.regression.folds import deal_groups
from retouchlab_metric.regression.scoring import predict
from retouchlab_metric.regression.solver.leave_out import predict_without
from retouchlab_metric.regression.solver.svr import GAUSSIAN_GRID, rating_unit
from retouchlab_metric.regression.subsets import SUBSET_GRID
from retouchlab_metric.regression.training import train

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


def whole_command(*options):
    """The seconds of each run of `train`, and its held-out predictions."""
    with tempfile.TemporaryDirectory() as out:
        synthetic.simulated_table(PAIRS, SEED).to_csv(table := Path(out, "statistics.csv"), index=False)
        command = [*RETOUCHLAB, "train", table, "--out", out, "--scale", "1", "5"]
        run_measured(command)  # Numba compiles on an installation's first run.
        seconds = [run_measured([*command, *options]).seconds for _ in range(RUNS)]
        return seconds, pd.read_csv(Path(out, "held_out.csv"))["prediction"].to_numpy()


def predict_by_kernel(kernel, ratings, known, tested, cost):
    svr = NuSVR(kernel="precomputed", C=cost, tol=DEFAULT_TOLERANCE).fit(kernel[np.ix_(known, known)], ratings[known])
    return svr.predict(kernel[np.ix_(tested, known)])


def plain_fold(statistics, ratings, held_out, inner):
    """One outer fold, with its whole search."""
    points, unit, errors = oracle.scaled(statistics), rating_unit(ratings[~held_out]), {}
    splits = [(~held_out & (inner != fold), ~held_out & (inner == fold)) for fold in np.unique(inner)]
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for gamma in GAUSSIAN_GRID.gammas:
            kernel = rbf_kernel(points, gamma=gamma)
            for cost in unit * np.array(GAUSSIAN_GRID.costs):
                misses = (predict_by_kernel(kernel, ratings, *split, cost) - ratings[split[1]] for split in splits)
                errors[cost, gamma] = sum(miss @ miss for miss in misses)
    return oracle.refit(statistics, ratings, held_out, *min(errors, key=errors.get), DEFAULT_TOLERANCE)


def nested(targets: Targets) -> None:
    statistics, ratings = synthetic.simulated_arrays(PAIRS, SEED)
    seconds, ours = whole_command()
    samples = np.random.default_rng(0).choice(PAIRS, (RUNS, cpu_count()), replace=False)
    inner = deal_groups(np.arange(PAIRS), 5)
    runs = [on_all_cores(plain_fold, [(statistics, ratings, EACH_PAIR[fold], inner) for fold in s]) for s in samples]
    theirs, sampled = zip(*runs, strict=True)
    per_fold = np.divide(sampled, cpu_count())
    difference = np.abs(np.clip(np.ravel(theirs), 1, 5) - ours[samples.ravel()]).max()
    targets.note(
        f"The peer is extrapolated from {samples.size} of {PAIRS} folds, where it differs by {difference:.4f}."
    )
    targets.note(
        f"With ten outer folds in place of the paper's {PAIRS}, it would take under {spread(10 * per_fold, ' s')}."
    )
    targets.faster("train, over plain loops for its nested validation", PAIRS * per_fold, seconds, 50)


def held_out_fit(points, ratings, fold, cost, gamma, tolerance):
    kept = np.arange(len(ratings)) != fold
    return oracle.nu_svr(cost, gamma, tolerance).fit(points[kept], ratings[kept]).predict(points[[fold]])[0]


def plain_subset(points, ratings, folds, cost, gamma):
    with config_context(assume_finite=True, skip_parameter_validation=True):
        kernel = rbf_kernel(points, gamma=gamma)
        return [predict_by_kernel(kernel, ratings, ~EACH_PAIR[fold], EACH_PAIR[fold], cost) for fold in folds]


def subsets(targets: Targets) -> None:
    statistics, ratings = synthetic.simulated_arrays(PAIRS, SEED)
    seconds, _ = whole_command("--subsets")
    points, unit, random = oracle.scaled(statistics), rating_unit(ratings), np.random.default_rng(0)
    every_subset = [subset for size in range(1, 9) for subset in combinations(range(8), size)]
    cases, plain = list(product(every_subset, SUBSET_GRID.costs, SUBSET_GRID.gammas)), []
    for sample in random.choice(len(cases), (RUNS, 40), replace=False):
        jobs = [
            (points[:, subset], ratings, random.choice(PAIRS, 20), cost * unit, gamma)
            for subset, cost, gamma in (cases[index] for index in sample)
        ]
        plain.append(on_all_cores(plain_subset, jobs)[1] * len(cases) * PAIRS / (40 * 20))
    targets.note(f"The peer is extrapolated from {RUNS * 40 * 20:,} of {len(cases) * PAIRS:,} fits.")
    targets.faster("train --subsets, over plain loops for its subsets", plain, seconds, 20)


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
    """Crowd ratings of colour edits (Mullery and Whelan's HECD), with whole scenes held out. It needs the extra.

    The colour statistics were chosen on these scenes, so figures that use them are too high for any others.
    """
    source = SHARED / "images" / "rated_hecd" / "pairs.csv"
    pairs = pd.read_csv(source)
    jobs = [(source.parent / pair.before, source.parent / pair.after) for pair in pairs.itertuples()]
    peer = pairs[["before", "after"]].assign(colour_ssim=on_all_cores(colour_ssim, jobs)[0])
    result = retouchlab.train(source, target="mean_z", regions="whole", features="learned", with_table=peer)
    targets.check("Every pair was measured", len(result.pairs) == len(pairs), f"{len(result.pairs)} of {len(pairs)}")
    targets.note("These are the scenes that the colour statistics were chosen on.")
    targets.note("Spearman, learned: {:.3f} ({:.3f} to {:.3f})".format(*result.accuracy["spearman"]))
    targets.note(f"Spearman, SSIM on a*b*, untrained: {spearmanr(pairs['mean_z'], peer['colour_ssim']).statistic:.3f}")
    for name, baseline in result.baselines.items():
        lead = baseline.difference["spearman"]
        detail = "{:.3f} ({:.3f} to {:.3f}), a lead of {:+.3f} ({:+.3f} to {:+.3f})"
        targets.check(f"No worse than '{name}'", lead.low <= 0, detail.format(*baseline.accuracy["spearman"], *lead))


if __name__ == "__main__":
    main({part.__name__: part for part in (nested, subsets, agreement, intervals, human_ratings)})
