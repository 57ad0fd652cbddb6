"""What a check can find."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple

from retouchlab_inputs.errors import counted

Level = Literal["stop", "warning", "unchecked", "passed"]


class Verdict(NamedTuple):
    level: Level
    message: str


def stop(message: str) -> Verdict:
    """Going on would lose data or participants."""
    return Verdict("stop", message)


def warning(message: str) -> Verdict:
    return Verdict("warning", message)


def unchecked(message: str) -> Verdict:
    return Verdict("unchecked", message)


def passed(message: str) -> Verdict:
    return Verdict("passed", message)


@dataclass(frozen=True)
class Finding:
    """The outcome of one check. Unless it passed, `message` names the cause and the cure."""

    check: str
    level: Level
    message: str


@dataclass(frozen=True, repr=False)
class Checkup:
    """All that `check` found, by the name of the check."""

    findings: dict[str, Finding]

    @property
    def ok(self) -> bool:
        """Whether nothing was found that would lose data or participants."""
        return not self.at("stop")

    @property
    def headline(self) -> str:
        """How many findings there are at each level."""
        return (
            f"{counted(len(self.at('stop')), 'stop')}, {counted(len(self.at('warning')), 'warning')}, "
            f"{len(self.at('unchecked'))} not checked, {len(self.at('passed'))} passed"
        )

    def at(self, level: Level) -> list[Finding]:
        """The findings at one level: "stop", "warning", "unchecked" or "passed"."""
        return [finding for finding in self.findings.values() if finding.level == level]

    def to_dict(self) -> dict[str, Any]:
        """What ``check --json`` prints."""
        return {"ok": self.ok, "findings": [asdict(finding) for finding in self.findings.values()]}

    def __repr__(self) -> str:
        return f"<Checkup: {self.headline}>"

    def _repr_html_(self) -> str:
        from retouchlab.reports.notebook.view import view

        def lines(level: Level, label: str) -> list[str]:
            return [f"{label} ({finding.check}): {finding.message}" for finding in self.at(level)]

        notes = lines("warning", "Warning") + lines("unchecked", "Not checked")
        return view(self.headline, notes, warnings=lines("stop", "Stop"))
