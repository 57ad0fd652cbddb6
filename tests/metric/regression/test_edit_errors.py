import numpy as np
import pandas as pd

from retouchlab_metric.edits import EDIT_NAMES
from retouchlab_metric.regression.edit_errors import errors_by_edit

GROUPS = np.arange(120) // 4


def simulated(seed):
    """Edits and errors that both go with the group, and not with each other."""
    random = np.random.default_rng(seed)
    amounts = random.choice([-5, 0, 5], (30, 6))[GROUPS] * (random.random((120, 6)) < 0.9)
    return pd.DataFrame(amounts, columns=EDIT_NAMES[:6]), random.normal(0, 0.3, 30)[GROUPS] + random.normal(0, 0.1, 120)


def test_an_edit_that_is_missed_is_called_underrated():
    edits, errors = simulated(0)
    edits["waist_width"], edits["hip_width"] = np.tile([-9, 0, np.nan, 0], 30), np.where(GROUPS < 3, 9, 0)
    found = errors_by_edit(edits, errors - 0.5 * (edits["waist_width"] < 0).to_numpy(), GROUPS)
    assert (found[-1].name, found[-1].sign, found[-1].pairs, found[-1].verdict) == ("waist_width", -1, 30, "underrated")
    assert "hip_width" not in {row.name for row in found}


def test_chance_seldom_makes_any_edit_seem_off():
    verdicts = [{row.verdict for row in errors_by_edit(*simulated(seed), GROUPS)} for seed in range(200)]
    assert np.mean([each != {"not reliably off"} for each in verdicts]) < 0.09
