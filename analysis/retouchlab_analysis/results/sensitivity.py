"""How much the results depend on the choice of screening."""

import pandas as pd

from retouchlab_analysis.ratings.design import Design
from retouchlab_analysis.reliability.figures import mean_reliability
from retouchlab_analysis.screening.rules import SCREENS
from retouchlab_analysis.screening.verdicts import Screening

_COLUMNS = ["excluded", "share", "value", "low", "high", "largest_shift"]


def sensitivity_table(first: pd.DataFrame, screening: Screening) -> pd.DataFrame:
    """For each screening that the data support: the number and share excluded, ICC(1,k), and the ``largest_shift``
    of any item's mean from the screening in use."""
    item, _ = pd.factorize(first["item"])
    observer, names = pd.factorize(first["observer"])
    coded = pd.DataFrame({"observer": observer, "item": item, "rating": first["rating"].to_numpy()})

    def without(excluded: frozenset) -> pd.DataFrame:
        return coded[~names.isin(excluded)[observer]]

    chosen = without(frozenset(screening.excluded)).groupby("item")["rating"].mean()

    def row(excluded: frozenset) -> list[float | None]:
        kept = without(excluded)
        icc = mean_reliability(Design.of(kept))
        shift = (kept.groupby("item")["rating"].mean() - chosen).abs().max()
        figures = (icc.value, icc.low, icc.high) if icc else (None, None, None)
        return [len(excluded), len(excluded) / len(names), *figures, shift]

    screens = {name: rules for name, rules in SCREENS.items() if name not in screening.unsupported}
    if screening.applied not in screens.values():
        screens[screening.screen] = screening.applied
    outcomes = {name: frozenset(screening.caught_by(rules)) for name, rules in screens.items()}
    rows = {excluded: row(excluded) for excluded in set(outcomes.values())}
    table = pd.DataFrame([rows[excluded] for excluded in outcomes.values()], list(outcomes), _COLUMNS, dtype=float)
    return table.astype({"excluded": int}).rename_axis("screen")
