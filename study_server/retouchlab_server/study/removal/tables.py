"""Removals in the CSV files of exports, archives and payouts."""

import csv
import io
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache
from typing import IO

from retouchlab_inputs.spreadsheets import unguard
from retouchlab_server.storage.models import Action, Status
from retouchlab_server.study.removal.record import Removals, digest
from retouchlab_server.study.removal.texts import OBSERVER_CODE, STRUCK, strike

Row = dict[str, str]
IDS_FILE = "ids.csv"
COMMENTS_FILE = "comments.csv"
TRACES_FILE = "traces.csv"
PAYOUT = "a payout file"
# How the first line of each file begins, in every release.
HEADINGS = {
    "ratings.csv": "observer,item,",
    "toggles.csv": "observer,item,",
    "other_presentations.csv": "observer,item,",
    "other_toggles.csv": "observer,item,",
    TRACES_FILE: "observer,item,",
    f"other_{TRACES_FILE}": "observer,item,",
    "observers.csv": "observer,status,",
    COMMENTS_FILE: "observer,comment",
    IDS_FILE: "observer,person,attempt,",
    "events.csv": "at,action,detail",
    "pairs.csv": "item,group,",
    PAYOUT: "participant,amount,currency,reason,",
}


def is_table(kind: str, file: IO[bytes]) -> bool:
    """Whether a file begins as that kind of table does."""
    return kind in HEADINGS and file.read(len(HEADINGS[kind])) == HEADINGS[kind].encode()


def read_rows(file: IO[bytes]) -> "csv.DictReader[str]":
    """A table's rows, one at a time."""
    return csv.DictReader(io.TextIOWrapper(file, "utf-8", "surrogateescape", newline=""), restval="")


@dataclass(frozen=True)
class TableCleaner:
    """Turns a table into what it would be if it were written after the removals."""

    removals: Removals
    ids: Collection[str]

    def would_change(self, kind: str, file: IO[bytes]) -> bool:
        """Whether a table holds anything that is to go."""
        clean = self._cleaner(kind)
        return any(clean(row) != row for row in read_rows(file))

    def copy(self, kind: str, source: IO[bytes], target: IO[bytes]) -> None:
        """Write the table without it."""
        rows = read_rows(source)
        with io.TextIOWrapper(target, "utf-8", "surrogateescape", newline="") as text:
            writer = csv.DictWriter(text, rows.fieldnames or [], extrasaction="ignore")
            writer.writeheader()
            writer.writerows(filter(None, map(self._cleaner(kind), rows)))

    def ids_in(self, file: IO[bytes]) -> Iterator[str]:
        """The ids in an ids.csv that are to go."""
        for row in read_rows(file):
            if self.removals.ids_destroyed_at or digest(row["observer"]) in self.removals.erased:
                yield from filter(None, (unguard(row["person"]), unguard(row["attempt"])))

    def _cleaner(self, kind: str) -> Callable[[Row], Row | None]:
        removals, name_of, payees = self.removals, cache(digest), {each.casefold() for each in self.ids}

        def without_ids(row: Row, *columns: str) -> Row:
            return row | {name: strike(row[name], self.ids) for name in columns if name in row}

        def clean(row: Row) -> Row | None:
            if kind == PAYOUT:
                is_theirs = unguard(row["participant"]).casefold() in payees
                return without_ids(row, "reason") | ({"participant": STRUCK, "code": ""} if is_theirs else {})
            if kind == "pairs.csv":
                return without_ids(row, "retired_reason")
            if kind == "events.csv":
                if row["action"] == Action.ERASE and OBSERVER_CODE.fullmatch(row["detail"]):
                    return row | {"detail": digest(row["detail"])}
                return without_ids(row, "detail") if row["action"] in (Action.RETIRE_PAIR, Action.REOPEN_PLACE) else row
            if name_of(row["observer"]) in removals.erased:
                return None
            if kind == IDS_FILE:
                return None if removals.ids_destroyed_at and (row["person"] or row["attempt"]) else row
            if name_of(row["observer"]) in removals.withdrawn:
                return _as_withdrawn(row) if kind == "observers.csv" else None
            return (
                without_ids(row, *(name for name in row if name and name != "observer"))
                if kind == COMMENTS_FILE
                else row
            )

        return clean


def _as_withdrawn(row: Row) -> Row:
    answers = {name: "" for name in row if name and name.startswith(("before_", "answer_"))}
    return row | answers | {"status": Status.WITHDRAWN, "trials_done": "0", "failed_checks": "0"}
