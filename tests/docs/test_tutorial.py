"""The tutorial, followed to the letter in an empty folder."""

import json
import re
from contextlib import chdir

import pandas as pd
import pytest

from tests.docs.following import follow
from tests.manual import DOCS

TUTORIAL = DOCS / "tutorial.md"


@pytest.fixture(scope="module")
def folder(tmp_path_factory, run):
    with chdir(folder := tmp_path_factory.mktemp("tutorial")):
        follow(TUTORIAL, run)
    return folder


def test_every_file_that_it_names_is_there(folder):
    paths = re.findall(r"`((?:demo|audit|rehearsal|my-study)/\S+)`", TUTORIAL.read_text("utf-8"))
    assert len(paths) >= 4
    assert [path for path in paths if not (folder / path).exists()] == []


def test_it_ends_in_a_paragraph_on_the_effect_that_was_put_in(folder):
    results = folder / "rehearsal/analysis"
    assert "rating ~ arm + (1|observer) + (1|item) + (1|item:arm)" in (results / "comparison.txt").read_text("utf-8")
    (contrast,) = pd.read_csv(results / "contrasts.csv").itertuples()
    assert (contrast.a, contrast.b) == ("control", "told")
    assert abs(contrast.estimate + 0.4) < 4.5 * contrast.se  # The server draws the arms afresh each time.


def test_the_demo_ends_in_a_model_and_a_report_that_say_simulated(folder):
    report = (folder / "demo/report.html").read_text("utf-8")
    assert "Simulated ratings." in report and "region models could not be had" not in report
    assert "<b>Found:</b> Eyes" in report and "rating ~ arm" in report
    assert all(source.startswith("data:") for source in re.findall(r'src="(.{5})', report))
    assert '"simulated": true' in json.dumps(json.loads((folder / "demo/model.json").read_text("utf-8")))
