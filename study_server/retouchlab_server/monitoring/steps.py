"""One session's steps, as the dashboard shows them."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement
from sqlalchemy.orm import Session

from retouchlab_server.settings.tables import Settings
from retouchlab_server.storage.models import Kind, Pair, Response, Step
from retouchlab_server.study.answers import SIDES, AnswerTable, Shown, in_order
from retouchlab_server.study.summaries import TRIAL
from retouchlab_server.trials.display import Display
from retouchlab_server.trials.question import TrialQuestion


@dataclass(frozen=True)
class StepTaken:
    """`answers` are in words, by question. `on_screen` has the start, end and name of each image's turn."""

    trial: int
    kind: str
    items: tuple[str, ...]
    answers: dict[str, str]
    recorded: dict[str, Any]
    response_ms: float
    focus_losses: int
    on_screen: list[tuple[float, float, str]]


def steps_taken(db: Session, settings: Settings, which: ColumnElement[bool]) -> list[StepTaken]:
    """The stored steps of a session, in order."""
    table, steps = AnswerTable(db, settings), []
    query = in_order(which, TRIAL, Pair.item, Step, Response).join(Pair, Pair.id == Step.pair_id)
    for trial, item, step, response in db.execute(query):
        shown = table.shown(step.pair_id, step.second_pair_id, step.before_first)
        asked = (question for question in settings.protocol.asked if question.name in response.answers)
        steps.append(
            StepTaken(
                trial=trial,
                kind=step.kind,
                items=(item,) if step.second_pair_id is None else shown,
                answers={question.name: _answer(question, step, response, shown) for question in asked},
                recorded=table.display.cells(response.trace),
                response_ms=response.response_ms,
                focus_losses=response.focus_losses,
                on_screen=_on_screen(table.display, response, shown),
            )
        )
    return steps


def _answer(question: TrialQuestion, step: Step, response: Response, shown: Shown) -> str:
    def in_words(answer: float) -> str:
        return ", ".join(str(value) for name, value in question.cells(answer, shown).items() if name not in SIDES)

    given = in_words(response.answers[question.name])
    if not step.expected or question.name not in step.expected:
        return given
    right = " to ".join(dict.fromkeys(map(in_words, step.expected[question.name])))
    return f"{given} ({'asked for' if step.kind == Kind.CHECK else 'expected'} {right})"


def _on_screen(display: Display, response: Response, shown: Shown) -> list[tuple[float, float, str]]:
    """An event that has a time and an image changes what is on the screen."""
    events = (dict(zip(display.event_columns, row, strict=True)) for row in display.event_rows(response.trace, shown))
    changes = [(event["time_ms"], event["shown"]) for event in events if {"time_ms", "shown"} <= event.keys()]
    turns = [(0, shown[0] if changes else ""), *changes]
    ends = [*(time for time, _ in changes), response.response_ms]
    return [(start, end, name) for (start, name), end in zip(turns, ends, strict=True)]
