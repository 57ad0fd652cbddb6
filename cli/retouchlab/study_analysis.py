"""Analyse a study's folder or a file of ratings."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from retouchlab_analysis.pipeline import analyze
from retouchlab_analysis.reading import Ratings, read_ratings
from retouchlab_analysis.result import Analysis
from retouchlab_analysis.thresholds import Thresholds
from retouchlab_inputs.errors import InputError, listed


def analyze_study(folder: Path | str, screen: str = "default", seed: int = 0) -> Analysis:
    """The completed sessions of a study or of its export, screened by the thresholds in its study.toml."""
    from retouchlab_server.exporting.left_out import left_out
    from retouchlab_server.exporting.reading import open_results

    with open_results(folder) as study:
        ratings, observers, launch = study.ratings(), study.observers(), study.launch_settings
        if ratings.empty:
            raise InputError(f"{folder} has no completed session yet. `retouchlab status` shows how far it has come.")
        analysis = analyze(
            Ratings(ratings, left_out=left_out(study, observers["status"])),
            screen=screen,
            thresholds=study.settings.screening,
            observers=observers if launch.protocol.attention_checks else observers.drop(columns="failed_checks"),
            scale=(launch.protocol.scale_min, launch.protocol.scale_max),
            launch_thresholds=launch.screening,
            simulated=study.simulated,
            seed=seed,
        )
    return replace(analysis, notes=("Read from the study's completed sessions, without previews.", *analysis.notes))


def analyze_source(
    source: Path, *, screen: str = "default", seed: int = 0, thresholds: Thresholds | None = None, **reading: Any
) -> Analysis:
    """A study if `source` is a folder, or else a file, for which `reading` holds the options of `read_ratings`."""
    reading = {name: value for name, value in reading.items() if value is not None}
    if not source.is_dir():
        return analyze(read_ratings(source, **reading), screen=screen, thresholds=thresholds, seed=seed)
    if given := [f"--{name.replace('_', '-')}" for name in reading] + (["--threshold"] if thresholds else []):
        raise InputError(
            f"{source} is a folder, and {listed(given)} applies only to a file of ratings. "
            "A study's scale and thresholds are in its study.toml."
        )
    return analyze_study(source, screen, seed)
