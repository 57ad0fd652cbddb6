"""The recruiting guide's settings and commands, in its order, against the stand-in for Prolific."""

import tomllib

import pytest

from tests.manual import ROOT, blocks, commands

GUIDE = ROOT / "docs" / "how-to" / "paying.md"


@pytest.fixture
def unrehearsed():
    """Here, `publish` rehearses as it does for the reader."""


def test_following_the_guide_pays_everyone_once(prolific_lab, run):
    settings = tomllib.loads(blocks(GUIDE, "toml")[0])["recruiting"]
    lab = prolific_lab()
    lab.edit(prolific__project=settings.pop("prolific")["project"], **settings)
    people = []
    for words in commands(GUIDE):
        if words[0] == "deploy":
            lab.serve()
            continue
        own = {"faces": lab.folder, "--watch": "--json"}
        spends = {"publish", "sync", "approve", "bonus"} & set(words)
        result = run(*(own.get(word, word) for word in words), *(["--yes"] if spends else []))
        assert result.exit_code == 0, (words, result.stderr)
        if "publish" in words:
            assert "The study has no backup" in result.stderr
            people = lab.ids(lab.take_part(2))
    assert lab.platform.received() == {person: [300, 10] for person in people}
    assert (lab.places(), lab.platform.study["status"]) == (lab.study.settings.recruiting.first_wave, "COMPLETED")
