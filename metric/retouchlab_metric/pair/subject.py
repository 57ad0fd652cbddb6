"""Measuring a pair: align it, measure everyone in it, and keep the one who was retouched."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from retouchlab_inputs.errors import InputError
from retouchlab_metric.alignment import CannotAlign, align
from retouchlab_metric.features.measurement import Measurement
from retouchlab_metric.pair.borrowed_regions import onto_after
from retouchlab_metric.pair.edit_size import NOTICEABLE, colour_edit_sizes, edit_reaches, edit_size
from retouchlab_metric.pair.one_person import measure_person
from retouchlab_metric.regions import NoPersonFound, Regions
from retouchlab_metric.regions.finding import CHECK_REGIONS, Group, given_regions

Measured = dict[int, Measurement]  # By each person's number, as is the next.
Failures = dict[int, InputError]
MeasureIn = Callable[[Regions], Measurement]

_CLEAR = 3 * NOTICEABLE  # What it takes for a bystander to be measured in place of the photo's subject.


def measure(
    before: np.ndarray,
    after: np.ndarray,
    *,
    regions: Regions | Path | str = "auto",
    person: int | None = None,
    same_photo: bool = False,
) -> Measurement:
    """Measure the retouching of a photo by Kee and Farid's method.

    Args:
        before: The original, uint8 RGB.
        after: The retouched photo, uint8 RGB. It may have been cropped, resized or turned.
        regions: "auto" to find the person, "whole" for other stimuli, the path of a mask, or ready regions. Masks
            and regions describe the after photo.
        person: With "auto", whom to measure, counting from 1 at the left. By default, the most retouched.
        same_photo: Vouch that the two are versions of one photo, so that they are measured however little matches.

    Raises:
        InputError: The photos are not versions of one another, or show no person.
    """
    if person is not None and regions != "auto":
        raise InputError("A person can be chosen only with automatic regions: leave out --person or --regions.")
    alignment = align(before, after, same_photo=same_photo)
    measure_on_after = partial(measure_person, before, after, alignment, same_photo=same_photo)
    if regions != "auto":
        return measure_on_after(given_regions(after, regions))
    group, is_borrowed = _find_group(before, after, person)

    def measure_in(found: Regions) -> Measurement:
        return measure_on_after(onto_after(found, alignment, after.shape) if is_borrowed else found)

    if person is not None:
        return _with_others(*_measure_group(group, measure_in), chosen=person, reason="as asked.")
    subject = _most_retouched(group, measure_in)
    if not edit_reaches(_CLEAR, subject) and alignment.changed_only_outside(subject.source_regions.person):
        note = f"The photo was changed, but hardly at all where it was measured. {CHECK_REGIONS}"
        return replace(subject, notes=(*subject.notes, note))
    return subject


def _find_group(before: np.ndarray, after: np.ndarray, person: int | None) -> tuple[Group, bool]:
    """The people of the after photo and False; or, if the before photo shows them better, its people and True."""
    try:
        group = Group(after, person)
    except NoPersonFound:
        return Group(before, person), True
    if not group.shows_face:
        with suppress(InputError):
            if (earlier := Group(before, person)).shows_face:
                return earlier, True
    return group, False


def _most_retouched(group: Group, measure_in: MeasureIn) -> Measurement:
    measured, sizes, failures = _measure_group(group, measure_in)
    if measured and not _anyone_retouched(sizes):
        for number, each in _measure_each(group, group.add_bystanders(), measure_in)[0].items():
            if (size := edit_size(each, bystander=True)) >= _CLEAR:
                measured[number], sizes[number] = each, size
    if _anyone_retouched(sizes):
        chosen, reason = max(sizes, key=sizes.__getitem__), "as the most retouched."
    else:
        # Someone who was changed past recognition must not give way to an untouched neighbour.
        unmatched = [number for number, failure in failures.items() if isinstance(failure, CannotAlign)]
        chosen = [*unmatched, *measured, *failures][0]
        reason = "as the most prominent, since none is clearly retouched."
    return _with_others(measured, sizes, failures, chosen, f"{reason} Choose another with --person or a person column.")


def _measure_group(group: Group, measure_in: MeasureIn) -> tuple[Measured, dict[int, float], Failures]:
    """Everyone's measurement and the size of their edit. Colour decides only where shape and texture do not."""
    measured, failures = _measure_each(group, group.by_prominence, measure_in)
    if len(measured) == 1:  # There is nobody to compare with.
        return measured, {number: float(edit_reaches(NOTICEABLE, each)) for number, each in measured.items()}, failures
    sizes = {number: edit_size(each) for number, each in measured.items()}
    if measured and not _anyone_retouched(sizes):
        sizes = dict(zip(measured, colour_edit_sizes(list(measured.values())), strict=True))
    return measured, sizes, failures


def _measure_each(group: Group, numbers: list[int], measure_in: MeasureIn) -> tuple[Measured, Failures]:
    measured, failures = {}, {}
    for number in numbers:
        try:
            measured[number] = measure_in(group.regions(number))
        except InputError as error:
            failures[number] = error
    return measured, failures


def _anyone_retouched(sizes: dict[int, float]) -> bool:
    return any(size >= NOTICEABLE for size in sizes.values())


def _with_others(
    measured: Measured, sizes: dict[int, float], failures: Failures, chosen: int, reason: str
) -> Measurement:
    """The chosen person's measurement, with the others' statistics and notes on them."""
    alone = len(measured) + len(failures) == 1
    if failure := failures.get(chosen):
        raise failure if alone else type(failure)(f"Person {chosen} cannot be measured. {failure}")
    subject = measured[chosen]
    if alone:
        return subject
    people = subject.source_regions.people
    place = "from the left" if sorted(people).index(people[chosen - 1]) == chosen - 1 else "(see the picture)"
    others = {number: measured[number].statistics for number in sorted(measured) if number != chosen}
    notes = [
        f"{len(people)} people were found. Number {chosen} {place} is measured, {reason}",
        *(_change_of(number, others[number]) for number in others if sizes[number] >= NOTICEABLE),
        *(f"Person {number} could not be measured: {_why(failures[number])}." for number in sorted(failures)),
    ]
    return replace(subject, others=others, notes=(*notes, *subject.notes))


def _change_of(number: int, statistics: dict[str, float]) -> str:
    means = ", ".join(f"{name} {value:.3f}" for name, value in statistics.items() if name.endswith("_mean"))
    return f"Person {number} was changed, but is not the one measured: {means}."


def _why(error: InputError) -> str:
    return "their two versions do not match" if isinstance(error, CannotAlign) else "too little shows in both photos"
