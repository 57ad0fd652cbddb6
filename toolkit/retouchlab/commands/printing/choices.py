"""Scaled choices in the terminal."""

from retouchlab.commands.terminal import say, show_table, warn
from retouchlab.reports.choices.tables import choice_tables
from retouchlab_analysis.choices import ChoiceAnalysis

_MOST_ROWS = 14


def show_choices(found: ChoiceAnalysis) -> None:
    """How the choices were read, then the answer, the main tables and the checks."""
    say("How the choices were read", bold=True)
    for note in found.notes:
        say(f"  {note}")
    say()
    say(found.headline, bold=True)
    say(f"{found.counts}\n")
    for title, table in choice_tables(found, _MOST_ROWS).items():
        show_table(table.headings, table.rows, title)
    for check in found.checks:
        say(check)
    for warning in found.warnings:
        warn(warning)
