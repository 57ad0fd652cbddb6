"""A session's answers as the columns of a table, whatever has become of their questions since."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from retouchlab_server.questionnaires.questions import FREE_TEXT, Column, Question

CHANGED = "A question that has since been changed or removed."


def answer_columns(prefix: str, questions: Sequence[Question], answers: Mapping[str, Any]) -> list[Column]:
    """A column for all that is asked, and for any stored answer that no longer fits a question."""
    columns: dict[str, Column] = {}
    others = dict(answers)
    for question in questions:
        answer = others.pop(question.name) if question.accepts(others.get(question.name)) else None
        columns |= {column.name: column for column in question.columns(answer)}
    for name, answer in others.items():
        for column in _plain_columns(name, answer):
            columns[column.name] = replace(column, meaning=columns.get(column.name, column).meaning)
    return [replace(column, name=prefix + column.name) for column in columns.values()]


def is_free_text(answer: Any) -> bool:
    """Free text is marked where it is stored, so that no change of the settings can make it public."""
    return isinstance(answer, dict) and FREE_TEXT in answer


def with_free_text_changed(answers: Mapping[str, Any], change: Callable[[str], str]) -> dict[str, Any]:
    """The same answers, with each free text passed through a function."""
    return {name: {FREE_TEXT: change(one[FREE_TEXT])} if is_free_text(one) else one for name, one in answers.items()}


def _plain_columns(name: str, answer: Any) -> Iterator[Column]:
    if is_free_text(answer):
        yield Column(name, CHANGED, answer[FREE_TEXT], is_free_text=True)
    elif isinstance(answer, dict | list):
        parts = answer if isinstance(answer, dict) else dict.fromkeys(answer, 1)
        yield from (Column(f"{name}_{part}", CHANGED, value) for part, value in parts.items())
    else:
        yield Column(name, CHANGED, answer)
