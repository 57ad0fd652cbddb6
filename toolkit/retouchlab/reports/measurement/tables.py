"""A pair's statistics as rows of formatted cells, the same in the terminal and in a notebook."""

from collections.abc import Mapping
from typing import NamedTuple

_MEANINGS = {
    "face_warp": "reshaping of the face, in % of its width; 0 is none",
    "body_warp": "reshaping of the body, in % of the face's width; 0 is none",
    "ssim": "similarity of fine structure; 1 is unchanged",
    "filter": "smoothing if positive, sharpening if negative",
}


class Rows(NamedTuple):
    headings: tuple[str, ...]
    rows: list[tuple[str, ...]]


def statistic_rows(statistics: Mapping[str, float]) -> Rows:
    """The paper's eight, with what they mean."""
    rows: list[tuple[str, ...]] = [
        (name, f"{statistics[f'{name}_mean']:.4f}", f"{statistics[f'{name}_sd']:.4f}", meaning)
        for name, meaning in _MEANINGS.items()
    ]
    return Rows(("statistic", "mean", "sd", "meaning"), rows)
