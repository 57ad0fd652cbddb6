"""A questionnaire's outcomes: their numbers, and the words for them."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from retouchlab_analysis.comparisons.estimates import holm
from retouchlab_analysis.comparisons.phrases import p_is
from retouchlab_analysis.outcomes import reproduction, wording
from retouchlab_analysis.outcomes.findings import OutcomeFindings
from retouchlab_inputs.errors import counted, listed


@dataclass(frozen=True, eq=False, repr=False)
class Outcome(OutcomeFindings):
    """One question: the `answer`, and the `tests`, `means`, `contrasts`, `scale` and `flow` behind it."""

    @property
    def answer(self) -> str:
        """What was found, in a sentence or two."""
        return wording.answer(self)

    @property
    def paragraph(self) -> str:
        """A paragraph for a paper's results section, in APA style."""
        return wording.results_paragraph(self)

    @property
    def r_code(self) -> str:
        """The lines of R that give the same numbers from the saved answers."""
        return "\n".join([*reproduction.OPENING, *reproduction.r_lines(self)])

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Its tables, by name."""
        tables = {
            "tests": self.tests,
            "means": self.means,
            "contrasts": self.contrasts,
            "flow": self.flow.reset_index(),
        }
        return tables | ({"rows": self.scale.rows} if self.scale else {})

    def __repr__(self) -> str:
        return f"<Outcome: {self.answer}>"

    def to_dict(self) -> dict[str, Any]:
        """The result as plain values."""
        plain = ("answer", "formula", "smallest_effect", "deviation", "correlation", "warnings", "paragraph", "r_code")
        scale = self.scale
        return {
            **{name: getattr(self, name) for name in plain},
            "question": asdict(self.question),
            "alpha": scale and {"value": scale.alpha, "low": scale.low, "high": scale.high},
            **{name: t.astype(object).where(t.notna(), None).to_dict("records") for name, t in self.tables.items()},
        }


@dataclass(frozen=True, eq=False, repr=False)
class Outcomes:
    """The result of `compare_outcomes`. Index it by a question's name for that `Outcome`."""

    compared: dict[str, Outcome]
    unavailable: dict[str, str]
    """Why each of the other questions could not be compared."""
    answers: pd.DataFrame
    """A row for each observer in an ``arm``, with their ``fate`` and, if they are kept, their answers as given."""
    unassigned: int
    """How many left before they were given an arm."""
    session_minutes: float | None
    """The median length of the kept observers' sessions."""
    simulated: bool
    cautions: tuple[str, ...] = ()
    """What the study's design means for all of them."""

    def __getitem__(self, name: str) -> Outcome:
        return self.compared[name]

    @property
    def p_holm(self) -> dict[str, float]:
        """Each outcome's p for the arms, with Holm's correction for the number of outcomes."""
        p = np.array([each.tests["p"].iloc[0] for each in self.compared.values()])
        return dict(zip(self.compared, holm(p).tolist(), strict=True))

    @property
    def notes(self) -> list[str]:
        """What bears on all of the outcomes."""
        return [*self._notes(), *self.cautions]

    @property
    def warnings(self) -> list[str]:
        """Those of every outcome, and why any is missing."""
        own = [f"{name}: {warning}" for name, each in self.compared.items() for warning in each.warnings]
        return own + [f"{name} is not compared. {reason}" for name, reason in self.unavailable.items()]

    @property
    def r_code(self) -> str:
        """The lines of R for all of them."""
        blocks = [reproduction.OPENING, *map(reproduction.r_lines, self.compared.values())]
        return "\n\n".join(map("\n".join, blocks))

    def __repr__(self) -> str:
        return f"<Outcomes by arm: {listed([each.answer for each in self.compared.values()] or ['none'], 2)}>"

    def to_dict(self) -> dict[str, Any]:
        """The result as plain values, as they are in what ``analyze --json`` prints."""
        corrected = self.p_holm
        return {
            "outcomes": {name: each.to_dict() | {"p_holm": corrected[name]} for name, each in self.compared.items()},
            "outcomes_unavailable": self.unavailable,
            "outcome_notes": self.notes,
            "left_before_an_arm": self.unassigned,
        }

    def _notes(self) -> Iterator[str]:
        if len(self.compared) > 1:
            corrected = "; ".join(f"{name}, {p_is(p)}" for name, p in self.p_holm.items())
            yield (
                f"Each outcome is tested by itself. Unless you named one beforehand as the main outcome, correct for "
                f"all {len(self.compared)}, which by Holm's method gives: {corrected}."
            )
        if self.unassigned:
            yield f"{counted(self.unassigned, 'other observer')} had no arm, having gone no further than the start."
