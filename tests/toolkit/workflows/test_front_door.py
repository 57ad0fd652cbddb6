"""`import retouchlab` does what the commands do."""

import inspect
import json
import subprocess
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
import typer
from bs4 import BeautifulSoup
from PIL import Image

import retouchlab
from retouchlab.commands.app import app
from retouchlab.commands.terminal import print_json

JOBS = {
    "analyze ratings.csv --screen strict --seed 3": lambda: retouchlab.analyze("ratings.csv", screen="strict", seed=3),
    "plan ratings.csv --items 200": lambda: retouchlab.plan("ratings.csv", items=200),
    "measure before.png after.png --regions whole --features extended": lambda: retouchlab.measure(
        "before.png", "after.png", regions="whole", features="extended"
    ),
    "measure pairs.csv --regions whole --no-cache": lambda: retouchlab.measure(
        "pairs.csv", regions="whole", cache=False
    ),
    "train fresh.csv --scale 1 5": lambda: retouchlab.train("fresh.csv", scale=(1, 5)),
    "evaluate fresh.csv --model model": lambda: retouchlab.evaluate("fresh.csv", model="model"),
    "score before.png after.png --model model": lambda: retouchlab.score("before.png", "after.png", model="model"),
    "score fresh.csv --model model --level 0.8": lambda: retouchlab.score("fresh.csv", model="model", level=0.8),
    "patterns stripes.npy": lambda: retouchlab.patterns("stripes.npy"),
}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*.*")}


@pytest.mark.parametrize("command", JOBS)
def test_a_function_gives_its_commands_numbers_and_files(run, samples, capsys, command):
    printed = run(*command.split(), "--out", "by-command", "--json").json
    files, settings = set(samples.rglob("*")), dict(matplotlib.rcParams)
    result = JOBS[command]()
    page = BeautifulSoup(result._repr_html_(), "html.parser")
    assert capsys.readouterr() == ("", "")
    assert set(samples.rglob("*")) == files
    assert dict(matplotlib.rcParams) == settings

    print_json(result.to_dict())
    returned = json.loads(capsys.readouterr().out)
    assert returned == {name: value for name, value in printed.items() if name not in ("files", "folder", "picture")}
    assert all(path.exists() for path in result.save("by-function").values())
    assert contents("by-function") == contents("by-command")
    assert len(repr(result)) < 600
    assert page.find(["table", "img"]) and not page.find("style")


@pytest.mark.parametrize("name", ["analyze", "plan", "measure", "train", "evaluate", "score", "patterns"])
def test_a_function_has_its_commands_options_and_defaults(name):
    options = {each.name: each for each in typer.main.get_command(app).commands[name].params if each.name != "as_json"}
    parameters = dict(inspect.signature(getattr(retouchlab, name)).parameters)
    assert set(parameters) - {"progress"} == set(options)
    for option in options.values():
        assert option.default is None or option.default == parameters[option.name].default, option.name


def test_importing_it_loads_no_heavy_library():
    code = "import sys, retouchlab; print(sorted(sys.modules.keys() & {'numpy', 'typer', 'pydantic', 'rich'}))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_a_data_frame_gives_what_its_file_does(samples):
    frame = {name: pd.read_csv(f"{name}.csv") for name in ("ratings", "fresh", "pairs")}
    assert retouchlab.analyze(frame["ratings"]).scores.equals(retouchlab.analyze("ratings.csv").scores)
    assert retouchlab.train(frame["fresh"]).model.checksum == retouchlab.train("fresh.csv").model.checksum
    measured = retouchlab.measure(frame["pairs"].set_index("item"), regions="whole")
    assert measured.statistics.equals(retouchlab.measure("photos", regions="whole").statistics)
    from_photos, from_statistics = (retouchlab.score(each, model="model").table for each in ("photos", measured.table))
    pd.testing.assert_frame_equal(from_statistics, from_photos)


@pytest.mark.parametrize(
    "convert",
    [
        lambda pixels: pixels,
        lambda pixels: pixels / 255,
        lambda pixels: pixels.astype(np.uint16) * 257,
        lambda pixels: np.dstack([pixels, np.full(pixels.shape[:2], 255, np.uint8)]),
    ],
)
def test_an_array_gives_what_its_file_does(samples, convert):
    arrays = [convert(np.array(Image.open(name))) for name in ("before.png", "after.png")]
    from_files = retouchlab.measure("before.png", "after.png", regions="whole")
    assert retouchlab.measure(*arrays, regions="whole").statistics == from_files.statistics


@pytest.mark.parametrize("pixels", [np.full((99, 99, 3), 200.0), np.zeros((3, 99, 99), np.uint8), [[1, 2]]])
def test_an_array_of_unknown_range_or_layout_is_refused(samples, pixels):
    with pytest.raises(retouchlab.InputError, match="The before photo"):
        retouchlab.measure(pixels, "after.png", regions="whole")


def test_results_feed_the_next_step(samples):
    assert retouchlab.plan(retouchlab.analyze("ratings.csv")).to_dict() == retouchlab.plan("ratings.csv").to_dict()
    training = retouchlab.train("statistics.csv")
    assert retouchlab.score("fresh.csv", model=training).table.equals(
        retouchlab.score("fresh.csv", model="model").table
    )
    assert list(retouchlab.evaluate("fresh.csv", model={"old": "model", "new": training}).results) == ["old", "new"]
    assert len(retouchlab.patterns(np.load("stripes.npy")).patterns) == 1


def test_one_value_stands_for_a_list_of_one():
    frame = pd.DataFrame({"observer": [*"aaabbbccc"], "item": [*"xyz"] * 3, "rating": [1, 5, 9, 2, 4, 99, 1, 6, 9]})
    for missing in (99, "99", [99]):
        assert retouchlab.analyze(frame, missing=missing, screen="none").scores["mean"]["z"] == 9


def test_users_text_stays_text_in_a_notebook():
    frame = pd.DataFrame({"observer": [*"aabbcc"], "item": ["<script>", "y"] * 3, "rating": [1, 5, 2, 4, 1, 4]})
    page = BeautifulSoup(retouchlab.analyze(frame)._repr_html_(), "html.parser")
    assert not page.find("script") and "<script>" in page.get_text()
