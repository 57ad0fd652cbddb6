"""The whole analysis, from choices to a `ChoiceAnalysis`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Self

import pandas as pd

from retouchlab_analysis.choices.contests import Contests
from retouchlab_analysis.choices.halves import Halves
from retouchlab_analysis.choices.intervals import scores_and_differences
from retouchlab_analysis.choices.observers import agreement, behaviour, careless, choice_rules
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
    screen: str = "default",
    thresholds: Thresholds | None = None,
    observers: pd.DataFrame | None = None,
    seed: int = 0,
) -> ChoiceAnalysis:
    """Screen the observers, scale the items, and check the scale. `observers` may have ``failed_checks``."""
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
        kept = kept.assign(jod_scale=own.contests.names[own.contests.scale[own.contests.low[own.contests.pair]]])
    if "content" in kept:
        if choices.conditions:
            kept = kept.assign(
                **{f"{side}_condition": kept[side].map(choices.conditions) for side in ("first", "second")}
            )
        pooled, said = _pooled(kept, own.contests, choices.conditions)
        scaled, notes = ({"overall": _Scaled.of(pooled, seed)} if pooled else {}) | scaled, (*notes, *said)
    tables = {kind: each.tables(kind == "overall") for kind, each in scaled.items()}
    none = next(iter(tables.values()))[0][:0]
    overall, separate = (tables[kind][0] if kind in tables else none for kind in ("overall", "separate"))
    if choices.conditions:
        separate = separate.assign(condition=separate.index.map(choices.conditions))

    figures = {kind: each.halves.reliability for kind, each in scaled.items()}
    found, unavailable = _attempt(figures | {"side_bias": partial(side_bias, own.contests, own.fit)})
    dropped = omitted(EXCLUDED, table[table["observer"].isin(excluded)])
    return ChoiceAnalysis(
        scores=overall.drop(columns="jod_scale"),
        separate_scores=separate,
        differences=pd.concat([differences for _, differences in tables.values()], ignore_index=True),
        side_bias=found.pop("side_bias", None),
        reliability=found,
        unavailable=unavailable,
        observers=people,
        excluded=excluded,
        flagged=flagged,
        screen=screen,
        thresholds=limits,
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


def _pooled(kept: pd.DataFrame, own: Contests, conditions: Mapping[str, str]) -> tuple[Contests | None, list[str]]:
    """The choices between conditions, whatever their original, if those make one scale. Also what to tell the user."""
    items = own.items.assign(label=own.items["item"].map(conditions) if conditions else own.items["item"])
    shared = items.groupby("label")["content"].nunique() > 1
    if items["content"].nunique() > 1 and (shared.sum() < 2 or shared.mean() < 0.5):
        return None, ["There is no overall scale, because the originals do not share the names of their conditions."]
    rows = kept.drop(columns="content")
    if conditions:
        rows = rows.assign(**{role: rows[role].map(conditions) for role in ("first", "second", "chosen")})
    usable = rows["first"].ne(rows["second"]) & rows["first"].notna() & rows["second"].notna()
    if not usable.any() or len((pooled := Contests.of(rows[usable])).spans) > 1:
        return None, ["There is no overall scale, because the choices do not connect all the conditions."]
    lost = counted(int((~usable).sum()), "choice")
    return pooled, [] if usable.all() else [
        f"The overall scale leaves out {lost} that were not between two conditions."
    ]


def _attempt(figures: Mapping[str, Callable[[], Estimate]]) -> tuple[dict[str, Estimate], dict[str, str]]:
    found, unavailable = {}, {}
    for name, work in figures.items():
        try:
            found[name] = work()
        except NotEstimable as reason:
            unavailable[name] = str(reason)
    return found, unavailable
