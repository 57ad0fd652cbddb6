"""How good the scores, intervals and screening are. Every draw is seeded."""

import numpy as np
import pandas as pd
from harness import Targets
from reliability_parts.real_sets import SETS, real_ratings, small_study
from scipy.special import ndtr

from retouchlab_analysis import Thresholds, item_scores, screen_observers, simulate_ratings
from retouchlab_analysis.ratings.design import Design
from retouchlab_analysis.reliability.icc import one_way_iccs, two_way_iccs
from retouchlab_analysis.reliability.variance import crossed_variances
from retouchlab_analysis.screening.rules import SCREENS


def efficiency(targets: Targets) -> None:
    """The plain mean's error variance over the score's, at 20 ratings a face. A common shift does not count."""
    for clickers, target in ((0, 1.65), (7, 1.8)):
        errors, covered = [], []
        for seed in range(1000, 1200):
            ratings, truth = small_study("london_faces/ratings.csv", 68, 20, seed)
            clicked = ratings["observer"] < clickers
            ratings.loc[clicked, "rating"] = np.random.default_rng([seed, 1]).integers(1, 8, clicked.sum())
            scores = item_scores(ratings)
            errors.append(scores[["mean", "p910", "score"]].sub(truth, axis=0).var())
            covered.append(scores["low"].le(truth) & scores["high"].ge(truth))
        mean, p910, score = pd.DataFrame(errors).mean()
        targets.at_least(f"efficiency of score, {clickers} of 68 observers clicking at random", mean / score, target)
        targets.note(f"P.910: {mean / p910:.2f}. The score's intervals cover {np.mean(covered):.1%}.")


def other_sets(targets: Targets) -> None:
    """At 20 ratings an item, or as near as leaves four observers for the truth; and at 5, from half the observers."""
    for name in SETS:
        everyone = real_ratings(name)["observer"].nunique()
        if name.startswith("london") or real_ratings(name).groupby("item").size().median() < 20:
            continue
        panel = max(everyone // 2, min(20, everyone - 4))
        for observers, per_item in ((panel, min(panel, 20)), (everyone // 2, 5)):
            errors = []
            for seed in range(1000, 1040):
                ratings, truth = small_study(name, observers, per_item, seed)
                scores = item_scores(ratings)
                errors.append(scores[["mean", "score"]].sub(truth[scores.index], axis=0).pow(2).mean())
            mean, score = pd.DataFrame(errors).mean()
            targets.at_most(f"squared error of score over the mean's, {name}, {per_item} an item", score / mean, 1.02)


def _true_iccs(k: int) -> dict[str, float]:
    """The ICCs of the population that `simulate_ratings` draws from, by quadrature."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    weights /= weights.sum()
    level, bias, noise = np.ix_(3 + 0.7 * nodes, 0.3 * nodes, 0.5 + 0.4 * (np.arange(40) + 0.5) / 40)
    above = [ndtr((level + bias - cut) / noise) for cut in (1.5, 2.5, 3.5, 4.5)]
    expected, square = 1 + sum(above), 1 + sum(step * share for step, share in zip((3, 5, 7, 9), above, strict=True))
    total = weights @ square.mean(axis=2) @ weights - 9
    item = weights @ (expected.mean(axis=2) @ weights - 3) ** 2
    observer = weights @ ((np.tensordot(weights, expected, 1) - 3) ** 2).mean(axis=1)
    noises = {1: total - item, 2: total - item, 3: total - item - observer}
    return {f"ICC({case},{n})": item / (item + noises[case] / m) for case in noises for n, m in (("1", 1), ("k", k))}


def coverage(targets: Targets) -> None:
    truth, rows = _true_iccs(k=50), []
    for seed in range(1000):
        design = Design.of(simulate_ratings(seed=seed).ratings)
        iccs = one_way_iccs(design) | two_way_iccs(design, crossed_variances(design))
        rows.append({name: iccs[name].low <= value <= iccs[name].high for name, value in truth.items()})
    shares, rows = pd.DataFrame(rows).mean().to_dict(), []
    for seed in range(30):
        study = simulate_ratings(seed=seed)
        scores, true_means = item_scores(study.ratings), study.true_means
        rows.append(
            {
                "items' means, by score": true_means.between(scores["low"], scores["high"]).mean(),
                "items' means, by plain mean": true_means.between(scores["mean_low"], scores["mean_high"]).mean(),
            }
        )
    for name, share in (shares | pd.DataFrame(rows).mean().to_dict()).items():
        targets.check(f"coverage of {name}", 0.93 <= share <= 0.97, f"{share:.1%} (target: 93% to 97%)")


def screening(targets: Targets) -> None:
    dropped = []
    for seed in range(50):
        study = simulate_ratings(careless=39, seed=seed)
        excluded = screen_observers(study.ratings, screen="strict").excluded
        dropped.append(pd.Series(study.kinds.index.isin(excluded), study.kinds))
    for kind, share in (100 * pd.concat(dropped).groupby(level=0).mean()).items():
        judge, target = (targets.at_most, 1) if kind == "honest" else (targets.at_least, 95)
        judge(f"{kind} raters dropped by strict screening", share, target, "%")


def paper_rule(targets: Targets) -> None:
    """The limit on repeats, in the worst case for honest observers: all of them toggle just once."""
    rng, shape = np.random.default_rng(0), (5000, 5, 3)
    opinions = rng.normal(3, 0.9, (*shape[:2], 1))
    answers = {
        "steady": opinions + rng.normal(size=shape) * rng.uniform(0.15, 0.55, (shape[0], 1, 1)),
        "noisy": opinions + rng.normal(size=shape) * rng.uniform(0.5, 0.9, (shape[0], 1, 1)),
        "random": rng.integers(1, 6, shape),
    }
    observer, item, _ = np.indices(shape).reshape(3, -1)
    for kind, values in answers.items():
        rating = np.rint(values).clip(1, 5).ravel()
        ratings = pd.DataFrame({"observer": observer, "item": item, "rating": rating, "toggles": 1})
        found = {
            limit: screen_observers(ratings, screen="paper", thresholds=Thresholds(repeat_deviation=limit))
            for limit in (0.15, 0.2, 0.25)
        }
        shares = ", ".join(f"{len(each.excluded) / shape[0]:.1%} at {limit}" for limit, each in found.items())
        deviation = found[0.2].observers["repeat_deviation"].mean()
        targets.note(f"{kind} observers (mean deviation on repeats {deviation:.2f}): excluded {shares}")


def real_screening(targets: Targets) -> None:
    screenings = {name: screen_observers(real_ratings(name)) for name in SETS}
    for name, found in screenings.items():
        counts = {rule: len(found.caught_by(rules)) for rule, rules in SCREENS.items() if rule not in found.unsupported}
        shares = ", ".join(f"{rule} {count / len(found.observers):.1%}" for rule, count in counts.items())
        targets.note(f"{name}, {len(found.observers):,} observers: {shares}")
    worst = sorted(screenings["nflx_public/last4outliers.csv"].observers["agreement"].nsmallest(4).index)
    targets.check("the four corrupted observers rank worst", worst == ["s27", "s28", "s29", "s30"], ", ".join(worst))
    lab = screenings["avt_lab_image_quality/per_user.csv"]
    targets.at_most("most dropped from avt_lab_image_quality", max(len(lab.caught_by(r)) for r in SCREENS.values()), 2)
