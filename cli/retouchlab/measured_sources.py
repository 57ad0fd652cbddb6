"""The statistics that a model needs: measured from photos, or read from a table that has them ready."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import pandas as pd

from retouchlab.measuring.sources import pairs_of
from retouchlab_inputs.errors import InputError
from retouchlab_inputs.images import IMAGE_SUFFIXES, read_image
from retouchlab_inputs.tables import Table
from retouchlab_metric.regression import tables
from retouchlab_metric.regression.features import is_extended
from retouchlab_metric.regression.model import Model
from retouchlab_metric.regression.parallel import Progress
from retouchlab_metric.regression.rated import Settings, differing_settings


class Measured(NamedTuple):
    """`items` (photos and groups) and `statistics` are by item. Items that failed have no statistics.

    `remarks` name the photos or lines of the source that were passed over.
    """

    items: pd.DataFrame
    statistics: pd.DataFrame
    settings: Settings | None
    failures: Mapping[str, str]
    notes: Mapping[str, tuple[str, ...]]
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Measuring:
    """The statistics that are wanted, and the regions to take them over ("auto" unless given)."""

    names: tuple[str, ...]
    regions: str | None = None
    on_progress: Progress | None = None

    @classmethod
    def for_models(cls, models: Sequence[Model], regions: str | None, on_progress: Progress | None) -> Self:
        """What the models need, over the regions that the first was trained on unless others are given."""
        names = tuple(dict.fromkeys(name for model in models for name in model.statistics))
        whole = (models[0].measurement or {}).get("regions") == "whole"
        return cls(names, regions or ("whole" if whole else None), on_progress)

    def measure(self, items: pd.DataFrame) -> Measured:
        """Measure pairs of photos. A pair that shows no person is a failure, but a damaged file is an error."""
        from retouchlab_metric.batch import measure_pairs  # Ready statistics need none of the image code.

        if unknown := [name for name in self.names if name not in tables.KNOWN_STATISTICS]:
            raise InputError(f"'{unknown[0]}' cannot be measured from photos. Give a table that has it as a column.")
        features = "extended" if is_extended(self.names) else "paper"
        batch = measure_pairs(items, regions=self.regions or "auto", features=features, on_progress=self.on_progress)
        items = items.set_index("item")
        for path in items.loc[list(batch.failures), ["before", "after"]].to_numpy().ravel():
            read_image(path)
        if batch.statistics.empty:
            lead = "No pair could be measured. " if len(items) > 1 else ""
            raise InputError(lead + next(iter(batch.failures.values())))
        settings = {name: str(value) for name, value in batch.settings.items()}
        return Measured(items, batch.statistics, settings, batch.failures, batch.notes)


def statistics_of_table(table: Table, measuring: Measuring, lines: pd.Index) -> Measured:
    """The statistics of some lines of a table of pairs or of ready statistics."""
    table = replace(table, cells=table.cells.loc[lines])
    if not tables.is_ready(table, measuring.names):
        return measuring.measure(tables.read_items(table, photos_needed=True))
    items = tables.read_items(table, photos_needed=False).set_index("item")
    statistics = tables.read_statistics(table, measuring.names).set_axis(items.index)
    settings = tables.read_measurement(table)
    if measuring.regions in ("auto", "whole") and differing_settings(settings or {}, {"regions": measuring.regions}):
        raise InputError(f"{table.path} was not measured with --regions {measuring.regions}. Measure its pairs again.")
    return Measured(items, statistics, settings, {}, {})


def statistics_to_score(
    source: Path, after: Path | None, measuring: Measuring, *, person: int | None, sheet: str | None
) -> Measured:
    """The statistics of two photos or, without `after`, of a study, or a folder or table of pairs."""
    if after:
        pair = {"item": after.stem, "before": source, "after": after, "person": person}
        return measuring.measure(pd.DataFrame([pair]))
    if person:
        raise InputError("--person is for one pair. For many, give the table a 'mask' column.")
    if source.is_dir() or source.suffix.lower() in IMAGE_SUFFIXES:
        pairs = pairs_of(source)
        return measuring.measure(pairs.frame)._replace(remarks=pairs.remarks)
    table = tables.open_table(source, sheet=sheet, expect=measuring.names)
    return statistics_of_table(table, measuring, table.cells.index)._replace(remarks=table.remarks)
