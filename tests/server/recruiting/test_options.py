"""An option that cannot apply is refused."""

import pytest


@pytest.mark.parametrize(
    ("settings", "words", "refused"),
    [
        ({}, "sync --interval 5", "--interval"),
        ({}, "sync --watch --json", "--json"),
        ({}, "sync --top-up", "--top-up"),
        ({"reward": "0"}, "sync --approve --yes", "--approve"),
        ({"reward": "0"}, "approve --participant ann", "--participant"),
        ({}, "bonus --reason Care --table pay.csv --amount 1 --participant ann", "--amount and --participant"),
        ({}, "compensate --participant ann --since 2027-01-01", "--since"),
        ({}, "compensate --until 2027-01-01", "--until"),
        ({}, "resolve abcdef --all --paid", "--all"),
        ({}, "resolve --all --participant ann --paid", "--participant"),
        ({}, "resolve --participant ann --not-paid", "--participant"),
        ({"platform": "connect"}, "link --participant ann", "--participant"),
    ],
)
def test_the_refusal_names_the_option(link_lab, settings, words, refused):
    lab = link_lab(**settings)
    lab.rate(lab.follow("?participant=ann&participantId=ann"))
    outcome = lab.recruit(*words.split())
    assert outcome.exit_code == 2 and f"{refused} cannot apply" in outcome.stderr


def test_returns_are_asked_for_only_where_there_are_any(mturk_lab):
    outcome = mturk_lab().publish().recruit("ask-return", "--reason", "Please")
    assert outcome.exit_code == 2 and "does not ask for returns" in outcome.stderr
