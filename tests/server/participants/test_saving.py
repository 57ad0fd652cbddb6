"""Nothing acknowledged is lost or changed."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import event, update
from sqlalchemy.exc import DBAPIError

from retouchlab_server.monitoring.progress import study_progress
from retouchlab_server.participants.messages import SentResponse
from retouchlab_server.participants.saving import ResponseWriter
from retouchlab_server.storage.models import Response
from tests.server.helpers import Participant, answer, refusal, stored


def test_no_code_until_every_step_is_stored(client):
    ann = Participant(client, "ann").begin()
    ann.save(ann.steps[:4] + ann.steps[5:])
    assert refusal(ann.post("finish")) == refusal(ann.post("questionnaire")) == (409, "incomplete")
    assert ann.session().json()["exit"] is None
    ann.save(ann.steps[4:5])
    assert ann.post("finish").json()["exit"]["code"]


def test_a_later_save_overwrites_nothing(study, client):
    ann = Participant(client, "ann").complete(rating=2)
    assert ann.save(ann.steps[5:6], rating=5, toggles=9).json() == {"saved": [6], "ignored": [6]}
    assert ann.save(ann.steps, rating=2, toggles=9).json() == {"saved": list(range(1, 11))}
    assert study.ratings()[["rating", "toggles"]].to_numpy().tolist() == [[2, 2]] * 8
    with pytest.raises(DBAPIError, match="append-only"), study.database.write() as db:
        db.execute(update(Response).values(answers={"rating": 5}))


def test_finishing_twice_at_once_completes_once(study, client):
    ann = Participant(client, "ann").begin()
    ann.save(ann.steps)
    with ThreadPoolExecutor(8) as threads:
        codes = set(threads.map(lambda _: ann.post("finish").json()["exit"]["code"], range(8)))
    completed_at = study.sessions()[0].completed_at
    assert codes == {ann.post("finish").json()["exit"]["code"]}
    assert [session.completed_at for session in study.sessions()] == [completed_at]
    assert study_progress(study).places_completed == 1


def test_racing_saves_through_two_servers_store_each_step_once(study, start):
    ann = Participant(start(study), "ann").begin()
    other_tab = Participant(start(study), "ann")
    other_tab.token = ann.token
    saves = [(tab, step, rating) for step in ann.steps for tab, rating in [(ann, 1), (other_tab, 5), (ann, 1)]]
    with ThreadPoolExecutor(12) as threads:
        replies = list(threads.map(lambda save: save[0].save([save[1]], rating=save[2]).raise_for_status(), saves))
    rows = stored(study, ann)
    assert sorted(rows) == list(range(1, 11))
    lost = [step["rated"] and rows[step["position"]].answers.get("rating") != rating for _, step, rating in saves]
    assert ["ignored" in reply.json() for reply in replies] == lost


def test_one_bad_request_does_not_spoil_those_that_share_its_commit(study, client):
    ann, bob = Participant(client, "ann").begin(), Participant(client, "bob").begin()
    with ThreadPoolExecutor(16) as threads:
        good = [threads.submit(ann.save, [step]) for step in ann.steps[2:]]
        bad = [threads.submit(bob.save, [step], rating=6) for step in bob.steps[2:]]
    assert [{future.result().status_code for future in futures} for futures in (good, bad)] == [{200}, {400}]
    assert (len(stored(study, ann)), len(stored(study, bob))) == (8, 0)


def test_every_commit_waits_for_the_disk(study):
    setting, safe = ("PRAGMA synchronous", 2) if study.database.path else ("SHOW synchronous_commit", "on")
    with study.database.transaction(alone=False) as connection:
        assert connection.exec_driver_sql(setting).scalar() == safe


def test_a_commit_that_fails_is_not_acknowledged(study, client):
    ann = Participant(client, "ann").begin()
    writer, first = ResponseWriter(study.database, study.settings.protocol), SentResponse(**answer(ann.steps[0]))

    def fail(_):
        raise OSError("No space left on device")

    event.listen(study.database.engine, "commit", fail, once=True)
    with pytest.raises(OSError, match="No space"):
        writer.save(ann.observer, [first])
    assert not stored(study, ann)
    writer.save(ann.observer, [first])
    assert list(stored(study, ann)) == [1]


def test_a_full_disk_gives_a_retryable_error(sqlite_study, start, monkeypatch):
    connections, connect = [], sqlite3.connect
    monkeypatch.setattr(
        sqlite3, "connect", lambda *args, **kw: connections.append(connect(*args, **kw)) or connections[-1]
    )
    ann = Participant(start(sqlite_study), "ann").begin()
    long_answer = answer(ann.steps[2], toggles=5000) | {"response_ms": 10**6}

    def limit_pages(count):
        for connection in connections:
            connection.execute(f"PRAGMA max_page_count={count}")

    limit_pages(1)
    reply = ann.post("responses", responses=[long_answer])
    assert (refusal(reply), reply.headers["Retry-After"]) == ((503, "unavailable"), "2")
    limit_pages(10**6)
    assert ann.session().json()["saved"] == []
    assert ann.post("responses", responses=[long_answer]).json() == {"saved": [3]}


@pytest.mark.parametrize("lost", ["study.sqlite", "study.sqlite-wal"])
def test_a_deleted_database_file_gives_a_retryable_error(sqlite_study, start, lost):
    client = start(sqlite_study)
    ann = Participant(client, "ann").begin()
    (sqlite_study.folder / lost).unlink()
    assert refusal(ann.save(ann.steps)) == refusal(client.get("health")) == (503, "unavailable")


@pytest.mark.parametrize(
    "change",
    [
        {"rating": 6},
        {"rating": None},
        {"rating": "3"},
        {"rating": True},
        {"rating": 2.5},
        {"rating": 10**30},
        {"position": 1},
        {"position": 0},
        {"position": 11},
        {"toggle_ms": []},
        {"toggle_ms": [200, 100]},
        {"toggle_ms": [9999]},
        {"toggle_ms": [1] * 5001},
        {"response_ms": -1},
        {"pixel_ratio": 0},
        {"session_id": 2},
    ],
    ids=lambda change: str(change)[:30],
)
def test_an_invalid_answer_stores_nothing_of_its_request(sqlite_study, start, change):
    ann = Participant(start(sqlite_study), "ann").begin()
    reply = ann.post("responses", responses=[answer(ann.steps[3]), answer(ann.steps[4]) | change])
    assert refusal(reply) == (400, "invalid")
    assert not stored(sqlite_study, ann)


def test_the_first_questionnaire_stands(study, client):
    ann = Participant(client, "ann").complete()
    assert refusal(ann.post("questionnaire", answers={"age": "7"})) == (400, "invalid")
    assert refusal(ann.post("questionnaire", comment="a\0b")) == (400, "invalid")
    ann.post("questionnaire", answers={"age": "25-34"}, comment="Fine. 🙂").raise_for_status()
    assert "ignored" not in ann.post("questionnaire", answers={"age": "25-34"}, comment="Fine. 🙂").json()
    assert ann.post("questionnaire", answers={"age": "18-24"}, comment="Other").json()["ignored"] == ["age", "comment"]
    assert (study.sessions()[0].comment, study.observers()["answer_age"].tolist()) == ("Fine. 🙂", ["25-34"])
