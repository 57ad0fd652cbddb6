"""The methods paragraph of a paper, written from an analysis."""

from collections.abc import Iterator, Sequence
from math import isnan

from retouchlab_analysis.ratings.omissions import EXCLUDED, REPEATED, Omission
from retouchlab_analysis.results.analysis import Analysis
from retouchlab_inputs.errors import counted

SCORE_MODELS = {
    "ordinal": "an ordinal probit model with each observer's bias, gain and noise and a class for careless observers",
    "linear": "a linear model with each observer's bias, gain and noise",
    "mean": "the plain mean, because too few observers and items overlap to model the observers",
}


def methods_paragraph(analysis: Analysis, procedure: Sequence[str] = (), reported: Sequence[str] = ()) -> str:
    """Who took part, who was excluded and why, the reliability, and the software.

    A study adds sentences on its `procedure`, and phrases for whatever else its observers `reported`.
    """
    simulated = ["All observers and ratings were simulated."] if analysis.simulated else []
    people = (*_participants(analysis), *_exclusions(analysis), *_analysed(analysis), *_sample(analysis, reported))
    return " ".join([*simulated, *procedure, *people, *_reliability(analysis), *_software(analysis)])


def joined(phrases: list[str], last: str = " and ") -> str:
    """Phrases as a list in a sentence."""
    return last.join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def _participants(analysis: Analysis) -> Iterator[str]:
    flow = dict(analysis.flow)
    if (started := flow.pop("started", 0)) > analysis.n_observers:
        unfinished = [
            f"{status}: {n:,}" for status, n in flow.items() if status not in ("completed", "excluded", "analysed")
        ]
        yield f"Of {started:,} sessions begun, {analysis.n_observers:,} were completed ({'; '.join(unfinished)})."
    unread = [omission for omission in analysis.left_out if omission.reason not in (EXCLUDED, REPEATED)]
    if unread:
        yield _left_out(unread, analysis.n_ratings, "entries in the data")
    yield (
        f"{'In the rest' if unread else 'In all'}, {counted(analysis.n_observers, 'observer')} gave "
        f"{counted(analysis.n_ratings, 'rating')} of {counted(analysis.n_items, 'item')}, on a scale from "
        f"{analysis.scale[0]:g} to {analysis.scale[1]:g}."
    )


def _analysed(analysis: Analysis) -> Iterator[str]:
    if unused := [omission for omission in analysis.left_out if omission.reason in (EXCLUDED, REPEATED)]:
        yield _left_out(unused, len(analysis.kept), "ratings")
        yield f"We analysed the other {len(analysis.kept):,}."


def _left_out(omissions: list[Omission], remaining: int, noun: str) -> str:
    phrases = []
    for omission in omissions:
        lost = [counted(n, kind) for kind, n in (("observer", omission.observers), ("item", omission.items)) if n]
        phrases.append(f"{omission.entries:,} {omission.reason}" + (f" (removing {joined(lost)})" if lost else ""))
    total = remaining + sum(omission.entries for omission in omissions)
    return f"Of the {total:,} {noun}, we left out {joined(phrases, ', and ')}."


def _exclusions(analysis: Analysis) -> Iterator[str]:
    screening = analysis.screening
    criteria = [
        f"{screening.wording[rule]} (n = {len(screening.caught[rule]):,})"
        for rule in screening.applied
        if rule in screening.caught
    ]
    if not criteria:
        yield "We did not screen the observers."
        return
    if analysis.excluded:
        share = len(analysis.excluded) / analysis.n_observers
        yield f"We excluded observers who {joined(criteria, ', or ')}."
        yield f"This removed {len(analysis.excluded):,} ({share:.1%}) and left {analysis.flow['analysed']:,}."
    else:
        yield f"We screened for observers who {joined(criteria, ', or ').replace(' (n = 0)', '')}, and found none."
    if changes := [f"{name} from {old:g} to {new:g}" for name, (old, new) in analysis.changed_thresholds.items()]:
        yield f"After data collection began, we changed the screening threshold {joined(changes)}."


def _sample(analysis: Analysis, reported: Sequence[str]) -> Iterator[str]:
    if analysis.session_minutes:
        yield f"The median session lasted {analysis.session_minutes:.1f} minutes."
    answers = [
        f"{question.replace('_', ' ')} ({'; '.join(f'{answer}: {n:,}' for answer, n in counts.items())})"
        for question, counts in analysis.sample.items()
    ]
    if answers or reported:
        yield f"The analysed observers reported their {joined([*reported, *answers])}."


def _reliability(analysis: Analysis) -> Iterator[str]:
    headline, counts = analysis.headline, analysis.scores["n"]
    if headline.value is None:
        yield f"Reliability could not be estimated. {headline.why}"
        return
    each = f"{counts.min():,}"
    if counts.min() < counts.max():
        each += f" to {counts.max():,}"
    harmonic = f" (harmonic mean k = {analysis.ratings_per_item:.1f})" if counts.min() < counts.max() else ""
    firsts = (
        ", counting each observer's first rating of it"
        if any(omission.reason == REPEATED for omission in analysis.left_out)
        else ""
    )
    yield f"Each item was scored by the mean of its {each} ratings{harmonic}{firsts}."
    model = "one-way random effects" if headline.name == "ICC(1,k)" else "two-way random effects, absolute agreement"
    yield f"The reliability of these means was {headline} ({model}; Shrout & Fleiss, 1979)."
    before, after = analysis.sensitivity.loc["none", "value"], analysis.reliability["value"].get("ICC(1,k)")
    if analysis.excluded and after is not None and not isnan(before):
        yield f"ICC(1,k) was {before:.3f} before exclusions and {after:.3f} after."
    if (alpha := analysis.reliability["value"].get("alpha_ordinal")) is not None:
        yield f"Krippendorff's ordinal alpha for single ratings was {alpha:.3f}."
    if repeats := analysis.consistency:
        yield (
            f"On repeated items ({repeats['repeats']:,} repeats by {counted(int(repeats['observers']), 'observer')}), "
            f"the within-observer standard deviation had a mean of {repeats['mean']:.2f} and a median of "
            f"{repeats['median']:.2f}."
        )


def _software(analysis: Analysis) -> Iterator[str]:
    ours, *others = (f"{name} {number}" for name, number in analysis.versions.items())
    yield f"Analyses used {ours} (with {joined(others)}; random seed {analysis.seed})."
