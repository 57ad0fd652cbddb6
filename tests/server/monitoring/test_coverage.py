"""Coverage is what `analyze` will count, in `status` and on the dashboard."""

from collections import Counter
from dataclasses import replace

import pytest

import retouchlab
from retouchlab_server.monitoring.coverage import Coverage, Covered
from retouchlab_server.study.creation import create_study
from tests.server.helpers import SHORT, Participant, make_study, new_pairs
from tests.server.web.running import dashboard_text, take_part


def test_an_excluded_observer_leaves_pairs_short_and_a_replaced_one_who_is_kept_does_not(study, start, run):
    client = start(study)
    people = [take_part(client, f"person{number}", careless=number == 0) for number in range(6)]
    run("reopen", study.folder, people[1].observer)
    assert (
        run("status", study.folder, "--json").json["coverage"] == retouchlab.analyze(study.folder).scores["n"].to_dict()
    )
    for shown in (run("status", study.folder).stdout, dashboard_text(client, study)):
        assert "6 of 12" in shown


def test_each_arm_and_condition_is_counted(tmp_path, closing, start, run):
    pairs = [replace(pair, columns={"tool": "AB"[n % 2]}) for n, pair in enumerate(new_pairs(tmp_path / "photos", 8))]
    settings = {"calibration_pairs": 0, "repeated_pairs": 0, "trials": 4, "ratings_per_pair": 2, "balance": ["tool"]}
    settings["arms"] = [{"name": "told"}, {"name": "plain"}]
    study = closing(create_study(tmp_path / "study", pairs, simulated=True, settings=settings)[0])
    client = start(study)
    careless, *_ = [take_part(client, f"person{number}", careless=number == 0) for number in range(8)]
    kept = study.ratings().set_index("observer").drop(careless.observer)
    counts = Counter(zip(kept["arm"], kept["tool"], kept["item"], strict=True))
    complete = Counter((arm, tool) for (arm, tool, _), count in counts.items() if count == 2)
    groups = run("status", study.folder, "--json").json["conditions"]
    assert {(each["arm"], each["condition"]): each["at_quota"] for each in groups} == complete
    assert sorted(complete.values()) == [2, 2, 4, 4]
    for (arm, tool), count in complete.items():
        assert f"{arm}, {tool}: {count} of 4" in run("status", study.folder).stdout
        assert f"{arm} {tool} {count} of 4" in dashboard_text(client, study)


def test_a_retired_pair_is_marked_wherever_it_appears(sqlite_study, start, run):
    study, client = sqlite_study, start(sqlite_study)
    observer, item = take_part(client, "ann").observer, study.ratings()["item"][0]
    dashboard_text(client, study)
    run("retire", study.folder, item, "--reason", "Wrong <photo>")
    assert run("status", study.folder, "--json").json["retired"] == {item: "Wrong <photo>"}
    assert f"not analysed: {item}" in run("status", study.folder).stdout
    for page in ("", "pairs", f"session?observer={observer}", f"retire?item={item}"):
        assert f"{item} retired" in dashboard_text(client, study, page)
    assert "0 of 11 pairs" in dashboard_text(client, study)


@pytest.mark.parametrize("counts", [[], [3], [49, 50, 50, 51], range(0, 500, 3)])
def test_the_spread_is_short_and_never_mixes_the_complete_with_the_rest(counts):
    spread = Coverage("pair", 50, [Covered(("a",), None, None, count) for count in counts], {}).spread()
    assert len(spread) <= 8 and sum(size for _, size in spread) == len(counts)
    assert all(len({int(end) < 50 for end in band.split(" to ")}) == 1 for band, _ in spread)


def test_a_failed_check_excludes_alike_in_the_status_and_in_the_downloaded_zip(tmp_path, closing, start, run):
    study = closing(make_study(tmp_path / "study", **SHORT, attention_checks=1))
    take_part(client := start(study), "ann")
    bo = Participant(client, "bo").begin()
    bo.steps = [step | {"instructed_rating": 1 + step.get("instructed_rating", 0) % 5} for step in bo.steps]
    bo.complete()
    dashboard_text(client, study)
    (tmp_path / "data.zip").write_bytes(client.get("dashboard/export.zip").content)
    excluded = run("status", study.folder, "--json").json["excluded"]
    assert excluded == {bo.observer: ["failed attention checks: 1"]}
    assert list(run("analyze", tmp_path / "data.zip", "--json").json["excluded"]) == [bo.observer]
