"""Studies with five-point answers, planned from a simulated pilot and then simulated at the planned size."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import hypot

import numpy as np
import pandas as pd
from scipy import optimize, special

import retouchlab
from retouchlab_analysis import PowerPlan, Question, compare, compare_outcomes, simulate_conditions

_NOISE = 0.7


def _latent(effect: float, deviation: float) -> float:
    """The shift that, after rounding to 1 to 5, leaves two means `effect` points apart."""

    def mean(centre: float) -> float:
        return special.ndtr((centre - np.arange(1.5, 5)) / deviation).sum()

    return optimize.brentq(lambda shift: mean(3 + shift / 2) - mean(3 - shift / 2) - effect, 0, 4)


def _least_used(rng: np.random.Generator, things: int, takers: int, each: int) -> np.ndarray:
    used, taken = np.zeros(things), []
    for _ in range(takers):
        taken.append(np.argsort(used + rng.random(things))[:each])
        used[taken[-1]] += 1
    return np.array(taken)


@dataclass(frozen=True)
class RatingStudy:
    """`shared` is what the conditions have in common: the same "item", versions of a "source", or nothing."""

    effect: float
    deviations: Mapping[str, float]
    items: int | None
    per_observer: int
    shared: str | None = None
    arms: bool = False
    once: bool = False
    levels: int = 2
    power: float = 0.8

    def layout(self, observers: int, items: int, per_observer: int) -> pd.DataFrame:
        rng, levels = np.random.default_rng(0), self.levels
        offered = items if self.shared == "item" else items // levels
        if self.once:  # A Latin square: each few observers meet the same originals, in turned conditions.
            sets = _least_used(rng, offered, -(-observers // levels), per_observer)
            rows = [(o, s, (o + p) % levels) for o in range(observers) for p, s in enumerate(sets[o // levels])]
        else:
            takers, each = (observers // levels, per_observer) if self.arms else (observers, per_observer // levels)
            rows = [
                (o + level * takers * self.arms, source, level)
                for level in range(levels)
                for o, sources in enumerate(_least_used(rng, offered, takers, each))
                for source in sources
            ]
        table = pd.DataFrame(rows, columns=["observer", "source", "level"])
        item = table["source"] if self.shared == "item" else table["source"] * levels + table["level"]
        return table.assign(item=item, tool=np.take(list("abcd"), table["level"])).drop(columns="level")

    def ratings(self, layout: pd.DataFrame, seed: int) -> pd.DataFrame:
        shift = _latent(self.effect, hypot(_NOISE, *self.deviations.values()))
        effect = layout["tool"].map({"a": shift / 2, "b": -shift / 2}).fillna(0)
        return simulate_conditions(layout, dict(self.deviations), effect=effect, seed=[seed, len(layout)])

    @property
    def content(self) -> str | None:
        return "source" if self.shared == "source" else None

    def plan(self, pilot_size: int) -> PowerPlan:
        pilot = self.ratings(self.layout(pilot_size, pilot_size, 60), seed=0)
        sizes = {"items": self.items, "per_observer": self.per_observer, "power": self.power, "excluded_share": 0}
        return retouchlab.plan(pilot, by="tool", content=self.content, screen="none", effect=self.effect, **sizes)

    def shown(self, plan: PowerPlan, seeds: range) -> list[bool]:
        size = plan.suggested
        layout = self.layout(size.analysed, size.items, size.per_observer)
        found = (compare(self.ratings(layout, seed), "tool", self.content) for seed in seeds)
        return [each.contrasts["p_holm"].iloc[0] < 0.05 for each in found]


@dataclass(frozen=True)
class QuestionnaireStudy:
    """Two arms answer a grid of five-point rows, the second of them reversed, and perhaps did so beforehand."""

    effect: float
    rows: int
    asked_before: bool
    power: float = 0.8

    def compared(self, observers: int, seed: int):
        rng, arm = np.random.default_rng([seed, observers]), np.arange(observers) % 2
        question = Question("body", (1, 5), tuple(map(str, range(self.rows))), ("1",)[: self.rows - 1])
        trait, table = rng.normal(3, 0.6, observers), {"arm": np.take(["a", "b"], arm)}
        for prefix, shift in {"before_": 0, "answer_": _latent(self.effect, hypot(0.6, 0.4, _NOISE))}.items():
            state = trait + shift * (0.5 - arm) + rng.normal(0, 0.4, observers)
            for row, column in zip(question.rows, question.columns(prefix), strict=True):
                answer = np.clip(np.round(state + rng.normal(0, _NOISE, observers)), 1, 5)
                table[column] = 6 - answer if row in question.reversed else answer
        return compare_outcomes(pd.DataFrame(table), [question], [question] * self.asked_before, simulated=True)

    def plan(self, pilot_size: int) -> PowerPlan:
        return retouchlab.plan(self.compared(10 * pilot_size, seed=0), effect=self.effect, power=self.power)

    def shown(self, plan: PowerPlan, seeds: range) -> list[bool]:
        return [self.compared(plan.suggested.analysed, seed)["body"].tests["p"].iloc[0] < 0.05 for seed in seeds]


OF_VERSIONS = {"observer": 0.4, "observer:tool": 0.3, "source": 0.4, "item": 0.2}
OF_ITEMS = {"observer": 0.4, "observer:tool": 0.3, "item": 0.4}
OF_ARMS = {"observer": 0.4, "item": 0.4, "item:tool": 0.25}

PLANNED = {
    "within observers": RatingStudy(0.3, OF_VERSIONS, 40, 40, "source"),
    "between items": RatingStudy(0.4, OF_ITEMS, 60, 30),
    "between arms": RatingStudy(0.4, OF_ARMS, 24, 24, "item", arms=True),
    "a questionnaire, asked before too": QuestionnaireStudy(0.3, rows=6, asked_before=True),
}
FURTHER = {
    "within observers, each original once": RatingStudy(0.3, OF_VERSIONS, 48, 12, "source", once=True, power=0.6),
    "within observers, three conditions": RatingStudy(0.4, OF_VERSIONS, 45, 30, "source", levels=3, power=0.9),
    "between items, too few of them": RatingStudy(0.4, OF_ITEMS, 12, 20),
    "between arms, with their own versions": RatingStudy(0.4, OF_VERSIONS, 32, 8, "source", arms=True),
    "one question, asked once": QuestionnaireStudy(0.6, rows=1, asked_before=False, power=0.9),
}
