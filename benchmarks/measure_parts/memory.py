"""A 50-megapixel pair through the command, with its flow written at full size."""

import tempfile
from pathlib import Path

from harness import RETOUCHLAB, Targets, run_measured
from measure_parts.photos import PORTRAITS, portrait
from PIL import Image

from tests.measure import edits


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
