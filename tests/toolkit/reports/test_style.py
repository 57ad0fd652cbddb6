import subprocess
import sys

DRAW = """
import matplotlib
import numpy as np
import pandas as pd

matplotlib.rcParams["font.size"] = 30
before = matplotlib.rcParams.copy()
from retouchlab.reports.page import figure_uri
from retouchlab.reports.training.plots import scatter_figure

figure = scatter_figure("a", pd.Series(range(5)), np.arange(5.0), None)
figure_uri(figure)
print(matplotlib.rcParams.copy().find_all("^(?!backend)") == before.find_all("^(?!backend)"))
print(*{label.get_fontsize() for label in figure.axes[0].get_xticklabels()})
"""


def test_our_figures_and_a_users_own_each_keep_their_look():
    printed = subprocess.run([sys.executable, "-c", DRAW], capture_output=True, check=True, text=True).stdout
    assert printed.split() == ["True", "9.5"]
