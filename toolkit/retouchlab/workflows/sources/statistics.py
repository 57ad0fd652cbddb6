"""The statistics that a model needs: measured from photos, or read from a table that has them ready."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import pandas as pd

from retouchlab.progress import progress_bar
from retouchlab.workflows.result import PathName
from retouchlab.workflows.sources.pairs import pairs_of
from retouchlab.workflows.sources.regions import checked_regions, refuse_overruled
from retouchlab_inputs.errors import InputError
from retouchlab_inputs.images import read_image
from retouchlab_inputs.options import refuse_options
from retouchlab_inputs.pairs import PAIR_COLUMNS
from retouchlab_inputs.tables import Table
from retouchlab_metric.regression import Model, tables
from retouchlab_metric.regression.features import is_extended
from retouchlab_metric.regression.rated_pairs import MeasurementSettings, differing_settings


class Statistics(NamedTuple):
    """`items` (photos and groups) and `values` are by item. Items that failed have no values."""

    items: pd.DataFrame
    values: pd.DataFrame
    settings: MeasurementSettings | None
    failures: Mapping[str, str]
    notes: Mapping[str, tuple[str, ...]]


@dataclass(frozen=True)
class Wanted:
    """The statistics that a job needs, and how to measure them. `regions` and `person` are None unless given."""

    names: tuple[str, ...]
    regions: PathName | None
    person: int | None
    progress: bool
    usual_regions: str = "auto"
    same_photo: bool = False

    @classmethod
    def for_models(cls, models: Sequence[Model], regions: PathName | None, person: int | None, progress: bool) -> Self:
        """What the models need, by default over the regions that the first was trained on."""
        names = tuple(dict.fromkeys(name for model in models for name in model.statistics))
        whole = (models[0].measurement or {}).get("regions") == "whole"
        return cls(names, regions, person, progress, "whole" if whole else "auto")

    @property
    def chosen_regions(self) -> str:
        """Where photos are measured."""
        return checked_regions(self.regions or self.usual_regions, self.person)

    @property
    def columns(self) -> tuple[str, ...]:
        """The names by which to find a table's header."""
        return (*PAIR_COLUMNS, *tables.KNOWN_STATISTICS, *tables.RATING_NAMES, "group", *self.names)

    def check(self, sources: Sequence[Path | Table]) -> None:
        """Refuse `regions` and `person` unless a pair is measured by them, or a table says that its pairs were."""
        regions = self.chosen_regions
        ready = [source for source in sources if isinstance(source, Table) and tables.is_ready(source, self.names)]
        recorded = [tables.read_measurement(table) or {} for table in ready]
        for table, settings in zip(ready, recorded, strict=True):
            if self.regions and regions in ("auto", "whole") and differing_settings(settings, {"regions": regions}):
                raise InputError(f"{table.path} was not measured with --regions {regions}. Measure its pairs again.")
        if len(ready) == len(sources):
            confirmed = all(settings.get("regions") == regions for settings in recorded)
            reason = "the statistics are ready in the table, and no photo is measured"
            refuse_options(
                reason, regions=None if confirmed else self.regions, person=self.person, same_photo=self.same_photo
            )
        elif self.regions or self.person:
            measured = [source for source in sources if not any(source is table for table in ready)]
            refuse_overruled([pairs_of(source).frame for source in measured], regions, self.person)

    def measure(self, items: pd.DataFrame) -> Statistics:
        """Measure pairs of photos. A pair that shows no person is a failure, but a damaged file is an error."""
        from retouchlab_metric.batch import measure_pairs  # Ready statistics need none of the image code.

        if unknown := [name for name in self.names if name not in tables.KNOWN_STATISTICS]:
            raise InputError(f"'{unknown[0]}' cannot be measured from photos. Give a table that has it as a column.")
        with progress_bar("Measuring pairs", self.progress and len(items) > 1) as advance:
            batch = measure_pairs(
                items,
                regions=self.chosen_regions,
                person=self.person,
                same_photo=self.same_photo,
                features="extended" if is_extended(self.names) else "paper",
                on_progress=advance,
            )
        items = items.set_index("item")
        for path in items.loc[list(batch.failures), ["before", "after"]].to_numpy().ravel():
            read_image(path)
        if batch.statistics.empty:
            lead = "No pair could be measured. " if len(items) > 1 else ""
            raise InputError(lead + next(iter(batch.failures.values())))
        settings = {name: str(value) for name, value in batch.settings.items()}
        return Statistics(items, batch.statistics, settings, batch.failures, batch.notes)

    def from_table(self, table: Table, lines: pd.Index) -> Statistics:
        """The statistics of some lines of a table of pairs or of ready statistics."""
        table = replace(table, cells=table.cells.loc[lines])
        if not tables.is_ready(table, self.names):
            return self.measure(tables.read_items(table, photos_needed=True))
        items = tables.read_items(table, photos_needed=False).set_index("item")
        values = tables.read_statistics(table, self.names).set_axis(items.index)
        return Statistics(items, values, tables.read_measurement(table), {}, {})
