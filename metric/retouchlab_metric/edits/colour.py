"""The lightness and colour of skin, lips and teeth, beyond the whole photo's change."""

from functools import partial
from typing import NamedTuple

import numpy as np

from retouchlab_metric.edits.grading import Grading, lab
from retouchlab_metric.edits.readings import HIDDEN, Readers, Reading, Unjudged, agreed
from retouchlab_metric.edits.surface import Surface, enough
from retouchlab_metric.regions import mesh

_MOUTH = [78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308, 324, 318, 402, 317, 14, 87, 178, 88, 95]
_RIM = 0.007  # In face widths.
_FAINTEST = 4  # In CIELAB. A percentage of less than this means nothing.
_BLEEDING = 0.5  # In levels of misfit: resizing lets the neighbours' colours into a small part.
_DOUBT = 0.012  # CIELAB units of floor for each level of a grading's doubt.


class _Quality(NamedTuple):
    """The CIELAB axes whose length it is, how far compression smears it, and what share of a grading is unsure."""

    axes: list[int]
    smear: float
    unsure: float


_LIGHTNESS, _CHROMA = _Quality([0], 12, 0), _Quality([1, 2], 30, 0.25)


def colour_readers(face: Surface) -> Readers:
    """A reader for each name."""
    return {
        "skin_lightness": partial(_skin, face, _LIGHTNESS),
        "lip_lightness": partial(_lips, face, _LIGHTNESS),
        "lip_colour": partial(_lips, face, _CHROMA),
        "teeth_lightness": partial(_teeth, face, _LIGHTNESS),
        "teeth_colour": partial(_teeth, face, _CHROMA),
    }


def _skin(face: Surface, quality: _Quality) -> Reading:
    """Beyond the change of hair and clothes too: a darker backdrop is no lighter skin."""
    return _read(face, quality, face.skin, mesh.FACE_OUTLINE, face.gradings.worn)


def _lips(face: Surface, quality: _Quality) -> Reading:
    """Beyond the change of the skin too: a tan is no paler lipstick."""
    lips = enough(face.grown(face.area(mesh.LIPS) & ~face.area(_MOUTH), -_RIM))
    return _read(face, quality, lips, mesh.LIPS, face.gradings.whole)


def _teeth(face: Surface, quality: _Quality) -> Reading:
    """Teeth are what is about as light as the skin in an open mouth, and no redder."""
    mouth = enough(face.grown(face.area(_MOUTH), -_RIM), HIDDEN)
    lightness, redness, _ = lab(face.before[mouth]).T
    teeth = mouth.copy()
    teeth[mouth] = (lightness > 0.75 * face.skin_colour[0]) & (redness < face.skin_colour[1] + 1)
    return _read(face, quality, enough(teeth, HIDDEN), _MOUTH, face.gradings.whole)


def _read(face: Surface, quality: _Quality, area: np.ndarray, outline: list[int], witness: Grading) -> Reading:
    """The change beyond what the photo's grading explains, and beyond what a second grading does."""
    grading, (before, after) = face.gradings.without_skin, face.colours(area)
    old, new, *expected = (
        float(np.linalg.norm(lab(pixels)[0].mean(axis=0)[quality.axes]))
        for pixels in (before, after, grading.apply(before), witness.apply(before))
    )
    if min(expected) < _FAINTEST:
        raise Unjudged("too dark or colourless")
    side = np.sqrt(area.sum()) / max(1, face.view.grid.coarsest_pixel)
    noise = (grading.misfit + _BLEEDING * face.view.grid.resampled) * (0.3 + quality.smear / side)
    noise += _DOUBT * grading.doubt(before) + quality.unsure * abs(expected[0] - old)
    amount = agreed(*(100 * (new / each - 1) for each in expected))
    return Reading(amount, 100 * noise / expected[0], [face.landmarks[outline]])
