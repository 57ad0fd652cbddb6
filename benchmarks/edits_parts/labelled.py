"""Pairs whose operations were listed by their makers (MirrorPPR; Liu et al., 2026), and the time that naming takes."""

import time

import numpy as np
import pandas as pd
from harness import SHARED, Targets

from retouchlab_inputs.images import read_image
from retouchlab_metric import measure
from retouchlab_metric.edits import name_edits

FOLDER = SHARED / "images" / "retouch_pairs"
# These were not opened while the method's constants were chosen. The other pairs were.
HELD_OUT = "pro098q", "pro175e", "face016e", "face034e", "face036e", "face048e"
# Each operation's sign, and the names that mean it. "Square shoulders" and "Square jawline" have no one meaning.
MEANINGS = {
    "Sharpen face": (-1, "jaw_width", "face_width"),
    "Broaden shoulders": (1, "shoulder_width"),
    "Narrow shoulders": (-1, "shoulder_width"),
    "Increase eye height": (1, "eye_height"),
    "Enlarge eyes": (1, "eye_width", "eye_height"),
    "Shrink eyes": (-1, "eye_width", "eye_height"),
    "Move eyebrows downward": (-1, "brow_height"),
    "Lengthen nose": (1, "nose_length"),
    "Narrow nasal alae": (-1, "nose_width"),
    "Widen nasal alae": (1, "nose_width"),
    "Narrow nasal bridge": (-1, "nose_bridge_width"),
    "Widen mouth": (1, "mouth_width"),
    "Shrink mouth": (-1, "mouth_width"),
    "Move mouth downward": (1, "eye_mouth_distance"),
    "Plump lips": (1, "lip_thickness"),
    "Thin lips": (-1, "lip_thickness"),
}


def operations(targets: Targets) -> None:
    found = {True: [], False: []}
    for pair in pd.read_csv(FOLDER / "pairs.csv").dropna(subset="operations").itertuples():
        edits = name_edits(measure(read_image(FOLDER / pair.before), read_image(FOLDER / pair.after)))
        targets.note(f"{pair.id} ({pair.operations}): {edits.sentence}")
        for sign, *names in (MEANINGS[each] for each in pair.operations.split(", ") if each in MEANINGS):
            named = any(edit.name in names and edit.amount * sign > 0 for edit in edits[:5])
            found[pair.id.endswith(HELD_OUT)].append(named)
    for held_out, hits in found.items():
        name = f"of {len(hits)} operations {'held out' if held_out else 'seen in tuning'}, among the first five edits"
        targets.at_least(name, 100 * np.mean(hits), 90, "%")


def speed(targets: Targets) -> None:
    times = []
    for pair in pd.read_csv(FOLDER / "pairs.csv").itertuples():
        start = time.process_time()
        measurement = measure(read_image(FOLDER / pair.before), read_image(FOLDER / pair.after))
        measured = time.process_time()
        name_edits(measurement)
        times.append([measured - start, time.process_time() - measured])
    measuring, naming = np.mean(times[1:], axis=0)  # The first pair loads the models.
    targets.note(f"CPU time for a pair: {1000 * measuring:.0f} ms to read and measure, {1000 * naming:.0f} ms to name")
    targets.at_most("what naming adds to a pair's time", 100 * naming / measuring, 15, "%")
