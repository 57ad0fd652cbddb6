"""What is particular to Mechanical Turk."""

import pytest
from botocore import exceptions

from retouchlab_server.recruiting.admission.base import Entrant
from retouchlab_server.recruiting.admission.choosing import admission_for
from retouchlab_server.recruiting.clients import mturk_api
from retouchlab_server.recruiting.platforms.mturk import MTurk
from retouchlab_server.settings.recruiting import MTurkSettings, RecruitingSettings


def admission(**mturk):
    return admission_for(RecruitingSettings(platform="mturk", mturk=mturk), "secret")


def test_places_go_in_hits_of_at_most_nine(mturk_lab):
    lab = mturk_lab(ratings_per_pair=25).publish(11)
    assert [hit["MaxAssignments"] for hit in lab.platform.hits.values()] == [9, 2]
    lab.do("top-up")
    assert [hit["MaxAssignments"] for hit in lab.platform.hits.values()] == [9, 9, 7]


def test_a_hit_carries_its_qualifications(mturk_lab):
    lab = mturk_lab(mturk__countries=["US", "CA"], mturk__masters=True, mturk__adult_content=True).publish()
    [hit] = lab.platform.hits.values()
    assert hit["Reward"] == "3.00" and "body image" in hit["Description"]
    assert {each.pop("QualificationTypeId"): each for each in hit["QualificationRequirements"]} == {
        "000000000000000000L0": {"Comparator": "GreaterThanOrEqualTo", "IntegerValues": [95]},
        "00000000000000000040": {"Comparator": "GreaterThanOrEqualTo", "IntegerValues": [100]},
        "00000000000000000071": {"Comparator": "In", "LocaleValues": [{"Country": "US"}, {"Country": "CA"}]},
        "00000000000000000060": {"Comparator": "EqualTo", "IntegerValues": [1], "ActionsGuarded": "PreviewAndAccept"},
        "2F1QJWKUDD8XADTFD2Q0G6UTO95ALH": {"Comparator": "Exists"},
    }


@pytest.mark.parametrize(
    ("reward", "masters", "cost"), [(1, False, 2), (12, False, 14), (13, False, 16), (300, True, 375)]
)
def test_the_fee_is_a_fifth_and_at_least_a_cent(reward, masters, cost):
    assert MTurk(admission(masters=masters)).cost(reward, 9) == 9 * cost


def test_the_sandbox_has_its_own_addresses():
    for sandbox, site, api in [(False, "www", "mturk-requester"), (True, "workersandbox", "mturk-requester-sandbox")]:
        way_out = admission(sandbox=sandbox).exit("completed", Entrant("A1", "B2", "C3"))
        assert way_out.form_action == f"https://{site}.mturk.com/mturk/externalSubmit"
        assert mturk_api.endpoint(MTurkSettings(sandbox=sandbox)) == f"https://{api}.us-east-1.amazonaws.com"


@pytest.mark.parametrize(
    "error",
    [
        exceptions.EndpointConnectionError(endpoint_url="anywhere"),
        exceptions.ReadTimeoutError(endpoint_url="anywhere"),
        exceptions.ClientError(
            {"Error": {"Code": "RequestError"}, "ResponseMetadata": {"HTTPStatusCode": 400}}, "CreateHIT"
        ),
    ],
)
def test_a_failure_at_amazon_names_the_closure_and_the_alternatives(error):
    for address in (mturk_api.LIVE, mturk_api.SANDBOX):
        message = str(mturk_api.explain_failure(error, address))
        assert "30 September 2026" in message and "prolific" in message
    assert "closed" not in str(mturk_api.explain_failure(error, "http://127.0.0.1:1"))


def test_keys_are_needed_and_never_shown(mturk_lab, monkeypatch):
    lab = mturk_lab()
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "WRONGKEY")
    message = lab.recruit("sync").stderr
    assert "Not recognised" in message and "WRONGKEY" not in message
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    assert "Set the environment variable AWS_ACCESS_KEY_ID" in lab.recruit("sync").stderr


def test_the_token_stops_a_bonus_that_the_records_do_not_show_yet(mturk_lab):
    lab = mturk_lab().publish()
    lab.take_part()
    bonus = ("bonus", "--amount", "1", "--reason", "Thanks")
    lab.platform.fail("SendBonus", "drop", after=True)
    lab.do(*bonus)
    lab.platform.bonuses.clear()
    lab.give_up_later("--all")
    assert len(lab.do(*bonus)["unknown"]) == 1 and lab.platform.bonuses == []
