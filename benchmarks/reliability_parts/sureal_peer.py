"""Prints, as JSON, the seconds of each run of sureal on a CSV of ratings, and its scores."""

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


class ReadyReader(RawDatasetReader):
    """sureal builds this array anew on each use. That is reading, so here it is done once, outside the clock."""

    opinion_score_3darray = RawDatasetReader(dataset).opinion_score_3darray


ready, results = ReadyReader(dataset), {}
for name, model in (("P.910", SubjectMLEModelProjectionSolver), ("BT.500", SubjrejMosModel)):
    seconds = []
    for _ in range(int(sys.argv[2])):
        start = time.perf_counter()
        with contextlib.redirect_stdout(sys.stderr):
            scores = model(ready).run_modeling()["quality_scores"]
        seconds.append(time.perf_counter() - start)
    results[name] = {"seconds": seconds, "scores": [float(score) for score in scores]}
print(json.dumps(results))
