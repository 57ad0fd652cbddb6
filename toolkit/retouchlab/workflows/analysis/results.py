"""The result of analysing the ratings of one question, or of several."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from retouchlab.reports.analysis.files import question_folders, write_analysis, write_questions
from retouchlab.reports.analysis.questions import side_by_side
from retouchlab.workflows.analysis.choices import ChoicesResult
from retouchlab.workflows.analysis.outcomes import OutcomesResult
from retouchlab.workflows.result import PathName, SourceResult
from retouchlab_analysis import Analysis, Ratings
from retouchlab_inputs.errors import InputError, listed


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AnalysisResult(SourceResult, Analysis):
    """The `headline`, other `reliability`, who was `excluded`, the `scores`, `methods` and any `comparison`."""

    ratings: Ratings | None = None
    """A table's ratings as they were read. A study's are in its export, where a withdrawal reaches them."""

    def _write(self, folder: Path) -> dict[str, Path]:
        return write_analysis(self, folder, self.source, self.ratings, self.outcomes)

    def _own_values(self) -> dict[str, Any]:
        return Analysis.to_dict(self)

    def _own_view(self) -> str:
        from retouchlab.reports.notebook.analysis import analysis_view

        return analysis_view(self)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class QuestionsResult(SourceResult):
    """Several `questions`, each with a result of its own, and a `table` of them side by side."""

    questions: dict[str, AnalysisResult | ChoicesResult]
    notes: tuple[str, ...]
    ratings: Ratings | None

    @property
    def table(self) -> pd.DataFrame:
        """A row for each question: its counts, and the figure to quote."""
        return side_by_side(self.questions)

    @property
    def simulated(self) -> bool:
        """Whether no person gave the answers."""
        return any(each.simulated for each in self.questions.values())

    def _own_values(self) -> dict[str, Any]:
        return {"notes": self.notes, "questions": {name: each.to_dict() for name, each in self.questions.items()}}

    def save(self, folder: PathName, figures: str | None = None) -> dict[str, Path]:
        """Write the questions side by side, and each one's whole analysis in a folder of its own."""
        files = super().save(folder, figures)
        for name, own in question_folders(self.questions, Path(folder)).items():
            result = self.questions[name]
            (replace(result, ratings=None) if isinstance(result, AnalysisResult) else result).save(own, figures)
        return files

    def _write(self, folder: Path) -> dict[str, Path]:
        return write_questions(self.questions, self.notes, folder, self.source, self.ratings, self.outcomes)

    def __repr__(self) -> str:
        figures = (f"{name[:30]}: {result.headline}"[:90] for name, result in self.questions.items())
        return f"<Analyses of {len(self.questions):,} questions. {listed(figures, 5)}>"

    def _own_view(self) -> str:
        from retouchlab.reports.notebook.analysis import questions_view

        return questions_view(self.questions, self.notes)


def one_question(result: AnalysisResult | ChoicesResult | QuestionsResult | OutcomesResult) -> AnalysisResult:
    """The result, for a job that takes the ratings of one question at a time."""
    if isinstance(result, ChoicesResult):
        raise InputError(f"{result.source} holds forced choices, but this needs ratings.")
    if isinstance(result, OutcomesResult):
        raise InputError(f"The images of {result.source} are only viewed, but this needs ratings.")
    if isinstance(result, QuestionsResult):
        names = listed(map(repr, result.questions), 20)
        raise InputError(f"{result.source} holds several questions. Name one of {names} with --question.")
    return result
