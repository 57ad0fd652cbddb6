"""Inputs in the working directory. Ratings and statistics are simulated."""

from pathlib import Path

import numpy as np
from harness import SHARED
from PIL import Image

from retouchlab.demo.editor import Retouch, retouch
from retouchlab.demo.portraits import own_portraits
from retouchlab_analysis import simulate_ratings
from tests.metric.regression.synthetic import simulated_table

SEED = 9
PORTRAITS = SHARED / "images" / "portraits_london"


def write_photos(pairs: int) -> None:
    """photos/, with retouched portraits of 900 pixels."""
    portraits, rng = own_portraits(PORTRAITS, pairs, find_faces=True, warn=print), np.random.default_rng(SEED)
    Path("photos").mkdir()
    for number in range(pairs):
        portrait = portraits[number % len(portraits)]
        for role, pixels in {"before": portrait.pixels, "after": retouch(portrait, Retouch.random(rng), rng)}.items():
            Image.fromarray(pixels).save(f"photos/{number}_{role}.jpg", quality=92)


def write_pair(megapixels: float) -> None:
    """before.jpg and after.jpg."""
    (portrait,), side = own_portraits(PORTRAITS, 1, find_faces=True, warn=print), int(1000 * megapixels**0.5)
    after = retouch(portrait, Retouch(liquify=0.5, smoothing=0.5), np.random.default_rng(SEED))
    for role, pixels in {"before": portrait.pixels, "after": after}.items():
        Image.fromarray(pixels).resize((side, side), Image.Resampling.BICUBIC).save(f"{role}.jpg", quality=92)


def write_ratings(items: int, observers: int, per_observer: int = 60) -> None:
    """ratings.csv."""
    ratings = simulate_ratings(items, observers, per_observer, careless=observers // 10, seed=SEED).ratings
    ratings[["observer", "item"]].assign(rating=ratings["rating"].astype(int)).to_csv("ratings.csv", index=False)


def write_statistics(pairs: int) -> None:
    """statistics.csv, and as many other pairs in fresh.csv."""
    for seed, name in enumerate(["statistics.csv", "fresh.csv"], start=SEED):
        simulated_table(pairs, seed).to_csv(name, index=False)
