"""The Markdown texts that participants read."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from markupsafe import Markup

from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.text import read_text
from retouchlab_server.locales.catalogues import TEXTS
from retouchlab_server.settings.design import Arm

PLACEHOLDER = re.compile(r"\[\s*FILL IN\b", re.IGNORECASE)


@dataclass(frozen=True)
class Text:
    """One text, and the file that it came from."""

    path: Path
    markdown: str

    @classmethod
    def read(cls, path: Path) -> Self:
        markdown = read_text(path).rstrip()
        if not markdown:
            raise InputError(f"{path} is empty. Write what participants should read there.")
        return cls(path, markdown)

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.markdown.encode()).hexdigest()

    @cached_property
    def html(self) -> Markup:
        """Any HTML in the Markdown is escaped."""
        from markdown_it import MarkdownIt  # Slow to import, and most commands show no text.

        return Markup(MarkdownIt("commonmark", {"html": False}).enable("table").render(self.markdown))

    def placeholder_lines(self) -> list[int]:
        return [number for number, line in enumerate(self.markdown.splitlines(), start=1) if PLACEHOLDER.search(line)]


@dataclass(frozen=True)
class Texts:
    """The consent form, the instructions and the debrief. `arms` has the instructions of arms that have their own."""

    consent: Text
    instructions: Text
    debrief: Text
    arms: dict[str | None, Text]

    @classmethod
    def read(cls, folder: Path, arms: Sequence[Arm] = ()) -> Self:
        consent, instructions, debrief = (
            Text.read(folder / TEXTS / f"{name}.md") for name in ("consent", "instructions", "debrief")
        )
        own = (arm for arm in arms if arm.instructions)
        return cls(
            consent, instructions, debrief, {arm.name: Text.read(folder / TEXTS / arm.instructions) for arm in own}
        )

    def placeholders(self) -> list[str]:
        """Each text that the researcher has yet to fill in, with its lines."""
        return [
            f"{text.path}, line {listed(lines)}"
            for text in (self.consent, self.instructions, self.debrief, *self.arms.values())
            if (lines := text.placeholder_lines())
        ]


def draft_arm_instructions(folder: Path, arms: Sequence[Arm]) -> list[Path]:
    """Start each missing file of an arm's instructions from the study's own, and return those files."""
    paths = [folder / TEXTS / name for name in dict.fromkeys(arm.instructions for arm in arms) if name]
    missing = [path for path in paths if not path.exists()]
    for path in missing:
        general = Text.read(folder / TEXTS / "instructions.md").markdown
        path.write_text(f"[FILL IN: what only this arm is told]\n\n{general}\n", encoding="utf-8")
    return missing
