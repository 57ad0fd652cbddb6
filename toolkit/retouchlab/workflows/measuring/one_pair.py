"""Measuring one pair, with its picture."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from retouchlab.reports.measurement.files import PICTURE_MARK, save_flow, save_mask, save_picture
from retouchlab.reports.measurement.words import plain_edits
from retouchlab.workflows.result import PathName, Result
from retouchlab.workflows.sources.photos import Photo, photo_files
from retouchlab.workflows.sources.region_models import fetch_for
from retouchlab_inputs.errors import InputError
from retouchlab_inputs.files import check_replaceable, write_atomically
from retouchlab_metric import Measurement
from retouchlab_metric.batch import measure_files
from retouchlab_metric.edits import Edits, name_edits
from retouchlab_metric.jobs.feature_sets import further_statistics, versions_of
from retouchlab_metric.regions import Part

if TYPE_CHECKING:
    from retouchlab_metric.patterns.texture import TextureChange


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PairResult(Result, Measurement):
    """A pair's `edits`, `statistics`, change of `texture`, any `extended` statistics, and the maps behind them."""

    command = "measure"
    title: str
    edits: Edits
    texture: "TextureChange"
    extended: dict[str, float] | None
    versions: dict[str, int | str]

    @property
    def headline(self) -> str:
        """The most noticeable edits, in a sentence."""
        return self.edits.sentence

    @property
    def warnings(self) -> list[str]:
        """What the user should know."""
        return list(self.notes)

    def __repr__(self) -> str:
        means = (f"{name} {value:.3f}" for name, value in self.statistics.items() if name.endswith("_mean"))
        return "\n".join([f"<Measurement of {self.title}: {', '.join(means)}>", self.headline, *self.notes])

    def to_dict(self) -> dict[str, Any]:
        """What ``measure BEFORE AFTER --json`` prints."""
        regions = self.source_regions
        return {
            "edits": plain_edits(self.edits),
            "unjudged": self.edits.unjudged,
            "statistics": self.statistics,
            "method_1": self.method_1,
            **({"extended": self.extended} if self.extended else {}),
            "texture": {"summary": self.texture.summary, "bands": self.texture.bands},
            "regions": {
                "source": regions.source,
                "face_width": regions.scale,
                "people": [head._asdict() for head in regions.people],
                "person": regions.chosen,
                "pixels": {part.name.lower(): int(np.count_nonzero(regions.labels == part)) for part in Part},
            },
            "others": self.others,
            "absent": self.absent,
            "notes": self.notes,
            **self.versions,
        }

    def _write(self, folder: Path) -> dict[str, Path]:
        """Write the statistics, the pictures and, unless an edited mask is in its place, the regions."""
        from retouchlab.reports.measurement.marks import edits_figure
        from retouchlab.reports.measurement.picture import measurement_figure

        made = _check_folder(folder)
        write_atomically(made["statistics"], json.dumps(self.to_dict(), indent=2))
        save_picture(edits_figure(self, self.edits), made["edits"])
        save_picture(measurement_figure(self, self.title), made["picture"])
        mask = save_mask(self, Path(folder, "regions.png"))
        return made | ({"regions": mask} if mask else {})

    def _repr_html_(self) -> str:
        from retouchlab.reports.notebook.measurement import measurement_view

        return measurement_view(self, self.edits, self.title, self.texture.sentence, self.extended)


def measure_one(
    before: Photo,
    after: Photo,
    regions: str,
    person: int | None,
    features: str,
    *,
    same_photo: bool,
    out: PathName | None,
    figures: str | None,
    flow: PathName | None,
    progress: bool,
) -> PairResult:
    """Measure a pair, and save what was asked for."""
    from retouchlab_metric.patterns.texture import texture_change  # Slow to import, and many pairs do without it.

    if flow and Path(flow).suffix.lower() != ".flo":
        raise InputError(f"--flow writes Middlebury's format, so its file must end in .flo, unlike {flow}.")
    if out is not None:
        _check_folder(Path(out))
    versions = versions_of(features)
    fetch_for(regions, progress=progress)
    with photo_files(before, after) as files:
        measurement = measure_files(*files, regions=regions, person=person, same_photo=same_photo)
    result = PairResult.of(
        measurement,
        title=" → ".join(file.name if file.exists() else file.stem for file in files),
        edits=name_edits(measurement),
        texture=texture_change(measurement),
        extended=further_statistics(measurement, features) or None,
        versions=versions,
    ).saved_to(out, figures)
    if out is not None and regions == "auto" and "regions" not in result.files:
        kept = f"{Path(out, 'regions.png')} has been edited, so it was kept, but it was not used."
        result = replace(result, notes=(*result.notes, f"{kept} Give it as the mask to use it."))
    if flow:
        result = replace(result, files={"flow": save_flow(measurement.total_flow(), Path(flow)), **result.files})
    return result


def _check_folder(folder: Path) -> dict[str, Path]:
    files = {
        "edits": folder / "edits.png",
        "statistics": folder / "measurement.json",
        "picture": folder / "picture.png",
    }
    check_replaceable(files["statistics"], '"face_warp_mean"')
    check_replaceable(files["edits"], PICTURE_MARK)
    check_replaceable(files["picture"], PICTURE_MARK)
    return files
