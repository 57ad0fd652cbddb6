"""Each public function in a process of its own: the time of one call after its imports, and the process's memory."""

import sys
from dataclasses import replace
from pathlib import Path

from everything_parts import inputs
from everything_parts.sizes import compare_sizes
from harness import RETOUCHLAB, Targets, run_measured
from server_parts.studies import make_study

# What to set up, and the calls to time after it.
CALLS = {
    """
import pandas as pd
from retouchlab_analysis import *
table = pd.read_csv("ratings.csv")
""": [
        'read_ratings("ratings.csv")',
        "read_ratings(table)",
        "analyze(table)",
        "screen_observers(table)",
        "paper_reliability(table)",
        "item_scores(table)",
        "variance_components(table)",
        "simulate_ratings(table.item.nunique(), table.observer.nunique())",
    ],
    """
from retouchlab import analyze
from retouchlab_server.study import Study
study = Study.open("study")
""": ["study.ratings()", "study.observers()", "study.pairs()", 'analyze("study")'],
    """
from retouchlab_inputs.images import read_image
from retouchlab_inputs.pairs import read_pairs
from retouchlab_metric import measure
from retouchlab_metric.batch import measure_pairs
from retouchlab_metric.pair.extended import extended_statistics
from retouchlab_metric.patterns.texture import texture_change
from retouchlab_metric.regions import find_regions, read_regions, save_regions
from retouchlab_metric.stimuli import prepare_stimuli
before, after = read_image("before.jpg"), read_image("after.jpg")
measured = measure(before, after)
save_regions(measured.source_regions, "regions.png")
""": [
        'read_image("before.jpg")',
        'read_pairs("photos")',
        "measure(before, after)",
        "measured.total_flow()",
        "extended_statistics(measured)",
        "texture_change(measured)",
        "find_regions(after)",
        'save_regions(measured.source_regions, "regions.png")',
        'read_regions("regions.png", after)',
        "prepare_stimuli(before, after, max_side=1600)",
        'measure_pairs(read_pairs("photos").frame, cache=False)',
    ],
    """
import pandas as pd
from retouchlab_metric.regression import *
from retouchlab_metric.regression.estimator import RetouchRegressor
old, new = (pd.read_csv(name) for name in ("statistics.csv", "fresh.csv"))
pairs, fresh = (RatedPairs.of(table.iloc[:, :8], table["score"]) for table in (old, new))
model = Model.load("model")
""": [
        'RatedPairs.of(old.iloc[:, :8], old["score"])',
        "combine([pairs, fresh], link=False)",
        "train(pairs)",
        'RetouchRegressor().fit(pairs.statistics, old["score"])',
        'Model.load("model")',
        "score(model, fresh.statistics)",
        'evaluate({"old": model}, fresh)',
    ],
    """
from retouchlab_metric.patterns import dissimilarity, partition, read_grey
first, second = read_grey("before.jpg"), read_grey("after.jpg")
""": [
        'read_grey("before.jpg")',
        "partition(first)",
        "dissimilarity(first, second)",
        'dissimilarity(first, second, "mutual-information")',
        'dissimilarity(first, second, "rgff")',
    ],
}
TIMED = "{setup}\nimport time\nstart = time.perf_counter()\n{call}\nprint(time.perf_counter() - start)"


def public_functions(targets: Targets) -> None:
    def work(scale):
        inputs.write_ratings(468 * scale, 390 * scale)
        inputs.write_statistics(468 * scale)
        inputs.write_photos(10 * scale)
        inputs.write_pair(scale)
        with make_study(Path.cwd(), 468 * scale):
            run_measured([*RETOUCHLAB, "simulate", "study"])
        run_measured([*RETOUCHLAB, "train", "statistics.csv"])
        for setup, calls in CALLS.items():
            for call in calls:
                usage = run_measured([sys.executable, "-c", TIMED.format(setup=setup, call=call)])
                yield call, replace(usage, seconds=float(usage.stdout))

    targets.note("468 items and 390 observers; 10 pairs of 900 px, and one of 1 megapixel")
    compare_sizes(targets, work)
