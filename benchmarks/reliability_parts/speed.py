"""Side-by-side timings. Each side starts from its own table in memory, and the results must agree."""

import json
from dataclasses import astuple
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import RETOUCHLAB, RUNS, Targets, peer_environment, run_measured, run_times

from retouchlab_analysis import simulate_ratings, variance_components
from retouchlab_analysis.ratings.design import Design
from retouchlab_analysis.scores.p910 import fit_p910
from retouchlab_analysis.screening.bt500 import bt500_outliers

HERE = Path(__file__).parent
PAPER, TENFOLD = (468, 390), (4680, 3900)


def _peer_output(command: list[str | Path], ratings: pd.DataFrame) -> str:
    with TemporaryDirectory() as folder:
        ratings.to_csv(Path(folder) / "ratings.csv", index=False)
        return run_measured([*command, Path(folder) / "ratings.csv", str(RUNS)], timeout=1200).stdout


def reml(targets: Targets) -> None:
    rscript = peer_environment("lme4", conda=["r-base", "r-lme4"]) / "Rscript"
    for shape, target in ((PAPER, 2), (TENFOLD, 10)):
        ratings, size = simulate_ratings(*shape, 70).ratings, "{:,} x {:,}".format(*shape)
        printed = [float(word) for word in _peer_output([rscript, HERE / "lme4_peer.R"], ratings).split()]
        ours = run_times(partial(variance_components, ratings))
        targets.faster(f"crossed REML over lme4, {size}", printed[:RUNS], ours, target)
        difference = np.abs(np.divide(astuple(variance_components(ratings)), printed[RUNS:]) - 1).max()
        targets.at_most(f"relative difference in variances, {size}", difference, 1e-3)


def _bt500_scores(ratings: pd.DataFrame) -> pd.DataFrame:
    """All that sureal's model gives: the screening, then each item's mean and its error among those kept."""
    rejected = bt500_outliers(Design.of(ratings))["rejected"]
    kept = ratings[~ratings["observer"].map(rejected)]
    return kept.groupby("item")["rating"].agg(["mean", "sem"])


def itu(targets: Targets) -> None:
    """sureal is made for lab panels in which everybody rates everything, so such a panel is timed too."""
    python = peer_environment("sureal", pip=["sureal==0.9.0"]) / "python"
    methods = {"P.910": lambda ratings: fit_p910(Design.of(ratings)).items["quality"], "BT.500": _bt500_scores}
    for shape, each, target in (((468, 50), 468, 2), (PAPER, 70, 2), (TENFOLD, 70, 20)):
        ratings, size = simulate_ratings(*shape, each).ratings, "{:,} x {:,}".format(*shape)
        theirs = json.loads(_peer_output([python, HERE / "sureal_peer.py"], ratings))
        for name, method in methods.items():
            ours = run_times(partial(method, ratings))
            targets.faster(f"{name} scores over sureal, {size}", theirs[name]["seconds"], ours, target)
        difference = np.abs(methods["P.910"](ratings) - theirs["P.910"]["scores"]).max()
        targets.at_most(f"difference in P.910 scores, {size}", difference, 1e-5)


def study_export(items: int, observers: int) -> pd.DataFrame:
    """The paper's sessions: 60 pairs, five of them twice more, with trial order, toggles and times."""
    rng = np.random.default_rng(0)
    first = simulate_ratings(items, observers, 60, careless=observers // 10).ratings
    repeats = first.groupby("observer").head(5)
    ratings = pd.concat([first, repeats, repeats]).sample(frac=1, random_state=0).sort_values("observer", kind="stable")
    return ratings.assign(
        trial=ratings.groupby("observer").cumcount() + 1,
        toggles=rng.integers(1, 8, len(ratings)),
        response_ms=rng.integers(1500, 20_000, len(ratings)),
    )


def command(targets: Targets) -> None:
    cases = {
        "468 x 390": (study_export(*PAPER), 5),
        "4,680 x 3,900": (study_export(*TENFOLD), 30),
        "60,000 x 2": (simulate_ratings(60_000, 2, 60_000).ratings, 10),
        "102 x 2,513": (simulate_ratings(102, 2513, 102).ratings, 10),
    }
    for size, (ratings, seconds) in cases.items():
        with TemporaryDirectory() as name:
            folder = Path(name)
            ratings.to_csv(folder / "ratings.csv", index=False)
            usage = run_measured([*RETOUCHLAB, "analyze", folder / "ratings.csv", "--out", folder / "out"])
        targets.at_most(f"analyze with its report, {size}", usage.seconds, seconds, " s")
        targets.at_most(f"its peak memory, {size}", usage.peak_mb, 1000, " MB")
