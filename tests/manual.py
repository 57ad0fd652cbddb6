"""The examples in the manual."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]


class Block(NamedTuple):
    """A fenced example. One with a title is a file that the reader saves under that name."""

    language: str
    title: str
    text: str

    @property
    def commands(self):
        lines = self.text.replace("\\\n", "").splitlines() if self.language == "sh" else []
        typed = (shlex.split(line.removeprefix("sudo "), comments=True) for line in lines)
        return [words[1:] for words in typed if words and Path(words[0]).name == "retouchlab"]


def examples(page):
    fence = r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```'
    return [Block(*found) for found in re.findall(fence, page.read_text("utf-8"), re.DOTALL | re.MULTILINE)]


def blocks(page, language):
    return [block.text for block in examples(page) if block.language == language]


def commands(page):
    return [words for block in examples(page) for words in block.commands]
