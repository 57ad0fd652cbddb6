"""What the analysis of choices gives."""

from dataclasses import asdict, dataclass
from typing import Any

from retouchlab_analysis.choices import reproduction, wording
from retouchlab_analysis.choices.findings import Findings
from retouchlab_analysis.estimate import Estimate
from retouchlab_inputs.errors import counted


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ChoiceAnalysis(Findings):
    """The `Findings`, with their `headline`, `warnings`, a `paragraph` for a paper and `r_code` to check them."""

    headline = property(wording.answer)
    warnings = property(wording.warnings)
    paragraph = property(wording.paragraph)
    r_code = property(reproduction.r_code)

    @property
    def checks(self) -> list[str]:
        """Split-half reliability and side bias in sentences, or why there are none."""
        return [*wording.checks(self), *wording.absences(self)]

    @property
    def counts(self) -> str:
        """How many choices, items and observers there are."""
        return (
            f"{counted(self.n_choices, 'choice')} among {counted(self.n_items, 'item')} by "
            f"{counted(self.n_observers, 'observer')}: {len(self.excluded):,} excluded, "
            f"{len(self.flagged):,} flagged but kept."
        )

    def __repr__(self) -> str:
        return f"<{self.counts} {self.headline[:400]}>"

    def to_dict(self) -> dict[str, Any]:
        """What ``analyze --json`` prints."""
        return {
            "headline": self.headline,
            **{name: getattr(self, name) for name in ("n_choices", "n_items", "n_observers")},
            "scores": self.scores.to_dict("index"),
            "contents": {name: rows.to_dict("index") for name, rows in self.contents.items()},
            "differences": self.differences.to_dict("records"),
            "split_half": {kind: _plain(figure) for kind, figure in self.reliability.items()},
            "side_bias": self.side_bias and _plain(self.side_bias),
            "unavailable": self.unavailable,
            "screen": self.screen,
            "excluded": self.excluded,
            "flagged": self.flagged,
            "left_out": [asdict(each) for each in self.left_out],
            **{name: getattr(self, name) for name in ("paragraph", "r_code", "notes", "warnings", "simulated")},
        }


def _plain(figure: Estimate) -> dict[str, float]:
    return {name: value for name, value in asdict(figure).items() if value is not None}
