"""The places that the region models can come from. Each yields the content of files, none of them yet trusted."""

import io
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

Progress = Callable[[int, int], None]

# Google's last release that bundles the models. It is only unzipped, so it serves every platform.
WHEEL = "mediapipe-0.10.21-cp311-cp311-manylinux_2_28_x86_64.whl"
# Where that release's own build takes them from: see its third_party/external_files.bzl. A generation never changes.
GOOGLE_STORAGE = "https://storage.googleapis.com/mediapipe-assets"
GENERATIONS = {
    "face_detection_short_range.tflite": 1677044301978921,
    "face_detection_full_range_sparse.tflite": 1674261618323821,
    "face_landmark.tflite": 1676316347980492,
    "pose_detection.tflite": 1678737489600422,
    "pose_landmark_full.tflite": 1661875894245786,
    "selfie_segmentation.tflite": 1683332563830600,
}
_SUFFIX = ".tflite"
_ARCHIVES = ".whl", ".zip", ".tar", ".tgz", ".gz"
_MAX_MODEL_BYTES = 20_000_000
_MAX_DOWNLOAD_BYTES = 200_000_000
_TIMEOUT_SECONDS = 30


class SourceFailed(Exception):
    """A source could not be read. The message says why, in a few words."""


def from_disk(source: Path) -> Iterator[bytes]:
    """The models in a file, in a zip or tar archive such as a wheel, or in any of these under a folder."""
    inside = (path for path in sorted(source.rglob("*")) if path.suffix in (_SUFFIX, *_ARCHIVES) and path.is_file())
    failure = None
    for path in inside if source.is_dir() else [source]:
        try:
            with _failing_as(lambda error, path=path: f"{path.name} cannot be read ({error})"), path.open("rb") as file:
                yield from _models_in(file)
        except SourceFailed as error:  # Other files may still hold the models.
            failure = error
    if failure:
        raise failure


def from_package_index(on_progress: Progress | None) -> Iterator[bytes]:
    """The models in MediaPipe's wheel."""
    import pypi_simple  # Slow to import, and needed once in an installation's life.

    address = os.environ.get("PIP_INDEX_URL", pypi_simple.PYPI_SIMPLE_ENDPOINT)
    with _failing_as(_cause), pypi_simple.PyPISimple(address) as index:
        try:
            packages = index.get_project_page("mediapipe", timeout=_TIMEOUT_SECONDS).packages
            url = {package.filename: package.url for package in packages}[WHEEL]
        except (KeyError, pypi_simple.NoSuchProjectError) as error:
            raise SourceFailed(f"it does not offer {WHEEL}") from error
        yield from _models_in(_download(index.s, url, on_progress))


def from_google(names: list[str], on_progress: Progress | None) -> Iterator[bytes]:
    """The named models, from the storage that MediaPipe is built from."""
    import requests

    with _failing_as(_cause), requests.Session() as session:
        for name in names:
            yield _download(session, f"{GOOGLE_STORAGE}/{name}?generation={GENERATIONS[name]}", on_progress).getvalue()


def _download(session: Any, url: str, on_progress: Progress | None) -> io.BytesIO:
    file = io.BytesIO()
    with session.get(url, stream=True, timeout=_TIMEOUT_SECONDS) as response:
        if not response.ok:
            raise SourceFailed(f"it answered with status {response.status_code}")
        for chunk in response.iter_content(1 << 18):
            file.write(chunk)
            if file.tell() > _MAX_DOWNLOAD_BYTES:
                raise SourceFailed("it sent far too much")
            if on_progress:
                on_progress(file.tell(), int(response.headers.get("Content-Length", file.tell())))
    return file


def _models_in(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    if tarfile.is_tarfile(file):
        with tarfile.open(fileobj=file) as tar:
            members = (tar.extractfile(member) for member in tar if member.name.endswith(_SUFFIX) and member.isfile())
            yield from (member.read(_MAX_MODEL_BYTES) for member in members if member)
    elif zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            for name in archive.namelist():
                if name.endswith(_SUFFIX):
                    with archive.open(name) as member:
                        yield member.read(_MAX_MODEL_BYTES)
    file.seek(0)
    yield file.read(_MAX_MODEL_BYTES)  # It may be a model itself: some are zip archives too.


@contextmanager
def _failing_as(reason: Callable[..., str]) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, tarfile.TarError, zlib.error) as error:
        raise SourceFailed(reason(error)) from error


def _cause(error: Exception) -> str:
    return type(error).__name__  # The full text would show any password in the index's address.
