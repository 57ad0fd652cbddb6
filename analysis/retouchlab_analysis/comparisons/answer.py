"""A comparison's answer in plain words. A test that fails is never said to show that there is no effect."""

from typing import Any

import numpy as np

from retouchlab_analysis.comparisons.findings import ALPHA, Findings
from retouchlab_analysis.comparisons.phrases import higher_first, interval, joined, number, p_is, term_name

_MOST_LISTED = 4


def answer(findings: Findings) -> str:
    """A sentence for each term, the interaction first if there is one to see."""
    tests = list(findings.tests.itertuples())
    sentences = [_main_effect(findings, test) + size_sentence(findings, test) for test in tests[:2]]
    if len(tests) > 2:
        depends = f"effect of {findings.by[0]} depended on {findings.by[1]} ({p_is(tests[2].p)})"
        if tests[2].p < ALPHA:
            sentences = [f"The {depends}{_simple(findings)}.", f"On average, r{sentences[0][1:]}", sentences[1]]
        else:
            sentences.append(f"There was no clear sign that the {depends}.")
    if findings.unsampled:
        sentences.append(f"This holds for these particular {joined(list(findings.unsampled))} only.")
    return " ".join(sentences)


def _main_effect(findings: Findings, test: Any) -> str:
    effects, name, shown = findings.effects_of(test.term), term_name(findings, test.term), test.p < ALPHA
    differed = f"Ratings {'differed' if shown else 'did not clearly differ'} by {name}"
    if len(effects) > 1:
        means = list(findings.means_of(test.term).sort_values("estimate").itertuples())
        ends = [f"{number(mean.estimate)} for {mean.level}" for mean in (means[0], means[-1])]
        pairs = f"{np.sum(effects['p_holm'] < ALPHA):,} of the {len(effects):,} pairs differed after Holm's correction"
        return f"{differed} ({p_is(test.p)}): means ran from {ends[0]} to {ends[1]}{f', and {pairs}' if shown else ''}."
    effect = next(effects.itertuples())
    if "a" in effects:
        effect = higher_first(effect)
        points = f"{number(effect.estimate, effect.se)} points"
        found = f"{effect.a} was rated {points} higher than {effect.b}"
        lead = f"{differed}: {found if shown else f'{effect.a} minus {effect.b} came to {points}'}"
    else:
        moved = ("rose" if effect.estimate > 0 else "fell") if shown else "showed no clear straight-line trend"
        lead = f"Ratings {moved} with {name}: the slope was {number(effect.estimate, effect.se)} points a unit"
    return f"{lead} ({interval(effect.low, effect.high, effect.se)}, {p_is(test.p)})."


def _simple(findings: Findings) -> str:
    """How an interaction goes, where that can be said in a few words."""
    effects = findings.simple_effects()
    if not 0 < len(effects) <= _MOST_LISTED:
        return ""
    trend = next(filter(findings.is_trend, findings.by), None)
    what = f"the slope of {trend}" if trend else " minus ".join(findings.ratings[findings.by[0]].cat.categories)
    sizes = [f"{number(effect.estimate, effect.se)} for {effect.level}" for effect in effects.itertuples()]
    return f": {what} was {joined(sizes)}"


def size_sentence(findings: Findings, test: Any) -> str:
    """What the equivalence tests say, if they were asked for."""
    if findings.smallest_effect is None:
        return ""
    effects, bound = findings.effects_of(test.term), f"the {findings.smallest_effect:g} points that would matter"
    small = effects["p_equivalence"] < ALPHA
    if len(effects) > 1:
        if not small.any():
            return f" No pair's difference is shown to be smaller than {bound}."
        which = "every pair" if small.all() else f"{small.sum():,} of the {len(effects):,} pairs"
        return f" For {which}, the difference is shown to be smaller than {bound}."
    effect = next(effects.itertuples())
    what, span = ("difference", 1) if "a" in effects else ("line's whole change", np.ptp(findings.ratings[test.term]))
    if small.all():
        return f" The {what} is smaller than {bound} (equivalence {p_is(effect.p_equivalence)})."
    if max(effect.low, -effect.high) * span > findings.smallest_effect:
        return f" The {what} is larger than {bound}."
    return f" These data cannot tell whether the {what} reaches {bound} (equivalence {p_is(effect.p_equivalence)})."
