"""Finding bodies: their joints and their rough silhouettes."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from retouchlab_metric.regions.networks import Detector, Network
from retouchlab_metric.regions.views import Photo, View, direction

DETECTOR = Detector("pose_detection.tflite", 224, -1, ((28, 2), (14, 2), (7, 6)))
POSE = Network("pose_landmark_full.tflite", 256, 0)

NOSE, EARS, SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES = 0, [7, 8], [11, 12], [13, 14], [15, 16], [23, 24], [25, 26]
N_JOINTS = 33  # Two more points follow them: the centre and the top of a view that frames the body.
MIN_SCORE = 0.5
MAX_CANDIDATES = 4


@dataclass(frozen=True, eq=False)
class Body:
    """A pose: (33, 2) joints, the chance that each is seen, and logits of the silhouette in `view`."""

    joints: np.ndarray
    visibility: np.ndarray
    presence: float
    score: float
    view: View
    silhouette: np.ndarray

    @property
    def head(self) -> View:
        """An upright view of the head, about one face width across, whichever way it faces."""
        ears, shoulders, hips = (self.joints[pair].mean(axis=0) for pair in (EARS, SHOULDERS, HIPS))
        width = 0.3 * float(np.linalg.norm(hips - shoulders))
        x, y = (2 * ears + self.joints[NOSE]) / 3
        return View(x, y, width, self.view.angle)


def find_bodies(photo: Photo, view: View) -> list[Body]:
    """The bodies that the detector proposes in a view and the pose network confirms."""
    proposals = DETECTOR.detect(photo, view, MIN_SCORE)[:MAX_CANDIDATES]
    fitted = (fit_body(photo, framing(*proposal.points[:2]), proposal.score) for proposal in proposals)
    return [body for body in fitted if body]


def fit_body(photo: Photo, view: View, score: float) -> Body | None:
    """Fit a pose to the body that a view frames, or None if no body is there."""
    body = None
    for _ in range(2):
        points, presence, silhouette = POSE.run(photo, view)[:3]
        if presence.item() < 0.5:
            break
        points = points.reshape(-1, 5)
        joints = POSE.in_photo(points[:, :2], view)
        body = Body(joints[:N_JOINTS], expit(points[:N_JOINTS, 3]), presence.item(), score, view, silhouette[..., 0])
        view = framing(joints[N_JOINTS], joints[N_JOINTS + 1])
    return body


def framing(hips: np.ndarray, above_head: np.ndarray) -> View:
    """The view in which the pose network expects a body."""
    down = hips - above_head
    return View(hips[0], hips[1], max(2.5 * float(np.linalg.norm(down)), 1), direction(down) - np.pi / 2)
