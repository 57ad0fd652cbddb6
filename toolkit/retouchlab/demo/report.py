"""The demo's report: how its data were made, then the sections that the commands write."""

from pathlib import Path

import numpy as np

from retouchlab.demo.pipeline import CAPTION, CAPTION_EFFECT, Demo
from retouchlab.reports.analysis.section import analysis_section
from retouchlab.reports.comparison.section import comparison_section
from retouchlab.reports.measurement.marks import edits_figure
from retouchlab.reports.measurement.picture import measurement_figure
from retouchlab.reports.page import figure_uri, image_uri, render, write_report
from retouchlab.reports.training.sections import training_section
from retouchlab_inputs.images import read_image
from retouchlab_metric.batch import measure_files
from retouchlab_metric.edits import name_edits

N_EXAMPLES = 4


def write_demo_report(path: Path, demo: Demo) -> None:
    """Write the one page that the demo ends in."""
    ranked = sorted(
        (pair for pair in demo.pairs if pair.item in demo.training.pairs.statistics.index),
        key=lambda pair: pair.settings.opinion,
    )
    shown = [ranked[round(place)] for place in np.linspace(0, len(ranked) - 1, N_EXAMPLES)]
    measured = [measure_files(pair.before, pair.after, regions=demo.regions) for pair in shown]
    named = [name_edits(measurement) for measurement in measured]
    examples = [
        {
            "images": [image_uri(read_image(photo), 320) for photo in (pair.before, pair.after)],
            "tools": pair.settings.describe(),
            "found": edits.sentence,
            "rating": demo.analysis.scores["mean"][pair.item],
        }
        for pair, edits in zip(shown, named, strict=True)
    ]
    opening = render(
        "demo.html",
        demo=demo,
        examples=examples,
        marked=figure_uri(edits_figure(measured[-1], named[-1]), photographic=True),
        picture=figure_uri(measurement_figure(measured[-1]), photographic=True),
        caption=CAPTION,
        effect=CAPTION_EFFECT,
    )
    comparison = demo.analysis.comparison
    sections = [opening, *([comparison_section(comparison, len(demo.analysis.excluded))] if comparison else [])]
    sections += [analysis_section(demo.analysis), training_section(demo.training)]
    write_report(path, "From photos to a metric: a demonstration", sections, simulated=True)
