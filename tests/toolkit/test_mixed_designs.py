"""Designs that combine several features, with columns and arms that are awkwardly named."""

import shutil

import pandas as pd
import pytest

import retouchlab
from tests.server.visitor import served_in_thread
from tests.toolkit.example_items import write_items


def simulated(folder, design, items, effect=(), careless=0.0, **settings):
    with retouchlab.Study.create(
        folder / "study", items, design=design, settings=settings, simulated=True, regions="whole"
    ) as study:
        with served_in_thread(study) as url:
            study.simulate(url=url, careless=careless, effect=effect)
        return study.folder


def items_of(folder, design, n_sources):
    """The originals are in the column `group`."""
    path = write_items(folder / "photos", design, n_sources)
    return path, pd.read_csv(path).rename(columns={"source": "Group"})


@pytest.fixture(scope="module")
def arms_by_tool(tmp_path_factory):
    folder = tmp_path_factory.mktemp("arms")
    path, items = items_of(folder, "tools", 6)
    items.assign(tool=items["tool"].replace("brush", "NA"), item_tool=items["item"]).to_csv(path, index=False)
    arms = [{"name": name} for name in "123"]
    return simulated(folder, "tools", path, once_per="group", arms=arms, ratings_per_pair=2)


@pytest.fixture(scope="module")
def analysis(arms_by_tool):
    return retouchlab.analyze(arms_by_tool, question="change")


def test_the_designs_own_columns_and_levels_are_compared(analysis):
    comparison = analysis.comparison
    assert (comparison.by, comparison.content) == (("arm", "tool"), "group")
    assert {*comparison.marginal_means["level"]} == {"1", "2", "3", "NA", "filter", "liquify"}


def test_a_plan_has_no_longer_sessions_than_once_per_allows(analysis):
    assert retouchlab.plan(analysis).assumptions.per_observer == 6
    assert retouchlab.plan(analysis, items=36).assumptions.per_observer == 12
    assert retouchlab.plan(analysis, per_observer=18).assumptions.per_observer == 18


def test_a_plan_for_power_gives_an_observer_one_version_of_each_original(tmp_path):
    arms = [{"name": "mild", "where": {"tool": ["brush", "filter"]}}, {"name": "harsh", "where": {"tool": "liquify"}}]
    items = write_items(tmp_path / "photos", "tools", 6)
    folder = simulated(tmp_path, "tools", items, arms=arms, balance=[], ratings_per_pair=3)
    planned = retouchlab.plan(folder, question="change", effect=2)
    assert (planned.basis.design.versions, planned.basis.design.session(24, 60)) == (2, 6)


def test_erasure_reaches_the_summary_of_several_questions(run, arms_by_tool, analysis, tmp_path):
    folder = shutil.copytree(arms_by_tool, tmp_path / "study")
    retouchlab.analyze(folder, out=folder / "analysis")
    assert run("erase", folder, analysis.observers.index[0], "--yes").exit_code == 0
    left = [path for path in (folder / "analysis").rglob("*") if path.is_file()]
    assert len(left) == 3 and all("was deleted" in path.read_text("utf-8") for path in left)


def test_those_who_choose_at_random_are_replaced_under_strict_screening(run, tmp_path):
    path, items = items_of(tmp_path, "choice", 8)
    items.to_csv(path, index=False)
    effects = ["version=liquify:+6", "version=filter:+3"]
    folder = simulated(tmp_path, "choice", path, effects, 0.3, compare_within="group", ratings_per_pair=16)
    found = retouchlab.analyze(folder, screen="strict")
    assert {*found.contents} == {*items["Group"]}
    assert {*run("reopen", folder, "--screen", "strict", "--json").json["reopened"]} == {*found.excluded} != set()


def test_a_retired_gold_item_counts_against_nobody(run, tmp_path):
    folder = simulated(tmp_path, "acr", write_items(tmp_path / "photos", "acr", 3), careless=1.0, ratings_per_pair=12)
    with retouchlab.Study.open(folder) as study:
        assert study.observers()["failed_checks"].any()
        assert run("retire", folder, *study.settings.protocol.gold_items, "--reason", "Unfair").exit_code == 0
        assert not study.observers()["failed_checks"].any()


def test_named_calibration_takes_the_place_of_an_examples(tmp_path):
    items, own = write_items(tmp_path / "photos", "tools", 4), {"calibration": "crop0-brush", "regions": "whole"}
    with retouchlab.Study.create(tmp_path / "study", items, design="tools", **own) as study:
        assert study.settings.protocol.calibration_items == ("crop0-brush",)
