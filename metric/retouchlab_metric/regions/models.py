"""Where the region models are kept, and how they get there."""

import os
import zipfile
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs
from filelock import FileLock

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.files import file_digest, write_atomically

FOLDER_VARIABLE = "RETOUCHLAB_MODELS"

# Google's last release that bundles the models. It is only unzipped, so it serves every platform.
RELEASE = "mediapipe-0.10.21-cp311-cp311-manylinux_2_28_x86_64.whl"
RELEASE_SHA256 = "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3"
MODEL_SHA256 = {
    "face_detection_short_range.tflite": "bbff11cebd1eb27a1e004cae0b0e63ec8c551cbf34a4451148b4908b8db3eca8",
    "face_detection_full_range_sparse.tflite": "2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1",
    "face_landmark.tflite": "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814",
    "pose_detection.tflite": "9ba9dd3d42efaaba86b4ff0122b06f29c4122e756b329d89dca1e297fd8f866c",
    "pose_landmark_full.tflite": "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
    "selfie_segmentation.tflite": "9ee168ec7c8f2a16c56fe8e1cfbc514974cbbb7e434051b455635f1bd1462f5c",
}
_TIMEOUT_SECONDS = 30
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
    return models_can_run() and _is_complete(models_folder())


def fetch_models(*, release: Path | None = None, on_progress: Callable[[int, int], None] | None = None) -> Path:
    """Make sure that `models_folder()` holds every model, intact, and return it.

    Args:
        release: A copy of the MediaPipe release to unpack. Without it, the release is downloaded if needed.
        on_progress: Called with the bytes downloaded and the total.
    """
    if not models_can_run():
        raise ModelsUnavailable(f"Automatic regions need ai-edge-litert, which is not installed. {_WITHOUT_MODELS}")
    folder = models_folder()
    if _is_complete(folder):
        return folder
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"), TemporaryDirectory() as scratch:
            if not _is_complete(folder):  # Another process may have fetched them while we waited.
                _unpack(release or _download(Path(scratch) / RELEASE, on_progress), folder)
    except OSError as error:
        raise ModelsUnavailable(
            f"Cannot put the region models in {folder}: {error}. Name another folder in {FOLDER_VARIABLE}."
        ) from error
    return folder


def _is_complete(folder: Path) -> bool:
    return all(_has_checksum(folder / name, checksum) for name, checksum in MODEL_SHA256.items())


def _has_checksum(path: Path, checksum: str) -> bool:
    return path.is_file() and file_digest(path) == checksum


def _download(target: Path, on_progress: Callable[[int, int], None] | None) -> Path:
    import pypi_simple  # Slow to import, and needed once in an installation's life.

    try:
        with pypi_simple.PyPISimple(os.environ.get("PIP_INDEX_URL", pypi_simple.PYPI_SIMPLE_ENDPOINT)) as index:
            page = index.get_project_page("mediapipe", timeout=_TIMEOUT_SECONDS)
            url = {package.filename: package.url for package in page.packages}[RELEASE]
            with index.s.get(url, stream=True, timeout=_TIMEOUT_SECONDS) as response, target.open("wb") as file:
                response.raise_for_status()
                for chunk in response.iter_content(1 << 18):
                    file.write(chunk)
                    if on_progress:
                        on_progress(file.tell(), int(response.headers.get("Content-Length", file.tell())))
    except (OSError, KeyError, ValueError, pypi_simple.NoSuchProjectError) as error:
        raise ModelsUnavailable(
            f"Could not download the region models ({type(error).__name__}). Check the network and run "
            f"`retouchlab fetch-models`, or get {RELEASE} on another machine and pass it with --from. {_WITHOUT_MODELS}"
        ) from error
    return target


def _unpack(release: Path, folder: Path) -> None:
    if not release.is_file():
        raise ModelsUnavailable(f"{release} is not a file. Give the path of {RELEASE}.")
    if not _has_checksum(release, RELEASE_SHA256):
        raise ModelsUnavailable(f"{release} is not an intact copy of {RELEASE}: its checksum differs. Fetch it again.")
    with zipfile.ZipFile(release) as archive:
        members = {Path(member).name: member for member in archive.namelist()}
        for name in MODEL_SHA256:
            write_atomically(folder / name, archive.read(members[name]))
