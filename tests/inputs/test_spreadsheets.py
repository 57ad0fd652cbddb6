import numpy as np
import pandas as pd

from retouchlab_inputs.spreadsheets import write_csv


def test_a_table_is_written_as_pandas_writes_it(tmp_path):
    table = pd.DataFrame(
        {
            "text": ["a,b", None, 'say "no"\nagain'],
            "float": [1 / 3, np.nan, -1e-20],
            "single": np.float32([0.1, 2, 2]),
            "count": pd.array([1, None, 1]),
            "flag": [True, False, True],
            "kind": pd.Categorical(["x", None, "x"]),
            "mixed": [1, None, "one"],
        }
    ).rename_axis("row")
    write_csv(table, tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_text() == table.to_csv(lineterminator="\n")


def test_text_is_never_a_formula(tmp_path):
    write_csv(pd.DataFrame({"=a": ["=1", "-2"], "b": pd.Categorical(["@x", "y"]), "c": [-1, "+1"]}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text() == "'=a,b,c\n'=1,'@x,-1\n'-2,y,'+1\n"
