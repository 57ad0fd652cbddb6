"""Comparisons against lmerTest and emmeans, with no formula given.

`lmertest.json` holds what `benchmarks.comparisons_parts.beside_r.r_figures` gave for each simulated design with seed 0
(lme4 2.0.6, lmerTest 3.2.1).
"""

import json
from pathlib import Path

import pandas as pd
import pytest

from benchmarks.comparisons_parts.designs import DESIGNS
from benchmarks.comparisons_parts.figures import differences
from retouchlab_analysis import compare

IN_R = json.loads(Path(__file__).with_name("lmertest.json").read_text())
REAL = [
    ("vqeg_hd3_by_condition", 0),
    *((name, n) for name in ("london_faces_by_sex", "vcc2020_by_system") for n in (0, 1)),
]


@pytest.mark.parametrize("name", DESIGNS)
def test_simulated_designs_give_rs_figures(name):
    found = DESIGNS[name].compared(seed=0)
    assert max(differences(found, IN_R[name]).values()) < 1e-3


@pytest.mark.parametrize(("name", "number"), REAL)
def test_real_studies_give_rs_formula_and_figures(shared, name, number):
    folder = shared / "comparisons" / name
    reference = json.loads((folder / "reference.json").read_text())["models"][number]
    found = compare(pd.read_csv(folder / "ratings.csv"), reference["by"], reference["source"])
    assert found.formula == reference["formula"]
    assert found.to_dict()["variance"] == pytest.approx(reference["variance"], rel=1e-3)
    for table, keys in (("tests", ["term"]), ("means", ["level"]), ("contrasts", ["a", "b"])):
        theirs = pd.DataFrame(reference[table]).set_index(keys)
        ours = found.tables[table].set_index(keys).loc[theirs.index, theirs.columns]
        assert ours.to_numpy() == pytest.approx(theirs.to_numpy(), rel=1e-3)
