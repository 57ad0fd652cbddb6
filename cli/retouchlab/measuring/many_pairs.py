"""`measure TABLE`, `measure FOLDER` and `measure STUDY`."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from retouchlab.measuring.saving import PICTURE_MARK, item_picture, save_item
from retouchlab.measuring.sources import pairs_of
from retouchlab.region_models import fetch_for
from retouchlab.terminal import command, finish, print_json, progress, say, show_table, warn
from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.files import check_replaceable
from retouchlab_inputs.pairs import PAIR_COLUMNS, PairList
from retouchlab_inputs.spreadsheets import write_csv
from retouchlab_inputs.tables import name_key, read_table
from retouchlab_metric import STATISTICS
from retouchlab_metric.batch import MeasuredPairs, measure_pairs
from retouchlab_metric.regression.tables import KNOWN_STATISTICS, MEASUREMENT_COLUMNS

_MOST_SHOWN = 25


def measure_many(
    source: Path, *, sheet: str | None, out: Path | None, pictures: bool, as_json: bool, **options: Any
) -> None:
    """Measure every pair of a source, save the tables, and report. `options` are those of `measure_pairs`."""
    pairs = pairs_of(source, sheet)
    frame = pairs.frame
    if out:
        _check_folder(out, pairs, pictures)
    if not options["cluster"]:
        all_masked = options["regions"] == "auto" and "mask" in frame and frame["mask"].notna().all()
        fetch_for("mask" if all_masked else options["regions"])
    on_measured = partial(save_item, out) if out and pictures else None
    try:
        with progress("Measuring pairs") as advance:
            measured = measure_pairs(frame, on_progress=advance, on_measured=on_measured, **options)
    except KeyboardInterrupt:
        if options["cache"] and not pictures:
            warn("The pairs that were finished are kept. Run the same command to go on.")
        raise
    if measured.statistics.empty:
        raise InputError("\n".join([f"No pair of {source} could be measured.", *_lines(measured.failures)]))

    made = _save(pairs, measured, out) if out else {}
    if out and pictures:
        made |= {name.title(): out / name for name in ("pictures", "regions") if (out / name).exists()}
    for line in [*pairs.remarks, *_lines({item: " ".join(notes) for item, notes in measured.notes.items()})]:
        warn(line)
    if measured.failures:
        warn(
            "\n".join([f"{counted(len(measured.failures), 'pair')} could not be measured:", *_lines(measured.failures)])
        )
    if as_json:
        files = {label.lower(): path for label, path in made.items()}
        print_json(vars(measured) | {"statistics": measured.statistics.to_dict("index"), "files": files})
    else:
        _show(measured, made)


def _check_folder(out: Path, pairs: PairList, pictures: bool) -> None:
    """Refuse, before the work, to replace the user's own files, or ratings that they added to an earlier table."""
    check_replaceable(earlier := out / "statistics.csv", "method_version")
    check_replaceable(out / "failures.csv", "item,reason\n")
    for item in pairs.frame["item"] if pictures else ():
        check_replaceable(item_picture(out, item), PICTURE_MARK)
    if earlier.exists():
        ours = [*pairs.frame, *KNOWN_STATISTICS, *MEASUREMENT_COLUMNS, "measurement_notes"]
        kept = {name_key(name) for name in [*ours, *(pairs.table.cells if pairs.table else ())]}
        if lost := [name for name in read_table(earlier, expect=ours).cells if name_key(name) not in kept]:
            raise InputError(f"{earlier} would lose its own columns: {listed(lost)}. Move it, or choose another --out.")
    out.mkdir(parents=True, exist_ok=True)


def _lines(messages: dict[str, str]) -> list[str]:
    lines = [f"  {item}: {message}" for item, message in messages.items()]
    more = len(lines) - _MOST_SHOWN
    return lines[:_MOST_SHOWN] + ([f"  and {more:,} more; --out and --json give them all."] if more > 0 else [])


def _save(pairs: PairList, measured: MeasuredPairs, out: Path) -> dict[str, Path]:
    """The statistics stand beside the source's own columns, so that with a column of scores they can train a model."""
    notes = pd.Series({item: " ".join(notes) for item, notes in measured.notes.items()}, dtype=str)
    results = measured.statistics.assign(**measured.settings, measurement_notes=notes)
    table = pairs.frame.dropna(axis="columns", how="all")
    if pairs.table:
        taken = {name_key(name) for name in [*PAIR_COLUMNS, *pairs.frame.columns, *results.columns]}
        table = table.join(pairs.table.cells[[name for name in pairs.table.cells if name_key(name) not in taken]])
    made = {"Statistics": out / "statistics.csv", "Failures": out / "failures.csv"}
    write_csv(table.set_index("item").join(results, how="inner"), made["Statistics"])
    write_csv(pd.DataFrame(measured.failures.items(), columns=["item", "reason"]), made["Failures"])
    return made if measured.failures else {"Statistics": made["Statistics"]}


def _show(measured: MeasuredPairs, made: dict[str, Path]) -> None:
    shown = measured.statistics[list(STATISTICS)].head(_MOST_SHOWN)
    headings = ["item", *(name.replace("_", " ") for name in STATISTICS)]
    show_table(headings, [(item, *(f"{value:.3f}" for value in row)) for item, *row in shown.itertuples()])
    total = len(measured.statistics) + len(measured.failures)
    summary = f"Measured {len(measured.statistics):,} of {counted(total, 'pair')}"
    summary += f", {measured.n_cached:,} from the cache" if measured.n_cached else ""
    say(summary + (f"; the first {_MOST_SHOWN} are shown." if len(measured.statistics) > _MOST_SHOWN else "."))
    if made:
        finish(made, {"With a column of mean ratings in it": command("train", made["Statistics"])})
    else:
        finish(made, {"Save the table": "run this again with --out FOLDER, and --pictures to see each pair"})
