"""The whole analysis, from choices to a `ChoiceAnalysis`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Self

import pandas as pd

from retouchlab_analysis.choices.conditions import SIDES, are_shared, between_conditions, with_conditions
from retouchlab_analysis.choices.contests import Contests
from retouchlab_analysis.choices.halves import Halves
from retouchlab_analysis.choices.intervals import scores_and_differences
from retouchlab_analysis.choices.observers import THRESHOLDS, agreement, behaviour, careless, choice_rules
from retouchlab_analysis.choices.reading import Choices
from retouchlab_analysis.choices.result import ChoiceAnalysis
from retouchlab_analysis.choices.side import side_bias
from retouchlab_analysis.choices.thurstone import Fit, fit_scales
from retouchlab_analysis.estimate import Estimate, NotEstimable
from retouchlab_analysis.ratings.omissions import EXCLUDED, account, omitted
from retouchlab_analysis.screening.thresholds import Thresholds
from retouchlab_inputs.errors import InputError, counted


def scale_choices(choices: pd.DataFrame) -> pd.DataFrame:
    """Just the scores and their intervals, with no screening. See `Contests.of` for the columns."""
    contests = Contests.of(choices)
    return scores_and_differences(contests, fit_scales(contests))[0].set_index("item")


@dataclass(frozen=True)
class _Scaled:
    contests: Contests
    fit: Fit
    halves: Halves

    @classmethod
    def of(cls, contests: Contests, seed: int) -> Self:
        fit = fit_scales(contests)
        return cls(contests, fit, Halves.of(contests, fit, seed))

    def tables(self, is_overall: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The scores, highest first, and the differences, each with the name of its scale."""
        scores, differences = scores_and_differences(self.contests, self.fit)
        names = self.contests.names if not is_overall else pd.Index([""])
        scores = scores.sort_values(["scale", "score"], ascending=[True, False]).drop(columns="content")
        for table in (scores, differences):
            table.insert(0, "jod_scale", names[table.pop("scale")])
        return scores.set_index("item"), differences


def analyze_choices(
    choices: Choices,
    *,
    by: str | None = None,
    screen: str = "default",
    thresholds: Thresholds | None = None,
    launch_thresholds: Thresholds | None = None,
    observers: pd.DataFrame | None = None,
    seed: int = 0,
) -> ChoiceAnalysis:
    """Screen the observers, scale the items, and check the scale.

    `by` names the description whose conditions make the overall scale. `observers` may have ``failed_checks``.
    """
    choices = with_conditions(choices, by)
    rules, limits, table = choice_rules(screen), thresholds or Thresholds(), choices.table
    people = behaviour(table, observers)
    excluded = careless(people, rules, limits)
    own = _Scaled.of(Contests.of(kept := _without(table, excluded)), seed)
    people["agreement"], flagged = agreement(own.contests, own.halves.expected, limits)
    if "agreement" in rules and flagged:
        excluded, flagged = excluded | flagged, {}
        own = _Scaled.of(Contests.of(kept := _without(table, excluded)), seed)
    flagged = careless(people.drop(list(excluded)), ("checks", "speed"), limits) | flagged
    people["verdict"] = [
        "excluded" if who in excluded else "flagged" if who in flagged else "kept" for who in people.index
    ]
    people["reasons"] = ["; ".join(excluded.get(who) or flagged.get(who, ())) for who in people.index]

    notes = choices.notes
    scaled = {"separate": own} if "content" in kept or len(own.contests.spans) > 1 else {"overall": own}
    if "separate" in scaled:
        kept = kept.assign(jod_scale=own.contests.scale_names())
    if "content" in kept:
        pooled, said = _pooled(kept)
        scaled, notes = ({"overall": _Scaled.of(pooled, seed)} if pooled else {}) | scaled, (*notes, *said)
    tables = {kind: each.tables(kind == "overall") for kind, each in scaled.items()}
    none = next(iter(tables.values()))[0][:0]
    overall, separate = (tables[kind][0] if kind in tables else none for kind in ("overall", "separate"))

    figures = {kind: each.halves.reliability for kind, each in scaled.items()}
    found, unavailable = _attempt(figures | {"side_bias": partial(side_bias, own.contests, own.fit)})
    dropped = omitted(EXCLUDED, table[table["observer"].isin(excluded)])
    then_and_now = {name: (getattr(launch_thresholds or limits, name), getattr(limits, name)) for name in THRESHOLDS}
    return ChoiceAnalysis(
        scores=overall.drop(columns="jod_scale"),
        separate_scores=_with_condition(separate, kept),
        differences=pd.concat([differences for _, differences in tables.values()], ignore_index=True),
        side_bias=found.pop("side_bias", None),
        reliability=found,
        unavailable=unavailable,
        observers=people,
        excluded=excluded,
        flagged=flagged,
        screen=screen,
        thresholds=limits,
        changed_thresholds={name: both for name, both in then_and_now.items() if both[0] != both[1]},
        kept=kept,
        n_choices=len(table),
        left_out=account([*choices.left_out, dropped], kept),
        notes=notes,
        simulated=choices.simulated,
    )


def _without(table: pd.DataFrame, excluded: Mapping) -> pd.DataFrame:
    if (kept := table[~table["observer"].isin(excluded)]).empty:
        example = f", for example for this: {next(iter(excluded.values()))[0]}" if excluded else ""
        raise InputError(f"Screening left no choices{example}. Change its --threshold, or use --screen none.")
    return kept


def _pooled(kept: pd.DataFrame) -> tuple[Contests | None, list[str]]:
    """The choices between conditions, whatever their original, if those make one scale. Also what to tell the user."""
    rows = between_conditions(kept)
    if rows.empty or (kept["content"].nunique() > 1 and not are_shared(rows)):
        return None, ["There is no overall scale, because the originals do not share the names of their conditions."]
    if len((pooled := Contests.of(rows.drop(columns="content"))).spans) > 1:
        return None, ["There is no overall scale, because the choices do not connect all the conditions."]
    lost = f"The overall scale leaves out {counted(len(kept) - len(rows), 'choice')} not between two conditions."
    return pooled, [lost] if len(rows) < len(kept) else []


def _with_condition(separate: pd.DataFrame, kept: pd.DataFrame) -> pd.DataFrame:
    if "first_condition" not in kept:
        return separate
    shown = pd.concat(
        kept.set_index(["jod_scale", side])[f"{side}_condition"].rename_axis([None, None]) for side in SIDES
    )
    own = shown[~shown.index.duplicated()].reindex(pd.MultiIndex.from_arrays([separate["jod_scale"], separate.index]))
    return separate.assign(condition=own.fillna("").array)


def _attempt(figures: Mapping[str, Callable[[], Estimate]]) -> tuple[dict[str, Estimate], dict[str, str]]:
    found, unavailable = {}, {}
    for name, work in figures.items():
        try:
            found[name] = work()
        except NotEstimable as reason:
            unavailable[name] = str(reason)
    return found, unavailable
