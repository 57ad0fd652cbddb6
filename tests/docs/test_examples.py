"""The how-tos on analysing, measuring and training are followed whole. On other pages, what can be run is."""

import shutil

import pandas as pd
import pytest
from PIL import Image

from retouchlab.demo.photos import make_pairs
from retouchlab.demo.portraits import bundled_portraits
from tests.docs.following import follow
from tests.manual import DOCS, PAGES, blocks, commands

HOW_TOS = "auditing", "other-ratings", "python", "training"


@pytest.fixture(scope="module")
def desk(tmp_path_factory, run, quick_training):
    """The files that the examples name: two small simulated studies, their photos, a model and some tables."""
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
    rated = pd.read_csv(desk / "second-study-photos/pairs.csv")
    rated[["before", "after"]] = "second-study-photos/" + rated[["before", "after"]]
    rated[["item", "before", "after"]].assign(rating=[each.settings.opinion for each in pairs]).to_csv(
        desk / "rated.csv", index=False
    )
    rated[["item"]].assign(lpips=rated["smoothing"] + rated["liquify"]).to_csv(desk / "mine.csv", index=False)
    assert run("train", desk / "my-study").exit_code == 0
    return desk


@pytest.mark.parametrize("name", HOW_TOS)
def test_a_how_to_can_be_followed(name, desk, run, monkeypatch):
    monkeypatch.chdir(desk)
    # The network's own tests run the command that needs it.
    printed = follow(DOCS / "how-to" / f"{name}.md", run, lambda words: "learned" not in words)
    assert printed and all(printed.values())


def test_the_other_pages_examples_run(desk, run, monkeypatch):
    def is_runnable(words):
        is_offline = words[0] in ("analyze", "measure", "train", "score", "patterns") and "--cluster" not in words
        return is_offline and (desk / words[1]).exists()

    monkeypatch.chdir(desk)
    for page in PAGES:
        if page.parent.name != "how-to" and page.stem != "tutorial":
            printed = follow(page, run, is_runnable)
            assert len(printed) == len(blocks(page, "python")) + sum(map(is_runnable, commands(page)))
