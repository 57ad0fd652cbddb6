"""Measuring a pair: align it, find the warp, and compare what is left."""

from pathlib import Path

import numpy as np

from retouchlab_inputs.errors import InputError
from retouchlab_metric.alignment import align
from retouchlab_metric.frames import Frame, luminance, move_along, window_around
from retouchlab_metric.measurement import Measurement
from retouchlab_metric.regions import Regions, resolve_regions
from retouchlab_metric.statistics import body_warp, summarise

_WORKING_AREA = 640**2
_BACKGROUND_WEIGHT = 0.2


def measure(
    before: np.ndarray, after: np.ndarray, *, regions: Regions | Path | str = "auto", person: int | None = None
) -> Measurement:
    """Measure the retouching of a photo by Kee and Farid's method.

    Args:
        before: The original, uint8 RGB.
        after: The retouched photo, uint8 RGB. It may have been cropped, resized or turned.
        regions: "auto" to find the person, "whole" for other stimuli, the path of a mask, or ready regions. Masks
            and regions describe the after photo.
        person: With "auto", whom to measure, counting from 1 at the left.

    Raises:
        InputError: The photos are not versions of one another, or show no person.
    """
    # Numba and SciPy's solvers take half a second to import, which users of the other subpackages need not pay.
    from retouchlab_metric.close_up import examine
    from retouchlab_metric.warp import estimate_warp

    shared = align(before, after)
    source_regions = resolve_regions(after, regions, person=person)
    frame = _working_frame(shared, source_regions)
    parts = _regions_in(frame, source_regions)
    aligned, retouched = frame.show(before, after)

    weights = np.where(parts.person, np.float32(1), np.float32(_BACKGROUND_WEIGHT))
    warp = estimate_warp(luminance(aligned), luminance(retouched), weights)
    close_up = examine(before, after, frame, source_regions, parts, warp.flow)
    warped = move_along(aligned, close_up.flow)

    absent = tuple(name for name, region in [("face", parts.face), ("body", parts.body)] if not region.any())
    return Measurement(
        statistics={
            **summarise("face_warp", close_up.face_warp),
            **summarise("body_warp", body_warp(close_up.flow, luminance(warped), parts)),
            **summarise("ssim", close_up.ssim),
            **summarise("filter", close_up.filter),
        },
        before=aligned,
        warped_before=warped,
        after=retouched,
        flow=close_up.flow,
        inliers=warp.inliers,
        filter_map=close_up.filter_map,
        ssim_map=close_up.ssim_map,
        regions=parts,
        source_regions=source_regions,
        frame=frame,
        absent=absent,
        notes=source_regions.notes,
    )


def _working_frame(shared: Frame, regions: Regions) -> Frame:
    """The person and their surroundings, so that a small figure in a large photo keeps its detail."""
    overview = shared.within(_WORKING_AREA)
    parts = _regions_in(overview, regions)
    if not parts.person.any():
        raise InputError("The person lies outside the part of the picture that both photos show.")
    margin = 0.25 * np.sqrt(parts.person.sum()) + parts.scale
    view = overview.cropped(window_around(parts.person, margin))
    if view.shape == overview.shape:
        return shared.band_limited().within(_WORKING_AREA)
    return view.zoomed(np.sqrt(shared.area / overview.area)).band_limited().within(_WORKING_AREA)


def _regions_in(frame: Frame, regions: Regions) -> Regions:
    return regions.transformed(np.linalg.inv(frame.to_after), frame.shape)
