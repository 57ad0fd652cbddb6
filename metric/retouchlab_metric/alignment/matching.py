"""Corresponding points in two grey thumbnails."""

from dataclasses import dataclass

import cv2
import numpy as np

from retouchlab_metric.alignment.grids import move_along, resize_flow

_PATCH = 15
_ROUGH_SIDE = 256
_MIN_CORRELATION = 0.8
_MIN_FEATURES = 5
_CHANGED = 150  # A squared difference of `_detail` that compression does not reach.


@dataclass(frozen=True, eq=False)
class Matches:
    """(N, 2) corners of one thumbnail, where they were tracked to in the other, and whether the detail there agrees."""

    after: np.ndarray
    before: np.ndarray
    matched: np.ndarray

    @property
    def share(self) -> float:
        """The share of corners that match, counting a handful of corners as too few to tell."""
        return float(self.matched.sum() / max(len(self.matched), 20))

    def clustered(self) -> int:
        """How many corners match along with nearly all their neighbours. Chance matches are scattered."""
        points = self.after @ [1, 1j]
        neighbours = np.argsort(abs(points[self.matched, None] - points), axis=1)[:, :10]
        return int((self.matched[neighbours].sum(axis=1) >= 9).sum())


def track_corners(before: np.ndarray, after: np.ndarray) -> Matches:
    """Follow corners between roughly aligned thumbnails, and compare the fine detail round each."""
    spacing = max(3.0, np.sqrt(after.size) / 40)
    before, after = _detail(before), _detail(after)
    # Where either is blank, as when a backdrop was replaced, there is nothing to compare.
    busy = (
        np.minimum(
            *(cv2.blur(cv2.absdiff(image, np.full_like(image, 128)), (_PATCH, _PATCH)) for image in (before, after))
        )
        > 3
    )
    corners = cv2.goodFeaturesToTrack(
        after, 800, 0.02, spacing, mask=np.pad(busy[4:-4, 4:-4], 4).astype(np.uint8), blockSize=7
    )
    if corners is None:
        return Matches(np.empty((0, 2)), np.empty((0, 2)), np.empty(0, bool))
    corners = corners.reshape(-1, 2)
    tracked, found, _ = cv2.calcOpticalFlowPyrLK(after, before, corners, corners.copy(), winSize=(_PATCH, _PATCH))
    likeness = (_patches(after, corners) * _patches(before, tracked)).sum(axis=1)
    return Matches(corners.astype(float), tracked.astype(float), (found.ravel() > 0) & (likeness > _MIN_CORRELATION))


def follow_corners(before: np.ndarray, after: np.ndarray, subject: np.ndarray | None = None) -> Matches:
    """`track_corners` once the rough flow is undone, for edits that stretch the detail too much to track it."""
    flow = rough_flow(before, after, subject)
    matches = track_corners(move_along(before, flow), after)
    columns, rows = matches.after.astype(int).T
    return Matches(matches.after, matches.before + flow[rows, columns], matches.matched)


def rough_flow(before: np.ndarray, after: np.ndarray, subject: np.ndarray | None = None) -> np.ndarray:
    """A smooth flow between two grey images by dense inverse search, which is coarse but finds large motion.

    If `subject`, a region of `after`, moved as one, the search starts from there.

    Reference: Kroeger, Timofte, Dai and Van Gool, "Fast optical flow using dense inverse search", ECCV 2016.
    """
    small = (cv2.resize(image, (_ROUGH_SIDE,) * 2, interpolation=cv2.INTER_AREA) for image in (after, before))
    source, target = (cv2.convertScaleAbs(image, alpha=1 if image.dtype == np.uint8 else 255) for image in small)
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    shift = np.zeros(2, np.float32) if subject is None else _shift_of(subject, target, source)
    start = np.full((*source.shape, 2), shift)
    flow = search.calc(source, move_along(target, start), np.zeros_like(start)) + start
    return resize_flow(cv2.GaussianBlur(flow, (0, 0), 3), after.shape)


def _shift_of(subject: np.ndarray, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Where in `before` most of the subject's detail lies, or (0, 0) if it lies in no one place."""
    old, new = (_detail(image) - np.float32(128) for image in (before, after))
    new *= cv2.resize(subject.astype(np.uint8), after.shape[::-1], interpolation=cv2.INTER_NEAREST)
    reach = len(after) // 3
    _, best, _, place = cv2.minMaxLoc(cv2.matchTemplate(np.pad(old, reach), new, cv2.TM_CCORR))
    return np.array(place, np.float32) - reach if best > 0.5 * (new**2).sum() else np.zeros(2, np.float32)


def outlines_agree(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether two grey images of one view have the same coarse shapes in the same places."""
    small = (cv2.resize(image, (64, 64), interpolation=cv2.INTER_AREA).astype(np.float32) for image in (before, after))
    one, other = ((image - cv2.blur(image, (5, 5))).ravel() for image in small)
    floor = 0.25 * len(one)  # So that two blank images agree.
    return bool((one @ other + floor) / np.sqrt((one @ one + floor) * (other @ other + floor)) > _MIN_CORRELATION)


def partly_unmoved(after: np.ndarray, fitted: np.ndarray, unmoved: np.ndarray) -> bool:
    """Whether part of a thumbnail plainly matches the `unmoved` before photo, and not the `fitted` one."""
    detail = _detail(after).astype(np.float32)
    by_fit, by_rest = (cv2.blur((detail - _detail(each)) ** 2, (11, 11)) + 30 for each in (fitted, unmoved))
    return bool((by_fit > 5 * by_rest).sum() > 0.03 * (by_rest > 5 * by_fit).sum() + 20)


def changed_places(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Where the detail of two aligned thumbnails differs by much more than it does in most places."""
    difference = cv2.blur((_detail(after).astype(np.float32) - _detail(before)) ** 2, (9, 9))
    bright = cv2.dilate(np.maximum(before, after), np.ones((15, 15))) > 220  # More exposure burns detail out there.
    return (difference > _CHANGED + 10 * np.median(difference)) & ~bright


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
