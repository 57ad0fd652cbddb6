"""Every reliability figure that a set of ratings supports, and the one to quote."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace

import pandas as pd

from retouchlab_analysis.estimate import Estimate, NotEstimable
from retouchlab_analysis.ratings.checks import checked
from retouchlab_analysis.ratings.design import Design, first_ratings
from retouchlab_analysis.reliability.alpha import LEVELS, krippendorff_alphas
from retouchlab_analysis.reliability.icc import MCGRAW_WONG, one_way_iccs, two_way_iccs
from retouchlab_analysis.reliability.split_half import split_half
from retouchlab_analysis.reliability.variance import Variances, crossed_variances

FIGURES = (*MCGRAW_WONG, *(f"alpha_{level}" for level in LEVELS), "split_half")
_ONE_WAY = ("ICC(1,1)", "ICC(1,k)")
_TWO_WAY = ("ICC(2,1)", "ICC(3,1)", "ICC(2,k)", "ICC(3,k)")
_UNBOUNDED = -1e9
_NARROWEST = 1e-9


@dataclass(frozen=True)
class Headline:
    """The one figure to quote, and ``why``. Where there is none, ``value`` is None and ``why`` explains."""

    name: str
    value: float | None
    low: float | None
    high: float | None
    why: str

    def __str__(self) -> str:
        if self.value is None:
            return "no reliability figure"
        digits = 3 if self.value < 0.9985 else 4
        while self.low is not None and digits < 10 and f"{self.low:.{digits}f}" == f"{self.high:.{digits}f}":
            digits += 1
        interval = "" if self.low is None else f", 95% CI [{self.low:.{digits}f}, {self.high:.{digits}f}]"
        return f"{self.name} = {self.value:.{digits}f}{interval}"


@dataclass(frozen=True)
class Reliability:
    """The ``estimates`` by name, and the reason for each figure that is ``unavailable``."""

    estimates: dict[str, Estimate]
    unavailable: dict[str, str]
    variance: Variances | None

    def table(self) -> pd.DataFrame:
        """A row per available figure."""
        rows = {name: asdict(self.estimates[name]) for name in FIGURES if name in self.estimates}
        table = pd.DataFrame.from_dict(rows, orient="index", columns=list(asdict(Estimate(0))), dtype=float)
        return table.assign(mcgraw_wong=[MCGRAW_WONG.get(name, "") for name in rows]).rename_axis("figure")


def paper_reliability(ratings: pd.DataFrame) -> Estimate | None:
    """Kee and Farid's figure, ICC(1,k) of first ratings, or None where the ratings cannot give it yet."""
    return mean_reliability(Design.of(first_ratings(checked(ratings))))


def mean_reliability(design: Design) -> Estimate | None:
    """The same, of ratings that hold no repeats."""
    try:
        return _bounded(one_way_iccs(design)["ICC(1,k)"])
    except NotEstimable:
        return None


def variance_components(ratings: pd.DataFrame) -> Variances:
    """Crossed REML variances of all the rows given, repeats included. Raises `NotEstimable` on degenerate data."""
    return crossed_variances(Design.of(checked(ratings)))


def all_reliability(design: Design, seed: int) -> Reliability:
    """The six ICCs, alpha at three levels and split-half reliability of first ratings."""
    estimates: dict[str, Estimate] = {}
    unavailable: dict[str, str] = {}

    def attempt(names: Sequence[str], compute: Callable[[], dict[str, Estimate]]) -> None:
        try:
            for name, estimate in compute().items():
                if bounded := _bounded(estimate):
                    estimates[name] = bounded
                else:
                    unavailable[name] = "Items differ so much less than noise would make them that it has no value."
        except NotEstimable as reason:
            unavailable.update(dict.fromkeys(names, str(reason)))

    attempt(_ONE_WAY, lambda: one_way_iccs(design))
    attempt([f"alpha_{level}" for level in LEVELS], lambda: krippendorff_alphas(design))
    attempt(["split_half"], lambda: {"split_half": split_half(design, seed)})
    try:
        variance = crossed_variances(design)
    except NotEstimable as reason:
        return Reliability(estimates, unavailable | dict.fromkeys((*_TWO_WAY, "variance"), str(reason)), None)
    attempt(_TWO_WAY, lambda: two_way_iccs(design, variance))
    return Reliability(estimates, unavailable, variance)


def _bounded(estimate: Estimate) -> Estimate | None:
    """Drop what the formulas give only at their edges.

    The reliability of a mean runs to minus infinity as items become alike. An interval shrinks to a point where
    a variance happens to be zero, which is no proof that it is zero in the population.
    """
    if estimate.value < _UNBOUNDED:
        return None
    if estimate.low is None or estimate.high is None or _UNBOUNDED < estimate.low < estimate.high - _NARROWEST:
        return estimate
    return replace(estimate, low=None, high=None)


def choose_headline(design: Design, reliability: Reliability) -> Headline:
    """The reliability of the items' mean ratings, under the model that matches who rated what."""
    name = "ICC(2,k)" if design.complete and "ICC(2,k)" in reliability.estimates else "ICC(1,k)"
    if (estimate := reliability.estimates.get(name)) is None:
        return Headline(name, None, None, None, reliability.unavailable[name])
    if name == "ICC(2,k)":
        why = (
            f"The same {len(design.observers):,} observers rated every item and the result is each item's mean, so "
            "this is the agreement to expect with the means of another such panel."
        )
    elif design.complete:
        why = f"This is Kee and Farid's figure, since there is no ICC(2,k). {reliability.unavailable['ICC(2,k)']}"
    else:
        why = (
            "Not every observer rated every item and the result is each item's mean, so this, Kee and Farid's figure, "
            f"is the reliability of those means at the {design.items.harmonic_count:.4g} ratings that an item has."
        )
    if estimate.low is None:
        why += " It has no interval, because the ratings vary too little within items, or between them, to give one."
    return Headline(name, estimate.value, estimate.low, estimate.high, why)
