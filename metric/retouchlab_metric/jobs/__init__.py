"""The work on one pair of files. It is all that a worker process loads, so it does without pandas."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field, replace
from pathlib import Path

from retouchlab_inputs.errors import InputError
from retouchlab_metric.alignment.grids import PixelGrid
from retouchlab_metric.edits import Edits, name_edits
from retouchlab_metric.features.measurement import Measurement
from retouchlab_metric.jobs.feature_sets import further_statistics
from retouchlab_metric.jobs.previews import Preview
from retouchlab_metric.pair.extended import baseline_statistics
from retouchlab_metric.pair.files import measure_files


@dataclass(frozen=True)
class Job:
    """A pair, and how to measure it. `regions` is "auto", "whole" or a mask's path. `key` is the cache's."""

    item: str
    before: Path
    after: Path
    regions: Path | str
    person: int | None
    features: str
    same_photo: bool = False
    key: str = ""

    @property
    def files(self) -> list[Path]:
        """What it reads: before, after and any mask."""
        return [self.before, self.after, *([self.regions] if isinstance(self.regions, Path) else [])]

    def reading(self, files: list[Path]) -> "Job":
        """The same job on copies of its `files`."""
        before, after, *mask = files
        return replace(self, before=before, after=after, regions=mask[0] if mask else self.regions)

    def preview(self, grid: PixelGrid) -> Preview:
        """Its photos on the grid that they were measured on."""
        return Preview(self.key[:20], self.before, self.after, grid)


@dataclass(frozen=True)
class Outcome:
    """What was found in a pair, or why nothing was. With several people, also who was measured, and the rest."""

    statistics: dict[str, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    person: int | None = None
    others: dict[int, dict[str, float]] = field(default_factory=dict)
    edits: Edits | None = None
    grid: PixelGrid | None = None
    failure: str | None = None


Finished = Generator[tuple[Job, Outcome], None, None]


def crash_of(job: Job) -> Outcome:
    """The outcome of a job whose process died."""
    died = f"The worker that measured {job.before} against {job.after} died, most likely for lack of memory."
    return Outcome(failure=f"{died} Free some, or use smaller copies, and run the command again.")


def run_job(
    job: Job, on_measured: Callable[[str, Measurement], None] | None = None, previews: Path | None = None
) -> Outcome:
    """Measure a pair. Whatever goes wrong with it is its outcome, so that the other pairs go on."""
    try:
        measurement = measure_files(
            job.before, job.after, regions=job.regions, person=job.person, same_photo=job.same_photo
        )
        statistics = measurement.statistics | measurement.method_1 | baseline_statistics(measurement)
        statistics |= further_statistics(measurement, job.features)
        edits = name_edits(measurement)
        if previews:
            job.preview(measurement.grid).write(previews, (measurement.before, measurement.after))
        if on_measured:
            on_measured(job.item, measurement)
    except InputError as error:
        return Outcome(failure=str(error))
    except Exception as error:
        return Outcome(failure=f"Measuring {job.before} against {job.after} failed. {type(error).__name__}: {error}")
    statistics = {name: float(value) for name, value in statistics.items()}
    regions = measurement.source_regions
    person = regions.chosen if len(regions.people) > 1 else None
    return Outcome(statistics, measurement.notes, person, measurement.others, edits, measurement.grid)
