"""Any report's figures as files."""

from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

import retouchlab
from retouchlab import InputError


@pytest.mark.parametrize(
    ("command", "name", "label", "column"),
    [
        ("analyze ratings.csv", "analyze-items", "Items, in order of score", "score"),
        ("plan", "plan-targets", "Cost", "cost"),
        ("train fresh.csv", "train-held-out", "Predicted rating", "prediction"),
        ("evaluate fresh.csv --model model", "evaluate-model-*", "Predicted rating", "prediction"),
        ("measure before.png after.png --regions whole", "measure-picture", "Before, aligned", "gain"),
        ("patterns stripes.npy", "patterns-picture", "Input", "wavelength"),
    ],
)
def test_every_figure_is_saved_with_its_text_and_its_numbers(run, samples, command, name, label, column):
    assert run(*command.split(), "--out", "out", "--figures", "SVG", "--json").exit_code == 0
    (picture,) = Path("out/figures").glob(f"{name}.svg")
    assert label in ElementTree.parse(picture).getroot().itertext()
    assert pd.read_csv(picture.with_suffix(".csv"))[column].notna().any()
    for page in Path("out").glob("*.html"):
        assert page.read_text().count("data:image/png") == len([*Path("out/figures").glob("*.svg")])


def test_a_pdf_holds_its_fonts_and_the_numbers_are_the_results(samples):
    result = retouchlab.train("fresh.csv", out="out", figures="pdf")
    content = (result.files["figures"] / "train-held-out.pdf").read_bytes()
    assert b"/FontFile2" in content and b"/Type3" not in content
    numbers = pd.read_csv("out/figures/train-held-out.csv")
    assert numbers["prediction"].to_numpy() == pytest.approx(result.result.predictions)
    assert numbers["simulated"].all()


def test_a_later_run_removes_earlier_figures_but_never_an_edited_one(samples):
    plan = retouchlab.plan()
    plan.save("out", figures="svg")
    plan.save("out", figures="pdf")
    assert {path.suffix for path in Path("out/figures").iterdir()} == {".pdf", ".csv", ".json"}
    plan.save("out")
    assert not Path("out/figures").exists()

    plan.save("out", figures="svg")
    (edited := Path("out/figures/plan-targets.svg")).write_text("my own labels")
    plan.save("out")
    with pytest.raises(InputError, match="has been edited"):
        plan.save("out", figures="svg")
    assert edited.read_text() == "my own labels"


def test_figures_that_cannot_be_saved_are_refused(samples):
    with pytest.raises(InputError, match="--figures cannot apply, because there is no --out"):
        retouchlab.analyze("ratings.csv", figures="svg")
    with pytest.raises(InputError, match="must be svg or pdf"):
        retouchlab.analyze("ratings.csv", out="out", figures="eps")
    with pytest.raises(InputError, match="has no figure"):
        retouchlab.measure("pairs.csv", out="out", figures="svg")
    assert not Path("out").exists()
