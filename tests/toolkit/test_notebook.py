"""The example notebook runs, with its one import."""

import os
import shutil
from pathlib import Path

import nbclient
import nbformat

from retouchlab.demo.photos import make_pairs
from retouchlab.demo.portraits import bundled_portraits
from retouchlab_metric.regression import Model
from tests.manual import ROOT


def test_it_goes_from_a_folder_of_photos_to_a_trained_model(tmp_path, monkeypatch):
    (tmp_path / "photos").mkdir()
    for pair in make_pairs(tmp_path / "made", bundled_portraits(), 10, 0, lambda done, total: None):
        for side in ("before", "after"):
            shutil.copy(getattr(pair, side), tmp_path / "photos" / f"{pair.item}_{side}.png")
    for name in ("JUPYTER_DATA_DIR", "IPYTHONDIR"):  # So that no kernel or profile of this machine's user is taken.
        monkeypatch.setenv(name, os.fspath(tmp_path / "jupyter"))
    notebook = nbformat.read(ROOT / "examples" / "photos_to_model.ipynb", 4)
    nbclient.execute(notebook, cwd=tmp_path)

    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.source for cell in code if "import" in cell.source] == ["import retouchlab"]
    shown = [output.data for cell in code for output in cell.outputs if output.output_type == "execute_result"]
    assert len(shown) == 7
    assert all("text/html" in each and len(each["text/plain"]) < 600 for each in shown)
    assert Model.load(Path(tmp_path, "model")).simulated
