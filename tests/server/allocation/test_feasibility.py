"""What `init` says of a design, and what it refuses."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retouchlab_inputs.errors import InputError
from retouchlab_server.allocation.feasibility import check_size
from retouchlab_server.settings.protocol import Protocol
from retouchlab_server.study.creation import add_pairs, create_study
from retouchlab_server.study.launch import places_wanted, prepare, with_current_settings
from tests.server.allocation.designs import cases, catalogue_of, table
from tests.server.allocation.studies import Desk, designed_study, pairs_of
from tests.server.helpers import Participant, edit_settings

TOOLS = {"once_per": "source", "balance": ["tool"], "trials": 6, "ratings_per_pair": 4}


@pytest.fixture
def init(tmp_path, closing):
    def init(rows, **settings):
        study, notes = designed_study(tmp_path / "study", rows, **settings)
        return closing(study), notes

    return init


@pytest.mark.parametrize(
    ("rows", "settings", "expected"),
    [
        (table(9), {"once_per": "sorce"}, "column sorce.*Did you mean source.*source, tool, strength"),
        (table(9), {"balance": ["tool", "sex"]}, "design.balance names the column sex"),
        (table(9), {"arms": [{"name": "a", "where": {"tools": "A"}}]}, "column tools.*Did you mean tool"),
        (table(9), {"arms": [{"name": "a", "where": {"tool": "D"}}]}, "tool is D.*values are A, B, C"),
        (table(9), {"arms": [{"name": "a"}, {"name": "A"}]}, "same name"),
        (table(9), {"arms": [{"name": "a", "instructions": "../study.toml"}]}, "a file in the folder texts"),
        ([*table(9), {"source": "", "tool": "A"}], TOOLS, "source, which is empty for pair27"),
        (table(9), TOOLS | {"trials": 7}, "among 3 levels of tool.*trials = 6; or trials = 9"),
        (table(8), TOOLS | {"trials": 12}, r"source twice, there are 8 .*can: trials = 6\.$"),
        (table(9), TOOLS | {"calibration_pairs": 5}, "take 5 of them.*trials = 3; or calibration_pairs = 3"),
        (table(6), TOOLS | {"attention_checks": 1}, "trials = 3; or attention_checks = 0"),
        (table(9), TOOLS | {"calibration_items": ["pair0", "pair1"]}, "more than once, in pair0, pair1"),
        (table(9, 2) + table(1)[2:], {"balance": ["tool"], "trials": 6}, "2 of C, but can be given only 1.*= 3"),
        (table(1) + table(3, 1)[1:], TOOLS | {"trials": 3}, "No number of trials can"),
        ([r for r in table(4, 2, 2) if r["tool"] + r["strength"] != "B1"], {"balance": ["tool", "strength"]}, "B/1"),
        (table(9, 1), {"compare_within": "source"}, "no two items share a source"),
        (table(9), {"compare_within": "source", "display": "toggle"}, "side_by_side"),
        (table(9), {"compare_within": "source", "once_per": "tool"}, "differ in tool"),
        (table(9), {"compare_within": "source", "gold_items": ["pair0"]}, "Name them in twos"),
        (table(9), {"gold_items": ["pair99"]}, "gold list names pair99"),
        (table(9), {"practice_items": ["pair1"]}, "pair1 .* no known answer"),
    ],
)
def test_a_design_that_cannot_be_met_is_refused_with_its_cure(init, tmp_path, rows, settings, expected):
    with pytest.raises(InputError, match=expected):
        init(rows, **settings)
    assert not (tmp_path / "study").exists()


@given(cases(), st.integers(0, 6), st.integers(0, 3), st.integers(0, 2))
def test_every_number_that_a_refusal_offers_can_be_met(case, calibration, checks, repeated):
    def check(trials, calibration_pairs, **others):
        catalogue = catalogue_of(case.rows, range(calibration_pairs), **case.design)
        if all(catalogue.pools.values()):
            check_size(catalogue, Protocol(trials=trials, **others))

    asked = {"trials": case.most + 3 * repeated, "repeated_pairs": repeated}
    asked |= {"calibration_pairs": calibration, "attention_checks": checks}
    try:
        check(**asked)
    except InputError as refusal:
        for cure in filter(None, str(refusal).partition("nearest that can: ")[2].split("; or ")):
            check(**asked | {key: int(value) for key, value in re.findall(r"(\w+) = (\d+)", cure)})


def test_init_says_the_design_in_plain_lines(init):
    rows = [row | {"answer": "4-5"} for row in table(13)]
    arms = [{"name": "labelled", "instructions": "labelled"}, {"name": "plain", "where": {"Tool": ["a", "b"]}}]
    _, notes = init(rows, **TOOLS, arms=arms, calibration_pairs=2, gold_items=["pair0"], attention_checks=1)
    assert notes == [
        "A session has 2 calibration pairs, 6 rated pairs, 1 gold pair, 1 attention check. "
        "Allow about 5 minutes, until a pilot tells.",
        "Nobody meets the same source twice, repeats aside.",
        "In labelled, each observer gets 2 of each tool: A, B, C.",
        "In plain, each observer gets 3 of each tool: A, B.",
        "Observers are drawn at random into arms: labelled (24 observers, 36 pairs), plain (16 observers, 24 pairs).",
        "Never rated, because their source is used up by calibration, practice or gold: pair1, pair2.",
        "The study needs 40 observers in all, for 4 ratings of each pair in each arm.",
        "Write the arms' own instructions in texts/labelled.md.",
    ]


def test_the_default_session_is_shortened_to_fit_but_only_by_init(init, start):
    study, notes = init(table(13), once_per="source", balance=["tool"])
    assert (study.settings.protocol.trials, "12 trials in place of 70" in notes[0]) == (12, True)
    edit_settings(study, trials=70)
    with pytest.raises(InputError, match="trials = 12"):
        start(study)


def test_the_cost_of_unequal_levels_is_told(init):
    _, notes = init(table(6, 2) + table(12, 1)[6:], balance="tool", trials=4, ratings_per_pair=4)
    assert "some pairs get up to 8 ratings" in notes[-2]


def test_values_are_the_same_in_any_letter_case_or_spacing(init):
    rows = [{"Source photo": f" Lake {n // 2}" if n % 2 else f"lake  {n // 2}"} for n in range(8)]
    with pytest.raises(InputError, match="there are 4 to draw on"):
        init(rows, once_per="source_photo", trials=5)


def test_serving_checks_a_changed_design_and_fixes_it_after_the_first_rating(init, start):
    study, _ = init(table(6), trials=6, ratings_per_pair=4)
    edit_settings(study, **TOOLS | {"trials": 9})
    with pytest.raises(InputError, match="trials = 6"):
        start(study)
    edit_settings(study, trials=3)
    Participant(start(study), "ann").complete()
    assert places_wanted(with_current_settings(study)) == 23
    edit_settings(study, once_per="")
    with pytest.raises(InputError, match=r"design\.once_per was 'source' and is now ''"):
        prepare(with_current_settings(study))


@pytest.mark.parametrize(
    ("more", "expected"), [({"source": "new"}, "tool, which is empty"), (table(1, 4)[3], "4 levels")]
)
def test_items_that_would_break_the_design_are_not_added(init, more, expected):
    study, _ = init(table(6), **TOOLS)
    with pytest.raises(InputError, match=expected):
        add_pairs(study, pairs_of(study.folder, [more], start=50))
    assert (len(study.pairs()), len(Desk(study).fill_up())) == (18, 12)


def test_a_main_study_rates_all_that_its_pilot_did_and_keeps_its_gold(init, tmp_path, closing):
    rows = [*table(9), {"source": "known", "answer": "5"}]
    pilot, _ = init(rows, **TOOLS, calibration_pairs=3, gold_items=["pair27"])
    main = closing(create_study(tmp_path / "main", [], simulated=True, inherit_from=pilot.folder)[0])
    assert (main.settings.protocol.gold_items, places_wanted(main)) == (("pair27",), 18)


def test_each_arm_reads_its_own_words_and_is_never_told_its_name(init, start):
    arms = [{"name": "warned", "instructions": "texts/a.md", "caption": "Retouched <3"}, {"name": "control"}]
    study, _ = init(table(2, 1), arms=arms, trials=2, ratings_per_pair=1)
    (study.folder / "texts" / "a.md").write_text("Mind the *labels*.")
    client = start(study)
    replies = [Participant(client, name).consent() for name in ("ann", "bob")]
    assert {(reply.json().get("caption"), reply.json().get("instructions")) for reply in replies} == {
        ("Retouched <3", "<p>Mind the <em>labels</em>.</p>\n"),
        (None, None),
    }
    assert not any(word in reply.text for reply in replies for word in ("warned", "control"))
    assert not any(word in client.get("/").text for word in ("Mind the", "Retouched &lt;3"))
