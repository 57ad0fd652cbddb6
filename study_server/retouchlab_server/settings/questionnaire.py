"""The [questionnaire] table of study.toml."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, model_validator

from retouchlab_inputs.errors import listed
from retouchlab_inputs.settings_table import SettingsTable
from retouchlab_server.locales import N_
from retouchlab_server.questionnaires.columns import answer_columns
from retouchlab_server.questionnaires.questions import AnyQuestion, Choice, Column

USUAL_QUESTIONS = (
    {
        "name": "age",
        "text": N_("Your age"),
        "options": ("18-24", "25-34", "35-44", "45-54", "55-64", N_("65 or over")),
    },
    {
        "name": "gender",
        "text": N_("Your gender"),
        "options": (N_("Woman"), N_("Man"), N_("Non-binary"), N_("Another")),
    },
    {
        "name": "editing",
        "text": N_("How often do you edit photos?"),
        "options": (N_("Never"), N_("Sometimes"), N_("Often"), N_("For work")),
    },
)


class Questionnaire(SettingsTable):
    """Questions before and after the trials. docs/reference/questionnaires.md shows each kind."""

    comments: bool = Field(default=True, description="Offer a box for comments at the end.")
    before: tuple[AnyQuestion, ...] = Field(
        default=(), max_length=100, description="Asked after consent, before the instructions."
    )
    questions: tuple[AnyQuestion, ...] = Field(
        default=tuple(map(Choice.model_validate, USUAL_QUESTIONS)),
        max_length=100,
        description="Asked after the last trial. The name heads the exported column.",
    )

    def columns(self, before: Mapping[str, Any] | None, after: Mapping[str, Any]) -> list[Column]:
        """One session's stored answers, as `before_NAME` and `answer_NAME`."""
        return answer_columns("before_", self.before, before or {}) + answer_columns("answer_", self.questions, after)

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        for questions in (self.before, self.questions):
            names = Counter(question.name for question in questions)
            columns = Counter(column.name for question in questions for column in question.columns(None))
            if twice := [name for name, count in (names | columns).items() if count > 1]:
                raise ValueError(f"two questions or rows have the same name, {listed(twice)}; rename one")
        return self
