"""Places, leases and who may enter."""

import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from retouchlab_server.monitoring.coverage import study_coverage
from retouchlab_server.monitoring.progress import study_progress
from retouchlab_server.monitoring.quality import assess
from retouchlab_server.recruiting.admission.choosing import admission_for
from retouchlab_server.study.administration import release_lease, retire_pairs, set_state
from retouchlab_server.study.creation import add_pairs
from retouchlab_server.web.serving import running_server
from tests.server.helpers import (
    LAPTOP,
    SHORT,
    Participant,
    let_time_pass,
    make_study,
    new_pairs,
    refusal,
    stored,
)


def fill_up(client, prefix="late"):
    """Complete every open place, and return how many there were."""
    count = 0
    while Participant(client, f"{prefix}{count}").enter().status_code == 200:
        Participant(client, f"{prefix}{count}").complete(rating=1 + count % 5)
        count += 1
    return count


def ratings_per_pair(study):
    return study.ratings().drop_duplicates(["observer", "item"])["item"].value_counts()


def test_observers_arriving_at_once_give_each_pair_exactly_50(tmp_path, database_url):
    """A sixth of the paper's study. The whole of it is among the server's benchmarks."""

    def take_part(number):
        participant = Participant(client, f"person{number}")
        entered = participant.enter()
        reply = participant.consent(entered.json()) if entered.is_success else entered
        if reply.is_success:
            participant.token, participant.steps = reply.json()["token"], reply.json()["steps"]
            participant.complete()
        return reply.json().get("error")

    with (
        make_study(tmp_path / "study", 78, simulated=True, database_url=database_url) as study,
        running_server(study.folder, workers=2) as url,
        httpx.Client(base_url=url, timeout=120, limits=httpx.Limits(max_keepalive_connections=0)) as client,
        ThreadPoolExecutor(24) as threads,
    ):
        errors = list(threads.map(take_part, range(75)))
        assert (errors.count(None), errors.count("full")) == (65, 10)
        assert ratings_per_pair(study).tolist() == [50] * 78


def test_one_session_however_often_a_person_enters(study, start):
    clients, ann = [start(study), start(study)], Participant(None, "ann")
    tabs = [Participant(clients[number % 2], ["ann", "ANN", " ann"][number % 3]) for number in range(6)]
    tickets = [tab.enter().json() for tab in tabs]
    with ThreadPoolExecutor(6) as threads:
        replies = list(threads.map(lambda tab, ticket: tab.consent(ticket, key=ann.key).json(), tabs, tickets))
    assert len({reply["token"] for reply in replies}) == len(study.sessions()) == 1
    assert study_progress(study).places_in_progress == 1


def test_dropouts_places_are_handed_out_again(study, client):
    dropouts = [Participant(client, name).begin() for name in ("ann", "bob", "cy")]
    dropouts[0].save(dropouts[0].steps[:6])
    dropouts[1].post("quit", withdraw=False)
    assert fill_up(client) == 4
    let_time_pass(study, dropouts[0], 29)
    let_time_pass(study, dropouts[2], 11)  # One who never answered expires sooner.
    assert fill_up(client, "later") == 1
    let_time_pass(study, dropouts[0], 2)
    assert fill_up(client, "last") == 1
    assert ratings_per_pair(study).tolist() == [3] * 12
    assert study_progress(study).outcomes == {
        "completed": 6,
        "in progress": 0,
        "dropped out": 2,
        "quit": 1,
        "withdrawn": 0,
    }


def test_places_of_excluded_observers_reopen_with_one_command(new_study, start, run):
    study = new_study(attention_checks=1)
    client = start(study)
    careless = Participant(client, "careless").begin()
    for step in careless.steps:
        if "instructed_rating" in step:
            step["instructed_rating"] = step["instructed_rating"] % 5 + 1
    careless.complete()
    assert fill_up(client) == 5
    assert ratings_per_pair(study).tolist() == [3] * 12
    assert run("reopen", study.folder, "--json").json == {"reopened": [careless.observer], "places_remaining": 1}
    assert fill_up(client, "later") == 1
    assert run("reopen", study.folder, "--json").json == {"reopened": [], "places_remaining": 0}
    assert set(study_coverage(study, assess(study)).by_name.values()) == {3}
    assert len(stored(study, careless)) == 11


def test_previews_fill_no_quota_and_enter_no_analysis(study, client):
    set_state(study, "paused")
    preview = Participant(client, None, preview=study.keys.preview).complete()
    assert (len(preview.steps), preview.exit["code"]) == (10, None)
    assert (len(study.ratings()), len(study.observers()), study_progress(study).places_completed) == (0, 0, 0)
    assert refusal(Participant(client, None, preview="guess").enter()) == (403, "bad_link")


def test_a_bot_is_flagged_but_not_turned_away(study, client, run):
    bot = Participant(client, "bot").begin()
    hasty = {"toggle_ms": [5], "response_ms": 20, "drawn_width": 0, "drawn_height": 0, "pixel_ratio": 1}
    answers = [hasty | {"position": step["position"], "rating": 3 if step["rated"] else None} for step in bot.steps]
    bot.post("responses", responses=answers).raise_for_status()
    assert bot.post("finish").json()["exit"]["code"]
    status = run("status", study.folder, "--json").json
    assert bot.observer in status["excluded"] | status["flagged"]
    assert study.ratings()["response_ms"].tolist() == [20] * 8


def test_saving_keeps_a_lease_alive_but_not_for_ever(new_study, start):
    study = new_study(6, ratings_per_pair=1)
    client = start(study)
    ann = Participant(client, "ann").begin()
    for expected in ["full"] * 7 + [None]:
        let_time_pass(study, ann, 25)
        ann.save(ann.steps[:1])
        assert Participant(client, "bob").enter().json().get("error") == expected


@pytest.mark.parametrize("successor_finishes", [True, False])
def test_a_late_finishers_ratings_are_kept_and_fill_the_place(new_study, start, successor_finishes):
    study = new_study(6, ratings_per_pair=1)
    client = start(study)
    ann = Participant(client, "ann").begin()
    let_time_pass(study, ann, 60)
    bob = Participant(client, "bob").begin()
    assert ann.complete().exit["code"]
    if successor_finishes:
        assert bob.complete().exit["code"]
        ann.post("quit", withdraw=True)
    let_time_pass(study, bob, 60)
    assert refusal(Participant(client, "cy").enter()) == (409, "full")
    assert ratings_per_pair(study).tolist() == [1] * 6


def test_a_released_lease_frees_its_place_but_a_completed_place_stays(study, client):
    ann, bob = Participant(client, "ann").begin(), Participant(client, "bob").complete()
    assert [release_lease(study, who.observer) for who in (ann, ann, bob)] == [True, False, False]
    assert fill_up(client) == 5


def test_a_paused_or_closed_study_says_so_and_lets_people_finish(study, client, run):
    ann, bob = Participant(client, "ann").begin(), Participant(client, "bob")
    ticket = bob.enter().json()
    for command, state in [("pause", "paused"), ("close", "closed")]:
        assert run(command, study.folder, "--json").json["state"] == client.get("health").json()["state"] == state
        assert refusal(bob.enter()) == refusal(bob.consent(ticket)) == (409, state)
        assert "Thank you" in bob.enter().json()["message"]
    assert ann.enter().json() == {"token": ann.token}
    assert ann.complete().exit["code"]
    run("resume", study.folder)
    assert bob.enter().status_code == 200


def test_pairs_added_to_a_running_study_reach_their_quota(study, client, tmp_path):
    Participant(client, "ann").complete()
    bob = Participant(client, "bob").begin()
    add_pairs(study, new_pairs(tmp_path / "more", 6, start=50))
    bob.complete()
    assert fill_up(client) == 7
    assert ratings_per_pair(study).tolist() == [3] * 18


def test_a_retired_pair_is_not_handed_out_or_analysed(study, client):
    ann, bob = Participant(client, "ann").complete(), Participant(client, "bob").begin()
    items = study.stimulus_items()
    retired = {items[ann.steps[0]["images"][0]], *(items[who.steps[-1]["images"][0]] for who in (ann, bob))}
    retire_pairs(study, retired, "Wrong person")
    bob.post("quit", withdraw=False)
    while (newcomer := Participant(client, f"person{len(study.sessions())}")).enter().is_success:
        steps = newcomer.complete().steps
        assert retired.isdisjoint(items[step["images"][0]] for step in steps)
        assert sum(step["rated"] for step in steps) == 8
    counts = ratings_per_pair(study)
    assert set(counts.index) == set(study.pairs()["item"]) == set(items.values()) - retired
    assert counts.min() >= 3
    assert len(stored(study, ann)) == 10


def test_an_id_alone_does_not_open_someones_session(sqlite_study, start, run):
    client = start(sqlite_study)
    stranger = Participant(client, "ann")
    ticket = stranger.enter().json()
    ann = Participant(client, "ann").begin()
    assert refusal(stranger.enter()) == refusal(stranger.consent(ticket)) == (409, "elsewhere")
    link = run("links", sqlite_study.folder, "--participant", "ann", "--json").json["session"]
    assert link.endswith(f"#token={ann.token}")
    ann.complete()
    assert refusal(stranger.enter()) == (409, "took_part")
    assert ann.exit["code"] not in stranger.enter().text


def test_a_link_that_proves_the_person_resumes_anywhere(tmp_path, start):
    study = make_study(tmp_path / "study", **SHORT, access="personal")
    client = start(study)
    link = dict(httpx.URL(admission_for(study.settings.recruiting, study.secret).personal_url("ann")).params)
    token = Participant(client, None, **link).begin().token
    assert Participant(client, None, **link).enter().json() == {"token": token}


def test_a_script_cannot_take_every_place(tmp_path, start):
    client = start(make_study(tmp_path / "study", **SHORT | {"ratings_per_pair": 50, "max_in_progress": 22}))

    def attempt(number, forwarded_for):
        client.headers["X-Forwarded-For"] = forwarded_for
        return Participant(client, f"{forwarded_for[-1]}-{number}").consent().status_code

    # The script's own header comes first, and the proxy adds the true address after it.
    assert [attempt(number, f"192.0.2.{number}, 203.0.113.1") for number in range(22)] == [200] * 20 + [429] * 2
    assert [attempt(number, "203.0.113.2") for number in range(3)] == [200, 200, 429]


@pytest.mark.parametrize("written", ["203.0.113.{}:{}", "[2001:db8:{}::1]:{}", "[2001:db8:{}::{}]", "2001:db8:{}::{}"])
def test_each_network_has_its_own_limit_however_the_proxy_writes_it(tmp_path, start, written):
    client = start(make_study(tmp_path / "study", **SHORT, per_address_per_hour=1))
    statuses = []
    for number, network in enumerate([1, 2, 1]):
        client.headers["X-Forwarded-For"] = written.format(network, 4000 + number)
        statuses.append(Participant(client, f"person{number}").consent().status_code)
    assert statuses == [200, 200, 429]


def test_a_network_at_its_limit_is_told_so_and_how_long_to_wait(tmp_path, start, monkeypatch):
    client, clock = start(make_study(tmp_path / "study", **SHORT, per_address_per_hour=2)), time.monotonic
    Participant(client, "ann").begin(), Participant(client, "bob").begin()
    monkeypatch.setattr(time, "monotonic", lambda: clock() + 20 * 60)
    message = Participant(client, "cy").consent().json()["message"]
    assert ("2 participants an hour from one network" in message, "in 40 minutes" in message) == (True, True)
    monkeypatch.setattr(time, "monotonic", lambda: clock() + 60 * 60)
    assert Participant(client, "cy").consent().is_success


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"adult": False}, (400, "invalid")),
        ({"consent": "an older text"}, (409, "consent_changed")),
        ({"ticket": "made up"}, (403, "bad_link")),
        ({"window": LAPTOP | {"width": 400}}, (409, "wrong_device")),
        ({"window": LAPTOP | {"touch_only": True}}, (409, "wrong_device")),
    ],
)
def test_nothing_is_stored_without_an_adults_consent_on_a_large_screen(sqlite_study, start, change, expected):
    assert refusal(Participant(start(sqlite_study), "ann").consent(**change)) == expected
    assert sqlite_study.sessions() == []
