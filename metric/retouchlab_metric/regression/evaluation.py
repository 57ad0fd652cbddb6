"""Try existing models on fresh ratings, counting only pairs that none of them has seen."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_metric.features.statistics import STATISTICS
from retouchlab_metric.regression.accuracy import GROUPS_FOR_BOOTSTRAP, Performance, compare_predictors
from retouchlab_metric.regression.features import require_variation, to_learn_from, unedited
from retouchlab_metric.regression.folds import Folds
from retouchlab_metric.regression.linking import link_scale, same_wording
from retouchlab_metric.regression.model import Model
from retouchlab_metric.regression.rated_pairs import Link, RatedPairs
from retouchlab_metric.regression.scoring import caveats, predict
from retouchlab_metric.regression.solver.svr import scale

FEWEST_UNSEEN = 10


@dataclass(frozen=True, repr=False)
class Evaluation:
    """`results` cover the `unseen` pairs, and each later one is compared with the first.

    `coverage` is the share of their ratings inside a model's 90% intervals. A model's link takes its scale to that of
    the fresh ratings.
    """

    pairs: RatedPairs
    unseen: np.ndarray
    results: Mapping[str, Performance]
    coverage: Mapping[str, float]
    links: tuple[Link, ...]
    simulated_models: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def simulated(self) -> bool:
        """Whether the fresh ratings are simulated, whatever the models were trained on."""
        return self.pairs.simulated

    @property
    def headline(self) -> str:
        """The result in a sentence or two."""
        (first, result), *others = self.results.items()
        sentences = [
            f"On the {self.unseen.sum():,} of {len(self.pairs):,} pairs that no model was trained on, {first} reaches "
            f"R = {result.accuracy['pearson'].value:.2f}{' (simulated ratings)' if self.simulated else ''}."
        ]
        for name, other in others:
            _, low, high = other.difference["pearson"]
            verdict = "reliably higher" if low > 0 else "reliably lower" if high < 0 else "not reliably different"
            sentences.append(f"For {name} it is {other.accuracy['pearson'].value:.2f}, which is {verdict}.")
        if self.simulated_models:
            sentences.append(f"Trained on simulated ratings: {listed(self.simulated_models)}.")
        return " ".join(sentences)

    def __repr__(self) -> str:
        return f"<Evaluation: {self.headline}>"


def evaluate(
    models: Mapping[str, Model], pairs: RatedPairs, held_out: Mapping[str, np.ndarray] | None = None
) -> Evaluation:
    """Judge named models, and any named `held_out` predictions of the same pairs, such as a new training's."""
    unseen = unseen_pairs(models, pairs)
    ratings, folds = pairs.ratings[unseen], Folds.plan(unseen.sum(), pairs.groups[unseen])
    predictions, coverage, links, notes = {}, {}, [], []
    if folds.optimistic:
        notes.append("The unseen pairs come from too few photos or people, so the intervals hold only for those.")
    elif (groups := folds.groups.max() + 1) < GROUPS_FOR_BOOTSTRAP:
        notes.append(f"The intervals rest on only {groups} independent groups, and are probably too narrow.")
    for name, model in models.items():
        statistics, settings = model.own_statistics(pairs.statistics, pairs.measurement)
        notes += [f"{name}: {note}" for note in model.check_measurement(settings) + caveats(model)]
        table = predict(model, statistics[unseen])
        # Pairs that both rated are seen pairs, so the link never uses a rating that the model is judged on.
        if link := link_scale(name, pd.Series(model.data.ratings), pairs.ratings_by_id):
            table = link.offset + link.slope * table
            links.append(link)
        else:
            notes.append(f"{name} shares too few rated pairs to link the scales: its errors include any drift.")
        predictions[name] = table["rating"].to_numpy()
        coverage[name] = float(((table["low"] <= ratings) & (ratings <= table["high"])).mean())
    predictions |= {name: values[unseen] for name, values in (held_out or {}).items()}
    simulated = tuple(name for name, model in models.items() if model.simulated)
    results = compare_predictors(ratings, predictions, folds.groups)
    return Evaluation(pairs, unseen, results, coverage, tuple(links), simulated, tuple(notes))


def unseen_pairs(models: Mapping[str, Model], pairs: RatedPairs) -> np.ndarray:
    """A mask of the pairs that share no photo or group with any model's training. Refuses what cannot be judged."""
    for name, model in models.items():
        model.check_measurement(model.own_statistics(pairs.statistics, pairs.measurement)[1])
        _require_same_task(name, model, pairs)
    seen = {tie for model in models.values() for tie in model.data.seen}
    touched = np.array([not seen.isdisjoint(ties) for ties in pairs.table["ties"]], bool)
    unseen = ~np.isin(pairs.groups, pairs.groups[touched])
    if unseen.sum() < FEWEST_UNSEEN:
        raise InputError(
            f"{pairs.name} has {counted(int(unseen.sum()), 'pair')} that no model has seen, and judging takes at least "
            f"{FEWEST_UNSEEN}. A pair counts as seen if it shares a photo or a 'group' value with a training pair."
        )
    if not np.ptp(pairs.ratings[unseen]):
        raise InputError(f"Every unseen pair in {pairs.name} has the same rating, so no model can be judged on them.")
    for model in models.values():
        require_variation(
            to_learn_from(pairs.statistics[unseen], model.statistics), f"Every unseen pair in {pairs.name}"
        )
    for name, model in models.items():
        if len(known := _support_vectors_among(model, model.own_statistics(pairs.statistics[unseen], None)[0])):
            raise InputError(
                f"{name} was trained on {listed(known, 3)} of {pairs.name}, and cannot tell which other pairs it has "
                "seen. Give the pairs with their photos, as it had them, or train it again."
            )
    return unseen


def _support_vectors_among(model: Model, statistics: pd.DataFrame) -> pd.Index:
    """The edited pairs that the model holds as support vectors. Only in a few statistics could that be by chance."""
    if not set(STATISTICS) <= set(model.statistics):
        return statistics.index[:0]
    svr, values = model.regression.svr, to_learn_from(statistics, model.statistics)
    distances = KDTree(svr.support_vectors).query(scale(values, svr.low, svr.high))[0]
    return statistics.index[(distances < 1e-6) & (values != unedited(model.statistics)).any(axis=1)]


def _require_same_task(name: str, model: Model, pairs: RatedPairs) -> None:
    if model.question and pairs.question and not same_wording(model.question, pairs.question):
        raise InputError(f"{name} answers {model.question!r}, but {pairs.name} asks {pairs.question!r}.")
    if model.scale_stated and pairs.scale and model.scale != pairs.scale:
        raise InputError(f"{name} rates on the scale {model.scale}, but {pairs.name} on {pairs.scale}.")
