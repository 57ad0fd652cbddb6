"""How many of the ratings that will be analysed each item has."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from retouchlab_server.allocation.catalogue import Catalogue, Cell
from retouchlab_server.allocation.items import read_catalogue
from retouchlab_server.storage.models import Kind, Participation, Step, StudyRecord
from retouchlab_server.study import Study
from retouchlab_server.study.items import item_noun
from retouchlab_server.study.summaries import IS_COMPLETED, retired_items

if TYPE_CHECKING:
    from retouchlab_server.monitoring.quality import Quality

MOST_BANDS = 7


@dataclass(frozen=True, slots=True)
class Covered:
    """One item in one arm, or two that are compared. `condition` gives its levels of `design.balance`."""

    items: tuple[str, ...]
    arm: str | None
    condition: str | None
    ratings: int

    @property
    def name(self) -> str:
        return " vs ".join(self.items) + (f" ({self.arm})" if self.arm else "")


@dataclass(frozen=True)
class Coverage:
    """A row for each `unit` in use in each arm, and the reason for each item that was `retired`."""

    unit: str
    quota: int
    rows: list[Covered]
    retired: dict[str, str]

    @property
    def by_name(self) -> dict[str, int]:
        return {row.name: row.ratings for row in self.rows}

    @property
    def overall(self) -> dict[str, int]:
        return self._tally(self.rows)

    @property
    def groups(self) -> list[dict[str, str | int | None]]:
        """The same tally for each arm and condition. A study without either has none."""
        groups = defaultdict(list)
        for row in self.rows:
            if row.arm or row.condition:
                groups[row.arm, row.condition].append(row)
        return [{"arm": arm, "condition": level, **self._tally(rows)} for (arm, level), rows in groups.items()]

    def least_rated(self, part_of_name: str = "") -> list[Covered]:
        """The rows that have this in their name, in any letter case."""
        rows = (row for row in self.rows if part_of_name.casefold() in row.name.casefold())
        return sorted(rows, key=attrgetter("ratings"))

    def spread(self) -> list[tuple[str, int]]:
        """How many rows have each number of ratings. Numbers are grouped if need be, but never across the quota."""
        counts = sorted(row.ratings for row in self.rows)
        width = 1 + (max(counts, default=0) - min(counts, default=0)) // MOST_BANDS
        bands = (list(band) for _, band in groupby(counts, lambda count: (count - self.quota) // width))
        return [(" to ".join(map(str, sorted({band[0], band[-1]}))), len(band)) for band in bands]

    def _tally(self, rows: list[Covered]) -> dict[str, int]:
        counts = [row.ratings for row in rows]
        return {
            "total": len(counts),
            "at_quota": sum(count >= self.quota for count in counts),
            "fewest": min(counts, default=0),
            "most": max(counts, default=0),
        }


def study_coverage(study: Study, quality: "Quality | None" = None) -> Coverage:
    """First ratings from completed sessions, less those of the observers whom `quality` excludes.

    Each question is screened by itself, so an item's count is that of its least answered question.
    """
    settings = study.served_settings()
    with study.database.read() as db:
        catalogue = read_catalogue(db, settings)
        given = _count_ratings(db, catalogue)
        lost: Counter[tuple] = Counter()
        for question in quality.questions.values() if quality else ():
            lost |= _count_ratings(db, catalogue, Participation.observer.in_(list(question.excluded)))
        retired = retired_items(db)
        quota = db.get_one(StudyRecord, 1).planned_quota

    @cache
    def in_words(cell: Cell) -> str | None:
        sides = (", ".join(map(catalogue.spelled, settings.design.balance, levels)) for levels in cell)
        return " vs ".join(sides) if settings.design.balance else None

    rows = [
        Covered(
            tuple(catalogue.items[item].name for item in trial),
            arm,
            in_words(cells[trial]),
            given[arm, trial] - lost[arm, trial],
        )
        for arm, cells in catalogue.cells.items()
        for trial in sorted(cells)
    ]
    return Coverage("comparison" if settings.design.compare_within else item_noun(settings), quota, rows, retired)


def _count_ratings(db: Session, catalogue: Catalogue, *conditions: ColumnElement[bool]) -> Counter[tuple]:
    shown = (Participation.arm, Step.pair_id, Step.second_pair_id)
    query = select(*shown, func.count()).select_from(Step).join(Participation).group_by(*shown)
    counts: Counter[tuple] = Counter()
    for arm, first, second, count in db.execute(query.where(IS_COMPLETED, Step.kind == Kind.RATING, *conditions)):
        counts[arm, catalogue.in_order((first,) if second is None else (first, second))] += count
    return counts
