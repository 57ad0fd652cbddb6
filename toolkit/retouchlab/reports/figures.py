"""`--figures`: every figure that a report shows, as an SVG or PDF file with its numbers as CSV.

A report needs to do nothing but draw `described` figures. Whatever passes through `page.figure_uri` or `keep` while a
result saves itself is written to its folder ``figures``, under the name of the command.
"""

import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.files import check_replaceable, file_digest, write_atomically
from retouchlab_inputs.options import refuse_options
from retouchlab_inputs.spreadsheets import write_csv

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

FOLDER = "figures"
_UNDATED: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_MARK = "figures_by_retouchlab"
_kept: ContextVar[list[tuple["Figure", str, "pd.DataFrame"]] | None] = ContextVar("kept", default=None)


def described(figure: "Figure", name: str, numbers: "pd.DataFrame") -> "Figure":
    """Give a figure its file's name, and the numbers that it shows. Every figure of a report needs them."""
    vars(figure)["description"] = name, numbers
    return figure


def keep(figure: "Figure") -> None:
    """Have a `described` figure saved too, if figures are wanted."""
    name, numbers = vars(figure)["description"]
    if (kept := _kept.get()) is not None:
        kept.append((figure, name, numbers))


def are_wanted() -> bool:
    """Whether figures are being saved, for a result that otherwise draws none."""
    return _kept.get() is not None


def check_figures(figures: str | None, out: object) -> None:
    """Refuse, before the work, an option `figures` that cannot be met."""
    if out is None:
        refuse_options("there is no --out, the folder to put them in", figures=figures)
    if figures is not None and str(figures).lower() not in _UNDATED:
        raise InputError(f"--figures must be svg or pdf, not '{figures}'.")


@contextmanager
def saving_figures(folder: Path, command: str, figures: str | None, *, simulated: bool) -> Iterator[dict[str, Path]]:
    """Save the figures that the block shows, in place of an earlier run's. What it yields then says where they are."""
    check_figures(figures, folder)
    record, made = folder / FOLDER / f"{command}.json", dict[str, Path]()
    if figures:
        check_replaceable(record, _MARK)
    kept: list[tuple[Figure, str, pd.DataFrame]] = []
    token = _kept.set(kept if figures else None)
    try:
        yield made
    finally:
        _kept.reset(token)
    edited = _remove_earlier(record)
    if kept and figures:
        _write(kept, record, figures.lower(), edited, simulated)
        made[FOLDER] = record.parent


def _remove_earlier(record: Path) -> dict[str, str]:
    """Earlier figures would pass for part of the new report. Edited ones stay, and stay on record."""
    if not record.is_file() or _MARK.encode() not in record.read_bytes():
        return {}
    earlier, edited = json.loads(record.read_bytes())[_MARK], {}
    for path in [path for path in record.parent.iterdir() if path.name in earlier]:
        if file_digest(path) == earlier[path.name]:
            path.unlink()
        else:
            edited[path.name] = earlier[path.name]
    _note(record, edited) if edited else record.unlink()
    if not any(record.parent.iterdir()):
        record.parent.rmdir()
    return edited


def _write(
    kept: list[tuple["Figure", str, "pd.DataFrame"]], record: Path, kind: str, edited: dict[str, str], simulated: bool
) -> None:
    pictures: dict[Path, tuple[Figure, pd.DataFrame]] = {}
    for place, (figure, name, numbers) in enumerate(kept, 1):
        path = record.with_name("-".join([record.stem, *re.findall(r"\w+", name[:60].lower())]) + f".{kind}")
        pictures[path.with_stem(f"{path.stem}-{place}") if path in pictures else path] = figure, numbers
    paths = [each for path in pictures for each in (path, path.with_suffix(".csv"))]
    if taken := next((path for path in paths if path.exists()), None):
        raise InputError(f"{taken} has been edited or is your own, so no figure was saved. Move it, and try again.")
    _note(record, edited | {path.name: "" for path in paths})  # First, for a withdrawal after a kill.
    try:
        for path, (figure, numbers) in pictures.items():
            if simulated:
                figure.text(1, 0, "Simulated data", ha="right", va="top", fontsize=7, color="grey")
            content = io.BytesIO()
            figure.savefig(content, format=kind, metadata=_UNDATED[kind], dpi=300, bbox_inches="tight")
            write_atomically(path, content.getvalue())
            write_csv(numbers.assign(simulated=True) if simulated else numbers, path.with_suffix(".csv"))
    finally:
        _note(record, edited | {path.name: file_digest(path) for path in paths if path.exists()})


def _note(record: Path, digests: dict[str, str]) -> None:
    write_atomically(record, json.dumps({_MARK: digests}, indent=2, ensure_ascii=False))
