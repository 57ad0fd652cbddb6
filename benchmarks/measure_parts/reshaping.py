"""Motion that reshapes nothing, the heaviest edits, and different photos.

The method was tuned on every other photo of each set, from the first. These figures are from the rest.
"""

import itertools
from contextlib import suppress

import cv2
import numpy as np
import pandas as pd
from harness import Targets
from measure_parts.photos import IMAGES, portrait

from retouchlab_inputs.errors import InputError
from retouchlab_metric import measure
from retouchlab_metric.alignment import CannotAlign, align
from retouchlab_metric.regions import Regions
from tests.metric import edits

_STRENGTHS = 0.05, 0.15, 0.25, 0.3, 0.35


def carried(targets: Targets) -> None:
    tables = {}
    for name in _unseen("body_masks/*.jpg"):
        before, regions = portrait(name, 830)
        labels = cv2.imread(str((IMAGES / name).with_suffix(".png")), cv2.IMREAD_GRAYSCALE)
        person = cv2.resize(labels, before.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT) > 0
        afters = {
            "resized by 1% in height": edits.stretch(before),
            "head and shoulders lifted by 1%": edits.lift_head(before, regions),
            "face 5% narrower": edits.narrow_face(before, regions),
            "5% slimmer": edits.slim_body(before, regions),
            "dragged by 2% of the width": edits.drag_person(before, regions, 11, 3),
            "pasted 2% of the width away": edits.paste_person(before, person, -11, 3),
            "pasted 8% of the width away": edits.paste_person(before, person, 44),
            "legs 5% longer": edits.lengthen_legs(before, regions.pose[[23, 24], 1].mean(), 0.05),
            "5% taller": edits.stretch(before, 0.05),
        }
        found = {edit: measure(before, edits.jpeg(after, 92)) for edit, after in afters.items()}
        tables[name] = pd.DataFrame({edit: each.statistics | each.method_1 for edit, each in found.items()})
    table = pd.concat(tables).swaplevel()
    face, body = table.loc["face_warp_mean"], table.loc["body_warp_mean"]
    for name in ("face_warp_mean", "body_warp_mean"):
        for edit in table:
            new, old = (
                table.loc[row, edit].agg(["min", "max"]).round(2).tolist() for row in (name, f"method_1_{name}")
            )
            targets.note(f"{edit}, {name} of {len(tables)} people: {new}; by method 1, {old}")
    for edit in ("resized by 1% in height", "head and shoulders lifted by 1%"):
        targets.at_most(f"{edit}, largest face_warp_mean", face[edit].max(), 0.3)
    shares = body.div(body["5% slimmer"], axis=0)
    for edit in shares.filter(like="of the width"):
        targets.at_most(f"{edit}, largest body_warp_mean over slimming's", shares[edit].max(), 0.2)
    for edit in ("legs 5% longer", "5% taller"):
        targets.at_least(f"{edit}, least body_warp_mean over slimming's", shares[edit].min(), 0.2)


def heavy_edits(targets: Targets) -> None:
    faces = [portrait(name, 700) for name in [*_unseen("portraits_london/*.jpg")[::2], *_unseen("people_stock/c*")]]
    figures = [portrait(name, 830) for name in _unseen("body_masks/*.jpg")[::2]]
    series = {
        "portraits": (faces, edits.transform_face, "face_warp_mean"),
        "close-ups": ([_close_up(*each) for each in faces], edits.transform_face, "face_warp_mean"),
        "figures": (figures, edits.slim_body, "body_warp_mean"),
    }
    for kind, (people, apply, name) in series.items():
        values = np.full((len(people), len(_STRENGTHS)), np.nan)
        for row, column in np.ndindex(values.shape):
            before, regions = people[row]
            with suppress(InputError):
                after = edits.jpeg(apply(before, regions, _STRENGTHS[column]), 90)
                values[row, column] = measure(before, after).statistics[name]
        targets.note(f"{kind}, median {name} at {_STRENGTHS}: {np.nanmedian(values, axis=0).round(1).tolist()}")
        targets.at_most(f"{kind}, refused of {values.size}", np.isnan(values).sum(), 0)
        targets.at_least(
            f"{kind}, people in order of {len(people)}", (np.diff(values) > 0).all(axis=1).sum(), len(people)
        )


def different_photos(targets: Targets) -> None:
    sitters = [portrait(name, 700) for name in _unseen("portraits_london/*.jpg")]
    views = {
        "two sitters in one studio": [image for image, _ in sitters],
        "the same, 128 pixels wide": [edits.resize(image, 128 / 700) for image, _ in sitters],
        "the same, close up": [cv2.resize(_close_up(*each)[0], (400, 400)) for each in sitters],
    }
    for kind, images in views.items():
        pairs = [*itertools.pairwise(images), *zip(images, images[2:], strict=False)]
        targets.at_most(f"{kind}, aligned of {len(pairs)}", sum(_aligns(*pair) for pair in pairs), 0)
    mirrored = sum(_aligns(image, image[:, ::-1]) for image, _ in sitters)
    targets.at_most(f"mirror images, aligned of {len(sitters)}", mirrored, 0)


def _unseen(pattern: str) -> list[str]:
    return [path.relative_to(IMAGES).as_posix() for path in sorted(IMAGES.glob(pattern))[1::2]]


def _close_up(image: np.ndarray, regions: Regions) -> tuple[np.ndarray, Regions]:
    """The face and little else, so that next to nothing in the photo is left as it was."""
    matrix = 240 / regions.scale * np.column_stack([np.eye(2), -regions.landmarks.mean(axis=0)])
    matrix[:, 2] += 210, 230
    cut = cv2.warpAffine(image, matrix, (420, 420), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    return cut, regions.transformed(matrix, cut.shape)


def _aligns(before: np.ndarray, after: np.ndarray) -> bool:
    try:
        align(before, after)
    except CannotAlign:
        return False
    return True
