"""A questionnaire's outcomes in the terminal."""

from retouchlab.commands.terminal import say, show_table, warn
from retouchlab.reports.outcomes.tables import outcome_tables
from retouchlab_analysis.outcomes import Outcomes

_MOST_ROWS = 12


def show_outcomes(outcomes: Outcomes) -> None:
    """Each outcome's answer and tables, and then what bears on all of them."""
    for outcome in outcomes.compared.values():
        say(outcome.answer, bold=True)
        say()
        for title, table in outcome_tables(outcome, _MOST_ROWS).items():
            show_table(table.headings, table.rows, title)
    for note in outcomes.notes:
        say(note)
    for warning in ["These answers are simulated. No person gave them."] * outcomes.simulated + outcomes.warnings:
        warn(warning)
    say()
