"""Measurements in a notebook."""

from collections.abc import Mapping

import pandas as pd

from retouchlab.reports.measurement.picture import measurement_figure
from retouchlab.reports.measurement.tables import statistic_rows
from retouchlab.reports.notebook.view import frame_of, view
from retouchlab.reports.page import figure_uri
from retouchlab_metric import Measurement


def measurement_view(measurement: Measurement, title: str, texture: str, extended: Mapping[str, float] | None) -> str:
    """One pair's picture and statistics."""
    return view(
        title,
        [texture],
        warnings=measurement.notes,
        pictures={"What was changed, and where": figure_uri(measurement_figure(measurement), photographic=True)},
        tables={
            "Statistics": frame_of(statistic_rows(measurement.statistics)),
            "Extended statistics": pd.Series(extended or {}).to_frame("value"),
        },
    )
