"""How much the skin of the face was smoothed or sharpened."""

import cv2
import numpy as np

from retouchlab_metric.alignment.grids import luminance
from retouchlab_metric.edits.readings import Reading, agreed
from retouchlab_metric.edits.surface import FEWEST_PIXELS, Surface, enough
from retouchlab_metric.regions import mesh
from retouchlab_metric.warp.sampling import sample, sample_in_place

_FINE = 0.01  # In face widths: detail finer than this is the skin's texture.
_UNBLUR = np.array([-0.5, 2, -0.5], np.float32)  # Sampling leaves a third of the finest detail.
_LOST_TO_NOISE = 0.25  # The contrast that compression can take from skin, as a share of its error on hair.


def skin_texture(face: Surface) -> Reading:
    """The change of the skin's fine contrast, beyond that of the hair and the features."""
    graded = luminance(face.gradings.whole.apply(face.view.before))
    old, new = sample(graded, face.flow)[0], sample_in_place(luminance(face.after))
    brightening = (new[face.skin].mean() + 0.01) / (old[face.skin].mean() + 0.01)
    old, new = (_fine_detail(each, face.width) for each in (old, new))
    contrast = cv2.blur(abs(old) + abs(new), (7, 7))
    # A beard, a fold or a strand of hair would outweigh the pores.
    skin = face.skin & (contrast <= np.quantile(contrast[face.skin], 0.75))

    detailed = face.regions.person & ~face.grown(face.skin, 0.03) & (contrast >= np.median(contrast[skin]))
    features, hair = enough(detailed & face.regions.face), detailed & ~face.regions.face
    elsewhere = [(old[each], new[each]) for each in (features, hair) if each.sum() >= FEWEST_PIXELS]
    photo = max(0.1, 1 + agreed(*(_gain(*pair) - 1 for pair in elsewhere)))
    error = min(np.median(abs(now - _gain(then, now) * then)) for then, now in elsewhere)

    size = abs(old[skin]).mean() + 1e-6
    # Grain adds to the contrast, but leaves the old detail as it was.
    ratios = abs(new[skin]).mean() / size, _gain(old[skin], new[skin])
    amount = agreed(*(100 * (ratio / other - 1) for ratio in ratios for other in (1, brightening, photo)))
    # Pores are finer than hair, so blurring or sharpening the whole photo may change them twice as much.
    noise = (_LOST_TO_NOISE * error + 1e-5) / size + max(0, np.sign(amount) * (photo - 1))
    return Reading(amount, 100 * noise, [face.landmarks[mesh.FACE_OUTLINE]])


def _fine_detail(sampled: np.ndarray, face_width: float) -> np.ndarray:
    """The texture, with what sampling took from it put back. Smoothing acts most on the finest detail."""
    image = cv2.sepFilter2D(sampled, -1, _UNBLUR, _UNBLUR)
    return image - cv2.GaussianBlur(image, (0, 0), _FINE * face_width)


def _gain(old: np.ndarray, new: np.ndarray) -> float:
    """How much of the old detail is left."""
    return float((old @ new + 1e-9) / (old @ old + 1e-9))
