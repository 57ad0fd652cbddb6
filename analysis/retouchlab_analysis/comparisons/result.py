"""A comparison: its numbers, and the words for them."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from retouchlab_analysis.comparisons.answer import answer
from retouchlab_analysis.comparisons.findings import Findings
from retouchlab_analysis.comparisons.paragraph import results_paragraph
from retouchlab_analysis.comparisons.reproduction import r_code

_TABLES = ("tests", "means", "contrasts", "marginal_means", "marginal_contrasts", "trends", "variances")
_PLAIN = (
    *("answer", "by", "content", "smallest_effect", "formula", "varies", "singular", "empty_cells", "unsampled"),
    *("notes", "warnings", "paragraph", "r_code"),
)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Findings):
    """The result of `compare`: the `answer`, and the `tests`, `means`, `contrasts` and `variances` behind it."""

    @property
    def answer(self) -> str:
        """What was found, in a sentence or two."""
        return answer(self)

    @property
    def paragraph(self) -> str:
        """A paragraph for a paper's results section, in APA style."""
        return results_paragraph(self)

    @property
    def r_code(self) -> str:
        """The lines of R that give the same numbers from the saved ratings."""
        return r_code(self)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that apply to this design, by name."""
        return {name: getattr(self, name) for name in _TABLES if len(getattr(self, name))}

    def __repr__(self) -> str:
        return f"<Comparison by {' and '.join(self.by)}: {self.answer}>"

    def to_dict(self) -> dict[str, Any]:
        """The result as plain values: ``comparison`` in what ``analyze --json`` prints."""
        tables = {name: getattr(self, name) for name in _TABLES}
        return {
            **{name: getattr(self, name) for name in _PLAIN},
            "n_ratings": len(self.ratings),
            **{name: t.astype(object).where(t.notna(), None).to_dict("records") for name, t in tables.items()},
            "variance": dict(zip(self.variances["term"], self.variances["variance"], strict=True)),
        }
