"""What is particular to Prolific: drafts, paging and its token."""

import logging

import httpx
import pytest

from tests.server.recruiting.labs import REWARD
from tests.server.recruiting.stand_ins.prolific import TOKEN


def test_the_quote_is_prolifics_own(prolific_lab):
    quote = prolific_lab().recruit("quote", "--json").json
    assert (quote["places"], quote["hourly_minor"], quote["fees_minor"], quote["total_minor"]) == (12, 1200, 1200, 4800)


def test_the_draft_carries_the_settings_and_is_the_study_that_is_published(prolific_lab):
    lab = prolific_lab(description="Rate <b> & more", prolific__exclude_studies=["pilot"], prolific__project="p")
    lab.platform.fail("create_study", "drop", after=True)
    assert lab.recruit("draft").exit_code == 2
    draft = lab.platform.studies[lab.recruit("draft", "--json").json["listing"]]
    assert draft["status"] == "UNPUBLISHED" and draft["reward"] == REWARD
    assert draft["external_study_url"].endswith(
        "/?PROLIFIC_PID={{%PROLIFIC_PID%}}&SESSION_ID={{%SESSION_ID%}}&STUDY_ID={{%STUDY_ID%}}"
    )
    assert (draft["device_compatibility"], draft["content_warnings"]) == (["desktop"], ["sensitive"])
    assert draft["description"] == "Rate &lt;b&gt; &amp; more"
    assert draft["filters"] == [{"filter_id": "previous_studies_blocklist", "selected_values": ["pilot"]}]
    lab.edit(reward="3.50", desktop_only=False, content_warning="")
    lab.publish(2)
    assert list(lab.platform.studies.values()) == [draft]
    assert (draft["status"], draft["reward"], draft["device_compatibility"], draft["content_warnings"]) == (
        "ACTIVE",
        350,
        [],
        [],
    )


def test_a_new_reward_after_the_rehearsal_goes_in_a_new_listing(prolific_lab):
    lab = prolific_lab().publish(2)
    early = lab.ids(lab.take_part(2))
    lab.edit(reward="4.00")
    lab.do("top-up", "--places", 1)
    [late] = lab.ids(lab.take_part())
    first, second = lab.platform.studies.values()
    assert second["filters"][0]["selected_values"] == [first["id"]]
    assert {row["participant"]: row["amount_minor"] for row in lab.do("approve")["paid"]} == dict.fromkeys(
        early, 300
    ) | {late: 400}


def test_a_study_renamed_on_the_site_is_still_ours_and_no_other_is(prolific_lab):
    lab = prolific_lab().publish()
    ours = lab.platform.study
    ours["internal_name"] = None
    lab.platform.studies["other"] = ours | {"id": "other"}
    lab.recruit("stop")
    assert (ours["status"], lab.platform.studies["other"]["status"]) == ("COMPLETED", "ACTIVE")


@pytest.mark.parametrize("count", [20, 21, 40])
def test_paging_needs_no_links(prolific_lab, count):
    lab = prolific_lab(ratings_per_pair=count).publish(count)
    lab.platform.gives_links = False
    for _ in range(count):
        lab.platform.accept()
    assert lab.sync()["submissions"] == {"active": count}


@pytest.mark.parametrize("token", ["wrong-secret", "wrong-secret\nmore", "wrong-secret…"])
def test_a_bad_token_is_named_and_never_shown(prolific_lab, monkeypatch, token):
    lab = prolific_lab()
    monkeypatch.setenv("PROLIFIC_API_TOKEN", token)
    message = lab.recruit("quote").stderr
    assert "PROLIFIC_API_TOKEN" in message and "wrong-secret" not in message


def test_the_token_reaches_no_log_or_file(prolific_lab, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    lab = prolific_lab().publish()
    lab.take_part()
    lab.platform.fail("approve", 500)
    lab.do("approve")
    assert TOKEN not in caplog.text
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()]


def test_the_contract_catches_a_request_that_the_api_does_not_describe(shared, prolific_lab):
    platform = prolific_lab().platform
    body = {"reward": 1, "total_available_places": 1, "completion_option": "url"}
    httpx.post(f"{platform.url}/api/v1/study-cost-calculator/", json=body, headers={"Authorization": f"Token {TOKEN}"})
    assert "completion_option" in platform.violations.pop()


def test_a_further_listing_keeps_the_filters_added_on_the_site(prolific_lab):
    lab = prolific_lab().publish(1)
    chosen = {"filter_id": "handedness", "selected_values": ["1"]}
    lab.platform.study["filters"].append(chosen)
    lab.edit(reward="4.00")
    lab.do("top-up")
    assert len(lab.platform.studies) == 2 and chosen in lab.platform.study["filters"]
