"""Finding a plugin by name. No study's folder is searched, so opening someone's study runs no code of theirs."""

import importlib.util
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from retouchlab_server.trials.display import Display
from retouchlab_server.trials.question import TrialQuestion

FOLDER_VARIABLE = "RETOUCHLAB_PLUGINS"
Family = Literal["displays", "responses"]


@dataclass(frozen=True)
class Plugin:
    """The class that a module calls PLUGIN, and the script beside that module."""

    kind: Any
    script: Path


def find(family: Family, name: str) -> Plugin:
    """One of ours, or else one from the folder that the researcher's environment names."""
    own = os.environ.get(FOLDER_VARIABLE)
    folders = [*([Path(own).expanduser()] if own else []), Path(__file__).parent]
    modules = {path.stem: path for folder in folders for path in sorted((folder / family).glob("[a-z]*.py"))}
    if name not in modules:
        raise ValueError(
            f"{name} is not one of the {family}, which are {', '.join(modules)}. If it is a plugin that you trust, "
            f"set {FOLDER_VARIABLE} to the folder that holds {family}/{name}.py"
        )
    return _load(modules[name].resolve(), Display if family == "displays" else TrialQuestion)


@cache
def _load(path: Path, base: type) -> Plugin:
    kind = getattr(_module(path), "PLUGIN", None)
    if not (isinstance(kind, type) and issubclass(kind, base)):
        raise ValueError(f"{path} must set PLUGIN to its subclass of {base.__name__}")
    return Plugin(kind, path.with_suffix(".js"))


def _module(path: Path) -> object:
    if path.is_relative_to(Path(__file__).resolve().parent):
        return importlib.import_module(f"{__package__}.{path.parent.name}.{path.stem}")
    spec = importlib.util.spec_from_file_location(f"retouchlab_plugin_{path.stem}", path)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
