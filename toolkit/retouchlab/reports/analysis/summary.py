"""The sentences that go with an analysis, in the terminal and in a notebook."""

from retouchlab_analysis import Analysis
from retouchlab_analysis.choices import ChoiceAnalysis
from retouchlab_inputs.errors import counted


def counts_sentence(analysis: Analysis) -> str:
    """How many ratings, items and observers there are."""
    return (
        f"{counted(analysis.n_ratings, 'rating')} of {counted(analysis.n_items, 'item')} by "
        f"{counted(analysis.n_observers, 'observer')}: {len(analysis.excluded):,} excluded, "
        f"{len(analysis.flagged):,} flagged but kept."
    )


def all_warnings(analysis: Analysis | ChoiceAnalysis) -> list[str]:
    """Whatever bears on how far the figures can be trusted."""
    if isinstance(analysis, ChoiceAnalysis):
        return analysis.warnings
    changes = [
        f"The threshold {name} changed after launch, from {old:g} to {new:g}. The report says so."
        for name, (old, new) in analysis.changed_thresholds.items()
    ]
    simulated = ["These ratings are simulated. No person gave them."] if analysis.simulated else []
    of_comparison = analysis.comparison.warnings if analysis.comparison else ()
    return [*simulated, *changes, *analysis.warnings, *of_comparison]
