"""The findings in words: the answer, the warnings, and a paragraph in APA style."""

from importlib.metadata import version
from typing import Any

from scipy.special import ndtr

from retouchlab_analysis.choices.findings import Findings
from retouchlab_analysis.choices.intervals import FEW_OBSERVERS
from retouchlab_analysis.choices.reading import TIED
from retouchlab_analysis.choices.thurstone import JOD
from retouchlab_analysis.comparisons.phrases import interval, joined, number, p_is
from retouchlab_inputs.errors import counted, listed

_LEVEL = 0.05


def answer(found: Findings) -> str:
    """What scored highest, and whether that is clear."""
    if found.scores.empty:
        return _separate_answer(found)
    ranked, differences = list(found.scores.itertuples()), found.overall_differences
    top, last = ranked[0], ranked[-1]
    if len(differences) and differences["p_holm"].min() >= _LEVEL:
        return (
            f"No two of the {len(ranked)} {_things(found)} differ clearly. Their scores run from "
            f"{number(last.score)} JOD ({last.Index}) to {number(top.score)} ({top.Index})."
        )
    where = f"Over these {found.n_originals:,} originals, " * (found.n_originals > 1)
    preference = ndtr((top.score - last.score) / JOD)
    said = (
        f"{where}{top.Index} scored highest, at {_score(top)}, and {last.Index} lowest, at {_score(last)}. "
        f"Side by side, {top.Index} would win {'over 99%' if preference > 0.99 else f'{preference:.0%}'} of choices."
    )
    if len(differences) < 2:
        return said
    close = differences[(differences["a"] == top.Index) & (differences["p_holm"] >= _LEVEL)].sort_values("estimate")
    if close.empty:
        return f"{said} It is clearly ahead of every other."
    return f"{said} It is not clearly ahead of {joined([*close['b']]) if len(close) < 5 else f'{len(close)} others'}."


def _separate_answer(found: Findings) -> str:
    spans = found.separate_scores.groupby("jod_scale")["score"].agg(lambda scores: scores.max() - scores.min())
    clear = found.differences.groupby("jod_scale")["p_holm"].min() < _LEVEL
    tested = f" In {clear.sum():,} of them, some items differ clearly." if len(clear) == len(spans) else ""
    return (
        f"The choices give {len(spans):,} separate scales, and scores can be compared only within each. "
        f"The highest and lowest item of a scale are typically {number(spans.median())} JOD apart.{tested}"
    )


def _things(found: Findings) -> str:
    return "conditions" if found.n_originals > 1 and len(found.scores) else "items"


def _score(item: Any) -> str:
    return f"{number(item.score, item.high - item.low)} JOD, {interval(item.low, item.high, item.high - item.low)}"


def checks(found: Findings) -> list[str]:
    """Split-half reliability and side bias, a sentence for each that there is."""
    said = []
    for kind, figure in found.reliability.items():
        value, low, high = (_share(each) for each in (figure.value, figure.low, figure.high))
        said.append(f"The split-half reliability of {_scales(found)[kind]} was {value}, 95% CI [{low}, {high}].")
    if bias := found.side_bias:
        share = found.kept["chosen"].eq(found.kept["first"]).mean()
        points, low, high = (
            f"{100 * (each or 0):z.1f}".replace("-", "−") for each in (bias.value, bias.low, bias.high)
        )
        said.append(
            f"The first or left item was chosen in {share:.1%} of trials; "
            f"its excess over what the scores predict was {points} percentage points, 95% CI [{low}, {high}], "
            f"{p_is(bias.p or 0)}."
        )
    return said


def _scales(found: Findings) -> dict[str, str]:
    return {"overall": f"the {'overall ' * bool(len(found.separate_scores))}scale", "separate": "the separate scales"}


def _share(value: float | None) -> str:
    """Without its leading zero, and never rounded up to 1."""
    shown = max(value or 0, 0)
    return "> .99" if shown >= 0.995 else f"{shown:.2f}".removeprefix("0")


def absences(found: Findings) -> list[str]:
    """Why a check is missing."""
    what = {kind: f"split-half reliability of {name}" for kind, name in _scales(found).items()} | {
        "side_bias": "side bias"
    }
    return [f"No figure for the {what[name]}. {why}" for name, why in found.unavailable.items()]


def warnings(found: Findings) -> list[str]:
    """Whatever bears on how far the scores can be trusted."""
    said = ["These choices are simulated. No person made them."] if found.simulated else []
    said += _changes(found)
    scores = found.separate_scores if found.scores.empty else found.scores
    if (scales := found.separate_scores["jod_scale"].nunique()) > found.n_originals:
        said.append(
            f"No choice links some {'items of one original' if found.n_originals else 'groups of items'}, so there "
            f"are {scales:,} separate scales. Each has its own zero, and scores on different ones cannot be compared."
        )
    if (analysed := found.kept["observer"].nunique()) == 1:
        said.append("There is one observer. The intervals describe that person alone, and take each choice as fresh.")
    elif analysed < FEW_OBSERVERS:
        said.append(f"With only {analysed} observers, the intervals are themselves uncertain.")
    if len(unanimous := scores.index[(scores["wins"] == 0) | (scores["wins"] == scores["choices"])].unique()):
        said.append(
            f"Some items won or lost every choice: {listed(unanimous, 5)}. Their true distance from the rest may be "
            "far greater than their scores and intervals show."
        )
    if ties := sum(each.entries for each in found.left_out if each.reason == TIED):
        said.append(f"Leaving out {counted(ties, 'tie')} spreads the scores more than forced choices would have.")
    if (bias := found.side_bias) and (bias.p or 0) < _LEVEL:
        said.append(
            f"Observers favoured the {'first or left' if bias.value > 0 else 'second or right'} item. If sides were "
            "balanced, that only draws the scores together. If not, it favours the items that were more often there."
        )
    if found.flagged:
        said.append(
            f"Flagged but kept: {listed(found.flagged, 5)}. Random choices draw the scores together. "
            "To leave such observers out, use --screen strict."
        )
    return said


def paragraph(found: Findings) -> str:
    """The method and the result, for a paper."""
    kept, differences = found.kept, found.overall_differences
    among = f"{len(found.scores) or found.n_items:,} {_things(found)}"
    among += f" of {found.n_originals:,} originals" if found.n_originals > 1 else ""
    observers = counted(kept["observer"].nunique(), "observer")
    said = ["All choices were simulated."] if found.simulated else []
    said.append(f"We analysed {counted(len(kept), 'choice')} by {observers}, among {among}.")
    if found.left_out:
        parts = [
            f"{each.entries:,} {each.reason}" + (f" ({counted(each.observers, 'observer')})" if each.observers else "")
            for each in found.left_out
        ]
        said.append(f"Of all trials, we left out {joined(parts)}.")
    said += _exclusions(found)
    said.append(
        "Choices were scaled by Thurstone's (1927) Case V model with Firth's (1993) bias reduction, in units of "
        "just-objectionable differences (JOD), where a difference of 1 is a 75% preference and each scale has mean "
        f"zero. Standard errors were clustered by observer (retouchlab {version('retouchlab')})."
    )
    if found.scores.empty:
        said.append(_separate_answer(found))
    else:
        top, *_, last = ranked = list(found.scores.itertuples())
        if len(ranked) <= 8:
            said.append(
                f"From highest to lowest, the scores were: {'; '.join(f'{e.Index}, {_score(e)}' for e in ranked)}."
            )
        else:
            said.append(f"Scores ran from {_score(last)}, for {last.Index}, to {_score(top)}, for {top.Index}.")
    if len(differences) == 1:
        (pair,) = differences.itertuples()
        said.append(f"The difference was {number(pair.estimate)} JOD, {interval(pair.low, pair.high)}, {p_is(pair.p)}.")
    elif len(differences):
        clear = (differences["p_holm"] < _LEVEL).sum()
        said.append(f"With Holm's correction, {clear} of the {len(differences)} pairs differed at p < .05.")
    if len(found.scores) and found.n_originals > 1:
        said.append(
            f"These intervals and tests generalise over observers, and hold for these {found.n_originals:,} originals."
        )
    said += checks(found)
    if found.flagged:
        said.append(f"We kept {counted(len(found.flagged), 'observer')} whom screening had flagged.")
    return " ".join(said)


def _exclusions(found: Findings) -> list[str]:
    """The rules that excluded anyone, by how their reasons start, and any limits that changed after launch."""
    limits, reasons = found.thresholds, [reason for each in found.excluded.values() for reason in each]
    rules = {
        "failed": f"failed more than {counted(limits.max_failed_checks, 'check')}"
        if limits.max_failed_checks
        else "failed a check",
        "too fast": f"had a median response time under {limits.min_response_ms:g} ms",
        "chose": "agreed with the others no better than chance",
    }
    used = [rule for start, rule in rules.items() if any(reason.startswith(start) for reason in reasons)]
    return [f"We excluded observers who {' or '.join(used)}."] * bool(used) + _changes(found)


def _changes(found: Findings) -> list[str]:
    changed = found.changed_thresholds.items()
    return [f"The threshold {name} was changed after launch, from {old:g} to {new:g}." for name, (old, new) in changed]
