"""The real network. These tests share a file, so that only one process pays for importing PyTorch."""

import json
import shutil
from dataclasses import replace

import cv2
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from skimage import data

from retouchlab_inputs.errors import InputError
from retouchlab_metric import measure
from retouchlab_metric.learned import DISTANCES, fetch_network, learned_statistics, weights
from retouchlab_metric.regions.parts import whole_regions
from retouchlab_metric.regression import train
from tests.docs.following import follow
from tests.manual import DOCS
from tests.metric import edits
from tests.metric.regression.synthetic import SMALL_GRID


@pytest.fixture(scope="module", autouse=True)
def network():
    reason = "the extra 'learned' is not installed"
    hub = pytest.importorskip("huggingface_hub", reason=reason)
    pytest.importorskip("torch", reason=reason)
    if not hub.try_to_load_from_cache(weights.REPOSITORY, weights.WEIGHTS, revision=weights.REVISION):
        pytest.skip("the network is not downloaded: run retouchlab fetch-models --learned")
    return fetch_network()


@pytest.fixture(scope="module")
def unedited(photo, regions):
    return measure(photo, photo, regions=regions)


def distances(measurement, **changes):
    found = learned_statistics(replace(measurement, **changes))
    return {part: np.array([found[name] for name in names]) for part, names in DISTANCES.items()}


def test_distances_are_those_of_the_model_run_as_its_makers_say(network, unedited):
    import torch
    from transformers import AutoModel

    before = data.astronaut()[:224, 110:334]
    after = edits.expose(before, np.array([1.3, 1, 0.8]))
    pixels = (np.stack([before, after]) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    with torch.no_grad():
        model = AutoModel.from_pretrained(network)
        states = model(torch.tensor(pixels).float().permute(0, 3, 1, 2), output_hidden_states=True).hidden_states
    chords = torch.stack([(2 - 2 * torch.cosine_similarity(*states[layer], dim=-1)).sqrt() for layer in (3, 6, 9, 12)])

    found = distances(unedited, before=before, after=after, regions=whole_regions(before.shape))
    assert found["person"] == pytest.approx(np.r_[chords[:, 0], chords[:, 1:].mean(dim=1)], abs=1e-4)
    assert not found["face"].any()


def test_a_new_background_is_no_edit_and_an_edit_counts_where_it_is(unedited):
    photo, regions = unedited.after, unedited.regions
    away = cv2.distanceTransform((~regions.person).astype(np.uint8), cv2.DIST_L2, 5) > 0.3 * regions.scale
    assert away.mean() > 0.05
    assert np.max(list(distances(unedited, after=np.where(away[..., None], 255 - photo, photo)).values())) < 1e-4

    slight, strong = (distances(unedited, after=edits.smooth(photo, regions.face, sigma)) for sigma in (1, 3))
    assert (strong["face"] > slight["face"]).all() and (strong["face"] > strong["person"]).all()


@pytest.mark.parametrize(("content", "message"), [(None, "lacks model.safetensors"), (b"cut", "Cannot read")])
def test_a_folder_without_sound_weights_is_refused(network, unedited, tmp_path, monkeypatch, content, message):
    shutil.copy(network / "config.json", tmp_path)
    (tmp_path / ("model.safetensors" if content else "pytorch_model.bin")).write_bytes(content or b"a pickle")
    monkeypatch.setenv("RETOUCHLAB_NETWORK", str(tmp_path))
    with pytest.raises(InputError, match=message):
        learned_statistics(unedited)


def test_the_guide_trains_a_model_that_refuses_other_weights(network, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    monkeypatch.setitem(train.__kwdefaults__, "grid", SMALL_GRID)
    rows = []
    for number, source in enumerate([data.chelsea(), data.coffee(), data.astronaut(), data.rocket(), data.cat()[::-1]]):
        before = source[80:208, 150:278]
        for strength, picture in enumerate([before, *(edits.expose(before, [gain, 1, 1]) for gain in (1.2, 2))]):
            Image.fromarray(picture).save(f"{number}-{strength}.png")
        rows += [(f"{number}-0.png", f"{number}-{strength}.png", strength + number / 20) for strength in (1, 2)]
    table = pd.DataFrame(rows, columns=["before", "after", "rating"])
    table.to_csv("rated.csv", index=False)
    table.assign(lpips=table.pop("rating") / 10).to_csv("mine.csv", index=False)

    def on_whole_images(*words):
        return run(*words, *["--regions", "whole"] * (words[0] == "train"))

    printed = follow(DOCS / "how-to" / "training.md", on_whole_images, lambda words: "rated.csv" in words)
    assert "DINOv2" in next(iter(printed.values()))

    stored = json.loads((tmp_path / "learned-model" / "model.json").read_text())
    assert stored["measurement"]["network_weights"] == "sha256-ae1e99fcefd534ed"
    slight, strong = (run("score", "0-0.png", f"0-{n}.png", "--model", "learned-model", "--json").json for n in (1, 2))
    assert slight["rating"] < strong["rating"]

    (tmp_path / "other").mkdir()
    for name in weights.FILES:
        (tmp_path / "other" / name).write_text("other weights")
    monkeypatch.setenv("RETOUCHLAB_NETWORK", "other")
    refusal = run("score", "0-0.png", "0-1.png", "--model", "learned-model")
    assert refusal.exit_code == 2 and "trained with the network weights" in refusal.stderr
