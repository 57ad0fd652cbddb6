"""Train the metric and judge it: the paper's Results section, and what it leaves out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_metric.features.methods import METHOD_VERSION
from retouchlab_metric.features.statistics import STATISTICS
from retouchlab_metric.regression.accuracy import GROUPS_FOR_BOOTSTRAP, Accuracy, Performance, compare_predictors
from retouchlab_metric.regression.edit_errors import EditError, errors_by_edit
from retouchlab_metric.regression.evaluation import Evaluation, evaluate, unseen_pairs
from retouchlab_metric.regression.features import (
    BASELINES,
    FEATURE_SETS,
    GROUPS,
    features_to_measure,
    group_of,
    require_variation,
    statistics_named,
    to_learn_from,
)
from retouchlab_metric.regression.folds import FEWEST_GROUPS, Folds
from retouchlab_metric.regression.learning_curve import LearningCurve, learning_curve
from retouchlab_metric.regression.model import Model, Regression, TrainingData, ValidationRecord
from retouchlab_metric.regression.parallel import Progress, in_stages
from retouchlab_metric.regression.rated_pairs import RatedPairs, short_hash
from retouchlab_metric.regression.scoring import usual_distance
from retouchlab_metric.regression.search import grid_for
from retouchlab_metric.regression.solver.svr import GAUSSIAN_GRID, LINEAR_GRID, FittedSVR, Grid, SVRSetting
from retouchlab_metric.regression.subsets import search_subsets, statistics_to_search
from retouchlab_metric.regression.validation import Validation, validate

FEWEST_PAIRS = 10
MOST_PAIRS = 20_000
NEW_MODEL = "the new model"
_UNUSED_SETTINGS = {
    "paper": ("extended_version", "learned_version", "network_weights"),
    "extended": ("learned_version", "network_weights"),
    "learned": (),
}


@dataclass(frozen=True, repr=False)
class Training:
    """A model with the evidence for it. Each baseline's `difference` is its figure less the model's.

    The search chose the model's statistics among the `offered` ones.
    """

    model: Model
    pairs: RatedPairs
    features: str
    offered: tuple[str, ...]
    folds: Folds
    validation: Validation
    result: Performance
    baselines: Mapping[str, Performance]
    edit_errors: tuple[EditError, ...]
    curve: LearningCurve
    subsets: pd.DataFrame | None
    comparison: Evaluation | None
    notes: tuple[str, ...]

    @property
    def accuracy(self) -> Accuracy:
        """The model's held-out figures."""
        return self.result.accuracy

    @property
    def headline(self) -> str:
        """The result in a sentence."""
        pearson, low, high = self.accuracy["pearson"]
        ratings = "simulated mean ratings" if self.pairs.simulated else "mean ratings"
        return (
            f"Held-out predictions correlate with the {ratings} of {len(self.pairs):,} pairs at R = {pearson:.2f} "
            f"(95% interval {low:.2f} to {high:.2f}), with a mean absolute error of {self.accuracy['mae'].value:.2f}"
            + (". These figures are optimistic." if self.folds.optimistic else ".")
        )

    def groups_in(self, setting: SVRSetting) -> tuple[str, ...]:
        """The groups of statistics that a setting uses."""
        return tuple(dict.fromkeys(map(group_of, _used(self.offered, setting))))

    def __repr__(self) -> str:
        return f"<Training: {self.headline}>"


def train(
    pairs: RatedPairs,
    features: str | Sequence[str] = "paper",
    *,
    grid: Grid | None = None,
    subsets: bool = False,
    compare: Mapping[str, Model] | None = None,
    on_progress: Progress | None = None,
) -> Training:
    """Fit the metric to the statistics `features`: "paper", "extended", "learned" or a list of columns.

    The paper's get the paper's Gaussian kernel. For others the inner search also chooses the kernel and the groups of
    statistics, unless a `grid` is given. Each baseline whose statistics are at hand goes through the same nested
    validation. `subsets` adds the search over subsets, and `compare` names older models to set against the new one.
    """
    names = statistics_named(features)
    few = statistics_to_search(names) if subsets else ()
    check_ratings(pairs.ratings, pairs.name)
    statistics = to_learn_from(pairs.statistics, names)
    require_variation(statistics, f"Every pair in {pairs.name}")
    if compare:
        unseen_pairs(compare, pairs)
    folds, to_fit = Folds.plan(len(pairs), pairs.groups), _baselines(pairs, names, grid)
    grid = grid or (GAUSSIAN_GRID if set(names) == set(STATISTICS) else grid_for(names, statistics))
    stages = in_stages(on_progress, [len(grid), *(len(its_grid) for _, its_grid in to_fit.values()), 50, 500 * subsets])

    validations = {NEW_MODEL: validate(statistics, pairs.ratings, folds, grid, next(stages))}
    for name, (columns, its_grid) in to_fit.items():
        values = to_learn_from(pairs.statistics, columns)
        validations[name] = validate(values, pairs.ratings, folds, its_grid, next(stages))
    predictions = {name: _within_scale(each.held_out.predictions, pairs, folds) for name, each in validations.items()}
    baselines = compare_predictors(pairs.ratings, predictions, folds.groups)
    result, validation = baselines.pop(NEW_MODEL), validations[NEW_MODEL]

    curve = learning_curve(statistics, pairs.ratings, folds, result.predictions, grid, next(stages))
    searched = None
    if subsets:
        searched = search_subsets(to_learn_from(pairs.statistics, few), few, pairs.ratings, folds.groups, next(stages))
    model = _model(pairs, names, validation.setting, folds, result)
    comparison = evaluate(compare, pairs, {NEW_MODEL: result.predictions}) if compare else None
    notes = (*pairs.notes, *_notes(pairs, names, folds, result))
    return Training(
        model=model,
        pairs=pairs,
        features=features if isinstance(features, str) else "custom",
        offered=names,
        folds=folds,
        validation=validation,
        result=result,
        baselines=baselines,
        edit_errors=errors_by_edit(pairs.statistics, result.predictions - pairs.ratings, folds.groups),
        curve=curve,
        subsets=searched,
        comparison=comparison,
        notes=notes,
    )


def check_ratings(ratings: np.ndarray, source: str) -> None:
    """Refuse ratings that no model can be trained on. It is worth calling before the photos are measured."""
    if not FEWEST_PAIRS <= len(ratings) <= MOST_PAIRS:
        raise InputError(
            f"{source} has {counted(len(ratings), 'rated pair')}; training takes from {FEWEST_PAIRS} to {MOST_PAIRS:,}."
            + (" Have more pairs rated." if len(ratings) < FEWEST_PAIRS else " Train on a sample.")
        )
    if np.ptp(ratings) <= 1e-9 * np.abs(ratings).max():
        raise InputError(f"Every pair in {source} has the same rating, {ratings[0]:g}, so there is nothing to learn.")


def _baselines(pairs: RatedPairs, names: tuple[str, ...], grid: Grid | None) -> dict[str, tuple[tuple[str, ...], Grid]]:
    """The baselines that can be fitted, with their statistics and grid."""
    paper = {"paper": STATISTICS} if set(STATISTICS) < set(names) else {}
    extended = {"extended": FEATURE_SETS["extended"]} if set(FEATURE_SETS["extended"]) < set(names) else {}
    grids = {name: (columns, grid or GAUSSIAN_GRID) for name, columns in (paper | BASELINES).items()}
    grids = {"linear": (names, LINEAR_GRID), "network": (GROUPS["network"], LINEAR_GRID), **grids}
    taken = {NEW_MODEL, "paper", "extended", *grids}
    own = {f"your {name}" if name in taken else name: (name,) for name in pairs.baselines}
    searched = {
        name: (columns, grid or grid_for(columns, to_learn_from(pairs.statistics, columns)))
        for name, columns in (extended | own).items()
    }
    return {name: each for name, each in (grids | searched).items() if _vary(pairs, each[0])}


def _vary(pairs: RatedPairs, names: tuple[str, ...]) -> bool:
    return set(names) <= set(pairs.statistics) and bool(np.ptp(to_learn_from(pairs.statistics, names), axis=0).any())


def _within_scale(predictions: np.ndarray, pairs: RatedPairs, folds: Folds) -> np.ndarray:
    """Clip as each fold's model would: to the scale or, if that is unknown, to the range of its own ratings."""
    if pairs.scale:
        return np.clip(predictions, *pairs.scale)
    known = np.where(folds.held_out, np.nan, pairs.ratings)
    return np.clip(predictions, np.nanmin(known, axis=1)[folds.outer], np.nanmax(known, axis=1)[folds.outer])


def _used(names: tuple[str, ...], setting: SVRSetting) -> tuple[str, ...]:
    return names if setting.columns is None else tuple(names[column] for column in setting.columns)


def _model(
    pairs: RatedPairs, offered: tuple[str, ...], setting: SVRSetting, folds: Folds, result: Performance
) -> Model:
    """It takes only the statistics that were chosen, so that scoring need not measure the others."""
    names = _used(offered, setting)
    statistics = to_learn_from(pairs.statistics, names)
    svr = FittedSVR.fit(statistics, pairs.ratings, replace(setting, columns=None))
    regression = Regression.of(names, svr)
    rows = np.column_stack([statistics, pairs.ratings]).tolist()
    measurement = dict(pairs.measurement or {})
    for unused in _UNUSED_SETTINGS[features_to_measure(names)]:
        measurement.pop(unused, None)
    return Model(
        version=1 if regression.gamma else 2,
        latest_method=METHOD_VERSION,
        simulated=pairs.simulated,
        question=pairs.question,
        scale=pairs.scale or (pairs.ratings.min(), pairs.ratings.max()),
        scale_stated=pairs.scale is not None,
        measurement=measurement or None,
        checksum=regression.checksum,
        regression=regression,
        validation=ValidationRecord(
            scheme=folds.description,
            optimistic=folds.optimistic,
            figures=dict(result.accuracy),
            errors=np.sort(np.abs(result.predictions - pairs.ratings)).tolist(),
        ),
        data=TrainingData(
            sources=list(pairs.sources),
            hash=short_hash(*names, *sorted(rows)),
            n_pairs=len(pairs),
            n_groups=int(pairs.groups.max()) + 1,
            usual_distance=usual_distance(svr, statistics, folds.groups),
            ratings=pairs.ratings_by_id.to_dict(),
            seen=sorted({tie for ties in pairs.table["ties"] for tie in ties}),
        ),
    )


def _notes(pairs: RatedPairs, names: tuple[str, ...], folds: Folds, result: Performance) -> Iterator[str]:
    if pairs.simulated:
        yield "The ratings are simulated, so the model says nothing about what people see."
    groups = int(pairs.groups.max()) + 1
    if folds.optimistic:
        yield (
            f"The pairs fall into only {counted(groups, 'group')} of shared photos or people, and holding groups out "
            f"takes {FEWEST_GROUPS}. Single pairs were held out, so the figures are optimistic for new people."
        )
    elif groups < GROUPS_FOR_BOOTSTRAP:
        yield f"The intervals rest on only {groups} independent groups, and are probably too narrow."
    if result.accuracy["pearson"].low <= 0:
        yield (
            "The model shows no reliable skill on held-out pairs. (Without skill, R tends to be negative: leaving "
            "out a high rating lowers the mean of the rest.)"
        )
    if missing := [column for name in ("ssim", "mse") for column in BASELINES[name] if column not in pairs.statistics]:
        yield f"The image baselines need the statistics {listed(missing)}, which retouchlab measure writes."
    spans = np.ptp(to_learn_from(pairs.statistics, names), axis=0)
    if constant := [name for name, span in zip(names, spans, strict=True) if not span]:
        yield f"These statistics vary by numerical residue at most, so the model ignores them: {listed(constant)}."
    if unjudged := int(pairs.statistics[list(names)].isna().any(axis=1).sum()):
        yield f"In {counted(unjudged, 'pair')}, an edit among the features could not be judged, and counts as 0."
    if pairs.table[["group", "before", "after"]].isna().all(axis=None):
        yield (
            "No photos or groups are named, so each pair counts as independent. If some show the same photo or person, "
            "the figures are optimistic: give those the same value in a column 'group'."
        )
