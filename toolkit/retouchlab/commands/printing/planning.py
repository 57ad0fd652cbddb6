"""Plans in the terminal."""

from math import ceil

from retouchlab.commands.terminal import command, say, show_table, warn
from retouchlab.reports.planning.tables import size_rows
from retouchlab.workflows.planning import PlanResult
from retouchlab_analysis import PowerPlan
from retouchlab_analysis.planning.power import RatingDesign


def show_budget(plan: PlanResult) -> dict[str, str]:
    """Print a plan for reliability, and give the next step."""
    _show_words(plan)
    lines = [
        (f"{target:g}", f"{each.ratings_per_item:,}", f"{each.observers:,}", f"{each.hours:,.1f}", f"{each.cost:,.2f}")
        for target, each in plan.alternatives.items()
    ]
    show_table(("Reliability", "Ratings an item", "Observers", "Hours", "Cost"), lines)
    study = plan.assumptions
    # A study's quota counts everyone who completes, so it must cover those who are excluded afterwards.
    return _init(plan.ratings_per_item / (1 - study.excluded_share), study.items, study.per_observer)


def show_power(plan: PowerPlan) -> dict[str, str]:
    """Print a plan for power, and give the next step."""
    _show_words(plan)
    rows, design, size = size_rows(plan), plan.basis.design, plan.suggested
    say()
    show_table(rows.headings, rows.rows, "Studies that would do")
    for warning in plan.basis.warnings:
        warn(warning)
    if not (isinstance(design, RatingDesign) and size.items and size.per_observer):
        return {}
    quota = design.ratings_per_item(size.observers, size.items, size.per_observer)
    return _init(quota, size.items, size.per_observer, " and your design's settings")


def _show_words(plan: PlanResult | PowerPlan) -> None:
    say(plan.headline, bold=True)
    for note in plan.notes:
        say(note)


def _init(quota: float, items: int, per_observer: int, also: str = "") -> dict[str, str]:
    from retouchlab_server.settings.tables import Protocol

    usual, options = Protocol(), ["--set", f"ratings_per_pair={ceil(quota)}"]
    if per_observer != min(usual.distinct_pairs, items):
        options += ["--set", f"trials={usual.trials + per_observer - usual.distinct_pairs}"]
    return {f"Make the study, with room for exclusions{also}": command("init", "DIR", "--pairs", "PHOTOS", *options)}
