"""The penalties on the flow's size and on its change from place to place."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from retouchlab_metric.warp.spline import Spline


@dataclass(frozen=True)
class Penalty:
    """A cost on the flow's derivatives of one `order`: 0 is its size, 1 the local affine terms, 2 their gradient.

    The cost is `strength` times their square up to `knee`, and grows only linearly beyond it, so that the flow stays
    calm where nothing was done and can still bend sharply round a reshaped nostril.
    """

    order: int
    strength: float
    knee: float = math.inf
    power: float = 0.5

    def linearise(self, spline: Spline, controls: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The penalty's part of the normal equations about `controls`: its matrix, and its gradient."""
        operators = [spline.differences(down, self.order - down) for down in range(self.order + 1)]
        shares = [math.comb(self.order, down) / spline.spacing ** (2 * self.order) for down in range(self.order + 1)]
        differences = [np.stack([operator(component) for component in controls]) for operator in operators]
        size = controls.shape[2], controls.shape[1]
        energy = np.sum(
            [share * cv2.resize((each**2).sum(axis=0), size) for share, each in zip(shares, differences, strict=True)],
            0,
        )
        easing = (1 + cv2.GaussianBlur(energy, (0, 0), 1).astype(float) / self.knee**2) ** -self.power
        matrices, gradients = [], []
        for operator, share, each in zip(operators, shares, differences, strict=True):
            weights = self.strength * share * spline.spacing**2 * cv2.resize(easing, each.shape[:0:-1])
            matrices.append(operator.gram(weights))
            gradients.append([operator.adjoint(weights * component) for component in each])
        return sum(matrices[1:], matrices[0]), np.sum(gradients, axis=0)
