"""Small inputs for every job."""

import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import ndimage
from skimage import data

from retouchlab_analysis import simulate_ratings
from retouchlab_metric.regression import training
from tests.metric.regression.synthetic import SMALL_GRID, simulated_table


@pytest.fixture(scope="module")
def quick_training():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(training.train.__kwdefaults__, "grid", SMALL_GRID)
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")
        yield


@pytest.fixture(scope="module")
def _samples(tmp_path_factory, run, quick_training):
    folder = tmp_path_factory.mktemp("samples")
    cat = data.chelsea()[60:188, 140:268]
    (folder / "photos").mkdir()
    for name, sigma in {"a": 0.6, "b": 1.2}.items():
        Image.fromarray(cat).save(folder / f"photos/{name}_before.png")
        Image.fromarray(ndimage.gaussian_filter(cat, (sigma, sigma, 0))).save(folder / f"photos/{name}_after.png")
    shutil.copy(folder / "photos/a_before.png", folder / "before.png")
    shutil.copy(folder / "photos/b_after.png", folder / "after.png")
    paths = {side: [f"photos/{name}_{side}.png" for name in "ab"] for side in ("before", "after")}
    pd.DataFrame({"item": ["a", "b"], **paths}).to_csv(folder / "pairs.csv", index=False)
    Image.new("L", (128, 128), 255).save(folder / "mask.png")
    np.save(folder / "stripes.npy", np.cos(np.indices((64, 64))[1] * np.pi / 4))
    simulate_ratings(items=15, observers=12, per_observer=12).ratings.to_csv(folder / "ratings.csv", index=False)
    for name, seed in {"statistics": 0, "fresh": 1}.items():
        table = simulated_table(20, seed).assign(simulated=True, method_version=1, regions="whole")
        table.to_csv(folder / f"{name}.csv", index=False)
    assert run("train", folder / "statistics.csv", "--out", folder / "model").exit_code == 0
    return folder


@pytest.fixture
def samples(_samples, tmp_path, monkeypatch):
    """Work in a folder of photos without people, simulated ratings and statistics, and a model of those."""
    monkeypatch.chdir(shutil.copytree(_samples, tmp_path / "samples"))
    return tmp_path / "samples"
