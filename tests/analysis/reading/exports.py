"""One set of simulated ratings, written as each tool would. The shapes follow the tools' manuals and real exports."""

import json

import numpy as np
import pandas as pd

RNG = np.random.default_rng(4)
MATRIX = np.clip(np.rint(np.linspace(1.5, 4.5, 6) + RNG.normal(0, 0.8, (8, 6))), 1, 5).astype(int)
OTHER = 6 - MATRIX[::-1]
PHOTOS = [f"{name}.jpg" for name in ("ash", "birch", "cedar", "elm", "fir", "oak")]
ORDERS = [RNG.permutation(6) for _ in MATRIX]
LONG = pd.DataFrame(
    [(f"w{who}", PHOTOS[item], MATRIX[who, item]) for who, order in enumerate(ORDERS) for item in order],
    columns=["judge", "picture", "score"],
)


def fingerprint(matrix):
    """The same for any names and order of observers and items."""
    matrix = np.asarray(matrix, float)
    return sorted(map(tuple, np.sort(np.nan_to_num(matrix, nan=-1), 0).T)), sorted(np.nansum(matrix, 1))


def holds(ratings, *matrices):
    found = [
        part.table.pivot(index="observer", columns="item", values="rating") for part in ratings.by_question().values()
    ]
    return sorted(map(fingerprint, found)) == sorted(map(fingerprint, matrices))


def qualtrics(columns, statuses=None):
    """`columns` holds each one's (name, text, import id, answers)."""
    count = len(columns[0][3])
    own = [
        ("StartDate", "Start Date", "startDate", ["2026-01-05 09:00:00"] * count),
        ("Status", "Response Type", "status", statuses or [0] * count),
        ("RecordedDate", "Recorded Date", "recordedDate", ["2026-01-05 09:10:00"] * count),
        ("ResponseId", "Response ID", "_recordId", [f"R_{number}" for number in range(count)]),
        ("agree", "Shall we begin?", "QID90", [1] * count),
        ("Q91", "Wie alt sind Sie?", "QID91_TEXT", range(20, 20 + count)),
        ("list", "list", "list", [1 + number % 3 for number in range(count)]),
    ]
    cells = [[name, text, json.dumps({"ImportId": key}), *answers] for name, text, key, answers in own + columns]
    return pd.DataFrame(cells).T.to_csv(index=False, header=False)


def form(columns):
    """`columns` holds each one's (heading, answers)."""
    times = [f"2026/01/05 9:{10 + number}:00 AM CET" for number in range(len(MATRIX))]
    columns = [("Timestamp", times), ("Wie alt?", range(20, 28)), *columns, ("Anything else?", ["", "fun"] * 4)]
    return pd.DataFrame([[heading, *answers] for heading, answers in columns]).T.to_csv(index=False, header=False)


def jspsych(screens, **properties):
    """A list of trials for each observer. `screens` gives those of one item, from (photo, rating, other rating)."""
    runs = []
    for who, order in enumerate(ORDERS):
        trials = [{"trial_type": "html-button-response", "stimulus": "<p>Welcome</p>", "response": 0, "rt": 900}]
        trials += [each | {"block": "practiceBlock"} for each in screens("pine.jpg", 1, 1)]
        for item in order:
            trials += [{"trial_type": "html-keyboard-response", "stimulus": "+", "response": None, "rt": None}]
            trials += screens(PHOTOS[item], int(MATRIX[who, item]), int(OTHER[who, item]))
        trials += [{"trial_type": "survey-text", "response": {"Q0": str(20 + who)}, "rt": 4000}]
        about = {name: f"{value}{who}" for name, value in properties.items()}
        runs.append([each | about | {"trial_index": n, "time_elapsed": 999 * n} for n, each in enumerate(trials)])
    return runs


def jspsych_csv(runs):
    rows = [
        {key: json.dumps(each) if isinstance(each, dict) else each for key, each in trial.items()}
        for run in runs
        for trial in run
    ]
    return pd.DataFrame(rows, dtype=object).to_csv(index=False)


def psychopy(who, answer):
    """One observer's table. `answer` gives a rating's columns."""
    rows = [{"key_resp.keys": "space"}]
    rows += [{"stim": "pine.jpg", "warmup.thisN": number} | answer(1, 1) for number in range(2)]
    for number, item in enumerate(ORDERS[who]):
        rows.append({"stim": PHOTOS[item], "main.thisN": number} | answer(MATRIX[who, item], OTHER[who, item]))
    return pd.DataFrame(rows, dtype=object).assign(participant="", psychopyVersion="2024.1").to_csv(index=False)


def gorilla(events):
    """`events` gives the rows of one trial, from (photo, rating)."""
    rows = []
    for who, order in enumerate([*ORDERS, ORDERS[0]]):
        about = {"Participant Private ID": 700 + who, "Participant Status": "complete" if who < 8 else "rejected"}
        trials = [("Training", "pine.jpg", 1), *(("rate", PHOTOS[item], MATRIX[who % 8, item]) for item in order)]
        for number, (display, photo, rating) in enumerate(trials, start=1):
            rows += [about | {"Trial Number": number, "Display": display} | each for each in events(photo, rating)]
    return pd.DataFrame(rows, dtype=object).rename_axis("Event Index").to_csv() + "END OF FILE"
