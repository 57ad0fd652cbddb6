"""Prints, as JSON, the seconds that sureal takes on a CSV of ratings, and its P.910 scores."""

import contextlib
import csv
import json
import sys
import time
from pathlib import Path
from types import SimpleNamespace

from sureal.dataset_reader import RawDatasetReader
from sureal.subjective_model import SubjectMLEModelProjectionSolver, SubjrejMosModel

opinions = {}
with Path(sys.argv[1]).open() as file:
    for row in csv.DictReader(file):
        opinions.setdefault(row["item"], {})[row["observer"]] = float(row["rating"])
dataset = SimpleNamespace(
    ref_videos=[{"content_id": 0, "path": "reference"}],
    dis_videos=[
        {"content_id": 0, "asset_id": number, "path": item, "os": opinions[item]}
        for number, item in enumerate(sorted(opinions))
    ],
)
results = {}
for name, model in (("p910", SubjectMLEModelProjectionSolver), ("bt500", SubjrejMosModel)):
    start = time.perf_counter()
    with contextlib.redirect_stdout(sys.stderr):
        scores = model(RawDatasetReader(dataset)).run_modeling()["quality_scores"]
    results[name] = {"seconds": time.perf_counter() - start, "scores": [float(score) for score in scores]}
print(json.dumps(results))
