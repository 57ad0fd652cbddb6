"""From a table of ratings to a comparison."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from retouchlab_analysis.comparisons.cautions import design_warnings, model_notes
from retouchlab_analysis.comparisons.cells import Cells, cells_of
from retouchlab_analysis.comparisons.estimates import Estimates
from retouchlab_analysis.comparisons.factors import Factor, formula_name, tidy
from retouchlab_analysis.comparisons.options import CompareOptions
from retouchlab_analysis.comparisons.result import Comparison
from retouchlab_analysis.comparisons.sampling import RandomEffect, Sample, random_effects
from retouchlab_analysis.estimate import NotEstimable
from retouchlab_analysis.mixed_models.inference import Inference
from retouchlab_analysis.mixed_models.model import Model
from retouchlab_analysis.mixed_models.reml import fit_reml
from retouchlab_inputs.errors import InputError, counted, listed

_FEWEST_DF = 5
_LAST_STEP = 1e-4  # So that even a difference near zero has four right digits.


def compare(
    ratings: pd.DataFrame,
    by: str | Sequence[str],
    content: str | None = None,
    smallest_effect: float | None = None,
    categorical: str | Sequence[str] | None = None,
    match_case: bool | None = None,
) -> Comparison:
    """Test whether ratings differ by one or two columns, with the mixed model that their design calls for.

    Args:
        ratings: Columns ``observer``, ``item`` and ``rating``, and those named below. Every row is used.
        by: The columns to compare by. One that holds more than two different numbers is a trend.
        content: The column of the originals that several items were made from.
        smallest_effect: The smallest difference that would matter, in scale points, for equivalence tests.
        categorical: Those of `by` whose numbers only name conditions.
        match_case: Whether labels such as Blur and blur are different.
    """
    options = CompareOptions.of(by, content, smallest_effect, categorical, match_case).spelt_like(ratings.columns)
    table, gaps = _usable_rows(ratings, options)
    factors = [Factor.of(table[name]) for name in options.by]
    samples = _samples(table, options.content)
    cells, empty = cells_of(factors)
    wanted = random_effects(factors, samples)
    values = table["rating"].to_numpy(float)
    full = Model(values, cells.matrix, [effect.term for effect in wanted])
    if full.df < _FEWEST_DF:
        raise InputError(f"{counted(len(values), 'rating')} are too few to compare by {' and '.join(options.by)}.")
    redundant = full.redundant_terms()
    effects = [effect for place, effect in enumerate(wanted) if place not in redundant]
    model = Model(values, cells.matrix, [effect.term for effect in effects]) if redundant else full
    estimates = Estimates(_infer(model, options), cells, effects, samples, smallest_effect)
    unsampled = _unsampled([wanted[place] for place, absorbed in redundant.items() if absorbed])
    covered = [wanted[place] for place, absorbed in redundant.items() if not absorbed]
    variances = estimates.variances()
    return Comparison(
        by=options.by,
        content=options.content,
        smallest_effect=smallest_effect,
        formula=" + ".join([f"rating ~ {cells.formula}", *(effect.formula for effect in effects)]),
        varies={
            factor.name: {f"{each.noun}s": "within" if each.varying(factor.values) else "between" for each in samples}
            for factor in factors
        },
        tests=estimates.tests(),
        means=estimates.means(cells.conditions),
        contrasts=estimates.contrasts(cells.conditions),
        marginal_means=_for_each_factor(estimates.means, cells),
        marginal_contrasts=_for_each_factor(estimates.contrasts, cells),
        trends=estimates.trends(),
        curves=estimates.curves(),
        variances=variances,
        empty_cells=tuple(empty),
        unsampled=unsampled,
        ratings=table,
        notes=tuple(model_notes(factors, samples, covered, variances)),
        warnings=(*gaps, *design_warnings(factors, cells, samples, empty, unsampled)),
    )


def _usable_rows(ratings: pd.DataFrame, options: CompareOptions) -> tuple[pd.DataFrame, list[str]]:
    """The rows that have every needed value, and a warning for each column that lacks some."""
    columns = ["observer", "item", "rating", *options.columns]
    if absent := [name for name in columns if name not in ratings]:
        raise InputError(f"The ratings have no column '{absent[0]}'. They have {listed(ratings.columns, 20)}.")
    if len({formula_name(name) for name in columns}) < len(columns):
        raise InputError(f"The names {listed(options.columns)} are too much alike for a formula. Rename one.")
    table = ratings[columns].replace({"rating": [np.inf, -np.inf]}, np.nan)
    for name in options.columns:
        table[name] = tidy(table[name], categorical=options.holds_labels(name), match_case=options.match_case)
    gaps = table.isna().sum()
    if (table := table.dropna()).empty:
        lacking = f" with a value for {listed(gaps[gaps > 0].index)}" if gaps.any() else ""
        raise InputError(f"No ratings{lacking} are left to compare.")
    for name in table.select_dtypes("category"):
        table[name] = table[name].cat.remove_unused_categories()
    said = "The comparison leaves out {} with no {}."
    return table, [said.format(counted(count, "rating"), name) for name, count in gaps.items() if count]


def _samples(table: pd.DataFrame, content: str | None) -> list[Sample]:
    samples = [Sample.of(table["observer"], "observer"), Sample.of(table["item"], "item")]
    if content is None:
        return samples
    originals = Sample.of(table[content], "original")
    if samples[1].varying(originals.codes):
        item = table.groupby("item")[content].nunique().idxmax()
        raise InputError(
            f"--content names the original that an item was made from, but the item '{item}' has several values of "
            f"{content}: {listed(table.loc[table['item'] == item, content].unique(), 3)}."
        )
    return [*samples, originals]


def _infer(model: Model, options: CompareOptions) -> Inference:
    refusal = f"No comparison by {' and '.join(options.by)} can be made."
    if not model.terms:
        raise InputError(f"{refusal} It takes several observers who each rate several items, or who share items.")
    try:
        return Inference.of(fit_reml(model, _LAST_STEP))
    except NotEstimable as reason:
        raise InputError(f"{refusal} {reason}") from reason


def _unsampled(absorbed: Sequence[RandomEffect]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(f"{effect.sample.noun}s" for effect in absorbed))


def _for_each_factor(make: Callable[[Sequence[Factor]], pd.DataFrame], cells: Cells) -> pd.DataFrame:
    if len(cells.conditions) < 2:
        return pd.DataFrame()
    tables = {factor.name: make([factor]) for factor in cells.conditions}
    return pd.concat(tables, names=["factor"]).reset_index(level=0).reset_index(drop=True)
