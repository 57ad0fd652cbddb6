"""How a simulated observer behaves. An impression runs from 0, a question's lowest answer, to 1, its highest."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

from retouchlab.simulation.effects import Effect, conditions_of
from retouchlab_server.questionnaires.questions import Grid, Number, Question, Slider
from retouchlab_server.settings.protocol import Protocol
from retouchlab_server.storage.models import Kind, Pair, Step
from retouchlab_server.trials.question import TrialQuestion

BIAS_SD = 0.075
TASTE_SD = 0.1  # An observer's own view of an item, which stays the same when it is repeated.
NOISE_SD = (0.0625, 0.125)
EFFECT_SD = 0.05  # How far an observer's own effect lies from the one that was set.
TRAIT_SD = 0.15  # Shared by the answers to a question before and after the trials.
UNRETOUCHED = 0.25  # The impression of a before photo, where it can be chosen.


@dataclass(frozen=True)
class Truth:
    """What a crowd has in common. `opinions` are impressions, by question and then item."""

    protocol: Protocol
    items: Mapping[int, Pair]
    opinions: Mapping[str, Mapping[str, float]]
    effects: Sequence[Effect]


@dataclass
class SimulatedObserver:
    """Biased and noisy; or careless, hardly looking and answering at random."""

    truth: Truth
    rng: Random
    careless: bool
    arm: str | None = None
    _quirks: dict[Hashable, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._noise = self.rng.uniform(*NOISE_SD)
        self._display, self._asked = self.truth.protocol.shown_by, self.truth.protocol.asked

    def respond(self, step: Step) -> dict[str, Any]:
        """The record that the participant's page would send for a step."""
        trace, looking_ms = self._display.simulate(self.rng, careless=self.careless)
        asked = () if step.kind == Kind.CALIBRATION else self._asked
        pauses = [self.rng.lognormvariate(0, 0.4) * (450 if self.careless else 900) for _ in range(len(asked) or 1)]
        item = self.truth.items[step.pair_id]
        return {
            "position": step.position,
            "answers": {question.name: self._answer(question, step) for question in asked},
            "trace": trace,
            "response_ms": max(looking_ms, 1000 * self.truth.protocol.least_seconds) + sum(pauses),
            "drawn_width": item.width,
            "drawn_height": item.height,
            "pixel_ratio": 1,
        }

    def fill_in(self, questions: Sequence[Question]) -> dict[str, Any]:
        """Answers to a questionnaire. Before the trials there is no arm yet, and so no effect."""
        return {question.name: self._report(question) for question in questions}

    def _answer(self, question: TrialQuestion, step: Step) -> float:
        if self.careless:
            return self.rng.choice(question.values)
        if step.expected and question.name in step.expected:
            low, high = step.expected[question.name]
            return self.rng.choice([value for value in question.values if low <= value <= high])
        impression = self._impression(question.name, step.pair_id)
        if step.second_pair_id:
            return question.simulate(0.5 + self._impression(question.name, step.second_pair_id) - impression)
        if question.picks_image:
            lead = impression - self.rng.gauss(UNRETOUCHED, TASTE_SD + self._noise / 2)
            return question.simulate(0.5 + (lead if step.before_first else -lead))
        return question.simulate(impression + self._quirk(("bias", question.name), BIAS_SD))

    def _impression(self, name: str, item_id: int) -> float:
        item = self.truth.items[item_id]
        own = self._quirk((name, item_id), TASTE_SD) + self._shift(name, item.columns)
        return self.truth.opinions[name][item.item] + own + self.rng.gauss(0, self._noise)

    def _report(self, question: Question) -> Any:
        if self.careless or not isinstance(question, Number | Slider | Grid):
            return question.simulate(self.rng)
        level = 0.5 + self._quirk(("trait", question.name), TRAIT_SD) + self._shift(f"answer_{question.name}", {})

        def point(impression: float, step: float) -> float:
            value = step * round((question.max - question.min) * self.rng.gauss(impression, self._noise) / step)
            return min(max(round(question.min + value, 9), question.min), question.max)

        if isinstance(question, Grid):
            return {row.name: point(1 - level if row.reversed else level, 1) for row in question.rows}
        if isinstance(question, Slider):
            return point(level, question.step)
        number = point(level, 1 if question.whole else (question.max - question.min) / 100)
        return number if question.accepts(number) else question.simulate(self.rng)

    def _shift(self, outcome: str, columns: Mapping[str, str]) -> float:
        conditions = conditions_of(columns, self.arm) if self.truth.effects else {}
        felt = (effect for effect in self.truth.effects if effect.applies(outcome, conditions))
        return sum(effect.shift + self._quirk(effect, EFFECT_SD) for effect in felt)

    def _quirk(self, about: Hashable, sd: float) -> float:
        """A deviation that is drawn once, and then belongs to this observer."""
        if about not in self._quirks:
            self._quirks[about] = self.rng.gauss(0, sd)
        return self._quirks[about]
