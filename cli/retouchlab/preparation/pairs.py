"""Turning a list of pairs into stimuli, on all cores."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed
from PIL import Image

from retouchlab.preparation.duplicates import Sketch, find_duplicates, sketch
from retouchlab.reports.page import image_uri
from retouchlab_inputs.errors import InputError, counted
from retouchlab_inputs.images import read_image
from retouchlab_metric.regions import NoPersonFound, read_regions
from retouchlab_metric.regions.finding import subject_notes
from retouchlab_metric.stimuli import prepare_stimuli
from retouchlab_server.creation import NewPair

MAX_THREADS = 8  # Each holds two photos at full size.
THUMBNAIL_SIDE = 220
MOST_ERRORS_SHOWN = 10


@dataclass(frozen=True)
class CheckedPair:
    """A pair as the contact sheet shows it. `flags` say what may be wrong with it."""

    item: str
    change: float | None
    thumbnails: list[str] = field(repr=False)
    sketch: Sketch = field(repr=False)
    flags: list[str]


@dataclass
class Preparation:
    """Iterate to get each `NewPair` in turn, so that few photos are in memory at once. `checked` is then complete."""

    pairs: pd.DataFrame
    max_side: int
    look_for_people: bool
    on_progress: Callable[[int, int], None]
    checked: list[CheckedPair] = field(default_factory=list)

    def __iter__(self) -> Iterator[NewPair]:
        errors = []
        threads = Parallel(min(cpu_count(), MAX_THREADS), prefer="threads", return_as="generator")
        for done, result in enumerate(threads(delayed(self._attempt)(row) for row in self.pairs.itertuples()), start=1):
            self.on_progress(done, len(self.pairs))
            if isinstance(result, InputError):
                errors.append(str(result))
            elif not errors:
                self.checked.append(result[1])
                yield result[0]
        if errors:
            raise InputError(_all_of(list(dict.fromkeys(errors))))
        for first, second, swapped in find_duplicates([pair.sketch for pair in self.checked]):
            how = ", with before and after swapped" if swapped else ""
            self.checked[second].flags.append(f"Duplicate: it looks the same as {self.checked[first].item}{how}.")

    def _attempt(self, row: Any) -> tuple[NewPair, CheckedPair] | InputError:
        """An error is returned, so that one run can name every bad file."""
        try:
            return self._prepare(row)
        except InputError as error:
            return error

    def _prepare(self, row: Any) -> tuple[NewPair, CheckedPair]:
        before, after = read_image(row.before), read_image(row.after)
        stimuli = prepare_stimuli(before, after, max_side=self.max_side)
        change = stimuli.change if stimuli.aligned else None
        flags = []
        if not stimuli.aligned:
            flags.append("Mismatch: these do not seem to be two versions of one photo, so they cannot be measured.")
        elif stimuli.before == stimuli.after:
            flags.append("Identical: before and after do not differ at all.")
        if row.mask:
            flags += read_regions(row.mask, after).notes
        elif self.look_for_people:
            try:
                flags += subject_notes(after)
            except NoPersonFound:
                flags.append("No person was found: it can be measured only with a mask or with --regions whole.")

        shown = [_shrunk(content) for content in (stimuli.before, stimuli.after)]
        pair = NewPair(
            item=row.item,
            before=row.before,
            after=row.after,
            before_stimulus=stimuli.before,
            after_stimulus=stimuli.after,
            media_type=stimuli.media_type,
            width=stimuli.width,
            height=stimuli.height,
            change=change,
            group=row.group,
            mask=row.mask,
            person=row.person,
        )
        return pair, CheckedPair(row.item, change, [image_uri(image) for image in shown], sketch(*shown), flags)


def _shrunk(stimulus: bytes) -> np.ndarray:
    image = Image.open(io.BytesIO(stimulus))
    image.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    return np.array(image)


def _all_of(errors: list[str]) -> str:
    if len(errors) == 1:
        return errors[0]
    more = [f"… and {len(errors) - MOST_ERRORS_SHOWN:,} more."] if len(errors) > MOST_ERRORS_SHOWN else []
    return "\n  ".join([f"{counted(len(errors), 'file')} cannot be used:", *errors[:MOST_ERRORS_SHOWN], *more])
