"""A very large pair, and many pairs, through the command."""

import json
import tempfile
from pathlib import Path

from harness import RETOUCHLAB, Targets, run_measured
from measure_parts.photos import PORTRAITS, portrait
from PIL import Image

from tests.metric import edits

_EDITS, _QUALITIES = 39, range(85, 97)  # 468 pairs, no two alike.


def large_pair(targets: Targets) -> None:
    before, regions = portrait(PORTRAITS[0], 1024)
    after = edits.HARMLESS["turning by 2°"](edits.narrow_face(before, regions))
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("before.jpg", "after.jpg", "flow.flo", "out")]
        for image, path in zip((before, after), paths, strict=False):
            Image.fromarray(image).resize((7072, 7072), Image.Resampling.BICUBIC).save(path, quality=92)
        usage = run_measured([*RETOUCHLAB, "measure", *paths[:2], "--flow", paths[2], "--out", paths[3]])
    targets.note(f"50 megapixels: {usage.seconds:.1f} s")
    targets.at_most("50 megapixels, peak memory", usage.peak_mb, 1500, " MB")


def many_pairs(targets: Targets) -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = ["before,after"]
        for index in range(_EDITS):
            before, regions = portrait(PORTRAITS[index % len(PORTRAITS)], 1024)
            after = edits.narrow_face(before, regions, 0.01 + 0.002 * index)
            for quality in _QUALITIES:
                names = [f"{index}_{quality}_{side}.jpg" for side in ("before", "after")]
                for image, name in zip((before, after), names, strict=True):
                    Image.fromarray(image).save(Path(folder, name), quality=quality)
                rows.append(",".join(names))
        Path(folder, "pairs.csv").write_text("\n".join(rows))
        usage = run_measured([*RETOUCHLAB, "measure", Path(folder, "pairs.csv"), "--no-cache", "--json"])
    measured = len(json.loads(usage.stdout)["statistics"])
    targets.check("every pair is measured", measured == len(rows) - 1, f"{measured}, in {usage.peak_mb:,.0f} MB")
    targets.at_most(f"{len(rows) - 1} pairs of 1024 px, start-up included", usage.seconds, 240, " s")
