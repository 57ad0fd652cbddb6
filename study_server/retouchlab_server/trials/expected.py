"""The answers that are expected of attention checks, practice items and gold items."""

from collections.abc import Mapping, Sequence
from random import Random

from retouchlab_inputs.errors import InputError
from retouchlab_server.trials.question import TrialQuestion

Expected = dict[str, list[float]]  # Each question's lowest and highest right answer.


def instructed_answers(questions: Sequence[TrialQuestion], rng: Random) -> Expected:
    """What an attention check asks for."""
    return {question.name: list(question.instruct(rng)) for question in questions}


def known_answers(
    questions: Sequence[TrialQuestion], item: str, columns: Mapping[str, str], shown: Sequence[str]
) -> Expected:
    """What an item's table says: `answer_NAME` for a question, or just `answer` for the first."""
    cells = {name.casefold(): text for name, text in columns.items() if text and text.strip()}
    expected = {}
    for question in questions:
        own = f"answer_{question.name}".casefold()
        column = "answer" if own not in cells and question is questions[0] else own
        if column in cells:
            try:
                expected[question.name] = list(question.known(cells[column], shown))
            except ValueError as wanted:
                raise InputError(f"The {column} of {item} is {cells[column]!r}. Write {wanted}.") from None
    if not expected:
        raise InputError(
            f"{item} is a practice or gold item, but has no known answer. Give it one in the table of items, in a "
            f"column called {' or '.join(['answer', *(f'answer_{question.name}' for question in questions)])}."
        )
    return expected


def passes(expected: Mapping[str, Sequence[float]], answers: Mapping[str, float]) -> bool:
    """Whether every answer that has a right range lies in it."""
    return all(low <= answers[name] <= high for name, (low, high) in expected.items())
