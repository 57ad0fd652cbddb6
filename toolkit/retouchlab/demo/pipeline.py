"""The demo's steps, which are the ones that the commands take."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from retouchlab.demo.photos import PAIRS_TABLE, EditedPair, make_pairs
from retouchlab.demo.portraits import bundled_portraits, own_portraits
from retouchlab.progress import progress_bar
from retouchlab.simulation.sessions import Crowd, make_truth, send_crowd
from retouchlab.workflows.analysis import analyze
from retouchlab.workflows.analysis.results import one_question
from retouchlab.workflows.sources.region_models import fetch_region_models
from retouchlab.workflows.studies import Study
from retouchlab.workflows.training import train
from retouchlab_analysis import Analysis
from retouchlab_inputs.files import check_unused
from retouchlab_metric.regions import ModelsUnavailable
from retouchlab_metric.regression.training import Training
from retouchlab_server.monitoring.progress import study_progress
from retouchlab_server.study import is_study
from retouchlab_server.study.launch import prepare

MARK = ".retouchlab-demo"
PHOTOS, STUDY, MODEL, REPORT = "photos", "study", "model.json", "report.html"
CAPTION, CAPTION_EFFECT = "One of these photos was retouched for an advertisement.", 0.5
SETTINGS = {"ratings_per_pair": 25, "arms": [{"name": "told", "caption": CAPTION}, {"name": "control"}]}


@dataclass(frozen=True)
class Demo:
    """What the demo made. `regions` is "whole" where the region models could not be had."""

    pairs: list[EditedPair]
    crowd: Crowd
    regions: str
    analysis: Analysis
    training: Training


def run_demo(folder: Path, photos: Path | None, n_pairs: int, seed: int, warn: Callable[[str], None]) -> Demo:
    """Retouch, serve, rate, analyse, measure and train."""
    if not (folder / MARK).exists():
        check_unused(folder)
    has_models = _fetch_models(warn)
    portraits = own_portraits(photos, n_pairs, find_faces=has_models, warn=warn) if photos else bundled_portraits()
    _clear_earlier_demo(folder)

    with progress_bar("Retouching photos") as bar:
        pairs = make_pairs(folder / PHOTOS, portraits, n_pairs, seed, bar)
    table = folder / PHOTOS / PAIRS_TABLE
    study = Study.create(folder / STUDY, table, simulated=True, settings=SETTINGS, regions="whole", progress=True)
    with study:
        prepare(study)
        crowd = Crowd(study_progress(study).places_remaining, seed=seed)
        with progress_bar("Simulated observers") as bar:
            opinions = {pair.item: pair.settings.opinion for pair in pairs}
            truth = make_truth(study, [f"arm=told:+{CAPTION_EFFECT}"], known=opinions)
            send_crowd(study, None, crowd, truth, bar)
    analysis = one_question(analyze(folder / STUDY))
    regions = "auto" if has_models else "whole"
    training = train(folder / STUDY, regions=regions, progress=True)
    training.model.save(folder / MODEL)
    return Demo(pairs, crowd, regions, analysis, training)


def _fetch_models(warn: Callable[[str], None]) -> bool:
    try:
        fetch_region_models(progress=True)
    except ModelsUnavailable as error:
        warn(f"{error}\nThe demo goes on with whole images, in place of face and body.")
        return False
    return True


def _clear_earlier_demo(folder: Path) -> None:
    """Remove what an earlier demo made, but never a real study that has taken its place."""
    if is_study(folder / STUDY):
        with Study.open(folder / STUDY) as study:
            if not study.simulated:
                check_unused(folder / STUDY)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARK).write_bytes(b"`retouchlab demo` replaces the photos, study, model and report in this folder.\n")
    for name in (PHOTOS, STUDY):
        shutil.rmtree(folder / name, ignore_errors=True)
    for name in (MODEL, REPORT):
        (folder / name).unlink(missing_ok=True)
