"""The report of scaled choices."""

from markupsafe import Markup

from retouchlab.reports.choices.plots import choice_plots
from retouchlab.reports.choices.tables import choice_tables
from retouchlab.reports.page import figure_uris, render
from retouchlab_analysis.choices import ChoiceAnalysis
from retouchlab_analysis.choices.intervals import FEW_CHOICES, FEW_OBSERVERS
from retouchlab_analysis.choices.reproduction import CHOICES_FILE

_MOST_ROWS = 500


def choices_section(found: ChoiceAnalysis) -> Markup:
    """The answer and its plot first, then what supports it."""
    return render(
        "choices.html",
        found=found,
        plots=[(uri, caption) for caption, uri in figure_uris(choice_plots(found)).items()],
        tables=choice_tables(found, _MOST_ROWS),
        choices_file=CHOICES_FILE,
        few_choices=FEW_CHOICES,
        few_observers=FEW_OBSERVERS,
    )
