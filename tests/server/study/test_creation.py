import dataclasses
import re
import shutil
import stat

import pytest

from retouchlab_inputs.errors import InputError
from retouchlab_server.monitoring.coverage import study_coverage
from retouchlab_server.study import Study
from retouchlab_server.study.creation import add_pairs, create_study
from tests.server.helpers import SHORT, Participant, new_pairs, refusal


@pytest.fixture
def create(tmp_path, closing):
    def create(name, count, start=0, **options):
        study, notes = create_study(tmp_path / name, new_pairs(tmp_path / "originals", count, start), **options)
        (study.folder / "texts" / "consent.md").write_text(f"Consent for {name}.", encoding="utf-8")
        return closing(study), " ".join(notes)

    return create


def test_calibration_spans_the_range_of_change(create):
    study, notes = create("study", 77)
    assert study.calibration_items() == [f"pair{number}" for number in range(0, 77, 4)]
    assert notes == (
        "A session has 20 calibration pairs, 60 rated pairs, 10 repeats. Allow about 20 minutes, until a pilot tells. "
        "The study needs 65 observers in all, for 50 ratings of each pair."
    )


def test_a_pair_of_unknown_change_calibrates_last(tmp_path):
    first, *others = new_pairs(tmp_path / "originals", 3)
    study, _ = create_study(tmp_path / "study", [dataclasses.replace(first, change=None), *others], settings=SHORT)
    assert study.calibration_items() == ["pair1", "pair2"]


def test_the_researchers_own_calibration(create, tmp_path):
    assert create("study", 9, calibration=["pair7", "PAIR2"])[0].calibration_items() == ["pair2", "pair7"]
    with pytest.raises(InputError, match="names pair99"):
        create("other", 9, calibration=["pair99"])
    assert not (tmp_path / "other").exists()


@pytest.mark.parametrize(("n_pairs", "trials"), [(1, 1), (3, 3), (12, 18), (59, 69)])
def test_too_few_pairs_shrink_the_protocol(create, start, n_pairs, trials):
    study, notes = create("study", n_pairs)
    assert re.search(rf"it has {trials} trials? in place of 70", notes)
    steps = Participant(start(study), "ann").complete().steps
    assert [step["rated"] for step in steps] == [False] * min(n_pairs, 20) + [True] * trials


def test_addresses_reveal_nothing_and_private_files_are_private(sqlite_study):
    assert all(re.fullmatch(r"stimuli/[0-9a-f]{24}\.png", address) for address in sqlite_study.stimulus_items())
    private = [sqlite_study.folder / "secrets.json", *sqlite_study.folder.glob("study.sqlite*")]
    assert {stat.S_IMODE(path.stat().st_mode) for path in private} == {0o600}


def test_a_failure_leaves_no_half_made_study(tmp_path, sqlite_study):
    def failing():
        yield from new_pairs(tmp_path / "originals", 2, start=50)
        raise InputError("truncated")

    twins = [*new_pairs(tmp_path / "originals", 1)] * 2
    before = set(tmp_path.glob("study/*/*"))
    for pairs, words in [(failing(), "truncated"), ([], "at least one pair"), (twins, "two pairs called pair0")]:
        with pytest.raises(InputError, match=words):
            create_study(tmp_path / "new", pairs)
    for pairs in (failing(), twins):
        with pytest.raises(InputError):
            add_pairs(sqlite_study, pairs)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["originals", "study"]
    assert set(tmp_path.glob("study/*/*")) == before


def test_copying_the_folder_copies_the_study(sqlite_study, start, tmp_path):
    Participant(start(sqlite_study), "ann").complete()
    shutil.rmtree(tmp_path / "originals")
    with Study.open(shutil.copytree(sqlite_study.folder, tmp_path / "a copy, 100% ünchanged?")) as copy:
        assert copy.ratings().equals(sqlite_study.ratings())
        assert copy.pairs()["after"][3].read_text() == "after 3"


def test_a_main_study_inherits_from_its_pilot(create, start):
    pilot, _ = create("pilot", 12, settings={"question": "How much?", "calibration_pairs": 3})
    main, notes = create("main", 70, start=100, inherit_from=pilot.folder, anchors=2, settings={"ratings_per_pair": 5})
    assert "3 calibration pairs, and 2 anchor pairs" in notes
    assert (main.settings.protocol.question, main.settings.protocol.trials) == ("How much?", 70)
    assert main.calibration_items() == pilot.calibration_items() == ["pair0", "pair6", "pair11"]
    assert set(study_coverage(main).by_name) == {f"pair{number}" for number in (0, 11, *range(100, 170))}
    assert {main.keys.signing, main.keys.dashboard}.isdisjoint({pilot.keys.signing, pilot.keys.dashboard})
    assert len(Participant(start(main), "ann").complete().steps) == 73


def test_with_no_new_pairs_it_takes_them_all_but_no_ratings(create, start, tmp_path):
    pilot, _ = create("pilot", 12, simulated=True)
    Participant(start(pilot), "ann").complete()
    main, _ = create_study(tmp_path / "main", [], inherit_from=pilot.folder)
    assert set(main.pairs()["item"]) == set(pilot.pairs()["item"])
    assert (main.simulated, len(main.ratings())) == (False, 0)
    assert (main.folder / "texts" / "consent.md").read_text() == "Consent for pilot."


def test_two_pairs_of_the_same_photos_are_both_inherited(tmp_path):
    [pair] = new_pairs(tmp_path / "originals", 1)
    pilot, _ = create_study(tmp_path / "pilot", [pair, dataclasses.replace(pair, item="again")])
    with pilot, create_study(tmp_path / "main", [], inherit_from=pilot.folder)[0] as main:
        assert list(main.pairs()["item"]) == ["pair0", "again"]


def test_a_follow_up_sends_nobody_to_the_earlier_studys_listing(create):
    listing = {"completion_url": "https://pool.example/pilot/done", "completion_code": "PILOT", "experiment_id": 7}
    pilot, _ = create("pilot", 4, settings=listing | {"reward": "3"})
    main, notes = create("main", 4, start=10, inherit_from=pilot.folder)
    terms = main.settings.recruiting
    assert (terms.link.completion_url, terms.link.completion_code, terms.sona.experiment_id) == ("", "", 0)
    assert terms.reward == 3 and "recruiting.link.completion_url" in notes


def test_follow_ups_keep_earlier_participants_out(create, start):
    first, _ = create("first", 4)
    Participant(start(first), "Ann").complete()
    second, _ = create("second", 4, start=10, inherit_from=first.folder, keep_out=True)
    Participant(start(second), "bob").begin()
    client = start(create("third", 4, start=20, inherit_from=second.folder, keep_out=True)[0])
    assert [refusal(Participant(client, person).enter()) for person in ("ann", "bob")] == [(409, "took_part")] * 2
    assert Participant(client, "cy").enter().status_code == 200
