"""Tables of choices as people save them."""

import pandas as pd
import pytest

from retouchlab_analysis.choices import choices_in, simulate_choices
from retouchlab_analysis.reading import Unclear
from retouchlab_analysis.reading.read import read_with
from retouchlab_inputs.errors import InputError

CLEAN = simulate_choices(4, 3, 10).choices.drop(columns="simulated")
IS_FIRST = CLEAN["chosen"] == CLEAN["first"]


def read(source, **options):
    return read_with(choices_in, source, **options)


def changed(row, **cells):
    table = CLEAN.copy()
    table.loc[row, [*cells]] = [*cells.values()]
    return table


@pytest.mark.parametrize(
    "table",
    [
        CLEAN.set_axis(["Participant ID", "Left", "Right", "Choice"], axis=1),
        CLEAN.set_axis(["worker", "image_a", "image_b", "winner"], axis=1).iloc[:, ::-1],
        CLEAN.assign(chosen=CLEAN["chosen"].str.upper()),
        CLEAN.assign(chosen=IS_FIRST.map({True: "Left", False: "Right"})),
        CLEAN.assign(chosen=IS_FIRST.map({True: "first", False: "second"})),
        CLEAN.assign(chosen=IS_FIRST.map({True: 1.0, False: 2.0})),
    ],
)
def test_usual_forms_give_the_clean_table(table, tmp_path):
    (path := tmp_path / "choices.csv").write_text("My study\n\n" + table.to_csv(sep=";", index=False), "utf-16")
    pd.testing.assert_frame_equal(read(path).table, CLEAN)


def test_numbered_items_are_names_and_not_sides():
    table = pd.DataFrame({"observer": "a", "first": [2, 1, 3], "second": [1, 3, 2], "chosen": [1, 1, 2]})
    assert [*read(table).table["chosen"]] == ["1", "1", "2"]


def test_every_row_that_is_left_out_is_accounted_for():
    table = changed(0, chosen="")
    table.loc[[1, 2], "chosen"], table.loc[3, "chosen"] = "Tie", "timeout"
    table.loc[4, ["first", "second", "chosen"]] = "item0"
    found = read(table, missing=["timeout"], without={"observer": "observer2"})
    assert {each.reason: each.entries for each in found.left_out} == {
        "where 'observer' was 'observer2'": 10,
        "that held no answer": 2,
        "that were ties": 2,
        "that set an item against itself": 1,
    }
    assert len(found.table) == 15


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (changed(5, chosen="item9"), "line 7: 'item9' in 'chosen' is neither"),
        (changed(5, observer=""), "line 7: there is a choice, but 'observer' is empty"),
        (CLEAN.assign(chosen=IS_FIRST.astype(int)), "write the chosen item's name, or else first or second"),
        (CLEAN.rename(columns={"chosen": "response"}), "rename it to chosen"),
        (CLEAN.drop(columns="observer"), "no column says who chose"),
        (changed(5, first="ITEM0", second="item1", chosen="item1"), "differ only in letter case"),
    ],
)
def test_what_cannot_be_known_is_refused(table, message, tmp_path):
    table.to_csv(path := tmp_path / "choices.csv", index=False)
    with pytest.raises(InputError, match=message):
        read(path)


def test_practice_and_questions_are_never_pooled_unasked():
    with pytest.raises(Unclear, match="may be practice"):
        read(CLEAN.assign(phase=["practice", "main", "main"] * 10))
    parts = read(CLEAN.assign(question=["real", "pretty"] * 15)).by_question()
    assert {name: len(part.table) for name, part in parts.items()} == {"real": 15, "pretty": 15}


def test_ratings_are_not_taken_for_choices():
    assert read(CLEAN.assign(rating=3), rating="rating") is None
    assert read(pd.DataFrame({"observer": ["x"], "a": [1], "b": [2], "choice": [3]})) is None
