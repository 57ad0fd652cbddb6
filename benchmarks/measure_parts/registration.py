"""Endpoint error and CPU time on one thread, beside the peers."""

import itertools
import time

import cv2
import pandas as pd
from harness import Targets, spread
from measure_parts.elastix_tuning import DEFAULT, TUNED, Case, elastix, known_warp
from measure_parts.photos import IMAGES, PORTRAITS

from retouchlab_inputs.images import read_image
from retouchlab_metric import measure
from retouchlab_metric.regions import NoPersonFound


def known_warps(targets: Targets) -> None:
    labels = pd.DataFrame(itertools.product(PORTRAITS, (512, 1024), (3, 10, 25)), columns=["name", "side", "peak"])
    labels = labels.sort_values(["side", "peak"], kind="stable", ignore_index=True)
    cases = [known_warp(*label, seed) for seed, label in enumerate(labels.itertuples(index=False), 2000)]
    results = labels.join(_compare(cases, "auto"))
    for (side, peak), row in results.groupby(["side", "peak"]).mean(numeric_only=True).iterrows():
        name = f"{side} px, warps of {peak} px"
        targets.note(f"{name}: {_errors(row)}")
        targets.at_most(f"{name}, error over tuned elastix's", row.ours / row.tuned, 0.5)
        targets.at_most(f"{name}, error over DIS's", row.ours / row.dis, 0.5)
    targets.note(f"pairs measured whole because no person was found: {results.person_missed.sum()}")
    targets.note(f"single pairs, error over tuned elastix's: {spread(results.ours / results.tuned)}")
    for side, rows in results.groupby("side"):
        targets.note(f"{side} px, tuned elastix: {spread(rows.tuned_seconds, ' s')}")
        name = f"{side} px, CPU time of the whole measurement beside elastix's quicker default"
        targets.faster(name, rows.default_seconds, rows.our_seconds, 4)


def middlebury(targets: Targets) -> None:
    names, cases = ["Dimetrodon", "RubberWhale"], []
    for name in names:
        folder = IMAGES / "flow_middlebury" / name
        truth = cv2.readOpticalFlow(str(folder / "flow10.flo"))
        known = (abs(truth) < 1e9).all(axis=-1)
        cases.append(Case(read_image(folder / "frame11.png"), read_image(folder / "frame10.png"), truth, known, known))
    for name, row in zip(names, _compare(cases, "whole").itertuples(), strict=True):
        targets.note(f"{name}, all known pixels: {_errors(row)}")


def _errors(row) -> str:
    return f"error {row.ours:.3f} px; elastix {row.tuned:.3f} tuned and {row.default:.3f} by default; DIS {row.dis:.3f}"


def _compare(cases: list[Case], regions: str) -> pd.DataFrame:
    """Each method's error on each case, and the CPU times."""
    cv2.setNumThreads(1)
    measure(cases[0].before, cases[0].after, regions=regions)  # Loads the compiled kernels and the region models.
    results = pd.DataFrame([_ours(case, regions) for case in cases])
    for name, setting in {"default": DEFAULT, "tuned": TUNED}.items():
        flows, results[f"{name}_seconds"] = zip(*elastix(cases, setting), strict=True)
        results[name] = [case.error(flow) for case, flow in zip(cases, flows, strict=True)]
    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    return results.assign(dis=[case.error(dis.calc(*case.greys[::-1], None)) for case in cases])


def _ours(case: Case, regions: str) -> dict:
    start = time.process_time()
    try:
        flow, person_missed = measure(case.before, case.after, regions=regions).total_flow(), False
    except NoPersonFound:  # Take the way out that the refusal names.
        flow, person_missed = measure(case.before, case.after, regions="whole").total_flow(), True
    return {"our_seconds": time.process_time() - start, "ours": case.error(flow), "person_missed": person_missed}
