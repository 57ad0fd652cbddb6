"""An analysis in the terminal."""

from retouchlab.reports import analysis_tables as tables
from retouchlab.terminal import say, show_table, warn
from retouchlab_analysis.reliability import FIGURES
from retouchlab_analysis.result import Analysis
from retouchlab_inputs.errors import counted

_MOST_OBSERVERS = 12


def show_analysis(analysis: Analysis) -> None:
    """The figure to quote, how the ratings were read, and the main tables."""
    if analysis.simulated:
        warn("These ratings are simulated. No person gave them.")
    say(str(analysis.headline), bold=True)
    say(analysis.headline.why)
    say()
    say(
        f"{counted(analysis.n_ratings, 'rating')} of {counted(analysis.n_items, 'item')} by "
        f"{counted(analysis.n_observers, 'observer')}: {len(analysis.excluded):,} excluded, "
        f"{len(analysis.flagged):,} flagged but kept."
    )
    for note in analysis.notes:
        say(f"  {note}")
    say()
    _show(tables.reliability_rows(analysis), "Reliability")
    for absence in tables.absences(analysis, set(FIGURES)) if len(analysis.reliability) else ():
        say(absence)
    _show(tables.variance_rows(analysis), "Variance components")
    if repeats := analysis.consistency:
        figures = f"mean {repeats['mean']:.2f}, median {repeats['median']:.2f}"
        say(f"Within-observer deviation on {repeats['repeats']:,} repeats: {figures}.\n")
    _show(tables.effect_rows(analysis), "Drift and toggling")
    _show(tables.rule_rows(analysis), f"Screening: {analysis.screening.screen}")
    judged = len(analysis.excluded) + len(analysis.flagged)
    part = f" (the first {_MOST_OBSERVERS} of {judged:,})" if judged > _MOST_OBSERVERS else ""
    _show(tables.verdict_rows(analysis, _MOST_OBSERVERS), f"Observers{part}")
    _show(tables.sensitivity_rows(analysis), "Results under each screening")
    for name, (old, new) in analysis.changed_thresholds.items():
        warn(f"The threshold {name} changed after launch, from {old:g} to {new:g}. The report says so.")
    for warning in analysis.warnings:
        warn(warning)


def _show(table: tables.Rows, title: str) -> None:
    if table.rows:
        show_table(table.headings, table.rows, title)
