"""What the results of all workflows share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from retouchlab.reports.figures import saving_figures

if TYPE_CHECKING:
    from retouchlab_analysis import Outcomes

PathName = str | PathLike[str]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(ABC):
    """A workflow's result is one of a library's, which can also save and show itself.

    The methods that draw import their reports when called, because Matplotlib takes a second to load.
    """

    command: ClassVar[str]
    """The command that gives such a result. Its figures' files are named after it."""
    files: Mapping[str, Path] = field(default_factory=dict)
    """What the option `out` wrote."""

    @classmethod
    def of(cls, found: Any, **more: Any) -> Self:
        """Extend a library's result."""
        return cls(**{each.name: getattr(found, each.name) for each in fields(found) if each.init}, **more)

    def saved_to(self, out: PathName | None, figures: str | None = None) -> Self:
        """The result with its `files`, if the option `out` was given."""
        return self if out is None else replace(self, files=self.save(out, figures=figures))

    def save(self, folder: PathName, figures: str | None = None) -> dict[str, Path]:
        """Write what the command's `--out` does, and say where each file is.

        With `figures`, "svg" or "pdf", each figure is saved too, with its numbers as CSV.
        """
        simulated = getattr(self, "simulated", False)
        with saving_figures(Path(folder), self.command, figures, simulated=simulated) as drawn:
            files = self._write(Path(folder))
        return files | drawn

    @abstractmethod
    def _write(self, folder: Path) -> dict[str, Path]:
        """Write the result's own files."""

    @abstractmethod
    def _repr_html_(self) -> str:
        """The main tables and plots, for a notebook."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SourceResult(Result):
    """An analysis of observers' answers. A `source` that is a study is told where it is saved, for withdrawals."""

    command = "analyze"
    source: Path
    outcomes: "Outcomes | None" = None
    """The arms of a study, compared by the answers to its questionnaire."""

    def to_dict(self) -> dict[str, Any]:
        """What ``analyze --json`` prints."""
        return self._own_values() | (self.outcomes.to_dict() if self.outcomes else {})

    def save(self, folder: PathName, figures: str | None = None) -> dict[str, Path]:
        """Write the report and the tables, and with `figures`, "svg" or "pdf", each figure and its numbers."""
        try:
            return super().save(folder, figures)
        finally:
            if self.source.is_dir():
                from retouchlab_server.study import is_study
                from retouchlab_server.study.removal.sweeping import note_analysis

                if is_study(self.source):
                    note_analysis(self.source, Path(folder))

    def _repr_html_(self) -> str:
        from retouchlab.reports.notebook.outcomes import outcomes_view

        return outcomes_view(self.outcomes) + self._own_view()

    @abstractmethod
    def _own_values(self) -> dict[str, Any]:
        """All but the `outcomes`, as plain values."""

    @abstractmethod
    def _own_view(self) -> str:
        """All but the `outcomes`, for a notebook."""
