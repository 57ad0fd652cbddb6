import pytest

from retouchlab_inputs import InputError
from retouchlab_inputs.files import new_folder
from retouchlab_inputs.pairs import read_pairs


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"photo")


@pytest.mark.parametrize(
    ("before", "after", "item"),
    [
        ("before/x.jpg", "after/x.png", "x"),
        ("Before/X.JPG", "AFTER/x.jpeg", "x"),
        ("x_before.jpg", "x_after.jpg", "x"),
        ("x - Before.jpg", "x-AFTER.webp", "x"),
        ("before_007.jpg", "after_007.jpg", "007"),
        ("12before.jpg", "12after.jpg", "12"),
        ("x (before).jpg", "x (after).jpg", "x"),
        ("anna/before.jpg", "anna/after.jpg", "anna"),
        ("before/afternoon.jpg", "after/afternoon.jpg", "afternoon"),
        ("before/x_before.jpg", "after/x_after.jpg", "x"),
        ("before/after party.jpg", "after/after party.jpg", "party"),
    ],
)
def test_usual_namings_are_paired(tmp_path, before, after, item):
    make(tmp_path, before, after, ".hidden/y_before.jpg", "._x_before.jpg", "notes.txt")
    pairs = read_pairs(tmp_path)
    assert pairs.frame[["item", "before", "after"]].to_numpy().tolist() == [[item, tmp_path / before, tmp_path / after]]
    assert not pairs.unpaired


def test_photos_left_over_are_named(tmp_path):
    make(
        tmp_path,
        "a_before.jpg",
        "a_after.jpg",
        "b_before.jpg",
        "logo.png",
        "c_before.jpg",
        "c_after.jpg",
        "c_after.png",
    )
    pairs = read_pairs(tmp_path)
    assert list(pairs.frame["item"]) == ["a"]
    assert [reason.split(":")[0] for reason in pairs.unpaired] == [
        "logo.png",
        "b_before.jpg",
        "c_before.jpg, c_after.jpg, c_after.png",
    ]


def test_a_folder_without_pairs_shows_the_namings(tmp_path):
    make(tmp_path, "one.jpg")
    with pytest.raises(InputError, match=r"x_before\.jpg.*one\.jpg"):
        read_pairs(tmp_path)


def test_a_table_made_on_windows_finds_its_photos(tmp_path):
    make(tmp_path, "photos/Zoe\u0308.jpg", "photos/b.JPG")
    (tmp_path / "pairs.csv").write_text(
        "ID;Before;After;Group\r\n007;Photos\\Zoë.jpg;.\\photos\\b.jpg;NA\r\n", "cp1252"
    )
    (pair,) = read_pairs(tmp_path / "pairs.csv").frame.itertuples()
    assert (pair.item, pair.group) == ("007", "NA")
    assert pair.before.samefile(tmp_path / "photos/Zoe\u0308.jpg")
    assert pair.after.samefile(tmp_path / "photos/b.JPG")


def test_pairs_without_ids_get_distinct_names(tmp_path):
    make(tmp_path, "x.jpg", "light/x.jpg", "heavy/x.jpg")
    (tmp_path / "pairs.csv").write_text("before,after\nx.jpg,light/x.jpg\nx.jpg,heavy/x.jpg\n")
    assert list(read_pairs(tmp_path / "pairs.csv").frame["item"]) == ["light/x", "heavy/x"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,a.jpg,gone.jpg\n2,a.jpg,lost.jpg", r"line 2: there is no file .*gone\.jpg.*1 more line: 3"),
        ("1,a.jpg,", "line 2: the 'after' cell is empty"),
        ("1,a.jpg,a.jpg\n1,a.jpg,a.jpg", "line 3: '1' is used twice"),
        ("1,a.jpg,a.jpg\n,a.jpg,a.jpg", "line 3: there is no name"),
    ],
)
def test_a_bad_row_is_named(tmp_path, rows, cause):
    make(tmp_path, "a.jpg")
    (tmp_path / "pairs.csv").write_text(f"id,before,after\n{rows}\n")
    with pytest.raises(InputError, match=cause):
        read_pairs(tmp_path / "pairs.csv")


def test_a_new_folder_appears_whole_or_not_at_all(tmp_path):
    with pytest.raises(KeyboardInterrupt), new_folder(tmp_path / "study") as draft:
        make(draft, "a.jpg")
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())
    with new_folder(tmp_path / "study") as draft:
        make(draft, "a.jpg")
    assert [path.name for path in tmp_path.rglob("*")] == ["study", "a.jpg"]


def test_a_table_may_say_which_person_to_measure(tmp_path):
    (tmp_path / "pairs.csv").write_text("before,after,Person\na,b,2\nc,d,\ne,f,1.0\ng,h,NA\n")
    assert list(read_pairs(tmp_path / "pairs.csv", must_exist=False).frame["person"]) == [2, None, 1, None]


@pytest.mark.parametrize("cell", ["0", "-1", "1.5", "left", "Anna"])
def test_a_person_that_is_no_place_from_the_left_is_refused_by_line(tmp_path, cell):
    (tmp_path / "pairs.csv").write_text(f"before,after,person\na,b,1\nc,d,{cell}\n")
    with pytest.raises(InputError, match=f"line 3: '{cell}' in column 'person'"):
        read_pairs(tmp_path / "pairs.csv", must_exist=False)


@pytest.mark.parametrize("source", ["", "pairs.csv"])
def test_a_sheet_is_refused_where_there_is_no_workbook(tmp_path, source):
    make(tmp_path, "x_before.jpg", "x_after.jpg")
    (tmp_path / "pairs.csv").write_text("before,after\nx_before.jpg,x_after.jpg\n")
    with pytest.raises(InputError, match="--sheet cannot apply"):
        read_pairs(tmp_path / source, sheet="Photos")
