"""Limits of size and nesting: just past each comes a quick refusal, and just inside the work fits a laptop."""

import json
import shlex
import zipfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
from everything_parts import inputs
from harness import RETOUCHLAB, Targets, run_capped
from openpyxl import Workbook
from PIL import Image
from server_parts.studies import make_study, scratch

from retouchlab_analysis.mixed_models.layout import MAX_LEVELS
from retouchlab_inputs.images import decoding
from retouchlab_inputs.tables import sheets
from retouchlab_metric.patterns.checks import MAX_SAMPLES
from retouchlab_metric.regression.training import MOST_PAIRS
from retouchlab_server.allocation.dealing import MAX_PLACES

REFUSAL_CAPS = 10, 2000  # Seconds and MB.
WORK_CAPS = 300, 6000
SHORT_SESSIONS = "init next --from study --set trials=10 --set repeated_pairs=0"


def past_limits(targets: Targets) -> None:
    with scratch() as folder, chdir(folder):
        for name, line in _too_much():
            usage = run_capped([*RETOUCHLAB, *shlex.split(line)], *REFUSAL_CAPS)
            message = usage.stderr.strip().rpartition("\n")[2][:110]
            targets.check(name, usage.exit_code == 2, f"{usage.seconds:.1f} s, {usage.peak_mb:,.0f} MB. {message}")


def at_limits(targets: Targets) -> None:
    with scratch() as folder, chdir(folder):
        for name, line in _just_enough():
            usage = run_capped([*RETOUCHLAB, *shlex.split(line)], *WORK_CAPS)
            problem = usage.stderr[-300:] if usage.exit_code else ""
            targets.check(name, usage.exit_code == 0, f"{usage.seconds:.1f} s, {usage.peak_mb:,.0f} MB {problem}")


def _too_much():
    Image.new("1", (decoding.MAX_PIXELS // 9000 + 1, 9000)).save("wide.png")
    yield "pixels of an image", "measure wide.png wide.png"
    _blank_file("heavy.jpg", decoding.MAX_BYTES + 1)
    yield "bytes of an image", "measure heavy.jpg heavy.jpg"
    for axes, most in MAX_SAMPLES.items():
        np.save("large.npy", np.zeros([round(most ** (1 / axes)) + 1] * axes, np.uint8))
        yield f"samples of a {axes}D array", "patterns large.npy"

    _blank_file("heavy.csv", sheets.MAX_BYTES + 1)
    yield "bytes of a table", "analyze heavy.csv"
    Path("cells.csv").write_text(("1," * 99 + "1\n") * (sheets.MAX_CELLS // 100 + 1))
    yield "cells of a text table", "analyze cells.csv"
    Path("lines.csv").write_text("1\n" * (sheets.MAX_CELLS + 1))
    yield "lines of a text table", "analyze lines.csv"
    pd.DataFrame(np.zeros((sheets.MAX_CELLS // 10 + 1, 10), np.int8)).rename(columns=str).to_parquet("cells.parquet")
    yield "cells of a Parquet file", "analyze cells.parquet"
    text = pd.Categorical.from_codes(np.zeros(20_000, int), ["x" * 10**6])
    pd.DataFrame({"observer": text, "item": 1, "rating": 1}).to_parquet("text.parquet", store_schema=False)
    yield "a small Parquet file that unpacks to 20 GB", "analyze text.parquet"
    _workbook("far.xlsx", last_cell="XFD1048576")
    yield "a workbook with a stray cell in its far corner", "analyze far.xlsx"
    _swollen_workbook("swollen.xlsx", megabytes=3000)
    yield "a small workbook that unpacks to 3 GB", "analyze swollen.xlsx"
    Path("keys.jsonl").write_text("".join(json.dumps({f"key{n}": 1}) + "\n" for n in range(100_000)))
    yield "cells of JSON records", "analyze keys.jsonl"
    Path("deep.json").write_text("[" * 10**6)
    yield "nesting of a JSON table", "analyze deep.json"

    inputs.write_statistics(MOST_PAIRS + 1)
    yield "pairs to train on", "train statistics.csv"
    pd.DataFrame(np.random.default_rng(0).random((468, 12)), columns=[*"abcdefghijk", "score"]).to_csv("many.csv")
    yield "statistics for --subsets", "train many.csv --columns a,b,c,d,e,f,g,h,i,j,k --subsets"
    yield "nesting of a model", "score statistics.csv --model deep.json"
    yield "bytes of a model", "score statistics.csv --model heavy.csv"

    with make_study(Path.cwd(), 468):
        yield "ratings of a pair", "init next --from study --set ratings_per_pair=5001"
        yield "places of a study", f"{SHORT_SESSIONS} --set ratings_per_pair={MAX_PLACES * 10 // 468 + 1}"
    Path("study/study.toml").write_text("title = " + "[" * 10**6)
    yield "nesting of study.toml", "status study"


def _just_enough():
    inputs.write_pair(decoding.MAX_PIXELS / 1e6)
    yield "85 megapixels", "measure before.jpg after.jpg --out pair"
    for axes, most in MAX_SAMPLES.items():
        noise = np.random.default_rng(0).standard_normal([round(most ** (1 / axes))] * axes, np.float32)
        np.save("large.npy", noise.cumsum(0).cumsum(1))
        yield f"the largest {axes}D array", "patterns large.npy"

    inputs.write_ratings(MAX_LEVELS, MAX_LEVELS)
    yield "crossed REML of 10,000 items and observers", "analyze ratings.csv --json"
    inputs.write_ratings(2000, 20_000, 50)
    yield "the ordinal model of 20,000 observers", "analyze ratings.csv --json"
    inputs.write_ratings(2000, sheets.MAX_CELLS // 5 // 500 - 1, 500)
    pd.read_csv("ratings.csv").assign(site=1, lab=2).to_csv("ratings.csv", index=False)
    yield "a long table at the limit of cells", "analyze ratings.csv --json"

    inputs.write_statistics(MOST_PAIRS)
    yield "training on 20,000 pairs", "train statistics.csv"
    yield "scoring 20,000 pairs with that model", "score fresh.csv --model model"

    with make_study(Path.cwd(), 468):
        yield "places of a study", f"{SHORT_SESSIONS} --set ratings_per_pair={MAX_PLACES * 10 // 468}"


def _blank_file(name: str, size: int) -> None:
    with Path(name).open("wb") as file:
        file.truncate(size)


def _workbook(name: str, last_cell: str) -> None:
    workbook = Workbook()
    workbook.active.append(["observer", "item", "rating"])
    workbook.active[last_cell] = 1
    workbook.save(name)


def _swollen_workbook(name: str, megabytes: int) -> None:
    _workbook("plain.xlsx", "A2")
    with (
        zipfile.ZipFile("plain.xlsx") as plain,
        zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as swollen,
    ):
        for member in plain.namelist():
            head, mark, tail = plain.read(member).partition(b"observer")
            with swollen.open(member, "w", force_zip64=True) as file:
                file.writelines([head, *[b"x" * 10**6] * (megabytes if mark else 0), mark, tail])
