"""`model.json`: a trained metric as plain, versioned data."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Final, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveFloat, ValidationError, model_validator

from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.files import write_atomically
from retouchlab_inputs.text import read_text
from retouchlab_metric.learned.weights import FOLDER_VARIABLE
from retouchlab_metric.regression.accuracy import Estimate
from retouchlab_metric.regression.features import KNOWN_STATISTICS, by_method_1, holds_method_1
from retouchlab_metric.regression.rated_pairs import MeasurementSettings, differing_settings, short_hash
from retouchlab_metric.regression.solver.svr import FittedSVR, SVRSetting

FORMAT: Final = "retouchlab-model"
FORMAT_VERSIONS = (1, 2)  # Version 2 adds the linear kernel, and is written only for it.
MAX_BYTES = 100_000_000


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Regression(_Stored):
    """rating = intercept + Σ coefficient · exp(-gamma · |x - support vector|²), where x maps [low, high] to [-1, 1].

    Without a `gamma` the kernel is linear: rating = intercept + Σ coefficient · (x · support vector).
    """

    statistics: Annotated[list[str], Field(min_length=1)]
    low: list[float]
    high: list[float]
    cost: PositiveFloat
    gamma: PositiveFloat | None
    intercept: float
    coefficients: list[float]
    support_vectors: list[list[float]]

    @classmethod
    def of(cls, names: tuple[str, ...], svr: FittedSVR) -> Self:
        """Store a fitted regression."""
        arrays = {name: getattr(svr, name).tolist() for name in ("low", "high", "coefficients", "support_vectors")}
        setting = {"cost": svr.setting.cost, "gamma": svr.setting.gamma}
        return cls.model_validate({"statistics": names, "intercept": svr.intercept, **setting, **arrays})

    @property
    def svr(self) -> FittedSVR:
        """The regression, ready to predict."""
        vectors = np.reshape(self.support_vectors, (len(self.coefficients), len(self.statistics)))
        low, high, coefficients = np.array(self.low), np.array(self.high), np.array(self.coefficients)
        return FittedSVR(SVRSetting(self.cost, self.gamma), low, high, vectors, coefficients, self.intercept)

    @property
    def checksum(self) -> str:
        """Changes with any number that a rating depends on."""
        numbers = np.r_[self.low, self.high, self.gamma or 0, self.intercept, self.coefficients, *self.support_vectors]
        return short_hash(*self.statistics, *numbers.tolist())

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        widths = {len(self.statistics), len(self.low), len(self.high), *map(len, self.support_vectors)}
        if len(widths) > 1 or len(self.coefficients) != len(self.support_vectors):
            raise ValueError("its lists differ in length")
        return self


class TrainingData(_Stored):
    """What the model learnt from. `seen` and the keys of `ratings` are hashes of photos, groups and pairs."""

    sources: list[str]
    hash: str
    n_pairs: int
    n_groups: int
    usual_distance: NonNegativeFloat
    ratings: dict[str, float]
    seen: list[str]


class ValidationRecord(_Stored):
    """How the model did on held-out pairs. `errors` are absolute, and set the prediction intervals."""

    scheme: str
    optimistic: bool
    figures: dict[str, Estimate]
    errors: Annotated[list[NonNegativeFloat], Field(min_length=1)]


class Model(_Stored):
    """A trained metric. Predictions stay within `scale`: the study's if `scale_stated`, else the ratings' range.

    `latest_method` is the newest measurement method that there was when it was trained.
    """

    format: Literal["retouchlab-model"] = FORMAT
    version: int
    simulated: bool
    question: str | None
    scale: tuple[float, float]
    scale_stated: bool
    measurement: dict[str, str] | None
    latest_method: int = 1
    checksum: str
    validation: ValidationRecord
    data: TrainingData
    regression: Regression

    @model_validator(mode="after")
    def _is_intact(self) -> Self:
        if self.checksum != self.regression.checksum:
            raise ValueError("the regression's numbers do not match their checksum")
        if self.scale[0] >= self.scale[1]:
            raise ValueError("the scale's ends are out of order")
        return self

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """Read a model file, or the `model.json` of a folder or a study."""
        path = Path(path, "model") if Path(path, "model").is_dir() else Path(path)
        path = path / "model.json" if path.is_dir() else path
        cure = "Restore it from a copy, or make it again with retouchlab train."
        text = read_text(path, MAX_BYTES)
        try:
            content = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is damaged, or is no model file: {error}. {cure}") from error
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            raise InputError(f"{path} is not a retouchlab model. Give the model.json that retouchlab train wrote.")
        if content.get("version") not in FORMAT_VERSIONS:
            raise InputError(
                f"{path} has format version {content.get('version')!r}, and this retouchlab reads up to "
                f"version {FORMAT_VERSIONS[-1]}. If a later release wrote it, upgrade retouchlab."
            )
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            first = error.errors()[0]
            place = f" at '{'.'.join(map(str, first['loc']))}'" if first["loc"] else ""
            problem = first["msg"].removeprefix("Value error, ")
            raise InputError(f"{path} is damaged{place}: {problem}. {cure}") from error

    def __repr__(self) -> str:
        pairs = f"{self.data.n_pairs:,} pairs" + (" with simulated ratings" if self.simulated else "")
        pearson = self.validation.figures["pearson"].value
        optimistic = " (optimistic)" if self.validation.optimistic else ""
        statistics = counted(len(self.statistics), "statistic")
        return f"<Model of {statistics}, trained on {pairs}: held-out R = {pearson:.2f}{optimistic}>"

    __str__ = __repr__

    def to_json(self) -> str:
        """The content of the model's file."""
        return self.model_dump_json(indent=1)

    def save(self, path: Path | str) -> None:
        """Write the model's file."""
        write_atomically(Path(path), self.to_json())

    @property
    def statistics(self) -> tuple[str, ...]:
        """The names of the statistics that the model takes."""
        return tuple(self.regression.statistics)

    @property
    def own_columns(self) -> tuple[str, ...]:
        """Those of its statistics that the user must bring, since retouchlab does not measure them."""
        return tuple(name for name in self.statistics if name not in KNOWN_STATISTICS)

    def own_statistics(
        self, statistics: pd.DataFrame, settings: MeasurementSettings | None
    ) -> tuple[pd.DataFrame, MeasurementSettings | None]:
        """The statistics and their settings by the method that this model was trained on, if they hold that too."""
        method = (self.measurement or {}).get("method_version", str(self.latest_method))
        if method != "1" or not holds_method_1(statistics):
            return statistics, settings
        return by_method_1(statistics), settings and {**settings, "method_version": "1"}

    def check_network(self, settings: Mapping[str, object]) -> None:
        """Refuse distances from other weights than the model was trained with."""
        ours, theirs = (self.measurement or {}).get("network_weights"), settings.get("network_weights")
        if ours and theirs and ours != theirs:
            raise InputError(
                f"The model was trained with the network weights {ours}, and these are {theirs}. Name the folder with "
                f"its weights in {FOLDER_VARIABLE} (or none, for the hub's) and measure again, or train it again."
            )

    def check_measurement(self, settings: MeasurementSettings | None) -> list[str]:
        """Refuse statistics that were measured otherwise than the model's. Returns warnings where in doubt."""
        self.check_network(settings or {})
        if self.measurement is None or settings is None or "network_weights" in self.measurement.keys() - settings:
            whose = "the model's training statistics" if self.measurement is None else "these statistics"
            return [f"It is not recorded how {whose} were measured. The ratings hold only if all were measured alike."]
        if differences := differing_settings(self.measurement, settings):
            raise InputError(
                f"The model was trained on other measurement settings than these pairs have: {listed(differences)}. "
                "Measure as the model did, or train it again."
            )
        if (ours := self.measurement.get("regions")) != (theirs := settings.get("regions")):
            return [f"The model's regions were '{ours}', and these are '{theirs}'. They must mark the same parts."]
        return []
