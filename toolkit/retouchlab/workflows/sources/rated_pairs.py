"""Rated pairs from what the user names: studies, tables of pairs, or tables of ready statistics."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, cast

import pandas as pd

from retouchlab.workflows.sources.anchoring import (
    SCALE_COLUMN,
    anchored,
    anchored_table,
    anchoring_note,
    reliability_of,
    with_photos,
)
from retouchlab.workflows.sources.pairs import Source, measurable, open_source
from retouchlab.workflows.sources.statistics import Statistics, Wanted
from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.options import refuse_options
from retouchlab_inputs.pairs import ITEM_NAMES
from retouchlab_inputs.tables import Table, name_key
from retouchlab_metric.regression import RatedPairs, combine, tables
from retouchlab_metric.regression.training import check_ratings

if TYPE_CHECKING:
    from retouchlab_server.trials.question import TrialQuestion

Sources: TypeAlias = Source | Sequence[Source]


@dataclass(frozen=True, kw_only=True)
class RatingOptions:
    """`question` and `screen` are for studies, and `sheet`, `scale` and `reliability` for tables."""

    target: str | None
    question: str | None
    screen: str | None
    sheet: str | None
    scale: tuple[float, float] | None
    link: bool | None
    reliability: float | None = None


def load_rated(sources: Sources, options: RatingOptions, wanted: Wanted, *, to_train: bool) -> RatedPairs:
    """The pairs of all sources, on the first one's scale. Ratings unfit `to_train` on are refused before measuring."""
    opened = _open(sources, options, wanted)
    wanted.check(opened)
    check = to_train and len(opened) == 1
    loaded = [
        _table(source, options, wanted, check) if isinstance(source, Table) else _study(source, options, wanted, check)
        for source in opened
    ]
    if wanted.with_table and len(loaded) > 1:
        _require_distinct_names(loaded, wanted.with_table)
    return combine(loaded, link=options.link is not False)


def _require_distinct_names(loaded: list[RatedPairs], joined: Table) -> None:
    """Sources may use one name for different pairs, which would both be given that name's row."""
    pairs = pd.concat([each.table["pair_id"] for each in loaded]).groupby(level=0).nunique()
    if joined.find(*ITEM_NAMES) and (pairs > 1).any():
        raise InputError(
            f"{listed(pairs.index[pairs > 1])}: the sources give these names to different pairs, so {joined.path} "
            "cannot tell them apart. Rename them, or replace its names with the photos, as 'before' and 'after'."
        )


def _open(sources: Sources, options: RatingOptions, wanted: Wanted) -> list[Path | Table]:
    each = list(sources) if isinstance(sources, Sequence) and not isinstance(sources, str) else [sources]
    paths = [Path(source) for source in each if not isinstance(source, pd.DataFrame)]
    if not each:
        raise InputError("Name at least one study or table.")
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError(f"One of {listed(paths)} is named twice. Name each source once.")
    if len(each) == 1:
        refuse_options("there is only one source", link=options.link, no_link=options.link is False)
    is_study = [not isinstance(source, pd.DataFrame) and Path(source).is_dir() for source in each]
    if all(is_study):
        for_tables = {"scale": options.scale, "reliability": options.reliability, "sheet": options.sheet}
        refuse_options("a study knows its own ratings, and no source is a table", **for_tables)
    if not any(is_study):
        refuse_options(
            "a table holds mean ratings, and no source is a study", screen=options.screen, question=options.question
        )
    if options.reliability is not None and not 0 <= options.reliability <= 1:
        raise InputError(f"--reliability must lie between 0 and 1, such as 0.95, but is {options.reliability:g}.")
    columns = [*wanted.columns, options.target or ""]
    return [
        open_source(source, None if study else options.sheet, columns)
        for source, study in zip(each, is_study, strict=True)
    ]


def _study(folder: Path, options: RatingOptions, wanted: Wanted, check: bool) -> RatedPairs:
    from retouchlab.workflows.analysis import analyze  # Tables need neither the database nor the analysis.
    from retouchlab.workflows.analysis.results import one_question
    from retouchlab_server.exporting.reading import open_results

    with open_results(folder) as study:
        items, simulated, asked = study.pairs(), study.simulated, study.launch_settings.protocol.asked
    question = _question(asked, options.question, folder)
    if question.picks_image:
        return _study_of_choices(folder, items, question, options, wanted, check)
    items = measurable(items, folder)
    if options.target not in (None, "mean", "score"):
        raise InputError(f"{folder} is a study, so --target must be 'mean' or 'score', not '{options.target}'.")
    analysis = one_question(analyze(folder, screen=options.screen or "default", question=question.name))
    ratings = analysis.scores[options.target or "mean"].dropna()
    # Observers' biases are noise in a plain mean, unless everyone rated every pair.
    bias_cancels = options.target == "score" or analysis.headline.name == "ICC(2,k)"
    rated = items["item"].isin(ratings.index)
    notes = [] if rated.all() else [f"{folder}: left out {counted(int((~rated).sum()), 'pair')} with no rating yet."]
    if check:
        check_ratings(ratings.to_numpy(), str(folder))
    return _rated(
        folder,
        ratings,
        wanted.measure(items[rated]),
        notes,
        reliability=analysis.reliability["value"].get("ICC(3,k)" if bias_cancels else "ICC(1,k)"),
        question=question.text,
        scale=(float(question.limits[0]), float(question.limits[1])),
        labels=tuple(label.casefold().strip() for label in getattr(question, "labels", ())),
        simulated=simulated,
    )


def _question(asked: Sequence["TrialQuestion"], name: str | None, folder: Path) -> "TrialQuestion":
    if not asked:
        raise InputError(f"The images of {folder} are only viewed, so it has no ratings.")
    fitting = [each for each in asked if name is None or each.name.casefold() == name.strip().casefold()]
    if len(fitting) != 1:
        names = listed(repr(each.name) for each in asked)
        raise InputError(
            f"A model predicts the answers to one question. Give --question one of those of {folder}: {names}."
        )
    return fitting[0]


def _study_of_choices(
    folder: Path, items: pd.DataFrame, question: "TrialQuestion", options: RatingOptions, wanted: Wanted, check: bool
) -> RatedPairs:
    from retouchlab.workflows.analysis import analyze
    from retouchlab.workflows.analysis.choices import ChoicesResult

    refuse_options(
        f"{folder} holds forced choices, which give one score", target=options.target != "score" and options.target
    )
    found = cast(ChoicesResult, analyze(folder, screen=options.screen or "default", question=question.name))
    scores = anchored(with_photos(found.separate_scores, items.set_index("item")), folder)
    if check:
        check_ratings(scores["score"].to_numpy(), str(folder))
    rated = items["item"].isin(scores.index)
    notes = [anchoring_note(folder)]
    notes += [f"{folder}: left out {counted(int((~rated).sum()), 'item')}, unretouched or not yet shown."] * (
        not rated.all()
    )
    statistics = wanted.measure(measurable(items[rated], folder))
    facts = {"reliability": reliability_of(scores), "question": question.text, "simulated": found.simulated}
    return _rated(folder, scores["score"], statistics, notes, **facts)


def _table(table: Table, options: RatingOptions, wanted: Wanted, check: bool) -> RatedPairs:
    if table.find("chosen") and table.find("observer") and not options.target:
        raise InputError(
            f"{table.path} holds single choices. Scale them with `retouchlab analyze --content COLUMN --out DIR`, add "
            "each item's before and after photos to separate_scores.csv, and train on that."
        )
    ratings, notes = tables.read_mean_ratings(table, options.target, options.scale)
    if table.find(SCALE_COLUMN) and ratings.name == table.find("score"):
        refuse_options("scores in JOD units have no ends", scale=options.scale)
        ratings, notes = anchored_table(table, ratings), [*notes, anchoring_note(table.path)]
    if ratings.name in map(table.find, wanted.names):
        raise InputError(f"{table.path}: column '{ratings.name}' cannot be both the ratings and a statistic.")
    if check:
        check_ratings(ratings.to_numpy(), str(table.path))
    # The ratings' own table may be joined too, and they are no baseline for themselves.
    others = tuple(name for name in wanted.baselines if name_key(name) != name_key(ratings.name))
    found = replace(wanted, baselines=others).from_table(table, ratings.index)
    return _rated(
        table.path,
        ratings.set_axis(found.items.index),
        found,
        notes,
        reliability=options.reliability,
        scale=options.scale and (float(options.scale[0]), float(options.scale[1])),
        simulated=table.simulated,
    )


def _rated(source: Path, ratings: pd.Series, found: Statistics, notes: list[str], **facts: Any) -> RatedPairs:
    if found.failures:
        reasons = listed((f"{item} ({reason})" for item, reason in found.failures.items()), 3)
        notes = [*notes, f"{source}: left out {counted(len(found.failures), 'unmeasurable pair')}: {reasons}."]
    facts |= {"sources": (source.resolve().name,), "measurement": found.settings, "notes": tuple(notes)}
    return RatedPairs.of(found.values, ratings, found.items, baselines=found.baselines, **facts)
