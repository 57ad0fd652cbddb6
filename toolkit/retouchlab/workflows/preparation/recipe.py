"""How a study's first pairs were prepared, so that later ones can be prepared alike."""

from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import select

from retouchlab.workflows.preparation import DEFAULT_MAX_SIDE, GREATEST_SIDE, LEAST_SIDE
from retouchlab_inputs.errors import InputError
from retouchlab_inputs.images import read_image
from retouchlab_server.storage.models import File, Pair
from retouchlab_server.study import Study

TRIMMED_SHARE = 0.98  # Aligning two photos trims their edges a little.


class Recipe(NamedTuple):
    """The options of `init` that a study keeps."""

    max_side: int = DEFAULT_MAX_SIDE
    regions: str = "auto"

    def changed(self, max_side: int | None, regions: str | None) -> "Recipe":
        """This one, with the options that the user gave."""
        if max_side is not None and not LEAST_SIDE <= max_side <= GREATEST_SIDE:
            raise InputError(f"--max-side must be from {LEAST_SIDE} to {GREATEST_SIDE:,} pixels, not {max_side}.")
        if regions not in (None, "auto", "whole"):
            raise InputError(f"--regions must be auto or whole, not {regions}. Name masks in a table's mask column.")
        return Recipe(int(max_side or self.max_side), regions or self.regions)


def recipe_of(study: Study) -> Recipe:
    """What the study recorded, or else what its first stimuli show."""
    record = study.record()
    return Recipe(record.max_side or _apparent_max_side(study, record.created_at), record.regions or "auto")


def _apparent_max_side(study: Study, created_at: float) -> int:
    """The longest of the first stimuli gives the limit, if it was shrunk. Otherwise the limit was never met."""
    query = select(Pair).join(File, File.path == Pair.after_stimulus).where(File.modified_ns <= int(created_at * 1e9))
    with study.database.read() as db:
        first = db.scalars(query).all()
    longest = max((max(pair.width, pair.height) for pair in first), default=DEFAULT_MAX_SIDE)
    if longest >= DEFAULT_MAX_SIDE:
        return longest
    for pair in (pair for pair in first if longest in (pair.width, pair.height)):
        with suppress(InputError):
            sides = [max(read_image(study.folder / photo).shape[:2]) for photo in (pair.before, pair.after) if photo]
            if longest < TRIMMED_SHARE * min(sides):
                return longest
    return DEFAULT_MAX_SIDE
