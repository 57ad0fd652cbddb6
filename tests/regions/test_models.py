import hashlib
import shutil
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from retouchlab_metric.regions import fetch_models, models, models_available


@pytest.fixture
def release(tmp_path, monkeypatch):
    """A small stand-in for MediaPipe's release, on an index of our own, and an empty folder for the models."""
    page = tmp_path / "index" / "mediapipe"
    page.mkdir(parents=True)
    with zipfile.ZipFile(page / models.RELEASE, "w") as archive:
        archive.writestr("mediapipe/modules/face/face.tflite", b"weights")
    (page / "index.html").write_text(f'<a href="{models.RELEASE}">{models.RELEASE}</a>')
    monkeypatch.setattr(models, "RELEASE_SHA256", hashlib.sha256((page / models.RELEASE).read_bytes()).hexdigest())
    monkeypatch.setattr(models, "MODEL_SHA256", {"face.tflite": hashlib.sha256(b"weights").hexdigest()})
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=page.parent)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("RETOUCHLAB_MODELS", str(tmp_path / "my models"))
        yield page / models.RELEASE
        server.shutdown()


def test_models_are_fetched_once_into_the_named_folder(release, tmp_path):
    steps = []
    assert not models_available()
    folder = fetch_models(on_progress=lambda done, total: steps.append((done, total)))
    assert (tmp_path / "my models" / "face.tflite").read_bytes() == b"weights"
    assert steps[-1] == (release.stat().st_size,) * 2
    release.unlink()
    assert fetch_models() == folder
    assert models_available()


def test_a_damaged_model_is_fetched_again(release):
    model = fetch_models() / "face.tflite"
    model.write_bytes(b"weig")
    assert not models_available()
    fetch_models()
    assert model.read_bytes() == b"weights"


def test_a_download_with_the_wrong_checksum_is_not_unpacked(release, run, tmp_path):
    release.write_bytes(release.read_bytes() + b"!")
    outcome = run("fetch-models")
    assert outcome.exit_code == 2
    assert "checksum" in outcome.stderr
    assert not list((tmp_path / "my models").glob("*.tflite"))


def test_a_failed_download_names_the_ways_out_and_one_of_them_works(release, run, tmp_path):
    copy = shutil.move(release, tmp_path / "carried over.whl")
    outcome = run("fetch-models")
    assert outcome.exit_code == 2
    assert "--from" in outcome.stderr
    assert "--regions whole" in outcome.stderr
    assert run("fetch-models", "--from", copy, "--json").json == {"folder": str(tmp_path / "my models")}
    assert models_available()
