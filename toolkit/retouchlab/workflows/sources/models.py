"""A trained model, from its file or from the training that made it."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

from retouchlab.workflows.result import PathName
from retouchlab_inputs.errors import InputError
from retouchlab_metric.regression import Model
from retouchlab_metric.regression.training import Training

ModelSource = PathName | Model | Training
Models = ModelSource | Sequence[ModelSource] | Mapping[str, ModelSource]


def load_model(source: ModelSource) -> Model:
    """A path may be a model's file, or the folder or study that holds it."""
    if isinstance(source, Training):
        return source.model
    return source if isinstance(source, Model) else Model.load(Path(source))


def load_models(sources: Models) -> dict[str, Model]:
    """Models under the names given, or else under their paths or their numbers."""
    if not isinstance(sources, Mapping):
        each = [sources] if isinstance(sources, str) or not isinstance(sources, Sequence) else sources
        sources = {_name(source, number): source for number, source in enumerate(each, 1)}
        if len(sources) < len(each):
            raise InputError("One model is named twice. Name each once.")
    if not sources:
        raise InputError("Name at least one model.")
    return {name: load_model(source) for name, source in sources.items()}


def _name(source: ModelSource, number: int) -> str:
    return str(Path(source)) if isinstance(source, str | PathLike) else f"model {number}"
