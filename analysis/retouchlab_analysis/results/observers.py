"""What an analysis says about those who took part."""

import pandas as pd

from retouchlab_analysis.estimate import NotEstimable
from retouchlab_analysis.ratings.design import FEWEST_COMPARISONS, Design
from retouchlab_analysis.scores.p910 import fit_p910
from retouchlab_analysis.screening.verdicts import Screening
from retouchlab_inputs.errors import counted

_FEWEST_REPEATS = 10


def observer_table(screening: Screening, first: pd.DataFrame) -> pd.DataFrame:
    """P.910's view is of everyone, so that it also describes those who were excluded."""
    excluded, flagged = screening.excluded, screening.flagged
    design = Design.of(first)
    comparable = design.shows_biases & (screening.observers["compared"] >= FEWEST_COMPARISONS)
    table = screening.observers.join(fit_p910(design).observers[comparable])
    table["verdict"] = [
        "excluded" if who in excluded else "flagged" if who in flagged else "kept" for who in table.index
    ]
    table["reasons"] = ["; ".join(excluded.get(who) or flagged.get(who, [])) for who in table.index]
    return table


def repeat_consistency(screening: Screening) -> dict[str, float]:
    """How far the kept observers' repeated ratings deviate."""
    kept = screening.observers.drop(list(screening.excluded))
    deviations, repeats = kept["repeat_deviation"].dropna(), int(kept["repeats"].sum())
    if repeats < _FEWEST_REPEATS:
        raise NotEstimable(f"The kept observers gave {counted(repeats, 'repeat')}, and it takes {_FEWEST_REPEATS}.")
    figures = {"mean": float(deviations.mean()), "median": float(deviations.median())}
    return figures | {"observers": len(deviations), "repeats": repeats}


def participant_flow(observers: pd.DataFrame | None, screening: Screening) -> dict[str, int]:
    """How many sessions began, how the unfinished ones ended, and how many observers were excluded and analysed."""
    rated, excluded = len(screening.observers), len(screening.excluded)
    flow = {"rated": rated}
    if observers is not None and "status" in observers:
        statuses = observers.loc[~observers.index.isin(screening.observers.index), "status"]
        unfinished = statuses.replace("completed", "no usable rating").value_counts()
        flow = {"started": rated + int(unfinished.sum()), **unfinished.to_dict(), "completed": rated}
    return flow | {"excluded": excluded, "analysed": rated - excluded}


def sample_answers(observers: pd.DataFrame | None, design: Design) -> dict[str, dict[str, int]]:
    """The analysed observers' answers to each question, counted."""
    if observers is None:
        return {}
    answers = observers.filter(regex="^answer_").reindex(design.observers.labels).astype(object)
    return {
        question.removeprefix("answer_"): given.fillna("no answer").astype(str).value_counts().sort_index().to_dict()
        for question, given in answers.items()
        if given.notna().any()
    }


def median_minutes(observers: pd.DataFrame | None, design: Design) -> float | None:
    """The median length of the analysed observers' sessions."""
    if observers is None or "minutes" not in observers:
        return None
    minutes = observers["minutes"].reindex(design.observers.labels).dropna()
    return float(minutes.median()) if len(minutes) else None
