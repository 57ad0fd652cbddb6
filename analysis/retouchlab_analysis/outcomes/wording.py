"""An outcome in plain words, and as a paragraph for a paper."""

from collections.abc import Iterator

from retouchlab_analysis.comparisons.answer import size_sentence
from retouchlab_analysis.comparisons.findings import ALPHA
from retouchlab_analysis.comparisons.paragraph import term_sentences
from retouchlab_analysis.comparisons.phrases import higher_first, interval, joined, number, p_is
from retouchlab_analysis.outcomes import flow
from retouchlab_analysis.outcomes.findings import OutcomeFindings
from retouchlab_inputs.errors import counted

_LOST = {
    flow.IN_PROGRESS: "had not yet finished",
    flow.EXCLUDED: "failed screening",
    flow.NO_ANSWER: "gave no answer",
    flow.NO_BEFORE: "gave no answer beforehand",
}


def answer(outcome: OutcomeFindings) -> str:
    """A test that fails is never said to show that there is no effect."""
    test = next(outcome.tests.itertuples())
    shown, contrasts = test.p < ALPHA, outcome.contrasts
    lead = f"The arms {'differed' if shown else 'did not clearly differ'} in {outcome.name}"
    lead += ", adjusted for the answer beforehand" if outcome.earlier else ""
    if len(contrasts) > 1:
        means = list(outcome.means.sort_values("estimate").itertuples())
        ends = " to ".join(f"{number(mean.estimate)} for {mean.level}" for mean in (means[0], means[-1]))
        pairs = f", and {sum(contrasts['p_holm'] < ALPHA)} of the {len(contrasts)} pairs differed"
        found = f" ({p_is(test.p)}): means ran from {ends}" + (f"{pairs} after Holm's correction." if shown else ".")
    else:
        pair = higher_first(next(contrasts.itertuples()))
        points = f"{number(pair.estimate, pair.se)} points"
        size = f"{pair.a} was {points} higher than {pair.b}" if shown else f"{pair.a} less {pair.b} came to {points}"
        found = f": {size} ({interval(pair.low, pair.high, pair.se)}, d = {number(pair.d)}, {p_is(test.p)})."
    return lead + found + size_sentence(outcome, test)


def results_paragraph(outcome: OutcomeFindings) -> str:
    """Who was analysed, the score, the model, and then the test with its means and effects."""
    found = term_sentences(outcome, next(outcome.tests.itertuples()))
    return " ".join([*_who(outcome), *_score(outcome), *_model(outcome), *found])


def _by_arm(outcome: OutcomeFindings, fate: str) -> str:
    return ", ".join(f"{count:,} in {arm}" for arm, count in outcome.flow[fate].items())


def _who(outcome: OutcomeFindings) -> Iterator[str]:
    totals = outcome.flow.sum()
    started = f"{counted(totals['started'], 'observer')} who were given an arm ({_by_arm(outcome, 'started')})"
    lost = [
        f"{count:,} {_LOST.get(fate, fate)} ({_by_arm(outcome, fate)})"
        for fate, count in totals.drop(["started", flow.ANALYSED]).items()
        if count
    ]
    left = f"{totals[flow.ANALYSED]:,} ({_by_arm(outcome, flow.ANALYSED)})"
    yield f"Of the {started}, {joined(lost)}, which left {left}." if lost else f"We analysed all {started}."


def _bounded(value: float) -> str:
    """The manual drops the zero of a figure that cannot pass 1."""
    return number(value).replace("0.", ".", abs(value) < 1)


def _score(outcome: OutcomeFindings) -> Iterator[str]:
    question, scale = outcome.question, outcome.scale
    if len(question.rows) < 2:
        return
    ends = f" answered from {question.ends[0]:g} to {question.ends[1]:g}" if question.ends else ""
    turned = f", {len(question.reversed)} of them reversed" if question.reversed else ""
    alpha = ""
    if scale:
        alpha = f"; Cronbach's α = {_bounded(scale.alpha)}, 95% CI [{_bounded(scale.low)}, {_bounded(scale.high)}]"
    yield (
        f"The score for {outcome.name} was the mean of {len(question.rows)} statements{ends}{turned}, for those who "
        f"answered at least {question.fewest_rows}{alpha}."
    )


def _model(outcome: OutcomeFindings) -> Iterator[str]:
    how = "variance"
    if outcome.correlation is not None:
        how = f"covariance, adjusting for the same measure taken beforehand (r = {_bounded(outcome.correlation)})"
    yield (
        f"We compared {outcome.name} between arms by analysis of {how}; d is a difference divided by the pooled "
        f"standard deviation of the {'unadjusted ' if outcome.earlier else ''}scores, {number(outcome.deviation)}."
    )
