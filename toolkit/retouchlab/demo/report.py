"""The demo's report: how its data were made, then the sections that the commands write."""

from pathlib import Path

import numpy as np

from retouchlab.demo.pipeline import Demo
from retouchlab.reports.analysis.section import analysis_section
from retouchlab.reports.measurement.picture import measurement_figure
from retouchlab.reports.page import figure_uri, image_uri, render, write_report
from retouchlab.reports.training.sections import training_section
from retouchlab_inputs.images import read_image
from retouchlab_metric.batch import measure_files

N_EXAMPLES = 4


def write_demo_report(path: Path, demo: Demo) -> None:
    """Write the one page that the demo ends in."""
    ranked = sorted(
        (pair for pair in demo.pairs if pair.item in demo.training.pairs.statistics.index),
        key=lambda pair: pair.settings.opinion,
    )
    examples = [
        {
            "images": [image_uri(read_image(photo), 320) for photo in (pair.before, pair.after)],
            "edits": pair.settings.describe(),
            "rating": demo.analysis.scores["mean"][pair.item],
        }
        for pair in (ranked[round(place)] for place in np.linspace(0, len(ranked) - 1, N_EXAMPLES))
    ]
    heaviest = ranked[-1]
    picture = measurement_figure(measure_files(heaviest.before, heaviest.after, regions=demo.regions))
    opening = render(
        "demo.html",
        demo=demo,
        examples=examples,
        picture=figure_uri(picture, photographic=True),
        pictured_edits=heaviest.settings.describe(),
    )
    sections = [opening, analysis_section(demo.analysis), training_section(demo.training)]
    write_report(path, "From photos to a metric: a demonstration", sections, simulated=True)
