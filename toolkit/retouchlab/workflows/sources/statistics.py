"""The statistics that a model needs: measured from photos, or read from a table that has them ready."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import pandas as pd

from retouchlab.progress import progress_bar
from retouchlab.workflows.result import PathName
from retouchlab.workflows.sources.own_columns import join_columns, own_measures
from retouchlab.workflows.sources.pairs import Source, open_source, pairs_of
from retouchlab.workflows.sources.regions import checked_regions, refuse_overruled
from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.images import read_image
from retouchlab_inputs.options import refuse_options
from retouchlab_inputs.pairs import PAIR_COLUMNS
from retouchlab_inputs.tables import Table
from retouchlab_metric.learned import learned_settings
from retouchlab_metric.regression import Model, tables
from retouchlab_metric.regression.features import GROUPS, features_to_measure
from retouchlab_metric.regression.rated_pairs import MeasurementSettings, differing_settings

if TYPE_CHECKING:
    from retouchlab_metric.batch import MeasuredPairs

MOST_BASELINES = 20


class Statistics(NamedTuple):
    """`items` (photos and groups) and `values` are by item. Items that failed have no values.

    `measured` is all that was found in the photos, or None if the statistics were ready.
    """

    items: pd.DataFrame
    values: pd.DataFrame
    settings: MeasurementSettings | None
    failures: Mapping[str, str]
    notes: Mapping[str, tuple[str, ...]]
    measured: "MeasuredPairs | None" = None
    baselines: tuple[str, ...] = ()


@dataclass(frozen=True)
class Wanted:
    """The statistics that a job needs, and how to measure them. `regions` and `person` are None unless given.

    The user's own columns come from `with_table`, and its `baselines` are read though no model takes them. `models`
    are those that will be given the statistics.
    """

    names: tuple[str, ...]
    regions: PathName | None
    person: int | None
    progress: bool
    usual_regions: str = "auto"
    same_photo: bool = False
    previews: Path | None = None
    with_table: Table | None = None
    baselines: tuple[str, ...] = ()
    models: tuple[Model, ...] = ()

    @classmethod
    def for_models(cls, models: Sequence[Model], regions: PathName | None, person: int | None, progress: bool) -> Self:
        """What the models need, by default over the regions that the first was trained on."""
        names = tuple(dict.fromkeys(name for model in models for name in model.statistics))
        whole = (models[0].measurement or {}).get("regions") == "whole"
        return cls(names, regions, person, progress, "whole" if whole else "auto", models=tuple(models))

    def joining(self, source: Source | None, *, as_baselines: bool = False) -> Self:
        """The same, with the option `with_table`. Without `as_baselines`, only a model's columns are taken from it."""
        if source is None:
            return self
        table = open_source(source, None, (*PAIR_COLUMNS, *self.own_names))
        if not isinstance(table, Table):
            raise InputError(f"--with takes a table, and {source} is a folder.")
        taken = [table.find(name) for name in self.own_names]
        others = [name for name in own_measures(table) if name not in taken] if as_baselines else []
        edits = [table.find(name) for name in self.names if name in GROUPS["edits"]]  # Measured alike without it.
        if not any([*others, *taken, *edits]):
            lacks = "numbers of your own" if as_baselines else "column of your own that the model takes"
            raise InputError(f"--with cannot apply, because {table.path} has no {lacks}. Leave it out.")
        if len(others) > MOST_BASELINES:
            raise InputError(
                f"{table.path} has {len(others):,} columns of numbers, and at most {MOST_BASELINES} can be baselines. "
                "Delete the others, or make them features with --columns."
            )
        return replace(self, with_table=table, baselines=tuple(others))

    @property
    def own_names(self) -> list[str]:
        """The needed statistics that retouchlab does not measure."""
        return [name for name in self.names if name not in tables.KNOWN_STATISTICS]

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
        return self._measure(items, self._joined(items.set_index("item")))

    def from_table(self, table: Table, lines: pd.Index) -> Statistics:
        """The statistics of some lines of a table of pairs or of ready statistics."""
        table, ready = replace(table, cells=table.cells.loc[lines]), tables.is_ready(table, self.names)
        rows = tables.read_items(table, photos_needed=not ready)
        items = rows.set_index("item")
        own = self._joined(items, table)
        needed = [name for name in (self.names if ready else self.own_names) if name not in own]
        values = tables.read_statistics(table, needed).reindex(lines).set_axis(items.index)
        if not ready:
            return self._measure(rows, values[needed].join(own))
        return Statistics(items, values.join(own), tables.read_measurement(table), {}, {}, None, self.baselines)

    def _joined(self, items: pd.DataFrame, source: Table | None = None) -> pd.DataFrame:
        """What `with_table` holds for the items. The user's other columns must be in the `source`."""
        table = self.with_table
        joined = [name for name in self.own_names if table and table.find(name)]
        if lacking := [name for name in self.own_names if name not in joined and not (source and source.find(name))]:
            there = [column for each in (table, source) if each for column in own_measures(each)]
            raise InputError(
                f"{listed(lacking, 20)} cannot be measured from photos. Give --with a table that has a row for each "
                "pair (named in 'item', or by 'before' and 'after') and a column of that name."
                + (f" Your columns of numbers are: {listed(there, 20)}." if there else "")
            )
        names = [*joined, *self.baselines]
        return join_columns(table, names, items) if table and names else items[[]]

    def _measure(self, items: pd.DataFrame, own: pd.DataFrame) -> Statistics:
        from retouchlab_metric.batch import measure_pairs  # Ready statistics need none of the image code.

        features = features_to_measure(self.names)
        for model in self.models if features == "learned" else ():
            model.check_network(learned_settings())
        with progress_bar("Measuring pairs", self.progress and len(items) > 1) as advance:
            batch = measure_pairs(
                items,
                regions=self.chosen_regions,
                person=self.person,
                same_photo=self.same_photo,
                features=features,
                previews=self.previews,
                on_progress=advance,
            )
        items = items.set_index("item")
        for path in items.loc[list(batch.failures), ["before", "after"]].to_numpy().ravel():
            read_image(path)
        if batch.statistics.empty:
            lead = "No pair could be measured. " if len(items) > 1 else ""
            raise InputError(lead + next(iter(batch.failures.values())))
        settings = {name: str(value) for name, value in batch.settings.items()}
        values = batch.statistics.join(batch.edit_table[list(GROUPS["edits"])]).join(own)
        return Statistics(items, values, settings, batch.failures, batch.notes, batch, self.baselines)
