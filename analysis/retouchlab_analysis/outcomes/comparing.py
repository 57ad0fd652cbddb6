"""From a table of observers to their questionnaire's outcomes."""

from collections.abc import Collection, Hashable, Iterator, Sequence

import numpy as np
import pandas as pd

from retouchlab_analysis.comparisons.cells import Cells
from retouchlab_analysis.comparisons.estimates import Estimates
from retouchlab_analysis.comparisons.factors import Factor, tidy
from retouchlab_analysis.comparisons.options import CompareOptions
from retouchlab_analysis.comparisons.phrases import joined
from retouchlab_analysis.comparisons.sampling import Sample
from retouchlab_analysis.estimate import NotEstimable
from retouchlab_analysis.outcomes import flow
from retouchlab_analysis.outcomes.ancova import fit_ancova
from retouchlab_analysis.outcomes.result import Outcome, Outcomes
from retouchlab_analysis.outcomes.scales import AFTER, BEFORE, Consistency, Question, consistency
from retouchlab_inputs.errors import InputError, counted, listed

_FEWEST, _FEW = 2, 10
_LOW_ALPHA = 0.7


def compare_outcomes(
    observers: pd.DataFrame,
    questions: Sequence[Question],
    before: Sequence[Question] = (),
    *,
    excluded: Collection[Hashable] = (),
    smallest_effect: float | None = None,
    simulated: bool = False,
) -> Outcomes:
    """Compare each question's answers between arms.

    Args:
        observers: A row for each, with ``arm``, ``answer_NAME`` or for a grid ``answer_NAME_ROW``, the same with
            ``before_``, and perhaps a ``status``, of which only "completed" is analysed.
        questions: The outcomes.
        before: What was asked beforehand. An outcome is adjusted for the question of its own name.
        excluded: The observers whom screening leaves out, by the table's index.
        smallest_effect: The smallest difference that would matter, in points, for equivalence tests.
        simulated: Whether no person gave the answers.
    """
    CompareOptions(("arm",), smallest_effect=smallest_effect)
    if "arm" not in observers:
        raise InputError(f"The observers have no column 'arm'. They have {listed(observers.columns, 20)}.")
    if not observers.index.is_unique:
        raise InputError(f"The observer {observers.index[observers.index.duplicated()][0]} has several rows. Keep one.")
    arms = tidy(observers["arm"], categorical=True, match_case=True)
    unassigned, observers = int(arms.isna().sum()), observers.assign(arm=arms)[arms.notna()]
    statuses = observers.get("status", pd.Series("completed", observers.index))
    fates = flow.fates_of(statuses, observers.index.to_series().isin(list(excluded)))
    kept, earlier = observers[fates == flow.KEPT], {question.name: question for question in before}
    compared, unavailable = {}, {}
    for question in questions:
        try:
            asked = earlier.get(question.name)
            compared[question.name] = _compare(kept, observers["arm"], fates, question, asked, smallest_effect)
        except NotEstimable as reason:
            unavailable[question.name] = str(reason)
    used = [column for name, each in compared.items() for column in _columns(each, earlier.get(name))]
    answers = pd.DataFrame({"arm": observers["arm"], "fate": fates}).join(kept.reindex(columns=used))
    answers = answers.rename_axis("observer").sort_values("arm", kind="stable")
    minutes = float(kept["minutes"].median()) if "minutes" in kept and len(kept) and not simulated else None
    return Outcomes(compared, unavailable, answers, unassigned, minutes, simulated)


def _columns(outcome: Outcome, earlier: Question | None) -> list[str]:
    return [*(earlier.columns(BEFORE) if earlier and outcome.earlier else ()), *outcome.question.columns(AFTER)]


def _compare(
    kept: pd.DataFrame,
    arms: pd.Series,
    fates: pd.Series,
    question: Question,
    earlier: Question | None,
    smallest_effect: float | None,
) -> Outcome:
    scores = pd.DataFrame({"arm": kept["arm"], "rating": question.scores(kept, AFTER)})
    own_fates, warnings = pd.Series(np.where(scores["rating"].isna(), flow.NO_ANSWER, flow.ANALYSED), kept.index), []
    if earlier:
        both = scores.assign(before=earlier.scores(kept, BEFORE)).dropna()
        if both.groupby("arm", observed=True)["before"].nunique().max() > 1:
            own_fates[(own_fates == flow.ANALYSED) & ~kept.index.isin(both.index)] = flow.NO_BEFORE
            scores = both
        else:
            earlier = None
            warnings.append("The answers beforehand are missing or do not vary, so nothing is adjusted for them.")
    scores = scores.dropna().rename_axis("observer")
    counts = flow.count_fates(arms, own_fates.astype(object).combine_first(fates))
    sizes = counts[flow.ANALYSED]
    if len(sizes) < 2 or sizes.min() < _FEWEST:
        found = joined([f"{size:,} in {arm}" for arm, size in sizes.items()] or ["none"])
        raise NotEstimable(f"It takes two arms or more, with {_FEWEST} answers in each, and there are {found}.")
    inference, correlation = fit_ancova(scores)
    factor, table = Factor.of(scores["arm"]), scores.reset_index()
    estimates = Estimates(inference, Cells([factor]), [], [Sample.of(table["observer"], "observer")], smallest_effect)
    plain = scores.groupby("arm").agg(["mean", "std"]).reset_index(drop=True)
    plain.columns = ["mean", "sd", "before_mean", "before_sd"][: plain.shape[1]]
    scale = consistency(question, question.keyed(kept.loc[scores.index], AFTER))
    return Outcome(
        by=("arm",),
        content=None,
        smallest_effect=smallest_effect,
        formula="score ~ arm + before" if earlier else "score ~ arm",
        varies={"arm": {"observers": "between"}},
        tests=estimates.tests().round({"df2": 6}),
        means=estimates.means([factor]).drop(columns="ratings").join(plain).round({"df": 6}),
        contrasts=estimates.contrasts([factor]).round({"df": 6}),
        **dict.fromkeys(("marginal_means", "marginal_contrasts", "trends", "curves", "variances"), pd.DataFrame()),
        empty_cells=(),
        unsampled=(),
        ratings=table,
        notes=(),
        warnings=(*warnings, *flow.uneven_losses(counts), *_thin(sizes), *_doubts(scale)),
        question=question,
        earlier=earlier,
        deviation=float(np.sqrt(inference.variances[0])),
        deviation_high=float(np.sqrt(inference.variance_intervals()[1][0])),
        correlation=correlation,
        scale=scale,
        flow=counts,
    )


def _thin(sizes: pd.Series) -> Iterator[str]:
    if sizes.min() < _FEW:
        yield f"The arm {sizes.idxmin()} has only {counted(sizes.min(), 'answer')}, so tests and intervals are rough."


def _doubts(scale: Consistency | None) -> Iterator[str]:
    if scale is None:
        return
    if against := list(scale.rows.loc[scale.rows["r_with_rest"] < 0, "row"]):
        yield f"Answers to row {listed(against)} run against the rest. Check which rows are marked as reversed."
    if scale.alpha < _LOW_ALPHA:
        yield f"Alpha is only {scale.alpha:.2f}, so the rows may not measure one thing."
