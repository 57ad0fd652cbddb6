"""A flow as a cubic B-spline surface, and least squares over its control points."""

import math
from functools import lru_cache

import numpy as np
from scipy import linalg, sparse
from scipy.interpolate import BSpline

REACH = 3  # Control points further apart than this share no pixel.


class _Axis:
    """One axis's basis functions at each pixel, with the products of neighbours that least squares needs."""

    def __init__(self, pixels: int, cells: int) -> None:
        basis = _basis(pixels, cells).T.astype(np.float32)
        count, padded = len(basis), np.pad(basis, ((REACH, REACH), (0, 0)))
        self.to_pixels, self.to_controls = sparse.csr_array(basis.T), sparse.csr_array(basis)
        self.products = sparse.vstack([self.to_controls * padded[k : k + count] for k in range(2 * REACH + 1)], "csr")
        self.products.eliminate_zeros()
        self.onward_products = self.products[REACH * count :]


_axis = lru_cache(maxsize=32)(_Axis)


class Spline:
    """Control points about `spacing` pixels apart over an image of `shape`. Controls are (2, rows, columns).

    The surface's value and slope at a point are the paper's local translation and affine matrix there.
    """

    def __init__(self, shape: tuple[int, ...], spacing: float) -> None:
        self.shape = shape
        self.cells = max(1, round(shape[0] / spacing)), max(1, round(shape[1] / spacing))
        self.spacing = math.sqrt(shape[0] * shape[1] / (self.cells[0] * self.cells[1]))
        self.grid = self.cells[0] + 3, self.cells[1] + 3
        self._down, self._across = _axis(shape[0], self.cells[0]), _axis(shape[1], self.cells[1])

    def flow(self, controls: np.ndarray) -> np.ndarray:
        """The (H, W, 2) displacement of each pixel."""
        rows = (self._across.to_pixels @ controls.T.reshape(self.grid[1], -1)).reshape(-1, self.grid[0], 2)
        return (self._down.to_pixels @ rows.swapaxes(0, 1).reshape(self.grid[0], -1)).reshape(*self.shape, 2)

    def project(self, values: np.ndarray) -> np.ndarray:
        """Bᵀ · values, where B maps the controls of one component to pixels."""
        return (self._across.to_controls @ (self._down.to_controls @ values).T).T

    def gram(self, weights: np.ndarray) -> np.ndarray:
        """Bᵀ · diag(weights) · B, indexed by [rows onward, row, columns onward + REACH, column]."""
        products = (self._across.products @ (self._down.onward_products @ weights).T).T
        return products.reshape(REACH + 1, self.grid[0], 2 * REACH + 1, self.grid[1])

    def inherit(self, coarse: "Spline", controls: np.ndarray) -> np.ndarray:
        """Our controls for the flow that `controls` describe on another level of the pyramid."""
        down, across = (_transfer(old, new) for old, new in zip(coarse.cells, self.cells, strict=True))
        zoom = np.divide(self.shape, coarse.shape)[::-1, None, None]
        return (zoom * (down @ controls @ across.T)).astype(np.float32)


def solve(xx: np.ndarray, xy: np.ndarray, yy: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Solve normal equations, given as the `Spline.gram` of each pair of components, by banded Cholesky."""
    _, rows, _, columns = xx.shape
    band = np.zeros((rows, columns, 2, 2 * REACH * (columns + 1) + 2))
    for down in range(REACH + 1):
        for across in range(-REACH if down else 0, REACH + 1):
            offset, entry = 2 * (down * columns + across), np.s_[down, :, across + REACH]
            band[:, :, 0, offset] += xx[entry]
            band[:, :, 1, offset] += yy[entry]
            band[:, :, 0, offset + 1] += xy[entry]
            if offset:
                band[:, :, 1, offset - 1] += xy[entry]
    stacked = band.reshape(2 * rows * columns, -1).T
    step = linalg.solveh_banded(
        stacked, right.transpose(1, 2, 0).ravel(), lower=True, overwrite_ab=True, check_finite=False
    )
    return step.reshape(rows, columns, 2).transpose(2, 0, 1).astype(np.float32)


def _basis(samples: int, cells: int) -> np.ndarray:
    positions = (np.arange(samples) + 0.5) * cells / samples
    return BSpline.design_matrix(positions, np.arange(-3.0, cells + 4), 3).toarray()


@lru_cache(maxsize=32)
def _transfer(old: int, new: int) -> np.ndarray:
    samples = 4 * (max(old, new) + 1)
    basis = _basis(samples, new)
    return np.linalg.solve(basis.T @ basis, basis.T @ _basis(samples, old))
