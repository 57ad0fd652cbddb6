"""Named points of MediaPipe's face mesh, and the face's outline. Left and right are as the viewer sees them."""

import cv2
import numpy as np

FOREHEAD, CHIN, NOSE_TIP, BETWEEN_BROWS = 10, 152, 1, 9
LEFT_EYE_CORNER, RIGHT_EYE_CORNER = 33, 263
# fmt: off
FACE_OUTLINE = [
    10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400, 377,
    152, 148, 176, 149, 150, 136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67, 109,
]
# fmt: on
LEFT_EYE = [33, 246, 161, 160, 159, 158, 157, 173, 133, 155, 154, 153, 145, 144, 163, 7]
RIGHT_EYE = [263, 466, 388, 387, 386, 385, 384, 398, 362, 382, 381, 380, 374, 373, 390, 249]
BROWS = [70, 63, 105, 66, 107, 336, 296, 334, 293, 300]  # Their upper edges.
FOREHEAD_EDGE = [103, 67, 109, 10, 338, 297, 332]
LIPS = [61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291, 375, 321, 405, 314, 17, 84, 181, 91, 146]
# Points over bone, which retouching seldom moves together: the eyes' corners, the ridge of the nose, the middle of the
# forehead, and the cheekbones.
STABLE = [33, 133, 362, 263, 168, 6, 197, 195, 8, 9, 151, 116, 345, 118, 347, 100, 329, 123, 352, 50, 280]

AREA_IN_WIDTHS = 1.04  # The area inside the mesh, over the square of its width, for a face seen from the front.
AREA_WITH_FOREHEAD = 1.15


def face_width(landmarks: np.ndarray) -> float:
    """The face's width as if seen from the front. It is taken from the area, which turning changes less."""
    return float(np.sqrt(cv2.contourArea(cv2.convexHull(landmarks.astype(np.float32))) / AREA_IN_WIDTHS))
