"""The sets of statistics that a model can use, and the edit that each statistic stands for."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from retouchlab_inputs.errors import InputError, listed
from retouchlab_metric.edits import EDIT_NAMES
from retouchlab_metric.features.methods import METHOD_1_COLUMNS
from retouchlab_metric.features.statistics import STATISTICS
from retouchlab_metric.learned import DISTANCES

_EDITS = {
    "face shape": ("face_warp_mean", "face_warp_sd"),
    "body shape": ("body_warp_mean", "body_warp_sd"),
    "face detail": ("ssim_mean", "ssim_sd"),
    "smoothing or sharpening": ("filter_mean", "filter_sd"),
    "colour": ("colour_change", "colour_pattern_change", "skin_colour_change"),
    "eyes and mouth": ("eyes_mouth_change", "eyes_mouth_warp"),
    "added or removed content": ("content_change",),
    "face symmetry": ("symmetry_change",),
}
_OURS = {name: edit for edit, names in _EDITS.items() for name in names}
EDIT_OF = _OURS | {name: f"the {part}, as the network sees it" for part, names in DISTANCES.items() for name in names}

# The inner search takes or leaves each group as a whole. The user's own columns make one more.
GROUPS = {
    "paper": STATISTICS,
    "extended": tuple(name for name in _OURS if name not in STATISTICS),
    "network": tuple(name for names in DISTANCES.values() for name in names),
    "edits": (*EDIT_NAMES, "edit_size"),
}
FEATURE_SETS = {"paper": STATISTICS, "extended": tuple(_OURS), "learned": (*_OURS, *GROUPS["network"])}
BASELINES = {
    "ssim": ("plain_ssim_mean", "plain_ssim_sd"),
    "mse": ("mean_squared_error",),
    "texture": tuple(f"texture_{kind}_{size}" for kind in ("gain", "distance") for size in (4, 8, 16, 32)),
}
KNOWN_STATISTICS = (
    *FEATURE_SETS["learned"],
    *METHOD_1_COLUMNS.values(),
    *(name for names in BASELINES.values() for name in names),
    *GROUPS["edits"],
)

# The least difference in a statistic that can come from an edit: under 1% of what a plain edit does to it.
_RESOLUTIONS = {name: 1e-3 if "warp" in name or "filter" in name else 1e-4 for name in KNOWN_STATISTICS}
_RESOLUTIONS["mean_squared_error"] = 1e-8
_ROUNDING = 1e-9  # Of its size, for a user's own statistic, whose unit is unknown.


def statistics_named(features: str | Sequence[str]) -> tuple[str, ...]:
    """The statistics of the set "paper", "extended" or "learned", or those of a list."""
    names = FEATURE_SETS.get(features) if isinstance(features, str) else tuple(dict.fromkeys(features))
    if not names:
        raise InputError(
            f'The features must be "paper", "extended", "learned" or a list of statistics, not {features!r}.'
        )
    return names


def features_to_measure(names: Sequence[str]) -> str:
    """The smallest choice of `features` under which all these statistics are measured."""
    if not set(names).isdisjoint(GROUPS["network"]):
        return "learned"
    return "paper" if set(names).isdisjoint([*GROUPS["extended"], *BASELINES["texture"]]) else "extended"


def group_of(name: str) -> str:
    """One of `GROUPS`, or "other"."""
    return next((group for group, names in GROUPS.items() if name in names), "other")


def holds_method_1(statistics: pd.DataFrame) -> bool:
    """Whether statistics of a later method have those of method 1 beside them."""
    return set(METHOD_1_COLUMNS.values()) <= set(statistics)


def by_method_1(statistics: pd.DataFrame) -> pd.DataFrame:
    """The statistics as method 1 gave them, if they hold that, or else as they are."""
    columns = METHOD_1_COLUMNS if holds_method_1(statistics) else {}
    return statistics.assign(**{name: statistics[column] for name, column in columns.items()})


def unedited(names: Sequence[str]) -> np.ndarray:
    """What the statistics are for two identical photos."""
    return np.array([float(name.endswith("ssim_mean")) for name in names])


def resolutions(names: Sequence[str], values: np.ndarray) -> np.ndarray:
    """For each statistic, the difference below which it holds only numerical residue."""
    return np.maximum([_RESOLUTIONS.get(name, 0) for name in names], _ROUNDING * np.abs(values).max(axis=0, initial=0))


def without_residue(names: Sequence[str], values: np.ndarray) -> np.ndarray:
    """Statistics in which no edit is exactly no edit, and no variation is exactly none.

    Scaling stretches any range above zero to [-1, 1], so residue would otherwise count as much as an edit.
    """
    least = resolutions(names, values)
    values = np.where(np.abs(values - unedited(names)) <= least, unedited(names), values)
    return np.where(np.ptp(values, axis=0) <= least, np.median(values, axis=0), values)


def to_learn_from(statistics: pd.DataFrame, names: Sequence[str]) -> np.ndarray:
    """The named columns, without residue."""
    return without_residue(names, as_matrix(statistics, names))


def require_variation(statistics: np.ndarray, pairs: str) -> None:
    """Refuse statistics that tell no pair from another."""
    if not np.ptp(statistics, axis=0).any():
        raise InputError(
            f"{pairs} has the same statistics, but for numerical residue: no edit was measured that tells one from "
            "another. Check that the photos differ, and where they were measured."
        )


def as_matrix(statistics: pd.DataFrame, names: Sequence[str]) -> np.ndarray:
    """The named columns, which must be there and hold finite numbers. An edit that was not judged counts as none."""
    if missing := [name for name in names if name not in statistics]:
        raise InputError(f"These statistics are needed, but were not given: {listed(missing, 20)}.")
    values = statistics[list(names)].fillna(dict.fromkeys(GROUPS["edits"], 0)).to_numpy(float)
    for row, column in np.argwhere(~np.isfinite(values))[:1]:
        raise InputError(f"The statistic {names[column]} of pair '{statistics.index[row]}' is not a finite number.")
    return values
