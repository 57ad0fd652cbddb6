"""The contact sheet: every item of a study on one page, to look through before launch."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from retouchlab.reports.page import render, write_report
from retouchlab_server.settings.tables import Settings
from retouchlab_server.study.items import item_noun, version_of


@dataclass(frozen=True)
class CheckedPair:
    """An item as the contact sheet shows it. `flags` say what may be wrong with it."""

    item: str
    change: float | None
    columns: dict[str, str]
    thumbnails: list[str] = field(repr=False)
    flags: list[str]


def write_contact_sheet(
    path: Path, settings: Settings, pairs: Sequence[CheckedPair], calibration: Collection[str], unpaired: Sequence[str]
) -> None:
    """Write the flagged items, those that everybody sees, and then all: by their change, or beside their versions."""
    ranked = sorted(pairs, key=lambda pair: pair.change or 0)
    versions = defaultdict(list)
    for pair in pairs if settings.design.compare_within else ():
        versions[version_of(None, pair.columns, settings.design)].append(pair)

    def named(items: Collection[str]) -> list[CheckedPair]:
        wanted = {item.casefold() for item in items}
        return [pair for pair in ranked if pair.item.casefold() in wanted]

    section = render(
        "contact_sheet.html",
        noun=item_noun(settings),
        pairs=ranked,
        versions=versions,
        compare_within=settings.design.compare_within,
        flagged=[pair for pair in pairs if pair.flags],
        calibration=named(calibration),
        practice=named(settings.protocol.practice_items),
        gold=named(settings.protocol.gold_items),
        unpaired=unpaired,
    )
    write_report(path, f"Contact sheet: {settings.title}", [section])
