"""Whether, and roughly how much, someone was retouched. It serves to choose among people, and is no rating."""

import cv2
import numpy as np

from retouchlab_metric.alignment.grids import luminance
from retouchlab_metric.features.appearance import appearance_statistics
from retouchlab_metric.features.measurement import Measurement

NOTICEABLE = 0.1

# What a face 5% narrower, a figure 5% slimmer and a blur of 1% of the face's width give.
_PLAIN_FACE_WARP, _PLAIN_BODY_WARP, _PLAIN_SSIM_LOSS, _PLAIN_FILTER = 0.8, 3.0, 0.02, 2.0
# What JPEG 70 leaves of each, in plain edits, on a face of this many pixels. It falls with the square of the width.
_SMALL_FACE = 80
_TRACES = np.array([0.1, 0.03, 1.1, 0.45])
_JPEG_NOISE = 0.44 / 255  # What `_noise` gives for JPEG 70.
_MOST_NOISE = 1.5  # Any more is taken to be an edit.
_COLOURS = "colour_change", "skin_colour_change", "eyes_mouth_change"
_COLOUR_TRACE, _PLAIN_COLOUR = 2.0, 5.0  # In CIELAB.


def edit_size(measurement: Measurement, *, bystander: bool = False) -> float:
    """The largest change of shape or texture, beyond what compression may have left. 1 is a plain edit.

    A bystander who was blurred along with the whole background does not count as retouched.
    """
    return _size_beyond((_noise(measurement) / _JPEG_NOISE) ** 2, measurement, bystander)


def edit_reaches(size: float, measurement: Measurement) -> bool:
    """Whether `edit_size` is at least `size`. Most edits are plain whatever the noise, which then need not be found."""
    return _size_beyond(_MOST_NOISE, measurement, bystander=False) >= size or edit_size(measurement) >= size


def _size_beyond(noise: float, measurement: Measurement, bystander: bool) -> float:
    statistics = measurement.statistics
    sizes = [
        statistics["face_warp_mean"] / _PLAIN_FACE_WARP,
        statistics["body_warp_mean"] / _PLAIN_BODY_WARP,
        (1 - statistics["ssim_mean"]) / _PLAIN_SSIM_LOSS,
        abs(statistics["filter_mean"]) / _PLAIN_FILTER,
    ]
    face_width = measurement.regions.scale / measurement.grid.coarsest_pixel
    most = [_MOST_NOISE] * 2 + [np.inf if bystander else _MOST_NOISE] * 2
    traces = np.minimum(noise, most) * _TRACES * (_SMALL_FACE / face_width) ** 2
    return float(np.max((sizes - traces) / (1 + 2 * traces)))  # The larger the allowance, the less sure the rest.


def colour_edit_sizes(measurements: list[Measurement]) -> list[float]:
    """For the people of one photo, how far each one's colours changed beyond those of the least changed."""
    changes = np.array([[each[name] ** 2 for name in _COLOURS] for each in map(appearance_statistics, measurements)])
    # A change of the whole photo's colours is larger on some people than on others.
    return (((changes - 1.3 * changes.min(axis=0)).max(axis=1) - _COLOUR_TRACE) / _PLAIN_COLOUR).tolist()


def _noise(measurement: Measurement) -> float:
    """The usual difference of fine detail on hair and clothes, which compression changes and retouching seldom does."""
    regions = measurement.regions
    if not (places := regions.person & ~regions.face).any():
        return _JPEG_NOISE
    old, new = (
        cv2.GaussianBlur(grey, (0, 0), 1) - cv2.GaussianBlur(grey, (0, 0), 2)
        for grey in map(luminance, (measurement.warped_before, measurement.after))
    )
    gain = cv2.blur(old * new, (15, 15)) / (cv2.blur(old * old, (15, 15)) + 1e-12)  # A change of tone is no noise.
    return float(np.median(cv2.blur(abs(new - np.maximum(gain, 0.7) * old), (5, 5))[places]))
