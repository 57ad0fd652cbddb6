"""Measuring a table, a folder or a study of pairs."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from retouchlab.progress import progress_bar
from retouchlab.reports.gallery import check_gallery, write_gallery
from retouchlab.reports.measurement.files import PICTURE_MARK, item_picture, remove_other_items, save_item
from retouchlab.reports.measurement.words import plain_edits
from retouchlab.workflows.result import PathName, Result
from retouchlab.workflows.sources.region_models import fetch_for
from retouchlab.workflows.sources.regions import refuse_overruled
from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.files import check_replaceable
from retouchlab_inputs.pairs import PAIR_COLUMNS, PairList
from retouchlab_inputs.spreadsheets import write_csv
from retouchlab_inputs.tables import Table, name_key, read_table
from retouchlab_metric import STATISTICS
from retouchlab_metric.batch import MeasuredPairs, measure_pairs
from retouchlab_metric.batch.edit_columns import EDIT_COLUMNS

_MOST_SHOWN = 25


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PairsResult(Result, MeasuredPairs):
    """The named `edits` and the `statistics` of many pairs, by item, and the `failures`."""

    command = "measure"
    pairs: PairList
    remarks: tuple[str, ...]
    """What was passed over in the source, and what was left in `out` from an earlier run."""

    @property
    def headline(self) -> str:
        """The result in a sentence."""
        cached = f", {self.n_cached:,} from the cache" if self.n_cached else ""
        return f"Measured {len(self.statistics):,} of {counted(len(self.pairs.frame), 'pair')}{cached}."

    @property
    def table(self) -> pd.DataFrame:
        """The statistics and edits beside the source's own columns. With a column of ratings, `train` takes it."""
        notes = pd.Series({item: " ".join(notes) for item, notes in self.notes.items()}, dtype=str)
        results = self.statistics.join(self.edit_table).assign(**self.settings, measurement_notes=notes)
        table = self.pairs.frame.dropna(axis="columns", how="all")
        if source := self.pairs.table:
            table = table.join(_own_columns(source, [*PAIR_COLUMNS, *self.pairs.frame], results.columns))
        return table.set_index("item").join(results, how="inner")

    @property
    def warnings(self) -> list[str]:
        """What the user should know. Of many notes or failures, only the first."""
        notes = _lines({item: " ".join(notes) for item, notes in self.notes.items()})
        failed = [f"{counted(len(self.failures), 'pair')} could not be measured:"] if self.failures else []
        return [*self.remarks, *notes, *failed, *_lines(self.failures)]

    def __repr__(self) -> str:
        failed = f" Failures: {listed(self.failures, 5)}." if self.failures else ""
        return f"<{self.headline}{failed}>"

    def to_dict(self) -> dict[str, Any]:
        """What ``measure TABLE --json`` prints."""
        found = {each.name: getattr(self, each.name) for each in fields(MeasuredPairs) if each.name != "previews"}
        return found | {
            "statistics": self.statistics.to_dict("index"),
            "edits": {item: plain_edits(self.edits[item]) for item in self.most_edited},
            "unjudged": {item: edits.unjudged for item, edits in self.edits.items()},
        }

    def _write(self, folder: Path) -> dict[str, Path]:
        """Write the table, the failures and the gallery, and remove the pictures of pairs that are not in the table."""
        made = _check_folder(folder, self.pairs)
        write_csv(self.table, made["statistics"])
        write_csv(pd.DataFrame(self.failures.items(), columns=["item", "reason"]), made["failures"])
        remove_other_items(folder, self.statistics.index)
        gallery = {"gallery": write_gallery(folder, self, self.headline, self.remarks)}
        return gallery | (made if self.failures else {"statistics": made["statistics"]})

    def _repr_html_(self) -> str:
        from retouchlab.reports.notebook.view import view

        edits = self.edit_table.loc[self.most_edited, ["edits", "edit_size"]]
        tables = {"The most edited first": edits, "Statistics": self.statistics[list(STATISTICS)]}
        return view(self.headline, warnings=self.warnings, tables=tables)


def measure_many(
    pairs: PairList, *, out: PathName | None, pictures: bool, progress: bool, **options: Any
) -> PairsResult:
    """Measure every pair, and save what was asked for. `options` are those of `measure_pairs`."""
    frame, folder = pairs.frame, None if out is None else Path(out)
    previews = check_gallery(folder) if folder else None
    refuse_overruled([frame], options["regions"], options["person"])
    if folder:
        _check_folder(folder, pairs)
        for item in frame["item"] if pictures else ():
            check_replaceable(item_picture(folder, item), PICTURE_MARK)
        folder.mkdir(parents=True, exist_ok=True)
    if not options["cluster"]:
        all_masked = options["regions"] == "auto" and "mask" in frame and frame["mask"].notna().all()
        fetch_for("mask" if all_masked else options["regions"], progress=progress)
    with progress_bar("Measuring pairs", progress) as advance:
        on_measured = partial(save_item, folder) if folder and pictures else None
        measured = measure_pairs(frame, previews=previews, on_progress=advance, on_measured=on_measured, **options)
    if measured.statistics.empty:
        where = f" of {pairs.table.path}" if pairs.table else ""
        raise InputError("\n".join([f"No pair{where} could be measured.", *_lines(measured.failures)]))
    result = PairsResult.of(measured, pairs=pairs, remarks=pairs.remarks).saved_to(out)
    drawn = {name: folder / name for name in ("pictures", "regions") if folder and any((folder / name).glob("*"))}
    if drawn and not pictures:
        earlier = f"{listed(drawn.values())}: these are from an earlier run. To draw them again, add --pictures."
        return replace(result, remarks=(*result.remarks, earlier))
    return replace(result, files={**result.files, **drawn})


def _own_columns(source: Table, read: Iterable[str], results: Iterable[str]) -> pd.DataFrame:
    """The user's columns. An earlier run's results give way, but their own `waist_width` is `given_waist_width`."""
    shared = set() if source.find("edit_size") else {name_key(name) for name in EDIT_COLUMNS}
    own = source.cells.rename(columns=lambda name: f"given_{name}" if name_key(name) in shared else name)
    taken = {name_key(name) for name in [*read, *results]}
    return own[[name for name in own if name_key(name) not in taken]]


def _lines(messages: dict[str, str]) -> list[str]:
    lines = [f"  {item}: {message}" for item, message in messages.items()]
    more = len(lines) - _MOST_SHOWN
    return lines[:_MOST_SHOWN] + ([f"  and {more:,} more; --out and --json give them all."] if more > 0 else [])


def _check_folder(folder: Path, pairs: PairList) -> dict[str, Path]:
    """Refuse to replace the user's own files, or ratings that they added to an earlier table."""
    files = {"statistics": folder / "statistics.csv", "failures": folder / "failures.csv"}
    check_replaceable(earlier := files["statistics"], "method_version")
    check_replaceable(files["failures"], "item,reason\n")
    if earlier.exists():
        from retouchlab_metric.regression.tables import KNOWN_STATISTICS, MEASUREMENT_COLUMNS  # Slow to import.

        ours = [*pairs.frame, *KNOWN_STATISTICS, *EDIT_COLUMNS, *MEASUREMENT_COLUMNS, "measurement_notes"]
        kept = {name_key(name) for name in [*ours, *(_own_columns(pairs.table, (), ()) if pairs.table else ())]}
        if lost := [name for name in read_table(earlier, expect=ours).cells if name_key(name) not in kept]:
            raise InputError(f"{earlier} would lose its own columns: {listed(lost)}. Move it, or choose another --out.")
    return files
