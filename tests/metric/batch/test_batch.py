import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import LocalCluster

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.images import read_image
from retouchlab_metric import measure
from retouchlab_metric.batch import measure_pairs
from retouchlab_metric.jobs import feature_sets


def measure_here(pairs, **options):
    return measure_pairs(pairs, **{"regions": "whole", "workers": 1} | options)


def test_rows_are_what_measuring_each_pair_gives(pairs):
    steps = []
    measured = measure_here(pairs, on_progress=lambda *step: steps.append(step))
    alone = measure(read_image(pairs.before[1]), read_image(pairs.after[1]), regions="whole").statistics
    assert list(measured.statistics.index) == list(pairs["item"])
    assert measured.statistics.loc["NA", list(alone)].to_dict() == alone
    assert measured.statistics["ssim_mean"].is_monotonic_decreasing
    assert steps[-1] == (4, 4)


def test_the_cache_goes_by_content_settings_and_method(pairs, tmp_path, monkeypatch):
    pairs = pairs[:2]
    first = measure_here(pairs)
    renamed = measure_here(pairs.assign(before=shutil.copy(pairs.before[0], tmp_path / "renamed.png")))
    assert (first.n_cached, renamed.n_cached) == (0, 2)
    pd.testing.assert_frame_equal(renamed.statistics, first.statistics, check_exact=True)
    shutil.copy(pairs.before[0], pairs.after[0])
    overwritten = measure_here(pairs)
    assert overwritten.n_cached == 1
    assert overwritten.statistics.loc["007", "ssim_mean"] == pytest.approx(1)
    assert measure_here(pairs[:1], features="extended").n_cached == 0
    assert measure_here(pairs[:1], cache=False).n_cached == 0
    monkeypatch.setattr(feature_sets, "METHOD_VERSION", -1)
    assert measure_here(pairs[:1]).n_cached == 0


@pytest.mark.parametrize("damage", [b'{"statis', b"[]"])
def test_a_damaged_cache_entry_is_measured_again(pairs, tmp_path, damage):
    first = measure_here(pairs[:1])
    next((tmp_path / "cache").rglob("*.json")).write_bytes(damage)
    pd.testing.assert_frame_equal(measure_here(pairs[:1]).statistics, first.statistics)


def test_bad_pairs_are_listed_and_the_rest_go_on(pairs):
    pairs.after[0].unlink()
    pairs.after[2].write_bytes(pairs.after[2].read_bytes()[:300])
    measured = measure_here(pairs)
    assert list(measured.statistics.index) == ["NA", "../d"]
    assert "after0.png does not exist" in measured.failures["007"]
    assert "after2.png is damaged" in measured.failures["=1+1"]


def test_the_chosen_person_is_measured_unless_a_row_has_a_mask(couple, save):
    photo, right = save("couple.png", couple), save("right.png", np.indices(couple.shape[:2])[1] > 400)
    rows, seen = pd.DataFrame({"before": photo, "after": photo, "mask": [None, right]}), []
    measure_pairs(rows, person=1, workers=1, on_measured=lambda _, measured: seen.append(measured.source_regions))
    assert [(regions.source, regions.face[125, 224]) for regions in seen] == [("auto", True), ("mask", False)]


def test_each_row_names_its_own_person_and_the_option_serves_the_rest(couple, save):
    photo, seen = save("couple.png", couple), {}
    rows = pd.DataFrame({"item": ["own", "default"], "before": photo, "after": photo, "person": [1, None]})
    measure_pairs(rows, person=2, workers=1, on_measured=lambda item, measured: seen.update({item: measured}))
    assert {item: measured.source_regions.chosen for item, measured in seen.items()} == {"own": 1, "default": 2}
    assert measure_pairs(rows[:1], workers=1).n_cached == 1
    assert "no person 3" in measure_pairs(rows[:1].assign(person=3), workers=1).failures["own"]


def test_a_person_cannot_be_chosen_in_whole_images(pairs):
    with pytest.raises(InputError, match="only with automatic regions"):
        measure_here(pairs, person=1)


def test_items_must_have_names_of_their_own(pairs):
    with pytest.raises(InputError, match="Used twice: same"):
        measure_here(pairs.assign(item="same"))


def test_a_worker_that_dies_costs_one_pair(pairs):
    def die_on_one(item, measurement):
        if item == "NA":
            os._exit(1)

    measured = measure_here(pairs[:3], workers=2, on_measured=die_on_one)
    assert list(measured.statistics.index) == ["007", "=1+1"]
    assert "died" in measured.failures["NA"]


def test_a_pair_whose_worker_dies_only_once_is_measured_again(pairs, tmp_path):
    def die_once(item, measurement):
        if item == "007" and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)

    measured = measure_here(pairs[:2], workers=2, on_measured=die_once)
    assert list(measured.statistics.index) == ["007", "NA"]


UNGUARDED_SCRIPT = """
import sys, time
import pandas as pd
from retouchlab_metric.batch import measure_pairs

def dawdle(item, measurement):
    time.sleep(0 if item == "007" else 300)

def report(done, total):
    if done:
        print(done, flush=True)

print("started", flush=True)
pairs = pd.read_csv(sys.argv[1], dtype=str, keep_default_na=False)
try:
    measure_pairs(pairs, regions="whole", workers=2, on_measured=dawdle, on_progress=report)
except KeyboardInterrupt:
    sys.exit(130)
"""


def test_an_unguarded_script_stops_cleanly_on_ctrl_c_and_keeps_its_work(pairs, tmp_path):
    pairs.to_csv(tmp_path / "pairs.csv")
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    with subprocess.Popen(
        [sys.executable, tmp_path / "script.py", tmp_path / "pairs.csv"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # Background jobs inherit "ignore".
    ) as script:
        assert [script.stdout.readline(), script.stdout.readline()] == ["started\n", "1\n"]
        children = psutil.Process(script.pid).children()
        os.killpg(script.pid, signal.SIGINT)  # A terminal signals the whole group.
        assert script.communicate(timeout=60) == ("", "")
    assert script.returncode == 130
    _, alive = psutil.wait_procs(children, timeout=1)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
    assert len(list((tmp_path / "cache").rglob("*.json"))) == 1


def test_two_dask_workers_give_the_local_result(pairs, tmp_path):
    pairs.after[2].write_bytes(b"not an image")
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with LocalCluster(
        n_workers=2, threads_per_worker=1, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}, **options
    ) as cluster:
        remote = measure_pairs(pairs, regions="whole", cluster=cluster.scheduler_address)
        assert len(cluster.scheduler.workers) == 2
        assert cluster.scheduler.n_tasks == 4
    local = measure_here(pairs, cache=False)
    pd.testing.assert_frame_equal(remote.statistics, local.statistics, atol=1e-5)
    assert remote.failures == local.failures
    assert remote.edits == local.edits
    assert measure_here(pairs).n_cached == 3
