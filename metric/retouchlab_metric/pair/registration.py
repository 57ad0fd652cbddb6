"""The flow between the two photos of one person.

The warp is sought from no motion, which finds any ordinary edit. It can lose its way where the motion is very large, or
breaks off at the person's outline. So there it is sought again from a rough guess, and the better fit is kept.
"""

import numpy as np

from retouchlab_metric.alignment.grids import move_along
from retouchlab_metric.alignment.matching import rough_flow
from retouchlab_metric.features.background import blank_background
from retouchlab_metric.features.carried import carried_person
from retouchlab_metric.regions import Regions
from retouchlab_metric.regions.shapes import distance_from
from retouchlab_metric.warp import estimate_warp, misfits

_BACKGROUND_WEIGHT = 0.2  # Liquify drags a kept background along, so it helps to place the outline.
_FAR = 3.0  # In working pixels.
_LOST_SHARE = 0.02  # Of the person. If the rough flow puts more than this far from ours, it is tried as a start.
_CLEARLY_BETTER = 0.9
_NOT_WORSE = 1.5  # Regions spill over the outline, where a flow that is right for a pasted person fits worse.


def find_flow(
    before: np.ndarray, after: np.ndarray, regions: Regions, *, new_background: bool, in_place: bool
) -> np.ndarray:
    """The flow between two luminance images on the working grid, with after(x) ≈ before(x + flow(x)).

    `in_place` says that the person's detail matches about where it was, so that a slight flow can be believed.
    """
    flow = _estimate(before, after, regions, alone=new_background)
    is_slight = _far_share(flow, regions) < 0.25 and not _far_share(flow, regions, 2 * _FAR)
    if (is_slight and in_place) or not regions.divided:
        return flow
    rough = rough_flow(before, after, regions.person)
    carried = carried_person(rough, regions).flow(regions.shape)
    if pasted := _is_pasted(before, after, regions, rough, carried):
        again = _estimate_from(carried, before, after, regions, alone=True)
    elif _far_share(rough - flow, regions) > _LOST_SHARE:
        again = _estimate_from(rough, before, after, regions, alone=new_background)
    else:
        return flow
    old, new = misfits(before, after, [flow, again], regions.person)
    return again if new < (_NOT_WORSE if pasted else _CLEARLY_BETTER) * old else flow


def _is_pasted(before: np.ndarray, after: np.ndarray, regions: Regions, rough: np.ndarray, carried: np.ndarray) -> bool:
    """Whether most of the person moved as one, while the background just beside them stayed."""
    if _far_share(carried, regions) < 0.5 or _far_share(rough - carried, regions) > 0.5:
        return False
    distance = distance_from(regions.person) / regions.scale
    if not (beside := (distance > 0.1) & (distance < 0.4)).any():
        return False
    staying, following = misfits(before, after, [np.zeros_like(carried), carried], beside)
    return following > 0.6 * staying  # A background that was dragged along fits much better by following.


def _estimate_from(
    start: np.ndarray, before: np.ndarray, after: np.ndarray, regions: Regions, *, alone: bool
) -> np.ndarray:
    rest = _estimate(move_along(before, start), after, regions, alone=alone)
    return rest + move_along(start, rest) * (_surroundings(regions) if alone else 1)


def _estimate(before: np.ndarray, after: np.ndarray, regions: Regions, *, alone: bool) -> np.ndarray:
    """The flow from no motion; with `alone`, that of the person without their background."""
    person = regions.person
    weights = np.where(person, np.float32(1), np.float32(0 if alone else _BACKGROUND_WEIGHT))
    if not alone:
        return estimate_warp(before, after, weights)
    flow = estimate_warp(blank_background(before, person), blank_background(after, person), weights)
    return flow * _surroundings(regions)


def _far_share(flow: np.ndarray, regions: Regions, far: float = _FAR) -> float:
    moves = flow[::4, ::4][regions.person[::4, ::4]]
    return np.count_nonzero(np.hypot(*moves.T) > far) / max(len(moves), 1)


def _surroundings(regions: Regions) -> np.ndarray:
    """(H, W, 1): 1 on the person and just round them, fading to 0."""
    return np.clip(1.5 - 10 * distance_from(regions.person) / regions.scale, 0, 1)[..., None]
