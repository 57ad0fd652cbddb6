"""Publishing and topping up."""

import threading

import pytest

from tests.server.helpers import make_study
from tests.server.recruiting.labs import make_template


def test_launch_is_a_small_wave_and_top_up_brings_the_rest(any_lab):
    lab = any_lab(ratings_per_pair=25)
    lab.do("publish")
    assert lab.places() == 9
    assert "published already" in lab.recruit("publish", "--yes").stderr
    assert "room for 16" in lab.recruit("top-up", "--places", 17, "--yes").stderr
    assert [lab.do("top-up")["places"] for _ in range(2)] == [16, 0]
    assert lab.places() == 25


def test_excluded_observers_are_replaced_until_each_pair_has_its_quota(any_lab):
    lab = any_lab(ratings_per_pair=4).publish(4)
    lab.take_part(3), lab.take_part(careless=True)
    assert lab.recruit("sync", "--screen", "none", "--json").json["needed"] == 0
    assert (lab.sync()["needed"], lab.do("top-up")["places"], lab.do("top-up")["places"]) == (1, 1, 0)
    lab.take_part()
    assert lab.sync()["needed"] == 0
    assert set(lab.study.ratings().groupby("item").size()) == {5}


def test_an_edited_quota_is_quoted_at_once_and_bought_only_once_it_is_served(prolific_lab):
    lab = prolific_lab().publish(2)
    lab.edit(ratings_per_pair=5)
    assert lab.recruit("quote", "--json").json["places"] == 5
    assert "Restart the server" in lab.recruit("top-up", "--yes").stderr
    lab.serve()
    assert lab.do("top-up")["places"] == 3


def test_top_ups_stop_at_the_budget(prolific_lab):
    lab = prolific_lab(budget="23.99").publish(2)
    assert lab.do("top-up") == {"places": 3, "cost_minor": 1200, "listings": [lab.platform.study["id"]]}
    assert "GBP 3.99 of the budget is left" in lab.recruit("top-up", "--yes").stderr
    assert lab.platform.balance == 1_000_000 - 2000


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"reward": "1.49"}, "at least GBP 1.50"),
        ({"reward": "1.99", "currency": "usd"}, "workspace pays in GBP"),
        ({"currency": "EUR"}, "GBP or USD"),
        ({"currency": "USD", "prolific__project": "p"}, "workspace pays in GBP"),
        ({"reward": "1000", "prolific__project": "p"}, "Add funds"),
        ({"public_url": ""}, "Set recruiting.public_url"),
        ({"budget": "35.99"}, "budget"),
    ],
)
def test_publishing_is_refused_with_the_cause(prolific_lab, settings, problem):
    lab = prolific_lab(**settings)
    outcome = lab.recruit("publish", "--yes")
    assert outcome.exit_code == 2 and problem in outcome.stderr
    assert lab.platform.studies == {}


def test_a_simulated_study_is_never_offered(link_lab, tmp_path):
    lab = link_lab()
    lab.folder = make_template(tmp_path / "simulated", simulated=True)
    assert "simulated observers" in lab.recruit("link").stderr


def test_the_public_address_must_serve_this_study_as_it_is_set_up(prolific_lab, tmp_path):
    lab = prolific_lab()
    lab.go_down()
    assert "status 502" in lab.recruit("publish", "--yes").stderr
    with make_study(tmp_path / "other") as other:
        lab.serve(other)
        assert "another study" in lab.recruit("publish", "--yes").stderr
    lab.edit(platform="link")
    lab.serve()
    lab.edit(platform="prolific")
    assert "Restart the server" in lab.recruit("publish", "--yes").stderr
    lab.serve()
    lab.recruit("pause")
    assert "is paused" in lab.recruit("publish", "--yes").stderr
    assert lab.platform.studies == {}


@pytest.mark.parametrize("command", ["publish", "top-up"])
@pytest.mark.parametrize("after", [False, True])
def test_an_order_without_an_answer_is_never_placed_twice(any_lab, command, after):
    lab = any_lab(ratings_per_pair=5)
    if command == "top-up":
        lab.publish(2)
    lab.platform.fail(lab.operations[command], "drop", after=after)
    assert "recruit sync" in lab.recruit(command, "--yes").stderr
    lab.recruit(command, "--yes")
    assert lab.platform.calls[lab.operations[command]] == 1
    assert len(lab.sync()["unknown"]) == (not after)
    lab.recruit("resolve", "--all", "--not-paid", "--yes")
    lab.recruit(command, "--yes")
    assert lab.places() == 5 and len(lab.sync()["listings"]) == 1


def test_two_top_ups_at_once_buy_once(mturk_lab):
    lab = mturk_lab(ratings_per_pair=30).publish()
    lab.platform.gather("GetAccountBalance", threading.Barrier(2))
    for process in [lab.spawn("top-up") for _ in range(2)]:
        process.join(120)
    assert lab.places() == 30


def test_a_stopped_listing_does_not_come_back_with_its_unused_places(prolific_lab):
    lab = prolific_lab().publish()
    lab.take_part(2)
    lab.recruit("stop"), lab.recruit("resume")
    assert lab.sync()["committed_minor"] == 800
    lab.do("top-up", "--places", 1)
    assert [(each["status"], each["total_available_places"]) for each in lab.platform.studies.values()] == [
        ("COMPLETED", 9),
        ("ACTIVE", 1),
    ]


@pytest.mark.parametrize("change", ["settings", "records"])
def test_nothing_is_bought_on_what_changed_while_the_question_was_open(prolific_lab, monkeypatch, change):
    lab = prolific_lab().publish(2)
    [late] = lab.take_part(submit=False)

    def think(*question, **options):
        if change == "settings":
            lab.edit(ratings_per_pair=3)
        else:
            late["status"] = "TIMED-OUT"
            lab.take_part(submit=False)[0]["status"] = "TIMED-OUT"

    monkeypatch.setattr("retouchlab.commands.recruit.offers.confirm", think)
    assert lab.recruit("top-up").exit_code == 2 and lab.places() == 2


@pytest.mark.parametrize("has_returned", [False, True])
def test_someone_who_refuses_consent_is_replaced(prolific_lab, has_returned):
    lab = prolific_lab(first_wave=3, budget="100").publish(3)
    lab.take_part(2)
    refuser = lab.platform.accept()
    lab.platform.submit(refuser, lab.platform.study["completion_codes"][1]["code"])
    if has_returned:
        refuser["status"] = "RETURNED"
    lab.do("sync", "--top-up"), lab.do("sync", "--top-up")
    assert (lab.places(), lab.platform.places_to_come()) == (4, 1)
    lab.take_part()
    lab.do("sync", "--top-up")
    assert lab.platform.places_to_come() == 9


def test_the_currency_is_the_workspaces_with_no_project_set(prolific_lab):
    lab = prolific_lab(currency="USD")
    assert lab.recruit("quote", "--json").json["currency"] == "GBP"
    assert "workspace pays in GBP" in lab.recruit("publish", "--yes").stderr
    lab.edit(currency="GBP")
    lab.platform.other_workspaces = {"abroad": "USD"}
    assert "recruiting.prolific.project" in lab.recruit("publish", "--yes").stderr
    lab.platform.currency = "USD"
    lab.edit(currency="USD", reward="1.99")
    assert "at least USD 2.00" in lab.recruit("publish", "--yes").stderr
    assert lab.places() == 0


def test_a_running_study_reports_the_currency_that_is_spent(prolific_lab):
    lab = prolific_lab().publish()
    lab.take_part()
    lab.edit(currency="USD")
    assert "GBP 4.00" in lab.recruit("approve", "--yes").stdout
    assert "GBP 36.00" in lab.recruit("sync").stdout
