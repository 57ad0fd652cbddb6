"""A pair's edits and statistics as rows of formatted cells, the same in the terminal and in a notebook."""

from collections.abc import Mapping
from typing import NamedTuple

from retouchlab.reports.measurement.words import capital
from retouchlab_metric.edits import Edits

_MEANINGS = {
    "face_warp": "reshaping of the face, in % of its width; 0 is none",
    "body_warp": "reshaping of the body, in % of the face's width; 0 is none",
    "ssim": "similarity of fine structure; 1 is unchanged",
    "filter": "smoothing if positive, sharpening if negative",
}


class Rows(NamedTuple):
    headings: tuple[str, ...]
    rows: list[tuple[str, ...]]


def edit_rows(edits: Edits) -> Rows:
    """The named edits, each with the least that could have been told from noise."""
    rows: list[tuple[str, ...]] = [
        (capital(edit.text), edit.name, f"{edit.amount:+.1f}%", f"±{edit.floor:.1f}%") for edit in edits.found
    ]
    return Rows(("edit", "name", "amount", "noise"), rows)


def statistic_rows(statistics: Mapping[str, float]) -> Rows:
    """The paper's eight, with what they mean."""
    rows: list[tuple[str, ...]] = [
        (name, f"{statistics[f'{name}_mean']:.4f}", f"{statistics[f'{name}_sd']:.4f}", meaning)
        for name, meaning in _MEANINGS.items()
    ]
    return Rows(("statistic", "mean", "sd", "meaning"), rows)
