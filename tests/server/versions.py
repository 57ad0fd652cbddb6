"""Studies of several tools' versions of some originals, and questions to ask about them."""

from dataclasses import replace

from retouchlab_server.study.creation import create_study
from tests.server.helpers import new_pairs, picture

BRIEF = {"calibration_pairs": 0, "repeated_pairs": 0, "trials": 2, "ratings_per_pair": 2}
CHANGE = {"name": "change", "text": "How changed?", "min": -3, "max": 3, "labels": ["Less", "More"]}
NATURAL = {"name": "natural", "text": "How natural?", "min": 0, "max": 10}
LIKING = {"name": "liking", "text": "Do you like it?", "response": "slider", "labels": ["Not at all", "Very much"]}
PART = {"name": "part", "text": "What stands out?", "response": "choice", "options": ["Skin", "Shape", "Nothing"]}
WHICH = {"name": "which", "text": "Which looks more retouched?", "response": "choice"}
SHADES = {"A": 90, "B": 210}


def make_versions(folder, questions, originals=4, *, known=None, simulated=False, **settings):
    """Items 0A, 0B, 1A and so on. Each tool has its own shade. `known` gives some items further columns."""

    def versions():
        for number, pair in enumerate(new_pairs(folder.parent / "originals", 2 * originals)):
            source, tool = str(number // 2), "AB"[number % 2]
            columns = {"source": source, "tool": tool} | (known or {}).get(source + tool, {})
            yield replace(pair, item=source + tool, after_stimulus=picture(SHADES[tool]), columns=columns)

    settings = BRIEF | {"protocol.questions": questions} | settings
    study, _ = create_study(folder, versions(), simulated=simulated, settings=settings)
    (folder / "texts" / "consent.md").write_text("You will rate photos. They may be upsetting.")
    return study
