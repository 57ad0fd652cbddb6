"""What an ethics board asks for."""

import pytest

from retouchlab_server.monitoring.progress import study_progress
from retouchlab_server.study import Study
from tests.server.helpers import Participant, files_holding, let_time_pass, read_csv, refusal, stored


def test_the_text_that_each_person_accepted_is_recorded(study, start, run, tmp_path):
    for person, text in [("ann", "First wording."), ("bob", "Second wording.")]:
        (study.folder / "texts" / "consent.md").write_text(text)
        Participant(start(study), person).complete()
    run("export", study.folder, "--out", tmp_path / "out")
    texts = {row["sha256"]: row["markdown"] for row in read_csv(tmp_path / "out" / "texts.csv")}
    accepted = [texts[row["consent"]] for row in read_csv(tmp_path / "out" / "observers.csv")]
    assert accepted == ["First wording.", "Second wording."]


def test_quitting_keeps_the_answers_and_gives_no_code(study, client):
    ann = Participant(client, "ann").begin()
    ann.save(ann.steps[:5])
    assert ann.post("quit", withdraw=False).json()["exit"]["code"] is None
    ann.save(ann.steps)
    assert ann.post("finish").json()["exit"]["code"] is None
    assert (len(stored(study, ann)), len(study.ratings())) == (10, 0)


@pytest.mark.parametrize("after_finishing", [False, True])
def test_withdrawing_deletes_the_answers_for_good(study, client, after_finishing):
    ann, bob = Participant(client, "ann").begin(), Participant(client, "bob").complete()
    ann.save(ann.steps[:5])
    if after_finishing:
        ann.complete().post("questionnaire", answers={"age": "18-24"}, comment="private")
    reply = ann.post("quit", withdraw=True).json()
    assert (reply["status"], bool(reply["exit"]["code"])) == ("withdrawn", after_finishing)
    assert refusal(ann.save(ann.steps)) == refusal(ann.post("questionnaire", comment="late")) == (409, "ended")
    assert (len(stored(study, ann)), len(stored(study, bob))) == (0, 10)
    assert (study.sessions()[0].comment, study.sessions()[0].answers) == ("", {})
    assert study_progress(study).places_remaining == 5


def test_erasing_leaves_no_trace_but_in_the_copies_elsewhere_that_it_names(study, client, run, tmp_path):
    bob = Participant(client, "bob").complete()
    run("backup", study.folder)
    ann = Participant(client, "Annabel-4711").complete()
    ann.post("questionnaire", comment="I live at Rosewood")
    run("backup", study.folder)
    run("export", study.folder, "--out", tmp_path / "out")
    assert run("erase", study.folder, "annabel-4711").exit_code == 2
    assert len(stored(study, ann)) == 10

    erased = run("erase", study.folder, "annabel-4711", "--yes", "--json").json
    assert (erased["backups"], erased["copies"]) == ([], [str(tmp_path / "out")])
    for trace in ("Annabel", "Rosewood", study.keys.person_key("Annabel-4711")):
        assert files_holding(study.folder, trace) == []
    assert [session.observer for session in study.sessions()] == [bob.observer]
    assert refusal(ann.save(ann.steps)) == (401, "no_session")
    assert study_progress(study).places_remaining == 5


def test_destroying_ids_leaves_none_and_keeps_the_ratings(study, client, run, tmp_path):
    Participant(client, "platform-id-1").complete()
    at_work = Participant(client, "platform-id-2").begin()
    run("backup", study.folder)
    run("export", study.folder, "--out", tmp_path / "out", "--ids")
    assert "1 session under way" in run("destroy-ids", study.folder, "--yes").stderr
    let_time_pass(study, at_work, 60)
    ratings = study.ratings()

    assert run("destroy-ids", study.folder, "--yes", "--json").json == {
        "still_held_in": [str(tmp_path / "out/ids.csv")]
    }
    for trace in ("platform-id", study.keys.person_key("platform-id-1"), study.keys.identity):
        assert files_holding(study.folder, trace) == []
    with Study.open(study.folder) as after:
        assert after.ratings().equals(ratings)
        assert {session.person for session in after.sessions()} == {None}
    assert len(list(study.folder.glob("backups/*-backup.sqlite"))) == 1
    assert run("resume", study.folder).exit_code == 2


def test_ids_are_not_destroyed_before_everyone_is_paid(new_study, start, run):
    study = new_study(reward="3.00")
    Participant(start(study), "ann").complete()
    outcome = run("destroy-ids", study.folder, "--yes")
    assert (outcome.exit_code, "to pay" in outcome.stderr, study.sessions()[0].person) == (2, True, "ann")
