"""What the user is told when pairs have joined a study."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import func, select

from retouchlab.reports.contact_sheet import write_contact_sheet
from retouchlab.workflows.preparation.checking import check_pairs
from retouchlab.workflows.preparation.source import NewPhotos
from retouchlab_inputs.errors import counted
from retouchlab_server.allocation.places import IS_RATED
from retouchlab_server.study import Study
from retouchlab_server.study.items import item_noun

CONTACT_SHEET = "contact-sheet.html"


@dataclass(frozen=True, repr=False)
class InitReport:
    """`notes` say what was done, `warnings` what was passed over, and `flags` what may be wrong with each new pair."""

    folder: Path
    simulated: bool
    n_pairs: int
    notes: list[str]
    warnings: tuple[str, ...]
    unpaired: tuple[str, ...]
    flags: dict[str, list[str]]
    contact_sheet: Path
    noun: str

    @property
    def headline(self) -> str:
        return f"The {'simulated ' * self.simulated}study has {counted(self.n_pairs, self.noun)}."

    @property
    def doubts(self) -> list[str]:
        """The warnings and the flags, a line each."""
        return [*self.warnings, *(f"{item}: {' '.join(flags)}" for item, flags in self.flags.items())]

    def to_dict(self) -> dict[str, Any]:
        """What `init --json` prints."""
        return dict(vars(self))

    def __repr__(self) -> str:
        doubts = [f"See `doubts` for {counted(len(self.doubts), 'warning')}."] if self.doubts else []
        return " ".join([self.headline, *self.notes, *doubts])

    def _repr_html_(self) -> str:
        from retouchlab.reports.notebook.view import view

        return view(self.headline, self.notes, warnings=self.doubts)


def report_on(
    study: Study, folder: Path, photos: NewPhotos, notes: list[str], earlier_items: Collection[str] = ()
) -> InitReport:
    """Write the contact sheet of all pairs, and report the flags of the new ones."""
    settings = study.served_settings()
    pairs, sheet = check_pairs(study), folder / CONTACT_SHEET
    write_contact_sheet(sheet, settings, pairs, study.calibration_items(), photos.unpaired)
    flags = {pair.item: pair.flags for pair in pairs if pair.flags and pair.item not in earlier_items}
    with study.database.read() as db:
        n_pairs = db.scalar(select(func.count()).where(IS_RATED)) or 0
    return InitReport(
        folder, study.simulated, n_pairs, notes, photos.warnings, photos.unpaired, flags, sheet, item_noun(settings)
    )
