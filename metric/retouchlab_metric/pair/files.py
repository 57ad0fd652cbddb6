"""Measuring a pair from its files."""

from pathlib import Path

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.images import read_image
from retouchlab_metric.features.measurement import Measurement
from retouchlab_metric.pair.subject import measure
from retouchlab_metric.regions import ModelsUnavailable


def measure_files(
    before: Path | str,
    after: Path | str,
    *,
    regions: Path | str = "auto",
    person: int | None = None,
    same_photo: bool = False,
) -> Measurement:
    """`measure` on two image files, with their names in any refusal."""
    images = read_image(before), read_image(after)
    try:
        return measure(*images, regions=regions, person=person, same_photo=same_photo)
    except ModelsUnavailable:
        raise
    except InputError as error:
        raise type(error)(f"Cannot measure {before} against {after}. {error}") from error
