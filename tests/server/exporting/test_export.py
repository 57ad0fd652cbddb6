import json
import shutil
import tracemalloc
from collections import Counter
from dataclasses import replace

import pandas as pd
import pytest

from retouchlab_server.exporting import table as table_module
from retouchlab_server.exporting.reading import Export
from retouchlab_server.exporting.tables import tables
from retouchlab_server.exporting.writing import export_study
from retouchlab_server.study import answers as answers_module
from retouchlab_server.study.creation import create_study
from tests.server.helpers import SHORT, Participant, answer, files_holding, make_study, new_pairs, read_csv

FORMULA = '=HYPERLINK("x"),\r\n<script>alert(1)</script>'


@pytest.fixture
def collected(new_study, start):
    """Five completed sessions, of which one failed its attention check, and one unfinished session."""
    study = new_study(attention_checks=1, completion_code="SECRETCODE")
    client, items = start(study), study.stimulus_items()
    for number in range(5):
        person = Participant(client, f"platform-id-{number}").begin()
        for step in person.steps:
            if number == 0 and "instructed_rating" in step:
                step["instructed_rating"] = step["instructed_rating"] % 5 + 1
            rating = 1 + (int(items[step["images"][0]][4:]) + number % 2) // 3
            person.save([step], rating=rating, toggles=1 + step["position"] % 3)
        person.complete().post("questionnaire", answers={"age": "18-24"}, comment=FORMULA if number == 1 else "")
    unfinished = Participant(client, "platform-id-5").begin()
    unfinished.save(unfinished.steps[:1])
    return study


def test_an_export_holds_every_answer_and_toggle_and_explains_every_column(collected, run, tmp_path):
    files = run("export", collected.folder, "--out", tmp_path / "out", "--json").json["files"]
    rows = {name: read_csv(tmp_path / "out" / name) for name in files if name.endswith(".csv")}
    pd.testing.assert_frame_equal(Export.open(tmp_path / "out").ratings(), collected.ratings(), check_dtype=False)
    assert Counter(row["kind"] for row in rows["ratings.csv"]) == {"rating": 30, "repeat": 10}
    assert Counter(row["kind"] for row in rows["other_presentations.csv"]) == {"calibration": 11, "check": 5}
    for answers, toggles in [("ratings.csv", "toggles.csv"), ("other_presentations.csv", "other_toggles.csv")]:
        counted = Counter((row["observer"], row["trial"]) for row in rows[toggles])
        assert counted == {(row["observer"], row["trial"]): int(row["toggles"]) for row in rows[answers]}
    shown = {(row["toggle"], row["time_ms"], row["shown"]) for row in rows["toggles.csv"]}
    assert shown == {("1", "100.0", "after"), ("2", "200.0", "before"), ("3", "300.0", "after")}
    assert [row["failed_checks"] for row in rows["observers.csv"]] == ["1", "0", "0", "0", "0", "0"]
    assert [row["comment"] for row in rows["comments.csv"]] == [f"'{FORMULA}"]
    explained = {(row["file"], row["column"]) for row in rows.pop("codebook.csv") if row["meaning"]}
    assert explained >= {(name, column) for name, table in rows.items() for row in table for column in row}


def test_ids_are_exported_only_when_asked_for(collected, run, tmp_path):
    run("export", collected.folder, "--out", tmp_path / "out", "--ids")
    assert files_holding(tmp_path / "out", "platform-id") == ["ids.csv"]
    run("export", collected.folder, "--out", tmp_path / "out")
    assert files_holding(tmp_path / "out", "platform-id") == []


def test_an_export_does_not_overwrite_the_researchers_files(sqlite_study, run, tmp_path):
    (tmp_path / "pairs.csv").write_text("mine")
    outcome = run("export", sqlite_study.folder, "--out", tmp_path)
    assert (outcome.exit_code, "pairs.csv" in outcome.stderr, (tmp_path / "pairs.csv").read_text()) == (2, True, "mine")


def test_the_archive_is_clean_and_reproduces_the_analysis(collected, run, tmp_path):
    assert run("archive", collected.folder, "--out", tmp_path / "shared.zip", "--photos").exit_code == 0
    shutil.unpack_archive(tmp_path / "shared.zip", tmp_path / "unpacked")
    archive = tmp_path / "unpacked" / "shared"
    secrets = json.loads((collected.folder / "secrets.json").read_text()).values()
    hashed_id = collected.keys.person_key("platform-id-1")
    for private in [
        *secrets,
        hashed_id,
        "platform-id",
        "HYPERLINK",
        "SECRETCODE",
        "postgresql:",
        "+00:00",
        str(tmp_path),
    ]:
        assert files_holding(archive, private) == []
    assert all((archive / row["after"]).is_file() for row in read_csv(archive / "pairs.csv"))
    original, reproduced = (run("analyze", folder, "--json").json for folder in (collected.folder, archive))
    assert len(original["excluded"]) == 1
    for key in ("excluded", "reliability", "scores"):
        assert reproduced[key] == original[key]


def test_an_archive_with_photos_gives_the_studys_pairs(sqlite_study, run, tmp_path):
    run("retire", sqlite_study.folder, "pair3", "--reason", "Blurred")
    run("archive", sqlite_study.folder, "--out", tmp_path / "bare")
    run("archive", sqlite_study.folder, "--out", tmp_path / "whole", "--photos")
    ours, theirs = sqlite_study.pairs(), Export.open(tmp_path / "whole").pairs()
    assert list(theirs["item"]) == list(ours["item"])
    assert [path.read_bytes() for path in theirs["after"]] == [path.read_bytes() for path in ours["after"]]
    assert "has no photos" in run("train", tmp_path / "bare").stderr


def test_no_session_is_missed_past_the_first_twenty(tmp_path, database_url, start, run):
    with make_study(tmp_path / "study", 2, simulated=True, ratings_per_pair=100, database_url=database_url) as study:
        client = start(study)
        for count in range(1, 101):
            Participant(client, f"person{count}").complete()
            if count in (20, 21, 100):
                export_study(study, tmp_path / "out")
                assert len(read_csv(tmp_path / "out" / "observers.csv")) == count
                assert run("status", study.folder, "--json").json["sessions"]["completed"] == count


def test_a_large_export_is_streamed(tmp_path, start, monkeypatch):
    study = make_study(tmp_path / "study", **SHORT)
    client = start(study)
    for number in range(6):
        person = Participant(client, f"person{number}").begin()
        person.post(
            "responses", responses=[answer(step, toggles=1000) | {"response_ms": 10**6} for step in person.steps]
        )
        person.post("finish").raise_for_status()
    for module in (table_module, answers_module):
        monkeypatch.setattr(module, "ROWS_PER_CHUNK", 4)
    with study.database.read() as db:
        (toggles,) = [table for table in tables(db, study.settings) if table.name == "toggles.csv"]
        next(toggles.csv_chunks())
        tracemalloc.start()
        size = sum(map(len, toggles.csv_chunks()))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert size > 1_800_000
    assert peak < size / 2


def test_an_export_puts_no_ids_into_an_archive(sqlite_study, run, tmp_path):
    run("archive", sqlite_study.folder, "--out", tmp_path / "public")
    assert run("export", sqlite_study.folder, "--out", tmp_path / "public", "--ids").exit_code == 2
    assert not (tmp_path / "public" / "ids.csv").exists()


def test_whom_to_measure_is_carried_into_exports_and_follow_ups(tmp_path, run):
    pairs = [replace(pair, person=2 if pair.item == "pair1" else None) for pair in new_pairs(tmp_path / "photos", 3)]
    with create_study(tmp_path / "study", pairs)[0] as study:
        run("archive", study.folder, "--out", tmp_path / "archive", "--photos")
        with create_study(tmp_path / "next", [], inherit_from=study.folder)[0] as follow_up:
            for source in (study, follow_up, Export.open(tmp_path / "archive")):
                assert dict(source.pairs()[["item", "person"]].values) == {"pair0": None, "pair1": 2, "pair2": None}
