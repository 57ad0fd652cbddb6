"""Join studies. Ratings are relative to what a study's observers saw, so shared pairs link the scales."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_metric.regression.accuracy import Estimate
from retouchlab_metric.regression.features import by_method_1, holds_method_1
from retouchlab_metric.regression.rated_pairs import Link, RatedPairs, differing_settings

FEWEST_SHARED = 3
FEWEST_FOR_SLOPE = 10
AGREEMENT_FOR_SLOPE = 0.7
WIDEST_RANGE_RATIO = 2.5


def link_scale(source: str, ratings: pd.Series, reference: pd.Series) -> Link | None:
    """Match the mean of the pairs in both and, if they are many and agree, their spread. None if they are too few.

    Matching spreads treats both sides as noisy; a regression of one on the other would flatten the scale.
    """
    own, theirs = ratings.align(reference, join="inner")
    if len(own) < FEWEST_SHARED:
        return None
    correlation = float(own.corr(theirs)) if np.ptp(own) and np.ptp(theirs) else 0.0
    sloped = len(own) >= FEWEST_FOR_SLOPE and correlation >= AGREEMENT_FOR_SLOPE
    slope = float(theirs.std() / own.std()) if sloped else 1.0
    drift, margin = float((own - theirs).mean()), float((own - theirs).sem() * stdtrit(len(own) - 1, 0.975))
    offset = float(theirs.mean() - slope * own.mean())
    return Link(source, len(own), offset, slope, Estimate(drift, drift - margin, drift + margin), correlation)


def combine(studies: Sequence[RatedPairs], *, link: bool = True) -> RatedPairs:
    """Put all studies on the first one's scale. A pair that several rated counts once, with the mean of its ratings."""
    if len(studies) == 1:
        return studies[0]
    if any((study.measurement or {}).get("method_version") == "1" for study in studies):
        studies = [_by_method_1(study) for study in studies]
    for first, second in combinations(studies, 2):
        _require_alike(first, second)
    pool, waiting = _prefixed(studies[0], 1), [_prefixed(study, n) for n, study in enumerate(studies[1:], start=2)]
    tables, statistics, links = [pool.table], [pool.statistics], []
    while waiting:
        reference = pd.concat(tables).groupby("pair_id")["rating"].mean()
        # The best-connected study goes next, so that one which shares pairs only with another can follow it.
        study = max(waiting, key=lambda study: study.ratings_by_id.index.isin(reference.index).sum())
        waiting.remove(study)
        table = study.table.copy()
        if link:
            links.append(_required_link(study, reference))
            table["rating"] = links[-1].offset + links[-1].slope * table["rating"]
            table["error_variance"] *= links[-1].slope ** 2
        tables.append(table)
        statistics.append(study.statistics)
    table = _merge_shared(pd.concat(tables))
    known: dict[str, Any] = {
        fact: next((value for study in studies if (value := getattr(study, fact)) is not None), None)
        for fact in ("question", "scale", "labels")
    }
    notes = [note for study in studies for note in study.notes] + _poor_links(links)
    return replace(
        pool,
        table=table,
        statistics=pd.concat(statistics, join="inner").loc[table.index],
        sources=tuple(source for study in studies for source in study.sources),
        measurement=pool.measurement if all(study.measurement for study in studies) else None,
        links=tuple(links),
        notes=tuple(notes if link else [*notes, "The studies' ratings were pooled as they are, without linking."]),
        **known,
    )


def _by_method_1(study: RatedPairs) -> RatedPairs:
    if not holds_method_1(study.statistics):
        return study
    settings = study.measurement and {**study.measurement, "method_version": "1"}
    return replace(study, statistics=by_method_1(study.statistics), measurement=settings)


def _require_alike(first: RatedPairs, second: RatedPairs) -> None:
    facts = {
        "question": "ask different questions",
        "scale": "use different rating scales",
        "labels": "label their scales differently",
    }
    for fact, difference in facts.items():
        ours, theirs = getattr(first, fact), getattr(second, fact)
        if ours is not None and theirs is not None and not same_wording(ours, theirs):
            raise InputError(
                f"{first.name} and {second.name} {difference}: {ours!r} and {theirs!r}. Train on each by itself."
            )
    if differences := differing_settings(first.measurement or {}, second.measurement or {}):
        raise InputError(f"{first.name} and {second.name} were measured differently: {listed(differences)}.")
    if first.simulated != second.simulated:
        raise InputError(f"Of {first.name} and {second.name}, one is simulated and one real. They cannot be mixed.")
    narrow, wide = sorted(np.ptp(study.ratings) for study in (first, second))
    if None in (first.scale, second.scale) and wide > WIDEST_RANGE_RATIO * narrow:
        raise InputError(
            f"{first.name} and {second.name} seem to use different rating scales: one's ratings span {narrow:.3g}, "
            f"the other's {wide:.3g}. Train on each by itself or, if the scale is the same, state it with --scale."
        )


def same_wording(first: object, second: object) -> bool:
    """Equal or, for text, equal but for letter case and spacing."""
    if isinstance(first, str) and isinstance(second, str):
        return first.casefold().split() == second.casefold().split()
    return first == second


def _prefixed(study: RatedPairs, number: int) -> RatedPairs:
    """Studies may use one name for different pairs."""
    rename = f"{number}:{{}}".format
    return replace(study, table=study.table.rename(index=rename), statistics=study.statistics.rename(index=rename))


def _required_link(study: RatedPairs, reference: pd.Series) -> Link:
    if link := link_scale(study.name, study.ratings_by_id, reference):
        return link
    shared = counted(int(study.ratings_by_id.index.isin(reference.index).sum()), "pair")
    raise InputError(
        f"{study.name} shares {shared} with the other studies, and linking their scales takes at least "
        f"{FEWEST_SHARED}. Have some pairs rated in both or, if both showed the same calibration pairs, add --no-link."
    )


def _merge_shared(table: pd.DataFrame) -> pd.DataFrame:
    by_pair = table.groupby("pair_id")
    merged = table.assign(
        rating=by_pair["rating"].transform("mean"),
        error_variance=by_pair["error_variance"].transform("mean") / by_pair["rating"].transform("size"),
        ties=table["pair_id"].map(by_pair["ties"].sum()),
    )
    return merged.drop_duplicates("pair_id")


def _poor_links(links: Sequence[Link]) -> list[str]:
    return [
        f"{link.source} agrees poorly with the other studies on the {link.shared} pairs that they share "
        f"(R = {link.correlation:.2f}). Check that observers had the same task."
        for link in links
        if link.correlation < AGREEMENT_FOR_SLOPE
    ]
