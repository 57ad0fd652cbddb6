"""Each example design runs from `init` to a report with simulated observers, and in a browser."""

import shutil

import pandas as pd
import pytest

import retouchlab
from retouchlab_server.settings.examples import EXAMPLES
from tests.server.helpers import LAPTOP
from tests.server.visitor import Visitor, served_in_thread
from tests.toolkit.example_items import write_items
from tests.toolkit.seeding import seeded_draws


@pytest.fixture
def init(run, tmp_path):
    def init(design, *settings, n_sources=12):
        items, folder = write_items(tmp_path / "photos", design, n_sources), tmp_path / "study"
        options = [word for setting in settings for word in ("--set", setting)]
        made = run("init", folder, "--design", design, "--pairs", items, "--simulated", "--regions", "whole", *options)
        assert made.exit_code == 0, made.stderr
        return folder

    return init


@pytest.fixture
def rehearse(run, init, tmp_path):
    """Simulate, export and analyse. Returns the exported ratings and the analysis, which the export repeats."""

    def rehearse(design, *effects, quota):
        with seeded_draws():
            folder = init(design, f"ratings_per_pair={quota}")
            options = [word for effect in effects for word in ("--effect", effect)]
            assert run("simulate", folder, "--careless", 0, *options).exit_code == 0
        assert run("export", folder, "--out", tmp_path / "export").exit_code == 0
        result = run("analyze", folder, "--out", tmp_path / "report", "--json").json
        assert run("analyze", tmp_path / "export", "--json").json == result | {"files": {}}
        return pd.read_csv(tmp_path / "export" / "ratings.csv"), result

    return rehearse


def contrast(comparison, first, second):
    (found,) = (each for each in comparison["contrasts"] if {each["a"], each["b"]} == {first, second})
    return found["estimate"] * (1 if found["a"] == first else -1), found["se"], found["p_holm"]


def test_the_papers_design_is_the_default(init, run, tmp_path):
    folder = init("paper")
    run("init", tmp_path / "plain", "--pairs", tmp_path / "photos/items.csv", "--simulated", "--regions", "whole")
    written, plain = ((each / "study.toml").read_text("utf-8") for each in (folder, tmp_path / "plain"))
    assert written.startswith("# Kee and Farid's study") and written.endswith(plain)


def test_three_tools(rehearse, run, tmp_path, quick_training):
    ratings, result = rehearse("tools", "change:tool=liquify:+1.5", quota=6)
    firsts = ratings[(ratings["kind"] == "rating") & (ratings["question"] == "change")]
    assert not firsts.duplicated(["observer", "source"]).any()
    assert set(firsts.groupby(["observer", "tool"]).size()) == {4}
    assert set(firsts.groupby("item").size()) == {6}
    change, natural = (result["questions"][name] for name in ("change", "natural"))
    assert "(1|source)" in change["comparison"]["formula"].replace(" ", "").replace("content", "source")
    estimate, error, p = contrast(change["comparison"], "liquify", "brush")
    assert p < 0.05 and abs(estimate - 1.5) < 4 * error
    estimate, error, _ = contrast(natural["comparison"], "liquify", "brush")
    assert abs(estimate) < 4 * error
    assert "no observer met the same source twice" in change["methods"]

    assert run("analyze", tmp_path / "study", "--question", "Natural").exit_code == 0
    assert [path.parent.name for path in (tmp_path / "study").glob("analysis*/scores.csv")] == ["analysis-natural"]

    train = "train", tmp_path / "study", "--regions", "whole", "--json"
    assert "--question" in run(*train).stderr
    assert run(*train, "--question", "natural").json["n_pairs"] == 36
    assert "How natural" in (tmp_path / "study/model/model.json").read_text("utf-8")


def test_labels_between_arms(rehearse):
    ratings, result = rehearse("labels", "satisfaction:arm=label:+30", "appeal:arm=label:-1", quota=20)
    assert set(ratings.groupby(["arm", "item"]).size()) == {20}
    estimate, error, p = contrast(result["comparison"], "label", "control")
    assert p < 0.05 and abs(estimate + 1) < 4 * error + 0.1  # The ends of the scale cut a little off.
    estimate, error, p = contrast(result["outcomes"]["satisfaction"], "label", "control")
    assert p < 0.05 and abs(estimate - 30) < 4 * error
    assert "In the arm “label”, 20 started, 20 completed" in result["methods"]


def test_forced_choice(rehearse):
    ratings, result = rehearse("choice", "version=liquify:+2", quota=10)
    assert set(ratings.groupby(["first", "second"]).size()) == {5}
    assert len(result["contents"]) == 12
    assert max(result["scores"], key=lambda version: result["scores"][version]["score"]) == "liquify"


@pytest.mark.parametrize("design", ["acr", "dcr"])
def test_image_quality(rehearse, tmp_path, design):
    ratings, result = rehearse(design, quota=6)
    assert set(ratings[ratings["kind"] == "rating"].groupby("item").size()) == {6}
    assert (result["n_items"], "checks" in result["screening"]["unsupported"]) == (32, False)
    assert "paper" in result["screening"]["unsupported"]
    others = pd.read_csv(tmp_path / "export" / "other_presentations.csv")
    assert others["kind"].value_counts().to_dict() == {"practice": 12, "gold": 12}


def test_a_pilot_that_is_too_small_to_compare_is_still_analysed(init, run):
    folder = init("labels")
    with retouchlab.Study.open(folder) as study, served_in_thread(study) as url:
        study.simulate(observers=1, url=url, careless=0)
    assert "were not compared" in run("analyze", folder, "--json").json["warnings"][0]
    assert run("analyze", folder, "--by", "arm").exit_code == 2


def test_a_design_can_be_a_file_of_ones_own(run, tmp_path):
    own = shutil.copy(EXAMPLES["acr"], tmp_path / "mine.toml")
    items = write_items(tmp_path / "photos", "acr", 2)
    with retouchlab.Study.create(tmp_path / "study", items, design=own, settings={"title": "Mine"}) as study:
        assert (study.settings.title, study.settings.protocol.display) == ("Mine", "single")
    assert "Choose from acr, choice" in run("init", tmp_path / "other", "--design", "nope", "--pairs", items).stderr


@pytest.mark.parametrize("design", EXAMPLES)
def test_a_whole_session_in_a_browser_is_exported_as_it_was_entered(init, browser, tmp_path, design):
    settings = ["calibration_pairs=0", "repeated_pairs=0", *(["least_seconds=0"] if design == "labels" else [])]
    folder = init(design, *settings, n_sources=3 if design in ("tools", "labels") else 2)
    with (
        retouchlab.Study.open(folder) as study,
        served_in_thread(study) as url,
        browser.new_context(viewport=LAPTOP) as context,
    ):
        page, entered, protocol = context.new_page(), [], study.settings.protocol
        page.set_default_timeout(90_000)
        visitor = Visitor(page)
        page.goto(f"{url}/?participant=ann")
        for control in ("#adult", "#agree", "#consent .primary"):
            page.click(control)
        if design == "labels":
            set_sliders(page, "#questionnaire-before", "Home", "End")
            page.click("#questionnaire-before .primary")
        page.click("#instructions button")
        for number in range(len(protocol.practice_items) + len(protocol.gold_items) + protocol.trials):
            is_practice = visitor.waits_at().startswith("Practice")
            given = [1 + (number + place) % 5 for place in range(len(protocol.asked))]
            keys = [["ArrowLeft", "ArrowRight"][number % 2]] if design == "choice" else map(str, given)
            visitor.press(*["Space"] * (protocol.display == "toggle"), *keys)
            if is_practice or len(given) > 1:
                page.click("#next")
            entered += [["first", "second"][number % 2]] if design == "choice" else given
        if design == "labels":
            set_sliders(page, "#questionnaire", "End", "Home")
        visitor.finish()
        study.export(tmp_path / "export")

    tables = [pd.read_csv(tmp_path / "export" / name) for name in ("ratings.csv", "other_presentations.csv")]
    rows = pd.concat([table for table in tables if len(table)]).sort_values("trial", kind="stable")
    if design == "choice":
        assert [row[side] for side, (_, row) in zip(entered, rows.iterrows(), strict=True)] == list(rows["chosen"])
    else:
        assert list(rows["rating"]) == entered
    if design == "labels":
        answers = pd.read_csv(tmp_path / "export" / "observers.csv").filter(regex="mood|satisfaction").iloc[0]
        assert answers.to_dict() == {
            **{"before_mood": 0, "before_satisfaction": 100},
            **{"answer_mood": 100, "answer_satisfaction": 0},
        }


def set_sliders(page, form, mood, satisfaction):
    for name, key in {"mood": mood, "satisfaction": satisfaction}.items():
        page.wait_for_selector(f"{form} [name={name}]").focus()
        page.keyboard.press(key)
