"""Effects to build into simulated answers, written as `[QUESTION:]COLUMN=LEVEL:AMOUNT`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from retouchlab_inputs.errors import InputError, listed
from retouchlab_server.allocation.catalogue import fold, plain
from retouchlab_server.questionnaires.questions import Grid, Number, Slider
from retouchlab_server.settings.tables import Settings

T = TypeVar("T")
FORM = re.compile(r"(?:\s*(\w+)\s*:)?([^=]+)=(.+):\s*([-+]?(?:\d+\.?\d*|\.\d+))\s*")
ARM = "arm"
# A lead of 1 JOD wins 75% of choices. This is that lead on the impression, given the noise in observers.py.
JOD = 0.135


@dataclass(frozen=True)
class Effect:
    """A shift in the answers to one question, for one level of a column."""

    outcome: str  # A trial's question, or `answer_NAME` for one of the last questionnaire.
    column: str
    level: str
    shift: float  # As a share of the question's range.

    def applies(self, outcome: str, conditions: Mapping[str, str]) -> bool:
        return outcome == self.outcome and conditions.get(self.column) == self.level


def conditions_of(columns: Mapping[str, str], arm: str | None) -> dict[str, str]:
    """An item's columns and its observer's arm, however they were typed."""
    return {plain(name): fold(text) for name, text in columns.items()} | ({ARM: fold(arm)} if arm else {})


def read_effects(texts: Iterable[str], settings: Settings, items: Sequence[Mapping[str, str]]) -> tuple[Effect, ...]:
    """The effects that some texts describe. `items` has each item's columns."""
    levels: dict[str, dict[str, str]] = {}
    for columns in (*items, *({ARM: arm.name} for arm in settings.design.arms)):
        for name, text in columns.items():
            if text:
                levels.setdefault(plain(name), {})[fold(text)] = text
    return tuple(_read(text, settings, levels) for text in texts)


def _read(text: str, settings: Settings, levels: dict[str, dict[str, str]]) -> Effect:
    if not (found := FORM.fullmatch(text.replace("−", "-"))):
        raise InputError(f"--effect {text} cannot be read. Write it like tool=B:+0.5, or mood:arm=label:-10.")
    name, column, level = (found[1] or "").casefold(), plain(found[2]), fold(found[3])
    _one_of(_one_of(levels, column, "column", text), level, f"level of {column}", text)
    units = {question.name: _unit(*question.limits, question.picks_image) for question in settings.protocol.asked}
    of_trials = set(units)
    for last in settings.questionnaire.questions:
        if isinstance(last, Number | Slider | Grid):
            units[f"answer_{last.name}"] = _unit(last.min, last.max, False)
    if not (name or of_trials):
        raise InputError(f"--effect {text} needs a question, since the trials ask none. Write it like mood:{text}.")
    outcomes = {outcome.casefold(): outcome for outcome in units}
    name = name or next(iter(outcomes))
    name = f"answer_{name}" if name not in outcomes and f"answer_{name}" in outcomes else name
    outcome = _one_of(outcomes, name, "question with numbers for answers", text)
    if outcome not in of_trials and not (column == ARM and settings.design.arms):
        raise InputError(f"--effect {text}: a questionnaire is answered once, so only an arm can change it.")
    within = settings.design.compare_within
    if outcome in of_trials and within and column in (ARM, plain(within)):
        raise InputError(f"--effect {text}: both items of a trial share their {column}. Name a column that differs.")
    return Effect(outcome, column, level, float(found[4]) * units[outcome])


def _unit(lowest: float, highest: float, picks_image: bool) -> float:
    return JOD if picks_image else 1 / (highest - lowest)


def _one_of(known: Mapping[str, T], key: str, what: str, text: str) -> T:
    if key not in known:
        others = f"It has {listed(known)}." if known else "It has none."
        raise InputError(f"--effect {text}: this study has no {what} called {key}. {others}")
    return known[key]
