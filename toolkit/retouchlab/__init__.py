"""Crowdsourced perceptual studies of images, from photos to a validated metric.

Each function does what the command of its name does, and returns a result that prints briefly, shows tables and plots
in a notebook, and can `save` itself. Bad input raises `InputError`.

    import retouchlab

    retouchlab.analyze("ratings.csv")
    retouchlab.measure("before.jpg", "after.jpg")
    retouchlab.train("my-study").save("model")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from retouchlab_inputs.errors import InputError

if TYPE_CHECKING:
    from retouchlab.workflows.analysis import analyze
    from retouchlab.workflows.evaluation import evaluate
    from retouchlab.workflows.measuring import measure
    from retouchlab.workflows.patterns import patterns
    from retouchlab.workflows.planning import plan
    from retouchlab.workflows.scoring import score
    from retouchlab.workflows.studies import Study
    from retouchlab.workflows.training import train

__all__ = ["InputError", "Study", "analyze", "evaluate", "measure", "patterns", "plan", "score", "train"]

_WORKFLOWS = {
    "Study": "studies",
    "analyze": "analysis",
    "evaluate": "evaluation",
    "measure": "measuring",
    "patterns": "patterns",
    "plan": "planning",
    "score": "scoring",
    "train": "training",
}


def __getattr__(name: str) -> Any:
    # Imported on first use: together their libraries take seconds to load, which `--help` would have to wait for.
    if name not in _WORKFLOWS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"retouchlab.workflows.{_WORKFLOWS[name]}"), name)


def __dir__() -> list[str]:
    return __all__
