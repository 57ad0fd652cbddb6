"""A comparison as a paragraph for a paper."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from retouchlab_analysis.comparisons.findings import ALPHA, Findings
from retouchlab_analysis.comparisons.phrases import (
    degrees,
    f_test,
    higher_first,
    interval,
    joined,
    number,
    p_is,
    term_name,
)
from retouchlab_inputs.errors import counted

_MOST_LISTED = 6


def results_paragraph(findings: Findings) -> str:
    """The model, then each test with its means and effects."""
    tests = list(findings.tests.itertuples())
    sentences = list(_model(findings))
    for test in tests[:2]:
        sentences += term_sentences(findings, test)
    if len(tests) > 2:
        sentences += _interaction(findings, tests[2])
    return " ".join(sentences)


def term_sentences(findings: Findings, test: Any) -> list[str]:
    """A row of `tests` with its means, its effects and any equivalence test."""
    return [*_main_effect(findings, test), *_equivalence(findings, test.term)]


def _model(findings: Findings) -> Iterator[str]:
    ratings = findings.ratings
    items = counted(ratings["item"].nunique(), "item")
    items += f" (from {counted(ratings[findings.content].nunique(), 'original')})" if findings.content else ""
    yield (
        f"We analysed {counted(len(ratings), 'rating')} of {items} by "
        f"{counted(ratings['observer'].nunique(), 'observer')} with a linear mixed model fitted by REML, "
        f"{findings.formula}."
    )
    for name, varies in findings.varies.items():
        centred = f", and was centred on its mean of {ratings[name].mean():.4g}" if findings.is_trend(name) else ""
        yield f"The factor {name} varied {joined([f'{how} {who}' for who, how in varies.items()])}{centred}."
    if findings.empty_cells:
        yield (
            f"Because {counted(len(findings.empty_cells), 'combination')} had no ratings, the others were treated as "
            "the levels of one factor, combination."
        )
    yield (
        "Tests were of type III, with Satterthwaite's degrees of freedom, and d is an effect divided by the square "
        "root of the summed variance components."
    )
    if zero := list(findings.variances.loc[findings.variances["variance"] == 0, "term"]):
        yield f"The fit was singular, with a variance of zero for {joined(zero)}."
    if findings.unsampled:
        who = joined(list(findings.unsampled))
        yield f"There were too few {who} to treat as a sample, so the results hold for these {who} only."


def _significant(test: Any) -> str:
    return f"{'was' if test.p < ALPHA else 'was not'} significant, {f_test(test)}"


def _main_effect(findings: Findings, test: Any) -> Iterator[str]:
    effects = findings.effects_of(test.term)
    if "a" not in effects:
        slope = next(effects.itertuples())
        yield (
            f"The linear trend in {test.term} {_significant(test)}, {_slope(slope)}; for one standard deviation of "
            f"{test.term}, d = {number(slope.d)}, {interval(slope.d_low, slope.d_high)}."
        )
        return
    yield f"The effect of {term_name(findings, test.term)} {_significant(test)}."
    means = findings.means_of(test.term).sort_values("estimate", ascending=False)
    said = [
        f"{number(mean.estimate)} (SE = {number(mean.se, mean.se)}) for {mean.level}" for mean in means.itertuples()
    ]
    few = len(said) <= _MOST_LISTED
    yield f"Estimated means were {joined(said)}." if few else f"Estimated means ran from {said[-1]} to {said[0]}."
    if len(effects) == 1:
        yield f"The difference was {_difference(higher_first(next(effects.itertuples())))}."
    else:
        yield from _pairs(effects)


def _pairs(contrasts: pd.DataFrame, what: str = "pairwise differences") -> Iterator[str]:
    shown = contrasts[contrasts["p_holm"] < ALPHA]
    verb = "was" if len(shown) <= 1 else "were"
    yield f"With Holm's correction, {_count(len(shown))} of the {len(contrasts):,} {what} {verb} significant."
    few = len(contrasts) <= 3
    for contrast in (contrasts if few else contrasts.loc[[contrasts["estimate"].abs().idxmax()]]).itertuples():
        pair = higher_first(contrast)
        which = f"The difference {pair.a} − {pair.b}" if few else f"The largest, {pair.a} − {pair.b},"
        yield f"{which} was {_tested(pair)}."


def _tested(pair: Any) -> str:
    return _difference(pair, f"t({degrees(pair.df)}) = {number(pair.t)}, adjusted {p_is(pair.p_holm)}, ")


def _count(count: int) -> str:
    return f"{count:,}" if count else "none"


def _difference(pair: Any, test: str = "") -> str:
    size = f"d = {number(pair.d)}, {interval(pair.d_low, pair.d_high)}"
    return f"{number(pair.estimate, pair.se)}, {interval(pair.low, pair.high, pair.se)}, {test}{size}"


def _slope(slope: Any) -> str:
    return f"b = {number(slope.estimate, slope.se)}, {interval(slope.low, slope.high, slope.se)}"


def _equivalence(findings: Findings, term: str) -> Iterator[str]:
    if findings.smallest_effect is None:
        return
    effects = findings.effects_of(term)
    lead = f"In two one-sided tests against bounds of ±{findings.smallest_effect:g}"
    small = int(np.sum(effects["p_equivalence"] < ALPHA))
    if len(effects) > 1:
        yield f"{lead}, without correction, equivalence was shown for {_count(small)} of the {len(effects):,} pairs."
        return
    effect = next(effects.itertuples())
    effect, span = (higher_first(effect), 1) if "a" in effects else (effect, np.ptp(findings.ratings[term]))
    lead += "" if "a" in effects else f" for the change over the range of {term}"
    limits = interval(effect.low_90 * span, effect.high_90 * span, effect.se * span, 90)
    yield f"{lead}, equivalence {'was' if small else 'was not'} shown, {p_is(effect.p_equivalence)}, {limits}."


def _interaction(findings: Findings, test: Any) -> Iterator[str]:
    yield f"The interaction of {' and '.join(findings.by)} {_significant(test)}."
    if test.p >= ALPHA:
        return
    effects = findings.simple_effects()
    if not 0 < len(effects) <= _MOST_LISTED:
        yield from _pairs(findings.contrasts, "differences between cells") if findings.trends.empty else ()
    elif findings.trends.empty:
        yield from (f"The difference {pair.a} − {pair.b} was {_tested(pair)}." for pair in effects.itertuples())
        yield f"These p values are Holm's, over all {len(findings.contrasts)} pairs of cells."
    else:
        yield f"The slopes were {'; '.join(f'{_slope(slope)} for {slope.level}' for slope in effects.itertuples())}."
