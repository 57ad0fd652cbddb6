"""The manual's reference is that of the code, and its links lead somewhere."""

import re
from importlib.metadata import version

import pytest
import typer
import yaml

from docs import generate
from retouchlab.commands.app import app
from tests.manual import PAGES, ROOT, commands


def test_the_reference_is_up_to_date():
    stale = [path.name for path, text in generate.pages().items() if path.read_text("utf-8") != text]
    assert not stale, "Run `make docs`."


def test_the_citation_and_the_changelog_name_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))["version"] == version("retouchlab")
    assert f"\n## {version('retouchlab')}" in (ROOT / "CHANGELOG.md").read_text("utf-8")


def test_the_manuals_index_leads_to_every_page():
    index = ROOT / "docs/README.md"
    listed = {(index.parent / target).resolve() for target in re.findall(r"\]\(([^)#]+)", index.read_text("utf-8"))}
    assert set(PAGES) - listed == {ROOT / "README.md", index}


def test_every_command_names_real_options():
    program = typer.main.get_command(app)
    for page in PAGES:
        for words in commands(page):
            command = program
            while hasattr(command, "commands"):
                command = command.commands[words.pop(0)]
            assert command.make_context(command.name, words).params, (page.name, words)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
