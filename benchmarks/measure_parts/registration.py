"""Endpoint error and CPU time on one thread, beside the peers."""

import itertools
import subprocess
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from harness import Targets, peer_environment
from measure_parts.photos import IMAGES, PORTRAITS, portrait

from retouchlab_inputs.images import read_image
from retouchlab_metric import measure
from retouchlab_metric.regions import NoPersonFound
from tests.metric import edits


def known_warps(targets: Targets) -> None:
    cases, labels = [], []
    for seed, (side, peak, name) in enumerate(itertools.product((512, 1024), (3, 10, 25), PORTRAITS), 2000):
        before, regions = portrait(name, side)
        rng = np.random.default_rng(seed)
        truth = edits.liquify(regions.person, peak, rng)
        warped = edits.warp(before, truth)
        after = edits.retouch_tone(warped, regions.person, rng)
        cases.append((before, after, truth, edits.textured(warped, regions.person)))
        labels.append({"side": side, "peak": peak})
    results = pd.concat([pd.DataFrame(labels), _compare(cases, "auto")], axis=1)
    for (side, peak), row in results.groupby(["side", "peak"]).mean().iterrows():
        name = f"{side} px, warps of {peak} px"
        targets.note(f"{name}: error {row.ours:.3f} px, elastix {row.elastix:.3f}, DIS {row.dis:.3f}")
        targets.at_most(f"{name}, error over elastix's", row.ours / row.elastix, 0.5)
        targets.at_most(f"{name}, error over DIS's", row.ours / row.dis, 0.5)
    targets.note(f"pairs measured whole because no person was found: {results.person_missed.sum()}")
    targets.note(f"worst single pair: {(results.ours / results.elastix).max():.2f} of elastix's error")
    for side, row in results.groupby("side").median().iterrows():
        targets.note(f"{side} px: {row.our_seconds:.2f} s of CPU, elastix {row.elastix_seconds:.2f} s")
        name = f"{side} px, the whole measurement with regions, CPU time over elastix's"
        targets.at_most(name, row.our_seconds / row.elastix_seconds, 0.25)


def middlebury(targets: Targets) -> None:
    names, cases = ["Dimetrodon", "RubberWhale"], []
    for name in names:
        folder = IMAGES / "flow_middlebury" / name
        truth = cv2.readOpticalFlow(str(folder / "flow10.flo"))
        known = (abs(truth) < 1e9).all(axis=-1)
        cases.append((read_image(folder / "frame11.png"), read_image(folder / "frame10.png"), truth, known))
    for name, row in zip(names, _compare(cases, "whole").itertuples(), strict=True):
        targets.note(f"{name}, all known pixels: error {row.ours:.3f} px, elastix {row.elastix:.3f}, DIS {row.dis:.3f}")


def _compare(cases: list[tuple[np.ndarray, ...]], regions: str) -> pd.DataFrame:
    """Each method's error on each (before, after, true flow, pixels to score)."""
    cv2.setNumThreads(1)
    greys = [[cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in case[:2]] for case in cases]
    measure(*cases[0][:2], regions=regions)  # Loads the compiled kernels and the region models.
    rows = []
    for (before, after, truth, scored), grey, (elastix, seconds) in zip(cases, greys, _elastix(greys), strict=True):
        start = time.process_time()
        try:
            ours, person_missed = measure(before, after, regions=regions).total_flow(), False
        except NoPersonFound:  # Take the way out that the refusal names.
            ours, person_missed = measure(before, after, regions="whole").total_flow(), True
        facts = {"person_missed": person_missed, "our_seconds": time.process_time() - start, "elastix_seconds": seconds}
        dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM).calc(grey[1], grey[0], None)
        flows = {"ours": ours, "elastix": elastix, "dis": dis}
        rows.append(facts | {name: edits.endpoint_error(flow, truth, scored) for name, flow in flows.items()})
    return pd.DataFrame(rows)


def _elastix(greys: list[list[np.ndarray]]) -> list[tuple[np.ndarray, float]]:
    python = peer_environment("elastix", pip=["itk-elastix"]) / "python"
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{index}.npz") for index in range(len(greys))]
        for path, (before, after) in zip(paths, greys, strict=True):
            np.savez(path, before=before, after=after)
        # transformix leaves a file in the working folder.
        subprocess.run([python, Path(__file__).resolve().with_name("elastix_peer.py"), *paths], check=True, cwd=folder)
        results = [dict(np.load(path.with_suffix(".elastix.npz"))) for path in paths]
    return [(result["flow"], float(result["seconds"])) for result in results]
