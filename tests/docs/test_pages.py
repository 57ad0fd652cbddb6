"""The manual's examples work, and its links lead somewhere."""

import re
import shutil

import pytest
import typer
from PIL import Image

from retouchlab.commands.app import app
from retouchlab.demo.photos import make_pairs
from retouchlab.demo.portraits import bundled_portraits
from tests.manual import PAGES, blocks, commands


@pytest.fixture(scope="module")
def desk(tmp_path_factory, run):
    """The files that the examples name: two small simulated studies, their photos, and a table of ratings."""
    desk = tmp_path_factory.mktemp("desk")
    for study, portrait in zip(["my-study", "second-study"], bundled_portraits(), strict=True):
        pairs = make_pairs(desk / f"{study}-photos", [portrait], 10, 0, lambda done, total: None)
        options = "--simulated", "--regions", "whole", "--set", "ratings_per_pair=8"
        assert run("init", desk / study, "--pairs", desk / f"{study}-photos/pairs.csv", *options).exit_code == 0
        assert run("simulate", desk / study).exit_code == 0
    for name, photo in {"before": pairs[0].before, "after": pairs[0].after, "photo": pairs[0].before}.items():
        Image.open(photo).save(desk / f"{name}.jpg", quality=95)
    (desk / "pairs.csv").write_text("before,after\nbefore.jpg,after.jpg\n")
    sides = [("a", "b"), ("b", "c"), ("c", "a")]
    choices = [f"{who},{one},{other},{(one, other)[who % 3 == 0]},portrait" for who in range(9) for one, other in sides]
    (desk / "choices.csv").write_text("\n".join(["observer,first,second,chosen,source", *choices]))
    assert run("export", desk / "my-study", "--out", desk / "export").exit_code == 0
    shutil.copy(desk / "export" / "ratings.csv", desk)
    return desk


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_examples_run(page, desk, monkeypatch, capsys):
    monkeypatch.chdir(desk)
    names = {}
    for block in blocks(page, "python"):
        exec(block, names)
        assert "print(" not in block or capsys.readouterr().out


def test_commands_that_need_no_server_or_platform_run(desk, run, monkeypatch):
    monkeypatch.chdir(desk)
    examples = dict.fromkeys(tuple(words) for page in PAGES for words in commands(page))
    here = {path.name for path in desk.iterdir()}
    offline = {"analyze", "measure", "train", "score", "patterns", "status", "export"}
    runnable = [
        words
        for words in examples
        if words[0] in offline and words[1] in here and not {"--cluster", "model.json"} & set(words)
    ]
    assert {words[0] for words in runnable} >= {"analyze", "measure", "train", "score", "patterns"}
    for words in sorted(runnable, key=lambda words: words[0] == "score"):
        result = run(*words)
        assert result.exit_code == 0, (words, result.stderr)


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
