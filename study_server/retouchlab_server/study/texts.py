"""The Markdown texts that participants read."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.text import read_text
from retouchlab_server.locales.catalogues import TEXTS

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

    def placeholder_lines(self) -> list[int]:
        return [number for number, line in enumerate(self.markdown.splitlines(), start=1) if PLACEHOLDER.search(line)]


@dataclass(frozen=True)
class Texts:
    """The consent form, the instructions and the debrief."""

    consent: Text
    instructions: Text
    debrief: Text

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(*(Text.read(folder / TEXTS / f"{name}.md") for name in ("consent", "instructions", "debrief")))

    def placeholders(self) -> list[str]:
        """Each text that the researcher has yet to fill in, with its lines."""
        return [
            f"{text.path}, line {listed(lines)}"
            for text in (self.consent, self.instructions, self.debrief)
            if (lines := text.placeholder_lines())
        ]
