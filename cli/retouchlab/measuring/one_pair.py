"""`measure BEFORE AFTER`."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from retouchlab.measuring.saving import PICTURE_MARK, save_flow, save_mask, save_picture
from retouchlab.region_models import fetch_for
from retouchlab.terminal import command, finish, print_json, say, show_table, warn
from retouchlab_inputs.errors import InputError
from retouchlab_inputs.files import check_replaceable, write_atomically
from retouchlab_metric import METHOD_VERSION, Measurement
from retouchlab_metric.extended import extended_statistics
from retouchlab_metric.pair_files import measure_files
from retouchlab_metric.patterns.texture import texture_change
from retouchlab_metric.regions import Part, Regions
from retouchlab_metric.regions.masks import LEGEND

_MEANINGS = {
    "face_warp": "reshaping of the face, in % of its width; 0 is none",
    "body_warp": "reshaping of the body, in % of the face's width; 0 is none",
    "ssim": "similarity of fine structure; 1 is unchanged",
    "filter": "smoothing if positive, sharpening if negative",
}


def measure_one(
    before: Path,
    after: Path,
    *,
    regions: str,
    person: int | None,
    features: str,
    out: Path | None,
    flow: Path | None,
    as_json: bool,
) -> None:
    """Measure a pair, save what was asked for, and report."""
    if flow and flow.suffix.lower() != ".flo":
        raise InputError(f"--flow writes Middlebury's format, so its file must end in .flo, unlike {flow}.")
    if out:
        check_replaceable(out / "measurement.json", '"face_warp_mean"')
        check_replaceable(out / "picture.png", PICTURE_MARK)
    fetch_for(regions)
    measurement = measure_files(before, after, regions=regions, person=person)
    texture = texture_change(measurement)
    result: dict[str, Any] = {
        "statistics": measurement.statistics,
        **({"extended": extended_statistics(measurement)} if features == "extended" else {}),
        "texture": {"summary": texture.summary, "bands": texture.bands},
        "regions": _describe(measurement.source_regions),
        "absent": measurement.absent,
        "notes": measurement.notes,
        "method_version": METHOD_VERSION,
    }
    made = {"Flow": save_flow(measurement.total_flow(), flow)} if flow else {}
    if out:
        made |= _save(measurement, result, out, f"{before.name} → {after.name}")
    for note in measurement.notes:
        warn(note)
    if as_json:
        print_json(result | {"files": {label.lower(): path for label, path in made.items()}})
        return
    _show(result)
    say(texture.sentence)
    again = "measure", before, after
    if "Regions" in made:
        finish(
            made,
            {f"To correct the regions, repaint them ({LEGEND}), then": command(*again, "--regions", made["Regions"])},
        )
    else:
        options = [*(["--regions", regions] if regions != "auto" else []), *(["--person", person] if person else [])]
        finish(made, {} if out else {"See where the edits are": command(*again, *options, "--out", "measurement")})


def _describe(regions: Regions) -> dict[str, Any]:
    return {
        "source": regions.source,
        "face_width": regions.scale,
        "people": [head._asdict() for head in regions.people],
        "person": regions.chosen,
        "pixels": {part.name.lower(): int(np.count_nonzero(regions.labels == part)) for part in Part},
    }


def _save(measurement: Measurement, result: dict[str, Any], out: Path, title: str) -> dict[str, Path]:
    write_atomically(out / "measurement.json", json.dumps(result, indent=2))
    made = {"Statistics": out / "measurement.json", "Picture": save_picture(measurement, out / "picture.png", title)}
    mask = save_mask(measurement, out / "regions.png")
    return made | ({"Regions": mask} if mask else {})


def _show(result: dict[str, Any]) -> None:
    statistics = result["statistics"]
    rows = [
        (name, f"{statistics[f'{name}_mean']:.4f}", f"{statistics[f'{name}_sd']:.4f}", meaning)
        for name, meaning in _MEANINGS.items()
    ]
    show_table(["statistic", "mean", "sd", "meaning"], rows)
    if "extended" in result:
        show_table(["extended statistic", "value"], [(name, f"{v:.4f}") for name, v in result["extended"].items()])
