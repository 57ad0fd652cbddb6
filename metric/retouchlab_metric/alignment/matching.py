"""Corresponding points in two grey thumbnails."""

from dataclasses import dataclass

import cv2
import numpy as np

_PATCH = 15
_MIN_CORRELATION = 0.8
_MIN_FEATURES = 5


@dataclass(frozen=True, eq=False)
class Matches:
    """The (N, 2) points at which the same detail was found in both thumbnails, out of `tried`."""

    after: np.ndarray
    before: np.ndarray
    tried: int

    @property
    def share(self) -> float:
        """The share of points that were found."""
        return len(self.after) / max(self.tried, 1)


def track_corners(before: np.ndarray, after: np.ndarray) -> Matches:
    """Follow corners between roughly aligned thumbnails, and keep those whose fine detail agrees."""
    spacing = max(3.0, np.sqrt(after.size) / 40)
    inner = np.zeros_like(after)
    inner[4:-4, 4:-4] = 1
    before, after = _detail(before), _detail(after)
    corners = cv2.goodFeaturesToTrack(after, 600, 0.02, spacing, mask=inner, blockSize=7)
    if corners is None:
        return Matches(np.empty((0, 2)), np.empty((0, 2)), 0)
    tracked, found, _ = cv2.calcOpticalFlowPyrLK(after, before, corners, None, winSize=(_PATCH, _PATCH), maxLevel=3)  # type: ignore[call-overload]
    corners, tracked = corners.reshape(-1, 2), tracked.reshape(-1, 2)
    agree = (found.ravel() > 0) & (
        (_patches(after, corners) * _patches(before, tracked)).sum(axis=1) > _MIN_CORRELATION
    )
    return Matches(corners[agree].astype(float), tracked[agree].astype(float), len(corners))


def match_features(before: np.ndarray, after: np.ndarray) -> np.ndarray | None:
    """A rough matrix from `after` to `before` at any size and angle, from SIFT features, if they agree on one."""
    sift = cv2.SIFT.create(nfeatures=1500, contrastThreshold=0.01)
    (before_points, before_features), (after_points, after_features) = (
        sift.detectAndCompute(cv2.normalize(image, image.copy(), 0, 255, cv2.NORM_MINMAX), None)
        for image in (before, after)
    )
    if min(len(before_points), len(after_points)) < _MIN_FEATURES:
        return None
    neighbours = cv2.BFMatcher().knnMatch(after_features, before_features, k=2)
    # One match for each feature of `before`: many that share one would agree on shrinking the photo to a point.
    partners = {best.trainIdx: best.queryIdx for best, second in neighbours if best.distance < 0.8 * second.distance}
    if len(partners) < _MIN_FEATURES:
        return None
    source = np.array([after_points[index].pt for index in partners.values()])
    target = np.array([before_points[index].pt for index in partners])
    matrix, inliers = cv2.estimateAffinePartial2D(source, target, ransacReprojThreshold=max(before.shape) / 150)
    if matrix is None or inliers.sum() < _MIN_FEATURES or not 0.05 < np.hypot(*matrix[0, :2]) < 20:
        return None
    return np.vstack([matrix, [0, 0, 1]])


def _detail(grey: np.ndarray) -> np.ndarray:
    """Band-passed and of even contrast, as uint8, so that no change of tone misleads the tracker."""
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 0.8)
    band = smooth - cv2.GaussianBlur(smooth, (0, 0), 2.5)
    contrast = np.sqrt(cv2.GaussianBlur(band * band, (0, 0), 4) + 4)
    return np.clip(128.5 + 45 * band / contrast, 0, 255).astype(np.uint8)


def _patches(image: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """One row of zero mean and unit length for each centre."""
    down, across = np.indices((_PATCH, _PATCH), np.float32).reshape(2, 1, -1) - _PATCH // 2
    x, y = centres[:, :1] + across, centres[:, 1:] + down
    patches = cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).astype(np.float32)
    patches -= patches.mean(axis=1, keepdims=True)
    return patches / (np.linalg.norm(patches, axis=1, keepdims=True) + 1e-6)
