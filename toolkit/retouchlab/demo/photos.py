"""The demo's before/after pairs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from retouchlab.demo.editor import Retouch, retouch
from retouchlab.demo.portraits import Portrait
from retouchlab_inputs.spreadsheets import write_csv

PAIRS_TABLE = "pairs.csv"


@dataclass(frozen=True)
class EditedPair:
    """Two photos, and what the editor did between them."""

    item: str
    before: Path
    after: Path
    settings: Retouch


def make_pairs(
    folder: Path, portraits: Sequence[Portrait], count: int, seed: int, on_progress: Callable[[int, int], None]
) -> list[EditedPair]:
    """Retouch the portraits in turn, and list the pairs in the folder's `PAIRS_TABLE`."""
    folder.mkdir(parents=True)
    for portrait in portraits:
        _save(portrait.pixels, folder / f"{portrait.name}.png")
    pairs = []
    for number, rng in enumerate(np.random.default_rng(seed).spawn(count)):
        portrait, settings = portraits[number % len(portraits)], Retouch.random(rng)
        item = f"{portrait.name}-{number // len(portraits) + 1:02}"
        pairs.append(EditedPair(item, folder / f"{portrait.name}.png", folder / f"{item}-retouched.png", settings))
        _save(retouch(portrait, settings, rng), pairs[-1].after)
        on_progress(number + 1, count)
    rows = [
        {"item": pair.item, "before": pair.before.name, "after": pair.after.name, **vars(pair.settings)}
        for pair in pairs
    ]
    write_csv(pd.DataFrame(rows), folder / PAIRS_TABLE)
    return pairs


def _save(pixels: np.ndarray, path: Path) -> None:
    Image.fromarray(pixels).save(path, compress_level=1)
