"""Measurements in a notebook."""

from collections.abc import Mapping

import pandas as pd

from retouchlab.reports.measurement.marks import edits_figure
from retouchlab.reports.measurement.picture import measurement_figure
from retouchlab.reports.measurement.tables import edit_rows, statistic_rows
from retouchlab.reports.measurement.words import unjudged_lines
from retouchlab.reports.notebook.view import frame_of, view
from retouchlab.reports.page import figure_uri
from retouchlab_metric import Measurement
from retouchlab_metric.edits import Edits


def measurement_view(
    measurement: Measurement, edits: Edits, title: str, texture: str, extended: Mapping[str, float] | None
) -> str:
    """One pair's edits, pictures and statistics."""
    figures = {edits.sentence: edits_figure(measurement, edits)} if edits.found else {}
    figures["What was changed, and where"] = measurement_figure(measurement)
    return view(
        f"{title}: {edits.sentence}",
        [*(f"Not judged. {line}" for line in unjudged_lines(edits)), texture],
        warnings=measurement.notes,
        pictures={words: figure_uri(figure, photographic=True) for words, figure in figures.items()},
        tables={
            "Edits": frame_of(edit_rows(edits)),
            "Statistics": frame_of(statistic_rows(measurement.statistics)),
            "Extended statistics": pd.Series(extended or {}).to_frame("value"),
        },
    )
