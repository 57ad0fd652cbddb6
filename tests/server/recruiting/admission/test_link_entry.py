"""Entry by a lab's own links."""

import pytest


@pytest.mark.parametrize("person", ["", "%25SURVEY_CODE%25", "{{id}}", "%3Dcmd", "a%0Ab", "x" * 129])
def test_a_missing_or_unfilled_id_is_refused(link_lab, person):
    refusal = link_lab().follow(f"?participant={person}").enter()
    assert refusal.status_code == 403 and "participant" in refusal.json()["message"]


def test_the_redirect_carries_the_id_as_text(link_lab):
    lab = link_lab(link__parameter="pid", link__completion_url="https://pool.example/done?id={participant}&c={code}")
    link = lab.recruit("link", "--json").json["link"]
    assert link == f"{lab.host.url}/?pid={{ID}}"
    assert lab.follow(link).enter().status_code == 403  # Posted as it is, it would give everyone one id.
    first, second = (lab.rate(lab.follow(f"?pid={person}")).exit for person in ("a%2Bb@c", "007"))
    assert first["redirect"] == f"https://pool.example/done?id=a%2Bb%40c&c={first['code']}"
    assert first["code"] != second["code"]


def test_personal_links_admit_their_owners_alone(link_lab, tmp_path):
    lab = link_lab(link__access="personal")
    (tmp_path / "class.csv").write_text("Participant\n007\nZoë B\n", encoding="utf-8")
    links = lab.recruit("link", "--table", tmp_path / "class.csv", "--json").json["links"]
    for link in links.values():
        lab.rate(lab.follow(link))
    assert [session.person for session in lab.study.sessions()] == ["007", "Zoë B"]
    assert "token" in lab.follow(links["007"]).enter().json()  # From another browser.
    for forged in (links["007"].replace("=007", "=008"), "?participant=008", "?participant=008&key=é"):
        assert lab.follow(forged).enter().status_code == 403


def test_an_open_link_gives_each_visitor_a_session(link_lab):
    lab = link_lab(link__access="open")
    for _ in range(2):
        lab.rate(lab.follow(lab.recruit("link", "--json").json["link"]))
    assert len({session.person for session in lab.study.sessions()}) == 2
