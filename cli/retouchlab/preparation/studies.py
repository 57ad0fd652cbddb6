"""From a source of photos to a study folder with its contact sheet."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from retouchlab.preparation import DEFAULT_MAX_SIDE
from retouchlab.preparation.pairs import Preparation
from retouchlab.region_models import regions_can_be_found
from retouchlab.reports.contact_sheet import write_contact_sheet
from retouchlab.terminal import progress, warn
from retouchlab_inputs.files import check_unused
from retouchlab_inputs.pairs import read_pairs
from retouchlab_server.creation import add_pairs, create_study
from retouchlab_server.study import Study


@dataclass(frozen=True)
class Source:
    """A folder or table of pairs, and how to prepare them."""

    path: Path
    sheet: str | None = None
    max_side: int = DEFAULT_MAX_SIDE
    look_for_people: bool = True


@dataclass(frozen=True)
class Made:
    """What `init` reports."""

    folder: Path
    simulated: bool
    n_pairs: int
    notes: list[str]
    unpaired: tuple[str, ...]
    flags: dict[str, list[str]]
    contact_sheet: Path | None


def start_study(folder: Path, source: Source | None, **options: Any) -> Made:
    """Make a study. The options are those of `create_study`; one that inherits its pairs needs no source."""
    check_unused(folder)
    with progress("Preparing stimuli") as bar:
        preparation, unpaired = _prepare(source, bar) if source else (None, ())
        study, notes = create_study(folder, preparation or (), **options)
    with study:
        return _describe(folder, study, notes, preparation, unpaired)


def extend_study(folder: Path, source: Source) -> Made:
    """Add pairs to a study. They get a contact sheet of their own."""
    with Study.open(folder) as study:
        with progress("Preparing stimuli") as bar:
            preparation, unpaired = _prepare(source, bar)
            notes = add_pairs(study, preparation)
        return _describe(folder, study, notes, preparation, unpaired)


def _prepare(source: Source, on_progress: Callable[[int, int], None]) -> tuple[Preparation, tuple[str, ...]]:
    pairs = read_pairs(source.path, sheet=source.sheet)
    for remark in pairs.remarks:
        warn(remark)
    look_for_people = source.look_for_people and regions_can_be_found()
    return Preparation(pairs.frame, source.max_side, look_for_people, on_progress), pairs.unpaired


def _describe(
    folder: Path, study: Study, notes: list[str], preparation: Preparation | None, unpaired: tuple[str, ...]
) -> Made:
    flags, sheet = {}, None
    if preparation:
        names = (f"contact-sheet-{number}.html" if number > 1 else "contact-sheet.html" for number in count(1))
        sheet = next(folder / name for name in names if not (folder / name).exists())
        write_contact_sheet(sheet, study.settings.title, preparation.checked, study.calibration_items(), unpaired)
        flags = {pair.item: pair.flags for pair in preparation.checked if pair.flags}
    return Made(folder, study.simulated, len(study.pairs()), notes, unpaired, flags, sheet)
