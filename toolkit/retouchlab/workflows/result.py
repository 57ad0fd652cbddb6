"""What the results of all workflows share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

PathName = str | PathLike[str]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(ABC):
    """A workflow's result is one of a library's, which can also save and show itself.

    The methods that draw import their reports when called, because Matplotlib takes a second to load.
    """

    files: Mapping[str, Path] = field(default_factory=dict)
    """What the option `out` wrote."""

    @classmethod
    def of(cls, found: Any, **more: Any) -> Self:
        """Extend a library's result."""
        return cls(**{each.name: getattr(found, each.name) for each in fields(found) if each.init}, **more)

    def saved_to(self, out: PathName | None) -> Self:
        """The result with its `files`, if the option `out` was given."""
        return self if out is None else replace(self, files=self.save(out))

    @abstractmethod
    def save(self, folder: PathName) -> dict[str, Path]:
        """Write what the command's `--out` does, and say where each file is."""

    @abstractmethod
    def _repr_html_(self) -> str:
        """The main tables and plots, for a notebook."""
