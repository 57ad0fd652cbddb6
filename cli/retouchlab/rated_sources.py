"""Rated pairs from what the user names: a study folder, a table of pairs, or a table of ready statistics."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from retouchlab.measured_sources import Measured, Measuring, statistics_of_table
from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_metric.regression import tables
from retouchlab_metric.regression.features import statistics_named
from retouchlab_metric.regression.linking import combine
from retouchlab_metric.regression.parallel import Progress
from retouchlab_metric.regression.rated import RatedPairs
from retouchlab_metric.regression.training import Training, check_ratings, train


@dataclass(frozen=True)
class Reading:
    """How to read ratings. `screen` is for studies; `sheet`, `scale` and `reliability` are for tables."""

    target: str | None = None
    screen: str = "default"
    sheet: str | None = None
    scale: tuple[float, float] | None = None
    reliability: float | None = None


def train_study(
    folder: Path | str,
    features: str | Sequence[str] = "paper",
    *,
    screen: str = "default",
    regions: str = "auto",
    on_progress: Progress | None = None,
) -> Training:
    """Measure a study's pairs, and train the metric on their mean ratings. The options are those of the command."""
    measuring = Measuring(statistics_named(features), regions, on_progress)
    return train(load_rated([Path(folder)], Reading(screen=screen), measuring), features, on_progress=on_progress)


def load_rated(
    sources: Sequence[Path], reading: Reading, measuring: Measuring, *, link: bool = True, to_train: bool = True
) -> RatedPairs:
    """The pairs of all sources, on the first one's scale. Ratings unfit `to_train` on are refused before measuring."""
    if len({source.resolve() for source in sources}) < len(sources):
        raise InputError(f"One of {listed(sources)} is named twice. Name each source once.")
    if all(source.is_dir() for source in sources) and (reading.sheet or reading.scale or reading.reliability):
        raise InputError("--scale, --reliability and --sheet are for tables. A study knows its own; leave them out.")
    check = to_train and len(sources) == 1
    loaded = [(_study if source.is_dir() else _table)(source, reading, measuring, check) for source in sources]
    return combine(loaded, link=link)


def _study(folder: Path, reading: Reading, measuring: Measuring, check: bool) -> RatedPairs:
    from retouchlab.study_analysis import analyze_study  # Tables need neither the database nor the analysis.
    from retouchlab_server.exporting.reading import open_results

    with open_results(folder) as study:
        items, simulated, protocol = study.pairs(), study.simulated, study.launch_settings.protocol
    if reading.target not in (None, "mean", "score"):
        raise InputError(f"{folder} is a study, so --target must be 'mean' or 'score', not '{reading.target}'.")
    analysis = analyze_study(folder, screen=reading.screen)
    ratings = analysis.scores[reading.target or "mean"].dropna()
    # Observers' biases are noise in a plain mean, unless everyone rated every pair.
    bias_cancels = reading.target == "score" or analysis.headline.name == "ICC(2,k)"
    rated = items["item"].isin(ratings.index)
    notes = [] if rated.all() else [f"{folder}: left out {counted(int((~rated).sum()), 'pair')} with no rating yet."]
    if check:
        check_ratings(ratings.to_numpy(), str(folder))
    return _rated(
        folder,
        ratings,
        measuring.measure(items[rated]),
        notes,
        reliability=analysis.reliability["value"].get("ICC(3,k)" if bias_cancels else "ICC(1,k)"),
        question=protocol.question,
        scale=(float(protocol.scale_min), float(protocol.scale_max)),
        labels=tuple(label.casefold().strip() for label in protocol.scale.values()),
        simulated=simulated,
    )


def _table(path: Path, reading: Reading, measuring: Measuring, check: bool) -> RatedPairs:
    table = tables.open_table(path, sheet=reading.sheet, expect=[*measuring.names, reading.target or ""])
    ratings, notes = tables.read_ratings(table, reading.target, reading.scale)
    if ratings.name in map(table.find, measuring.names):
        raise InputError(f"{path}: column '{ratings.name}' cannot be both the ratings and a statistic.")
    if check:
        check_ratings(ratings.to_numpy(), str(path))
    measured = statistics_of_table(table, measuring, ratings.index)
    return _rated(
        path,
        ratings.set_axis(measured.items.index),
        measured,
        notes,
        reliability=reading.reliability,
        scale=reading.scale,
        simulated=table.simulated,
    )


def _rated(source: Path, ratings: pd.Series, measured: Measured, notes: list[str], **facts: Any) -> RatedPairs:
    if measured.failures:
        reasons = listed((f"{item} ({reason})" for item, reason in measured.failures.items()), 3)
        notes = [*notes, f"{source}: left out {counted(len(measured.failures), 'unmeasurable pair')}: {reasons}."]
    facts |= {"sources": (source.resolve().name,), "measurement": measured.settings, "notes": tuple(notes)}
    return RatedPairs.of(measured.statistics, ratings, measured.items, **facts)
