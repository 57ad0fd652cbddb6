"""Turning a list of pairs into stimuli, on all cores."""

from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pandas as pd
from joblib import cpu_count

from retouchlab_inputs.errors import InputError, counted
from retouchlab_inputs.images import read_image
from retouchlab_metric.regions import NoPersonFound, read_regions
from retouchlab_metric.regions.finding import subject_notes
from retouchlab_metric.stimuli import prepare_stimuli
from retouchlab_server.study.creation import NewPair

MAX_THREADS = 8  # Each holds two photos at full size.
MOST_ERRORS_SHOWN = 10


def prepare_pairs(
    pairs: pd.DataFrame, max_side: int, look_for_people: bool, on_progress: Callable[[int, int], None]
) -> Generator[NewPair, None, None]:
    """Each pair in turn, so that few photos are in memory at once. Every bad file is named at the end."""

    def attempt(row: Any) -> NewPair | InputError:
        try:
            return _prepare(row, max_side, look_for_people)
        except InputError as error:
            return error

    errors = []
    threads = ThreadPoolExecutor(min(cpu_count(), MAX_THREADS))
    try:
        for done, result in enumerate(threads.map(attempt, pairs.itertuples()), start=1):
            on_progress(done, len(pairs))
            if isinstance(result, InputError):
                errors.append(str(result))
            elif not errors:
                yield result
    finally:
        threads.shutdown(cancel_futures=True)
    if errors:
        raise InputError(_all_of(list(dict.fromkeys(errors))))


def _prepare(row: Any, max_side: int, look_for_people: bool) -> NewPair:
    before, after = read_image(row.before), read_image(row.after)
    stimuli = prepare_stimuli(before, after, max_side=max_side)
    notes: tuple[str, ...] = ()
    if row.mask:
        notes = read_regions(row.mask, after).notes
    elif look_for_people:
        try:
            notes = subject_notes(after, row.person)
        except NoPersonFound:
            notes = ("No person was found: it can be measured only with a mask or with --regions whole.",)
        except InputError as error:
            raise InputError(f"{row.after}: {error}") from error
    return NewPair(
        item=row.item,
        before=row.before,
        after=row.after,
        before_stimulus=stimuli.before,
        after_stimulus=stimuli.after,
        media_type=stimuli.media_type,
        width=stimuli.width,
        height=stimuli.height,
        change=stimuli.change if stimuli.aligned else None,
        group=row.group,
        mask=row.mask,
        person=row.person,
        subject_notes="\n".join(notes),
    )


def _all_of(errors: list[str]) -> str:
    if len(errors) == 1:
        return errors[0]
    more = [f"… and {len(errors) - MOST_ERRORS_SHOWN:,} more."] if len(errors) > MOST_ERRORS_SHOWN else []
    return "\n  ".join([f"{counted(len(errors), 'file')} cannot be used:", *errors[:MOST_ERRORS_SHOWN], *more])
