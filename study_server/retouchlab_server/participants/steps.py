"""What the page is told of a session's trials. It cannot tell a repeat or a gold item from any other trial."""

from typing import Any
from unicodedata import east_asian_width

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session, aliased

from retouchlab_server.locales import _
from retouchlab_server.settings.tables import Settings
from retouchlab_server.storage.models import Kind, Pair, Participation, Step

SECOND = aliased(Pair)
STEPS = (
    select(Step.position, Step.kind, Step.before_first, Step.expected, Pair.width, Pair.height)
    .add_columns(Pair.before_stimulus, Pair.after_stimulus, SECOND.after_stimulus)
    .join(Pair, Pair.id == Step.pair_id)
    .outerjoin(SECOND, SECOND.id == Step.second_pair_id)
    .where(Step.session_id == bindparam("id"))
    .order_by(Step.position)
)
PARTS = {Kind.CALIBRATION: "calibration", Kind.PRACTICE: "practice"}


class StepDescriber:
    """Builds the trials' part of a session's reply."""

    def __init__(self, settings: Settings) -> None:
        self._protocol = protocol = settings.protocol
        self._shows_one = protocol.shown_by.images == 1
        asked = protocol.asked
        self._scale = next((list(question.values) for question in asked if question.name == "rating"), [])
        self._common = {
            "display": protocol.display,
            "least_seconds": protocol.least_seconds,
            "questions": [question.model_dump(mode="json") for question in asked],
            "caption_room": max((_width_of(arm.caption) for arm in settings.design.arms), default=0),
        }

    def describe(self, db: Session, session: Participation) -> dict[str, Any]:
        steps = [self._step(*row) for row in db.execute(STEPS, {"id": session.id})]
        return {"protocol": self._common, "scale": self._scale, "steps": steps}

    def _step(
        self, position: int, kind: Kind, before_first: bool, expected: Any, width: int, height: int, *images: str | None
    ) -> dict[str, Any]:
        before, after, second = images
        step = {"position": position, "part": PARTS.get(kind, "trials"), "width": width, "height": height}
        step["rated"] = self._protocol.rated and kind != Kind.CALIBRATION
        if second or self._shows_one:
            step["images"] = [after, second] if second else [after]
        else:
            order = slice(None, None, 1 if before_first else -1)
            step["images"] = [before, after][order]
            if self._protocol.label_images:
                step["labels"] = list(self._protocol.image_labels or (_("Before"), _("After")))[order]
        if kind == Kind.PRACTICE:
            step["feedback"] = expected
        if kind == Kind.CHECK:
            step["instructed"] = expected
            if "rating" in expected:
                step["instructed_rating"] = expected["rating"][0]
        return step


def _width_of(text: str) -> int:
    """In Latin letters. Every arm keeps room for the longest caption, so that photos are as large in one as another."""
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)
