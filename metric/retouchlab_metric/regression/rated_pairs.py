"""Pairs with their statistics and mean ratings: what a model is trained or evaluated on."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.cluster.hierarchy import DisjointSet

from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.files import file_digest
from retouchlab_metric.features.statistics import STATISTICS
from retouchlab_metric.regression.accuracy import Estimate
from retouchlab_metric.regression.features import by_method_1, resolutions, unedited

MeasurementSettings = Mapping[str, str]


class Link(NamedTuple):
    """How a source's ratings map to a reference scale: `offset + slope * rating`.

    `drift` is how much higher the source rated the `shared` pairs, and `correlation` how well the two agree on them.
    """

    source: str
    shared: int
    offset: float
    slope: float
    drift: Estimate
    correlation: float


@dataclass(frozen=True, eq=False, repr=False)
class RatedPairs:
    """Make one with `RatedPairs.of`.

    Attributes:
        table: By item: `rating`, its `error_variance` (NaN if unknown), the photos `before` and `after` (or None),
            `pair_id`, which is the same in any study, and `ties`, the hashes that bind a pair to others.
        statistics: By item.
        measurement: The method's version and settings, if known.
        scale: The lowest and highest rating on offer, if known, and `labels` the words that observers saw on it.
        baselines: The user's own statistics that a training sets against its model, each by itself.
    """

    table: pd.DataFrame
    statistics: pd.DataFrame
    sources: tuple[str, ...] = ("the ratings",)
    measurement: MeasurementSettings | None = None
    question: str | None = None
    scale: tuple[float, float] | None = None
    labels: tuple[str, ...] | None = None
    simulated: bool = False
    baselines: tuple[str, ...] = ()
    links: tuple[Link, ...] = ()
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        statistics: pd.DataFrame,
        ratings: pd.Series | ArrayLike,
        pairs: pd.DataFrame | None = None,
        *,
        reliability: float | None = None,
        **facts: Any,
    ) -> Self:
        """Join what is known by the index of `statistics`.

        `pairs` may hold `group`, `before` and `after`. `reliability` is that of the mean ratings, such as ICC(1,k).
        `facts` are the other attributes.
        """
        table = pd.DataFrame(pairs).reindex(index=statistics.index, columns=["group", "before", "after"])
        table = table.astype(object).where(table.notna(), None)
        table["rating"] = pd.Series(ratings, index=statistics.index, dtype=float)
        if len(unrated := table.index[~np.isfinite(table["rating"])]):
            raise InputError(f"Pair '{unrated[0]}' has no rating. Give it one, or leave it out.")
        table["error_variance"] = np.nan if reliability is None else (1 - reliability) * table["rating"].var()
        table["pair_id"], table["ties"] = _identities(table, statistics.drop(columns=[*facts.get("baselines", ())]))
        return cls(table, statistics, **facts)

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        pairs = counted(len(self), "pair") + (" with simulated ratings" if self.simulated else "")
        groups, statistics = counted(len(set(self.groups)), "group"), counted(self.statistics.shape[1], "statistic")
        return f"<RatedPairs from {self.name}: {pairs} in {groups}, {statistics}>"

    @property
    def name(self) -> str:
        """What to call these pairs in a message."""
        return " and ".join(self.sources)

    @property
    def ratings(self) -> np.ndarray:
        """Each pair's mean rating."""
        return self.table["rating"].to_numpy()

    @property
    def ratings_by_id(self) -> pd.Series:
        """The ratings under names that other studies share."""
        return self.table.groupby("pair_id")["rating"].mean()

    @cached_property
    def groups(self) -> np.ndarray:
        """A number for each pair. Pairs joined by any chain of shared photos or `group` values get the same one."""
        joined = DisjointSet(tie for ties in self.table["ties"] for tie in ties)
        for first, *others in self.table["ties"]:
            for other in others:
                joined.merge(first, other)
        return pd.factorize(np.array([joined[ties[0]] for ties in self.table["ties"]]))[0]

    @property
    def ceiling(self) -> float | None:
        """The R that a perfect metric would reach against ratings this noisy: the root of their reliability."""
        reliability = 1 - self.table["error_variance"].mean(skipna=False) / self.table["rating"].var()
        return None if np.isnan(reliability) else float(np.sqrt(max(reliability, 0)))


def differing_settings(first: MeasurementSettings, second: MeasurementSettings) -> list[str]:
    """How two measurements differ, in words. Masks and automatic regions mark the same parts, so they count alike."""
    return [
        f"{name} {first[name]} against {second[name]}"
        for name in first
        if name in second and first[name] != second[name] and {first[name], second[name]} != {"auto", "mask"}
    ]


def short_hash(*parts: object) -> str:
    """A name for something that does not reveal it."""
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()[:16]


def _identities(table: pd.DataFrame, statistics: pd.DataFrame) -> tuple[list[str], list[tuple[str, ...]]]:
    """Each pair's id and ties. A pair is known by the content of its two photos or, without them, by its statistics.

    The statistics are always among its ties, so that a model knows its own pairs again in a table without photos.
    """
    content = cache(lambda path: _digest(Path(path)) if path else None)
    ungrouped = table.loc[table["group"].isna(), ["before", "after"]].to_numpy().ravel()
    if missing := list(dict.fromkeys(path for path in ungrouped if path and not content(path))):
        raise InputError(
            f"Without these photos it is unknown which pairs share one, and so must be held out together: "
            f"{listed(missing, 3)}. Put them back, or add a column 'group' that names each pair's person or original."
        )
    links = []
    for pair in table.itertuples():
        group = None if pair.group is None else " ".join(str(pair.group).casefold().split())
        named = [("photo", content(path) or path) for path in (pair.before, pair.after)] + [("group", group)]
        links.append(tuple(short_hash(kind, name) for kind, name in named if name is not None))
    row_ids = _row_ids(statistics, links)
    ids = [
        short_hash(content(before), content(after)) if content(before) and content(after) else row_id
        for before, after, row_id in zip(table["before"], table["after"], row_ids, strict=True)
    ]
    return ids, [(pair_id, row_id, *ties) for pair_id, row_id, ties in zip(ids, row_ids, links, strict=True)]


def _digest(photo: Path) -> str | None:
    """The hash of a photo's content, if it can be known. A study names its photos by theirs."""
    if photo.is_file():
        return file_digest(photo)
    return photo.stem if re.fullmatch("[0-9a-f]{64}", photo.stem) else None


def _row_ids(statistics: pd.DataFrame, links: list[tuple[str, ...]]) -> list[str]:
    """Equal statistics mean the same pair, unless they show no edit or the table gives them to different people."""
    names = list(STATISTICS if set(STATISTICS) <= set(statistics) else statistics)
    # By method 1 where that is at hand, so that models and tables of any release know a pair by the same name.
    values = by_method_1(statistics)[names].to_numpy(float) + 0.0  # Adding zero turns -0 into 0.
    ids = [short_hash(*(f"{value:.9g}" for value in row)) for row in values]
    owners = pd.Series(links).groupby(ids).transform("nunique")
    by_chance = (owners > 1) | (np.abs(values - unedited(names)) <= resolutions(names, values)).all(axis=1)
    return [short_hash(row, *ties) if chance else row for row, ties, chance in zip(ids, links, by_chance, strict=True)]
