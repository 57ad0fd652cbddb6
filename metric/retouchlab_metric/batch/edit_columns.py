"""The named edits of many pairs as the columns of a table."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from retouchlab_metric.edits import EDIT_NAMES, Edits

_DIRECTIONS = {-1: "less", 0: "unchanged", 1: "more"}
EDIT_COLUMNS = ("edits", "edit_size", *EDIT_NAMES, *(f"{name}_direction" for name in EDIT_NAMES))


def edit_columns(edits: Mapping[str, Edits]) -> pd.DataFrame:
    """By item: the edits in words, their overall size, and each kind's amount and direction.

    An amount is 0 where no edit was found above the noise, and missing where the part could not be judged.
    """
    rows = [
        dict.fromkeys(each.amounts, 0.0) | {edit.name: edit.amount for edit in each.found} for each in edits.values()
    ]
    amounts = pd.DataFrame(rows, index=pd.Index(edits, name="item"), columns=EDIT_NAMES, dtype=float)
    overall = {
        "edits": [each.sentence for each in edits.values()],
        "edit_size": [each.size if each.amounts else np.nan for each in edits.values()],
    }
    directions = amounts.apply(np.sign).map(_DIRECTIONS.get).add_suffix("_direction")
    return pd.concat([pd.DataFrame(overall, index=amounts.index), amounts, directions], axis="columns")
