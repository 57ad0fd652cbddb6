"""Folders, zips, nested JSON, and the files of SPSS, Stata and R."""

import json
import shutil

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata

from retouchlab_analysis import read_ratings
from retouchlab_analysis.reading import Unclear
from retouchlab_inputs.errors import InputError
from tests.analysis.reading.exports import LONG, MATRIX, holds

WIDE = pd.DataFrame(MATRIX, dtype=float).add_prefix("face").assign(id=range(11, 19), age=range(30, 38), sex=[1, 2] * 4)
WITH_GAP = np.where(np.arange(48).reshape(8, 6) == 0, np.nan, MATRIX)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "data").mkdir()
    for who, rows in LONG.groupby("judge"):
        rows[["picture", "score"]].to_csv(tmp_path / "data" / f"{who}.csv", index=False)
    (tmp_path / "data" / "README.txt").write_text("Collected in May.")
    (tmp_path / "data" / "costs.csv").write_text("what,cost\nroom,20\n")
    return tmp_path / "data"


def test_each_file_of_a_folder_or_zip_is_an_observer(folder):
    for source in (folder, shutil.make_archive(str(folder), "zip", folder.parent, "data")):
        ratings = read_ratings(source)
        assert holds(ratings, MATRIX)
        assert any("costs.csv" in note for note in ratings.notes)


def test_a_subfolder_of_copies_is_passed_over_and_named(folder):
    shutil.copytree(folder, folder.parent / "copy")
    (folder.parent / "copy").rename(folder / "backup")
    ratings = read_ratings(folder)
    assert holds(ratings, MATRIX)
    assert "backup" in ratings.notes[1]


def test_a_file_with_many_more_columns_still_counts(folder):
    pd.read_csv(folder / "w3.csv").assign(a=1, b=1, c=1, d=1).to_csv(folder / "w3.csv", index=False)
    assert holds(read_ratings(folder), MATRIX)


def test_a_slip_is_found_by_file_and_line(folder):
    (folder / "w3.csv").write_text("picture,score\nash.jpg,2\nelm.jpg,3x\n")
    with pytest.raises(InputError, match=r"w3\.csv, line 3: '3x'"):
        read_ratings(folder)


def without_copies(folder):
    with pytest.raises(Unclear, match="are also in other files") as asked:
        read_ratings(folder)
    return read_ratings(folder, **asked.value.options("If they are copies"))


@pytest.mark.parametrize("name", ["w3 (1).csv", "w3 - Copy.csv"])
def test_a_file_that_was_saved_twice_is_no_further_observer(folder, name):
    shutil.copy(folder / "w3.csv", folder / name)
    assert holds(without_copies(folder), MATRIX)


@pytest.mark.parametrize(("apart", "merged"), [(slice(None),) * 2, (slice(12), slice(None)), (slice(None), slice(18))])
def test_a_merged_file_beside_its_parts_gives_no_repeats(tmp_path, apart, merged):
    for who, rows in LONG[apart].groupby("judge"):
        rows.to_csv(tmp_path / f"{who}.csv", index=False)
    LONG[merged].to_csv(tmp_path / "all.csv", index=False)
    assert holds(without_copies(tmp_path), MATRIX)


def answers(rows):
    return [{"clip": {"name": picture}, "score": score} for picture, score in rows[["picture", "score"]].to_numpy()]


@pytest.mark.parametrize(
    "nest",
    [
        lambda groups: {"study": "x", "raters": [{"id": who, "answers": answers(rows)} for who, rows in groups]},
        lambda groups: {"results": [{"id": who, "answers": answers(rows)} for who, rows in groups]},
        lambda groups: {"users": {who: {"age": 30, "trials": answers(rows)} for who, rows in groups}},
        lambda groups: {"participants": {who: answers(rows) for who, rows in groups}},
        lambda groups: [{"worker": who, "clicks": [{"x": 1}], "done": answers(rows)} for who, rows in groups],
    ],
)
def test_nested_json(tmp_path, nest):
    (tmp_path / "results.json").write_text(json.dumps(nest(LONG.groupby("judge"))))
    assert holds(read_ratings(tmp_path / "results.json"), MATRIX)


def test_numbered_objects_beside_other_fields_are_rows(tmp_path):
    records = [
        {"rater": who, "age": 30} | {f"slot {n}": each for n, each in enumerate(answers(rows))}
        for who, rows in LONG.groupby("judge")
    ]
    (tmp_path / "results.json").write_text(json.dumps(records))
    assert holds(read_ratings(tmp_path / "results.json"), MATRIX)


def test_like_objects_that_hold_lists_make_one_table(tmp_path):
    records = [
        {"rater": who, "left": {"answers": answers(rows[:2])}, "right": {"answers": answers(rows[2:])}}
        for who, rows in LONG.groupby("judge")
    ]
    (tmp_path / "results.json").write_text(json.dumps(records))
    assert holds(read_ratings(tmp_path / "results.json"), MATRIX)


def test_a_rating_whose_list_of_remarks_is_empty_is_kept(tmp_path):
    records = [row | {"remarks": [{"text": "blurred"}] * (row["score"] < 3)} for row in LONG.to_dict("records")]
    (tmp_path / "results.json").write_text(json.dumps(records))
    assert holds(read_ratings(tmp_path / "results.json", item="picture"), MATRIX)


def test_spss_declares_its_missing_values_and_labels_its_groups(tmp_path):
    table, path = WIDE.copy(), tmp_path / "study.sav"
    table.loc[0, "face0"] = 9
    labels = {"sex": {1: "woman", 2: "man"}, "face0": {1: "low", 5: "high", 9: "No answer"}}
    pyreadstat.write_sav(table, path, missing_ranges={"face0": [9]}, variable_value_labels=labels)
    assert holds(read_ratings(path), WITH_GAP)
    assert holds(read_ratings(path, where={"sex": "man"}), MATRIX[1::2])
    pyreadstat.write_sav(table, path, variable_value_labels=labels)
    with pytest.raises(InputError, match=r"(?s)'9 = No answer'.*--missing 9"):
        read_ratings(path)


def test_statas_lettered_missing_values(tmp_path):
    table = WIDE.astype({"face0": object})
    table.loc[0, "face0"] = "a"
    pyreadstat.write_dta(table, tmp_path / "study.dta", missing_user_values={"face0": ["a"]})
    assert holds(read_ratings(tmp_path / "study.dta"), WITH_GAP)


@pytest.mark.parametrize("rows", [slice(None), slice(6, None)])
def test_parquets_spare_categories_and_untidy_texts_make_no_observers(tmp_path, rows):
    table = LONG.astype({"judge": "category", "score": "category"})
    table.loc[0, "picture"] += " "
    table[rows].to_parquet(tmp_path / "ratings.parquet")
    ratings = read_ratings(tmp_path / "ratings.parquet")
    assert holds(ratings, MATRIX[1:] if rows.start else MATRIX)
    assert set(ratings.table["observer"].cat.categories) == set(LONG[rows]["judge"])


def test_r_data_frames(tmp_path):
    table = LONG.astype({"judge": "category", "picture": object, "score": float})
    rdata.write_rds(tmp_path / "one.rds", table)
    rdata.write_rda(tmp_path / "two.RData", {"pilot": table[:6], "main": table})
    assert holds(read_ratings(tmp_path / "one.rds"), MATRIX)
    assert holds(read_ratings(tmp_path / "two.RData", sheet="main"), MATRIX)
    with pytest.raises(InputError, match="'pilot', 'main' with --sheet"):
        read_ratings(tmp_path / "two.RData")


@pytest.mark.parametrize("name", ["x.sav", "x.dta", "x.rds", "x.rda", "x.zip"])
def test_a_damaged_file_is_named(tmp_path, name):
    (tmp_path / name).write_bytes(b"not what it seems" * 30)
    with pytest.raises(InputError, match=f"{name} cannot be read as"):
        read_ratings(tmp_path / name)


def test_an_assumed_encoding_is_named_and_another_can_be_given(tmp_path):
    (tmp_path / "old.csv").write_bytes("rater,item,rating\na,лицо,1\nb,лицо,2\n".encode("cp1251"))
    assert "taken to be windows-1252" in read_ratings(tmp_path / "old.csv").notes[1]
    ratings = read_ratings(tmp_path / "old.csv", encoding="cp1251")
    assert (set(ratings.table["item"]), "taken to be" in "".join(ratings.notes)) == ({"лицо"}, False)
    with pytest.raises(InputError, match="cannot be read as utf-8"):
        read_ratings(tmp_path / "old.csv", encoding="utf-8")


def test_other_columns_are_kept_under_the_names_asked_for():
    table = LONG.assign(Tool=LONG["picture"].str[0], Strength=np.arange(48) % 3 / 2, lamp="on")
    kept = read_ratings(table, keep=["tool", "strength"]).table
    assert list(kept) == ["observer", "item", "rating", "lamp", "tool", "strength"]
    assert kept["strength"].tolist() == table["Strength"].tolist()
    assert read_ratings(WIDE, keep=["sex"]).table["sex"].tolist() == ([1] * 6 + [2] * 6) * 4


def read_as_advised(source, meaning):
    with pytest.raises(InputError, match="may be one observer's files") as asked:
        read_ratings(source)
    return read_ratings(source, **asked.value.options(next(each for each in asked.value.readings if meaning in each)))


@pytest.mark.parametrize("name", ["{}_{}.csv", "{}/{}.csv"])
def test_an_observers_several_files_are_asked_about(tmp_path, name):
    for (who, scene), rows in LONG.groupby(["judge", np.where(LONG["picture"] < "e", "park", "wood")]):
        (path := tmp_path / name.format(who, scene)).parent.mkdir(exist_ok=True)
        rows[["picture", "score"]].to_csv(path, index=False)
    assert holds(read_as_advised(tmp_path, "start alike"), MATRIX)
    assert read_as_advised(tmp_path, "each file").table["observer"].nunique() == 16


def test_files_that_count_sessions_are_asked_about(tmp_path):
    for who, rows in LONG.groupby("judge"):
        for session in (1, 2):
            rows[["picture", "score"]].to_csv(tmp_path / f"sub-{who}_ses-{session}.csv", index=False)
    with pytest.raises(InputError, match="--observer 'file start'"):
        read_ratings(tmp_path)
    assert holds(read_ratings(tmp_path, observer="file start", repeats="last"), MATRIX)


def test_files_that_start_with_a_group_are_each_an_observer(tmp_path):
    for place, (_, rows) in enumerate(LONG.groupby("judge")):
        rows[["picture", "score"]].to_csv(tmp_path / f"lab{place // 4}_{place % 4}.csv", index=False)
    assert holds(read_ratings(tmp_path), MATRIX)
