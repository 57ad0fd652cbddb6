"""What a study's settings add to its methods paragraph."""

from collections.abc import Collection, Hashable, Iterator

import pandas as pd

from retouchlab_analysis.results.methods import joined
from retouchlab_inputs.errors import counted
from retouchlab_server.questionnaires.questions import Choice, Number
from retouchlab_server.settings.tables import Settings
from retouchlab_server.trials.question import TrialQuestion

_DISPLAYS = {
    "toggle": "a photo and its altered version in one place, switching between them at will",
    "side_by_side": "a photo and its altered version side by side",
    "single": "one image",
}


def describe_procedure(
    settings: Settings, question: TrialQuestion, observers: pd.DataFrame, excluded: Collection[Hashable]
) -> list[str]:
    """What a session was like, who saw what, and what became of each arm's observers."""
    return [*_trials(settings, question), *_design(settings), *_arms(settings, observers, excluded)]


def describe_sample(analysed: pd.DataFrame, settings: Settings) -> tuple[dict[str, dict[str, int]], list[str]]:
    """Counts of the answers to multiple-choice questions, and a phrase for each typed number, such as age."""
    asked = {f"before_{each.name}": each for each in settings.questionnaire.before}
    asked |= {f"answer_{each.name}": each for each in settings.questionnaire.questions}
    counts, numbers = {}, []
    for column, given in analysed.filter(regex="^(answer|before)_").dropna(axis="columns", how="all").items():
        question, name = asked.get(column), column.removeprefix("answer_")
        if isinstance(question, Number) and pd.api.types.is_numeric_dtype(given):
            spread = f", SD = {given.std():.1f}" if given.count() > 1 else ""
            numbers.append(f"{name.replace('_', ' ')} (M = {given.mean():.1f}{spread}, n = {given.count():,})")
        elif isinstance(question, Choice) or not pd.api.types.is_numeric_dtype(given):
            counts[name] = given.astype(object).fillna("no answer").astype(str).value_counts().sort_index().to_dict()
    return counts, numbers


def _trials(settings: Settings, question: TrialQuestion) -> Iterator[str]:
    protocol = settings.protocol
    shown = "two versions of one original" if settings.design.compare_within else _DISPLAYS.get(protocol.display)
    least = f" for at least {protocol.least_seconds:g} s" if protocol.least_seconds else ""
    others = f", one of {len(protocol.asked)} questions" if len(protocol.asked) > 1 else ""
    yield (
        f"In each of {counted(protocol.trials, 'trial')}, observers saw {shown or 'an item'}{least}, and answered "
        f"“{question.text}” (a {question.response}{others})."
    )
    first = {"unrated example": protocol.calibration_pairs, "practice item": len(protocol.practice_items)}
    among = {"attention check": protocol.attention_checks, "gold item": len(protocol.gold_items)}
    for extras, where in ((first, "before the trials"), (among, "among the trials")):
        if phrases := [counted(number, noun) for noun, number in extras.items() if number]:
            yield f"A session also had {joined(phrases)} {where}."


def _design(settings: Settings) -> Iterator[str]:
    design = settings.design
    if design.once_per:
        yield f"Repeats aside, no observer met the same {design.once_per} twice."
    if design.balance:
        yield f"Each observer got equally many items of each {' × '.join(design.balance)}, spread over the session."


def _arms(settings: Settings, observers: pd.DataFrame, excluded: Collection[Hashable]) -> Iterator[str]:
    if len(arms := settings.design.arms) < 2:
        return
    after = "consent and the first questionnaire" if settings.questionnaire.before else "consent"
    yield f"After {after}, observers were assigned to {len(arms)} arms by concealed random blocks."
    for arm in arms:
        own = observers[observers["arm"] == arm.name]
        yield (
            f"In the arm “{arm.name}”, {len(own):,} started, {(own['status'] == 'completed').sum():,} completed, and "
            f"{own.index.isin(list(excluded)).sum():,} of those were excluded."
        )
