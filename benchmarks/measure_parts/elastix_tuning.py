"""Setting elastix up as its expert would: with the person's mask, and with parameters searched on other photos."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from harness import Targets, peer_environment
from measure_parts.photos import portrait

from tests.metric import edits

DEFAULT = {"cells": 16, "masked": False}
TUNED = {"cells": 16, "masked": True, "NumberOfSpatialSamples": "8192"}  # What `search` ends with.
PENALTY = "TransformBendingEnergyPenalty"
CHOICES = {
    "masked": [True],
    "Metric": [["AdvancedNormalizedCorrelation", PENALTY]],
    "Metric1Weight": ["0", "10", "100", "1000"],
    "cells": [12, 24, 32],
    "NumberOfSpatialSamples": ["8192"],
    "NumberOfHistogramBins": ["64"],
    "MaximumNumberOfIterations": ["1000"],
}
TUNING = [("001", 512, 3), ("024", 512, 25), ("061", 512, 10), ("100", 1024, 10), ("117", 1024, 25), ("173", 1024, 3)]


class Case(NamedTuple):
    """Two photos, the true flow, the pixels to score, and those of the person."""

    before: np.ndarray
    after: np.ndarray
    truth: np.ndarray
    scored: np.ndarray
    person: np.ndarray

    @property
    def greys(self) -> list[np.ndarray]:
        return [cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in (self.before, self.after)]

    def error(self, flow: np.ndarray) -> float:
        return edits.endpoint_error(flow, self.truth, self.scored)


def known_warp(name: str, side: int, peak: float, seed: int) -> Case:
    before, regions = portrait(name, side)
    rng = np.random.default_rng(seed)
    truth = edits.liquify(regions.person, peak, rng)
    warped = edits.warp(before, truth)
    after = edits.retouch_tone(warped, regions.person, rng)
    return Case(before, after, truth, edits.textured(warped, regions.person), regions.person)


def elastix(cases: list[Case], setting: dict) -> list[tuple[np.ndarray, float]]:
    """Each case's flow and CPU time, on one thread."""
    python = peer_environment("elastix", pip=["itk-elastix"]) / "python"
    own = {name: setting[name] for name in DEFAULT}
    argument = json.dumps(own | {"parameters": {name: setting[name] for name in setting if name not in own}})
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{index}.npz") for index in range(len(cases))]
        for path, case in zip(paths, cases, strict=True):
            reach = max(case.person.shape) // 16  # The outline needs some background beside it.
            mask = cv2.dilate(case.person.astype(np.uint8), np.ones((reach, reach)))
            np.savez(path, before=case.greys[0], after=case.greys[1], mask=mask)
        # transformix leaves a file in the working folder.
        peer = Path(__file__).resolve().with_name("elastix_peer.py")
        subprocess.run([python, peer, argument, *paths], check=True, cwd=folder)
        results = [dict(np.load(path.with_suffix(".elastix.npz"))) for path in paths]
    return [(result["flow"], float(result["seconds"])) for result in results]


def search(targets: Targets) -> None:
    """One parameter at a time, keep what lowers the geometric mean error by 3%, whatever time it takes."""
    cases = [
        known_warp(f"portraits_london/{number}_03.jpg", side, peak, seed)
        for seed, (number, side, peak) in enumerate(TUNING)
    ]

    def error_of(setting: dict) -> float:
        flows, seconds = zip(*elastix(cases, setting), strict=True)
        error = np.exp(np.mean([np.log(case.error(flow)) for case, flow in zip(cases, flows, strict=True)]))
        targets.note(f"{error:.3f} px, {np.median(seconds):.1f} s: {setting}")
        return error

    best, least = DEFAULT, error_of(DEFAULT)
    for name, values in CHOICES.items():
        for value in values:
            if (error := error_of(tried := best | {name: value})) < 0.97 * least:
                best, least = tried, error
    targets.check("elastix is raced with the setting that the search finds", best == TUNED, str(best))
