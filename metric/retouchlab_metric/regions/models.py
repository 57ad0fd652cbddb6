"""Where the region models are kept, and how they get there."""

import hashlib
import os
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

import platformdirs
from filelock import FileLock

from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.files import file_digest, write_atomically
from retouchlab_metric.regions import model_sources
from retouchlab_metric.regions.model_sources import Progress

FOLDER_VARIABLE = "RETOUCHLAB_MODELS"

MODEL_SHA256 = {
    "face_detection_short_range.tflite": "bbff11cebd1eb27a1e004cae0b0e63ec8c551cbf34a4451148b4908b8db3eca8",
    "face_detection_full_range_sparse.tflite": "2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1",
    "face_landmark.tflite": "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814",
    "pose_detection.tflite": "9ba9dd3d42efaaba86b4ff0122b06f29c4122e756b329d89dca1e297fd8f866c",
    "pose_landmark_full.tflite": "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
    "selfie_segmentation.tflite": "9ee168ec7c8f2a16c56fe8e1cfbc514974cbbb7e434051b455635f1bd1462f5c",
}
_WITHOUT_MODELS = "Without the models, give a mask (--regions MASK.png) or measure whole images (--regions whole)."


class ModelsUnavailable(InputError):
    """The region models cannot be had, or cannot run on this machine."""


def models_folder() -> Path:
    """The folder that RETOUCHLAB_MODELS names, or else one in the user's cache."""
    named = os.environ.get(FOLDER_VARIABLE)
    return Path(named).expanduser() if named else platformdirs.user_cache_path("retouchlab") / "models"


def models_can_run() -> bool:
    """Whether the runtime is installed. It has no build for Intel Macs."""
    return find_spec("ai_edge_litert") is not None


def models_available() -> bool:
    """Whether regions can be found without the network."""
    return models_can_run() and not _missing(models_folder())


def fetch_models(*, source: Path | None = None, on_progress: Progress | None = None) -> Path:
    """Make sure that `models_folder()` holds every model, intact, and return it.

    Args:
        source: A file or folder that holds the models. Without it, they are downloaded if needed.
        on_progress: Called with the bytes downloaded and the total.
    """
    if not models_can_run():
        raise ModelsUnavailable(f"Automatic regions need ai-edge-litert, which is not installed. {_WITHOUT_MODELS}")
    if source and not source.exists():
        raise ModelsUnavailable(f"{source} does not exist. Check its name and folder.")
    folder = models_folder()
    if not _missing(folder):
        return folder
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            if source:
                _copy(source, folder)
            elif _missing(folder):  # Another process may have fetched them while we waited.
                _download(folder, on_progress)
    except OSError as error:
        raise ModelsUnavailable(
            f"Cannot put the region models in {folder}: {error}. Name another folder in {FOLDER_VARIABLE}."
        ) from error
    return folder


def _missing(folder: Path) -> list[str]:
    return [
        name
        for name, checksum in MODEL_SHA256.items()
        if not (folder / name).is_file() or file_digest(folder / name) != checksum
    ]


def _copy(source: Path, folder: Path) -> None:
    if problem := _keep_models(model_sources.from_disk(source), folder):
        raise ModelsUnavailable(
            f"Cannot take the region models from {source}: {problem}. "
            f"Give another machine's folder of models, or {model_sources.WHEEL}."
        )


def _download(folder: Path, on_progress: Progress | None) -> None:
    if (from_index := _keep_models(model_sources.from_package_index(on_progress), folder)) and (
        from_google := _keep_models(model_sources.from_google(_missing(folder), on_progress), folder)
    ):
        raise ModelsUnavailable(
            f"Could not download the region models from the package index ({from_index}) or from Google "
            f"({from_google}). Check the network and run `retouchlab fetch-models`, or pass another machine's folder "
            f"of models with --from. {_WITHOUT_MODELS}"
        )


def _keep_models(candidates: Iterable[bytes], folder: Path) -> str | None:
    """Keep whatever has the checksum of a model. If some are still missing then, say why."""
    names = {checksum: name for name, checksum in MODEL_SHA256.items()}
    problem = None
    try:
        for content in candidates:
            if name := names.get(hashlib.sha256(content).hexdigest()):
                write_atomically(folder / name, content)
    except model_sources.SourceFailed as error:
        problem = str(error)
    missing = _missing(folder)
    return (problem or f"no file there has the checksum of {listed(missing)}") if missing else None
