"""The folder that `retouchlab patterns` writes."""

import io
import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from PIL import Image

from retouchlab.reports.figures import keep
from retouchlab_inputs.errors import InputError
from retouchlab_inputs.files import check_replaceable, write_atomically
from retouchlab_metric.patterns import Band, Partition

PICTURE = "patterns.png"
RECORD = "patterns.json"
_OWN_NAME = re.compile(r"(pattern-\d+(-appearance)?|strongest)\.(png|tif|npy)|patterns\.(png|json)")


def earlier_results(folder: Path, source: Path | None) -> list[Path]:
    """The files that a run into `folder` replaces. Refuses if they may be the user's own."""
    check_replaceable(folder / RECORD, '"active_bands"')
    files = [path for path in folder.iterdir() if _OWN_NAME.fullmatch(path.name)] if folder.exists() else []
    for path in files:
        if folder / RECORD not in files or (source and path.samefile(source)):
            raise InputError(f"{path} would be overwritten. Choose another folder with --out.")
    return files


def write_partition(
    folder: Path, source: Path | None, image: np.ndarray, result: Partition, suffix: str
) -> dict[str, Path]:
    """Write the patterns as `suffix` files, with their picture and a record."""
    from retouchlab.reports.patterns.picture import partition_figure  # Matplotlib is slow to import.

    record = partition_record(source, image, result, suffix)
    picture = io.BytesIO()
    keep(figure := partition_figure(image, result))
    figure.savefig(picture, format="png")
    for path in earlier_results(folder, source):
        path.unlink()
    write_atomically(folder / RECORD, json.dumps(record, indent=2))
    write_atomically(folder / PICTURE, picture.getvalue())
    # One scale for all patterns keeps 8-bit files comparable.
    peak = max((pattern.energy.max() for pattern in result.patterns), default=0)
    swing = max((np.abs(pattern.appearance).max() for pattern in result.patterns), default=0)
    for pattern, names in zip(result.patterns, record["patterns"], strict=True):
        _save(folder / names["file"], pattern.energy, 0, peak)
        _save(folder / names["appearance"], pattern.appearance, -swing, swing)
    if result.patterns:
        _save(folder / record["strongest"], result.strongest() + 1, 0, len(result.patterns))
    return {"picture": folder / PICTURE, "patterns": folder}


def partition_record(source: Path | None, image: np.ndarray, result: Partition, suffix: str) -> dict[str, Any]:
    """The patterns as plain values, with the names of their files."""
    return {
        "source": source and str(source),
        "shape": image.shape,
        "kind": result.kind,
        "patterns": [
            {
                "bands": [_band(band) for band in pattern.bands],
                "share": float(share),
                "file": f"pattern-{number}.{suffix}",
                "appearance": f"pattern-{number}-appearance.{suffix}",
            }
            for number, (pattern, share) in enumerate(zip(result.patterns, result.shares, strict=True), 1)
        ],
        "strongest": f"strongest.{suffix}" if result.patterns else None,
        "active_bands": [_band(band) for band in result.bands],
        "tree": result.tree.tolist(),
        "settings": asdict(result.settings),
        "notes": result.notes,
    }


def _band(band: Band) -> dict[str, int]:
    return {"wavelength": band.wavelength, **asdict(band.orientation)}


def _save(path: Path, values: np.ndarray, black: float, white: float) -> None:
    content = io.BytesIO()
    if path.suffix == ".npy":
        np.save(content, values)
    elif path.suffix == ".tif":
        tifffile.imwrite(content, values, photometric="minisblack")
    else:
        grey = np.rint((values - np.float32(black)) / (white - black) * 255).astype(np.uint8)
        Image.fromarray(grey).save(content, "png", compress_level=1)
    write_atomically(path, content.getvalue())
