"""A comparison of conditions in the terminal."""

from retouchlab.commands.terminal import say, show_table
from retouchlab.reports.comparison.tables import comparison_tables
from retouchlab_analysis.comparisons import Comparison

_MOST_ROWS = 12


def show_comparison(comparison: Comparison) -> None:
    """The answer, the model and the main tables."""
    say(comparison.answer, bold=True)
    say(f"Model: {comparison.formula}")
    for note in comparison.notes:
        say(f"  {note}")
    say()
    for title, table in comparison_tables(comparison, _MOST_ROWS).items():
        show_table(table.headings, table.rows, title)
