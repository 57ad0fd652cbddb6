"""Adding pairs to a study."""

import resource
import shutil
import signal
import sys

import pytest
from PIL import Image
from sqlalchemy import text

from retouchlab_inputs.errors import InputError
from retouchlab_server.study import Study
from retouchlab_server.study.creation import add_pairs, create_study
from retouchlab_server.study.launch import prepare
from tests.forking import command, exit_code_of
from tests.server.helpers import make_study, new_pairs

QUICK = ("--regions", "whole")


@pytest.fixture
def tables(photos):
    """`first.csv` lists the pairs a and b, and `more.csv` c and d."""
    for table, names in {"first": "ab", "more": "cd"}.items():
        rows = "".join(f"{name},{name}_before.jpg,{name}_AFTER.png\n" for name in names)
        (photos / f"{table}.csv").write_text("item,before,after\n" + rows)
    return photos / "first.csv", photos / "more.csv"


def longest_sides(folder):
    with Study.open(folder) as study:
        return {item: max(Image.open(folder / path).size) for path, item in study.stimulus_items().items()}


def die_while_copying(arguments):
    """The system kills the command, 200 kB into the first large photo."""
    sys.dont_write_bytecode = True  # The limit would leave it cut short.
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
    command(*arguments)


def test_a_run_that_is_killed_while_it_copies_can_be_repeated(run, tables, tmp_path):
    first, more = tables
    run("init", tmp_path / "study", "--pairs", first, *QUICK)
    arguments = ["init", str(tmp_path / "study"), "--add", "--pairs", str(more), *QUICK]
    assert exit_code_of(die_while_copying, arguments) == -signal.SIGXFSZ
    assert run(*arguments).exit_code == 0
    with Study.open(tmp_path / "study") as study:
        for pair in study.pairs().itertuples():
            assert pair.after.read_bytes() == (more.parent / f"{pair.item}_AFTER.png").read_bytes()


def test_of_two_overlapping_runs_the_slower_harms_nothing(tmp_path):
    def overtaken():
        yield from new_pairs(tmp_path / "originals", 2, start=50)
        add_pairs(study, new_pairs(tmp_path / "originals", 2, start=50))

    with make_study(tmp_path / "study", 4) as study:
        with pytest.raises(InputError, match="pair50"):
            add_pairs(study, overtaken())
        prepare(study)
        assert [path.read_text() for path in study.pairs()["after"][4:]] == ["after 50", "after 51"]
        assert len(list(study.folder.glob("stimuli/*"))) == 12


def test_of_two_runs_that_make_one_study_the_slower_harms_nothing(tmp_path):
    def overtaken():
        yield from new_pairs(tmp_path / "originals", 2, start=50)
        make_study(tmp_path / "study", 4).database.close()

    with pytest.raises(InputError, match="already exists"):
        create_study(tmp_path / "study", overtaken())
    with Study.open(tmp_path / "study") as study:
        assert len(study.pairs()) == 4


def test_later_pairs_are_prepared_as_the_first_were(run, tables, tmp_path):
    first, more = tables
    run("init", tmp_path / "study", "--pairs", first, "--max-side", 200, *QUICK)
    run("init", tmp_path / "next", "--from", tmp_path / "study", "--pairs", more)
    run("init", tmp_path / "study", "--add", "--pairs", more)
    assert longest_sides(tmp_path / "study") == longest_sides(tmp_path / "next") == dict.fromkeys("abcd", 200)


@pytest.mark.parametrize(("options", "side"), [(("--max-side", 200), 200), ((), 700)])
def test_a_limit_that_is_not_on_record_is_told_from_the_stimuli(run, tables, versions, tmp_path, options, side):
    run("init", tmp_path / "study", "--pairs", tables[0], *options, *QUICK)
    with Study.open(tmp_path / "study") as study, study.database.write() as db:
        db.execute(text("UPDATE study SET max_side = NULL, regions = NULL"))
    (tmp_path / "large").mkdir()
    for role in ("before", "after"):
        Image.fromarray(versions[0]).resize((700, 700)).save(tmp_path / "large" / f"e_{role}.jpg")
    run("init", tmp_path / "study", "--add", "--pairs", tmp_path / "large", *QUICK)
    assert longest_sides(tmp_path / "study")["e"] == side


def test_an_earlier_pair_under_another_name_is_flagged(run, tables, photos, tmp_path):
    run("init", tmp_path / "study", "--pairs", tables[0], *QUICK)
    (photos / "again.csv").write_text("item,before,after\nagain,b_before.jpg,b_AFTER.png\nc,c_before.jpg,c_AFTER.png\n")
    made = run("init", tmp_path / "study", "--add", "--pairs", photos / "again.csv", *QUICK, "--json").json
    assert made["flags"] == {"again": ["Duplicate: it looks the same as b."]}


def test_a_new_calibration_set_is_announced_and_shown(run, tables, photos, tmp_path):
    run("init", tmp_path / "study", "--pairs", tables[0], *QUICK)
    (photos / "same.csv").write_text("item,before,after\nunchanged,a_before.jpg,a_before.jpg\n")
    added = run("init", tmp_path / "study", "--add", "--pairs", photos / "same.csv", *QUICK)
    assert "calibration set was chosen afresh. Now in it: unchanged." in added.stdout
    sheet = (tmp_path / "study" / "contact-sheet.html").read_text("utf-8")
    calibration, everything = sheet.split("<h2>Calibration set")[1].split("<h2>All pairs")
    assert ("unchanged" in calibration, calibration.count("<figure>"), everything.count("<figure>")) == (True, 2, 3)


def test_a_longer_list_adds_what_is_new_and_restores_what_was_lost(run, tables, photos, tmp_path):
    run("init", tmp_path / "study", "--pairs", tables[0], *QUICK)
    shutil.rmtree(tmp_path / "study" / "photos")
    made = run("init", tmp_path / "study", "--add", "--pairs", photos, *QUICK, "--json").json
    assert (made["notes"][0], made["flags"]) == ("Added 2 pairs.", {})
    with Study.open(tmp_path / "study") as study:
        assert list(study.pairs()["item"]) == list("abcd")
