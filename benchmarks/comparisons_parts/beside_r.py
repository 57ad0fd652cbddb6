"""Beside lmerTest with emmeans. Each side starts from its own table in memory, and the results must agree."""

import json
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from comparisons_parts.designs import DESIGNS
from comparisons_parts.figures import differences
from harness import RETOUCHLAB, RUNS, SHARED, Targets, peer_environment, run_measured, run_times, spread

from retouchlab_analysis.comparisons import Comparison, compare
from retouchlab_analysis.comparisons.reproduction import RATINGS_FILE, r_table
from retouchlab_inputs.spreadsheets import write_csv

HERE = Path(__file__).parent
TIMED = (("vcc2020_by_system", "system", "source"), ("london_faces_by_sex", "face_sex,rater_sex", None))


def _rscript() -> Path:
    packages = ["r-base", "r-lme4", "r-lmertest", "r-emmeans", "r-jsonlite"]
    return peer_environment("lmertest", conda=packages) / "Rscript"


def speed(targets: Targets) -> None:
    for name, by, content in TIMED:
        path = SHARED / "comparisons" / name / "ratings.csv"
        work = partial(compare, pd.read_csv(path), by, content)
        found = work()
        runs = [run_measured([_rscript(), HERE / "lmertest_timed.R", path, found.formula, by]) for _ in range(RUNS)]
        theirs, statistics = zip(*(map(float, run.stdout.split()) for run in runs), strict=True)
        targets.faster(f"fit, tests and all contrasts over R, {name}", theirs, run_times(work), 10)
        targets.at_most(f"relative difference in F, {name}", abs(found.tests["F"][0] / statistics[0] - 1), 1e-3)
        targets.note(f"R's whole script: {spread([run.seconds for run in runs], ' s')}, {runs[0].peak_mb:,.0f} MB")
        with TemporaryDirectory() as folder:
            options = ["--by", by, *(["--content", content] if content else []), "--out", folder]
            runs = [run_measured([*RETOUCHLAB, "analyze", path, *options]) for _ in range(RUNS)]
        seconds = spread([run.seconds for run in runs], " s")
        targets.note(f"our whole command, with screening, reliability and the report: {seconds}")
        targets.at_most(f"its peak memory, {name}", max(run.peak_mb for run in runs), 1000, " MB")


def r_figures(comparisons: dict[str, Comparison]) -> dict[str, dict]:
    """What each comparison's own lines of R give."""
    with TemporaryDirectory() as top:
        folders = {name: Path(top) / str(number) for number, name in enumerate(comparisons)}
        for name, folder in folders.items():
            folder.mkdir()
            write_csv(r_table(comparisons[name]), folder / RATINGS_FILE)
            (folder / "model.R").write_text(comparisons[name].r_code)
        run_measured([_rscript(), HERE / "lmertest_figures.R", *folders.values()])
        return {name: json.loads((folder / "figures.json").read_text()) for name, folder in folders.items()}


def agreement(targets: Targets) -> None:
    found = {name: design.compared(seed=0) for name, design in DESIGNS.items()}
    for name, theirs in r_figures(found).items():
        gaps = differences(found[name], theirs)
        worst = max(gaps, key=gaps.__getitem__)
        targets.at_most(f"{name}: largest relative difference ({worst})", gaps[worst], 1e-3)
