"""Simulated choices, with the true scores behind them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from retouchlab_analysis.choices.thurstone import JOD


class SimulatedChoices(NamedTuple):
    """The `choices`, and each item's true score in JOD units, with mean zero."""

    choices: pd.DataFrame
    truth: pd.Series


def simulate_choices(
    items: int = 7,
    observers: int = 20,
    per_observer: int = 60,
    *,
    spread: float = 1.0,
    taste: float = 0.3,
    side_bias: float = 0.0,
    seed: int = 0,
) -> SimulatedChoices:
    """Each observer sees random pairs. The true scores are evenly spaced, with the standard deviation `spread`.

    Of the variance in a choice, the share `taste` is each observer's lasting liking for each item, and the rest is
    fresh noise. `side_bias`, in JOD units, favours the first item.
    """
    rng = np.random.default_rng(seed)
    steps = np.linspace(-1, 1, items)
    truth = pd.Series(spread * steps / steps.std(), [f"item{number:0{len(str(items))}}" for number in range(items)])
    observer = np.repeat(np.arange(observers), per_observer)
    first = rng.integers(items, size=len(observer))
    second = (first + rng.integers(1, items, len(observer))) % items
    liking = truth.to_numpy() / JOD + rng.normal(0, np.sqrt(taste / 2), (observers, items))
    lead = liking[observer, first] - liking[observer, second] + side_bias / JOD
    chosen = np.where(lead > rng.normal(0, np.sqrt(1 - taste), len(observer)), first, second)
    names = pd.Index([f"observer{number}" for number in range(observers)])
    shown = {"first": truth.index[first], "second": truth.index[second], "chosen": truth.index[chosen]}
    return SimulatedChoices(pd.DataFrame({"observer": names[observer], **shown, "simulated": True}), truth)
