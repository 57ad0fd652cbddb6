"""Who comes in from Mechanical Turk."""

import pytest


def test_a_preview_stores_nothing(mturk_lab):
    lab = mturk_lab().publish()
    assert lab.follow(lab.platform.link()).enter().json() == {"browsing": True}
    assert lab.study.sessions() == []


def test_a_worker_has_one_session_across_hits(mturk_lab):
    lab = mturk_lab().publish(12)
    [worker] = lab.ids(lab.take_part())
    refusal = lab.follow(lab.platform.link(lab.platform.accept(worker))).enter().json()
    assert refusal["error"] == "took_part" and refusal["exit"]["form_action"] is None
    assert len(lab.study.sessions()) == 1


@pytest.mark.parametrize(
    ("site", "status"), [("{}/", 200), ("{}.example", 403), ("https://workersandbox.mturk.com", 403)]
)
def test_only_the_configured_site_may_take_the_submission(mturk_lab, site, status):
    lab = mturk_lab().publish()
    participant = lab.follow(lab.platform.link(lab.platform.accept()))
    participant.link["turkSubmitTo"] = site.format(lab.platform.site)
    assert participant.enter().status_code == status
