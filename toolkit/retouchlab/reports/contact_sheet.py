"""The contact sheet: every pair of a study on one page, to look through before launch."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from retouchlab.reports.page import render, write_report


@dataclass(frozen=True)
class CheckedPair:
    """A pair as the contact sheet shows it. `flags` say what may be wrong with it."""

    item: str
    change: float | None
    columns: dict[str, str]
    thumbnails: list[str] = field(repr=False)
    flags: list[str]


def write_contact_sheet(
    path: Path, title: str, pairs: Sequence[CheckedPair], calibration: Collection[str], unpaired: Sequence[str]
) -> None:
    """Write the flagged pairs, the calibration set, and all pairs from the least change to the most."""
    ranked = sorted(pairs, key=lambda pair: pair.change or 0)
    section = render(
        "contact_sheet.html",
        pairs=ranked,
        flagged=[pair for pair in pairs if pair.flags],
        calibration=[pair for pair in ranked if pair.item in calibration],
        unpaired=unpaired,
    )
    write_report(path, f"Contact sheet: {title}", [section])
