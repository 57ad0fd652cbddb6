"""Comparing a study's arms by the answers to its questionnaire."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from retouchlab.reports.analysis.files import write_outcomes_alone
from retouchlab.workflows.result import SourceResult
from retouchlab_analysis import Analysis, Outcomes, Question, compare_outcomes
from retouchlab_analysis.choices import ChoiceAnalysis
from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.options import refuse_options

if TYPE_CHECKING:
    from retouchlab_server.exporting.reading import Export
    from retouchlab_server.study import Study

_CHANGED = "This question was changed or added after launch. Check that everyone's answers mean the same."
_OWN_IMAGES = (
    "The arms saw different images. Each observer gives one score, so the test treats observers as a sample but not "
    "images: the result holds for these images, and others might give another."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OutcomesResult(SourceResult):
    """The `outcomes` of a study whose images were only viewed."""

    outcomes: Outcomes

    @property
    def simulated(self) -> bool:
        """Whether no person gave the answers."""
        return self.outcomes.simulated

    def __repr__(self) -> str:
        return repr(self.outcomes)

    def _write(self, folder: Path) -> dict[str, Path]:
        return write_outcomes_alone(self.outcomes, folder, self.source)

    def _own_values(self) -> dict[str, Any]:
        return {"simulated": self.simulated}

    def _own_view(self) -> str:
        return ""


@dataclass(frozen=True, eq=False)
class Questionnaire:
    """What a study with arms asked, of the questions that have numbers for answers, and what its `observers` said."""

    observers: pd.DataFrame
    questions: tuple[Question, ...]
    before: tuple[Question, ...]
    changed: set[str]
    notes: tuple[str, ...]
    simulated: bool

    @classmethod
    def of(cls, study: "Study | Export", outcome: str | None) -> Self | None:
        """With all outcomes, or the one named. None if the study has no arms, or nothing to compare them by."""
        arms, asked = study.settings.design.arms, study.settings.questionnaire
        questions = tuple(_scored(asked.questions))
        if len(arms) < 2 or not questions:
            reason = "the study lacks arms, or a question after the trials with numbers for answers"
            refuse_options(reason, outcome=outcome)
            return None
        notes = [_OWN_IMAGES] if any(arm.where != arms[0].where for arm in arms) else []
        if others := [each.name for each in asked.questions if each.name not in {one.name for one in questions}]:
            notes.append(f"Not compared, since their answers are not numbers: {listed(others)}.")
        observers = study.observers()
        in_order = pd.Categorical(observers["arm"], [arm.name for arm in arms], ordered=True)
        before = tuple(_scored(asked.before))
        found = cls(observers.assign(arm=in_order), questions, before, _changed(study), tuple(notes), study.simulated)
        return found if outcome is None else found.only(outcome)

    def only(self, name: str) -> Self:
        """With one outcome."""
        chosen = [each for each in self.questions if each.name == name]
        chosen = chosen or [each for each in self.questions if each.name.casefold() == name.casefold()]
        if len(chosen) != 1:
            names = listed((each.name for each in self.questions), 20)
            raise InputError(f"The questionnaire has no outcome '{name}'. Those with numbers for answers are {names}.")
        return replace(self, questions=tuple(chosen))

    def compared(self, analyses: Iterable[Analysis | ChoiceAnalysis], smallest_effect: float | None) -> Outcomes:
        """Leave out whoever was excluded from any of the `analyses` of their ratings."""
        if smallest_effect is not None and len({each.ends for each in self.questions}) > 1:
            names = listed((each.name for each in self.questions), 20)
            raise InputError(f"--smallest-effect is in points, and the scales of {names} differ. Add --outcome NAME.")
        excluded = {observer for analysis in analyses for observer in analysis.excluded}
        options: dict[str, Any] = {
            "excluded": excluded,
            "smallest_effect": smallest_effect,
            "simulated": self.simulated,
        }
        found = compare_outcomes(self.observers, self.questions, self.before, **options)
        screened = ["Screening by ratings comes after the arms are drawn. To see everyone, add --screen none."]
        compared = {
            name: replace(each, warnings=(_CHANGED, *each.warnings)) if name in self.changed else each
            for name, each in found.compared.items()
        }
        return replace(found, compared=compared, cautions=(*self.notes, *(screened if excluded else ())))


def analyze_viewed(folder: Path, asked: Questionnaire | None, smallest_effect: float | None) -> OutcomesResult:
    """Analyse a study that has no ratings."""
    if asked is None:
        raise InputError(
            f"The images of {folder} are only viewed, and it lacks arms to compare or a question with numbers for "
            "answers. `retouchlab export` gives the answers as a table."
        )
    outcomes = asked.compared((), smallest_effect)
    if not outcomes.compared:
        raise InputError(f"{folder} cannot be analysed yet. {' '.join(outcomes.warnings)}")
    return OutcomesResult(source=folder, outcomes=outcomes)


def _scored(questions: Sequence[Any]) -> Iterator[Question]:
    from retouchlab_server.questionnaires.questions import Choice, Grid, Number, Slider

    for each in questions:
        if isinstance(each, Grid):
            rows, turned = tuple(row.name for row in each.rows), tuple(row.name for row in each.rows if row.reversed)
            yield Question(each.name, (each.min, each.max), rows, turned, (each.text, *(row.text for row in each.rows)))
        elif isinstance(each, Number | Slider):
            yield Question(each.name, (each.min, each.max), wording=(each.text,))
        elif isinstance(each, Choice):
            values = pd.to_numeric(pd.Series(each.values), errors="coerce")
            if values.notna().all():
                yield Question(each.name, (float(values.min()), float(values.max())), wording=(each.text,))


def _changed(study: "Study | Export") -> set[str]:
    """The questions that are no longer as they were at launch. Unlike the protocol, they are not fixed then."""
    then, now = study.launch_settings.questionnaire, study.settings.questionnaire
    return {
        each.name
        for launched, asked in ((then.before, now.before), (then.questions, now.questions))
        for each in asked
        if each not in launched
    }
