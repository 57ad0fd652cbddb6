"""The real rating sets beside the checkout, and small studies drawn from them."""

from functools import cache

import numpy as np
import pandas as pd
from harness import SHARED

from retouchlab_analysis import read_ratings

PARAPHRASE_LABELS = (
    "no paraphrase relationship",
    "approximately the same meaning, but the rewritten sentence is ungrammatical",
    "approximately the same meaning and the rewritten sentence is grammatical",
)
SETS = {
    "agh_tv_2017/ratings.csv": {},
    "avt_lab_image_quality/per_user.csv": {},
    "itu_reference_samples/p910_sample_data.csv": {"rows": "items"},
    "london_faces/ratings.csv": {"rows": "observers"},
    "mturk_batch_paraphrase/Batch_4041393_batch_results.csv": {"labels": PARAPHRASE_LABELS},
    "nflx_public/ratings.csv": {},
    "nflx_public/last4outliers.csv": {},
    "shrout_fleiss_1979/ratings.csv": {},
    "vcc2020/en_quality.csv": {},
    "vqeg_hd3/ratings.csv": {},
}


@cache
def real_ratings(name: str) -> pd.DataFrame:
    return read_ratings(SHARED / "ratings" / name, **SETS[name]).table


@cache
def _matrix(name: str) -> np.ndarray:
    return real_ratings(name).pivot(index="observer", columns="item", values="rating").to_numpy()


def small_study(name: str, observers: int, per_item: int, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Drawn observers' ratings of 30 items each, and by item number the mean of all the other observers."""
    rng = np.random.default_rng(seed)
    matrix = rng.permutation(_matrix(name))
    matrix = matrix[:, rng.permutation(matrix.shape[1])[: observers * 30 // per_item]]
    counts, parts = np.zeros(matrix.shape[1]), []
    for observer, row in enumerate(matrix[:observers]):
        rated = np.flatnonzero(~np.isnan(row))
        items = rated[np.argsort(counts[rated] + rng.random(len(rated)))[:30]]
        counts[items] += 1
        parts.append(np.column_stack([np.full(len(items), observer), items, row[items]]))
    ratings = pd.DataFrame(np.concatenate(parts), columns=["observer", "item", "rating"])
    return ratings.astype({"observer": int, "item": int}), np.nanmean(matrix[observers:], axis=0)
