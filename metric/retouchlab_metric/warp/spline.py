"""A flow as a cubic B-spline surface, and least squares over its control points."""

import math
from functools import lru_cache

import numpy as np
from scipy import linalg, sparse
from scipy.interpolate import BSpline

_REACH = 3  # Control points further apart than this share no pixel.


class _Axis:
    """A banded linear map from one axis's control points, with the products that its normal equations need."""

    def __init__(self, matrix: np.ndarray) -> None:
        count = matrix.shape[1]
        padded = np.pad(matrix.astype(np.float32), ((0, 0), (_REACH, _REACH))).T
        own = padded[_REACH:-_REACH]
        self.matrix, self.transposed = sparse.csr_array(own.T), sparse.csr_array(own)
        self.products = sparse.csr_array(np.concatenate([own * padded[k : k + count] for k in range(2 * _REACH + 1)]))
        self.onward_products = self.products[_REACH * count :]


class Operator:
    """A separable linear map from a grid of control values to a grid of outputs."""

    def __init__(self, down: _Axis, across: _Axis) -> None:
        self._down, self._across = down, across

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return self._down.matrix @ (self._across.matrix @ values.T).T

    def adjoint(self, outputs: np.ndarray) -> np.ndarray:
        """The transposed map."""
        return (self._across.transposed @ (self._down.transposed @ outputs).T).T

    def gram(self, weights: np.ndarray) -> np.ndarray:
        """Aᵀ · diag(weights) · A, indexed by [rows onward, row, columns onward + 3, column]."""
        rows, columns = self._down.matrix.shape[1], self._across.matrix.shape[1]
        products = (self._across.products @ (self._down.onward_products @ weights).T).T
        return products.reshape(_REACH + 1, rows, 2 * _REACH + 1, columns)


class Spline:
    """Control points about `spacing` pixels apart over an image of `shape`. Controls are (2, rows, columns)."""

    def __init__(self, shape: tuple[int, ...], spacing: float) -> None:
        self.shape = shape
        self.cells = max(1, round(shape[0] / spacing)), max(1, round(shape[1] / spacing))
        self.spacing = math.sqrt(shape[0] * shape[1] / (self.cells[0] * self.cells[1]))
        self.controls_shape = 2, self.cells[0] + 3, self.cells[1] + 3
        self.surface = Operator(_basis_axis(shape[0], self.cells[0]), _basis_axis(shape[1], self.cells[1]))

    def flow(self, controls: np.ndarray) -> np.ndarray:
        """The (H, W, 2) displacement of each pixel."""
        return np.stack([self.surface(component) for component in controls], axis=-1)

    def differences(self, down: int, across: int) -> Operator:
        """Finite differences of these orders between control points."""
        return Operator(_difference_axis(self.cells[0] + 3, down), _difference_axis(self.cells[1] + 3, across))

    def inherit(self, coarse: "Spline", controls: np.ndarray) -> np.ndarray:
        """Our controls for the flow that `controls` describe on another level of the pyramid."""
        down, across = (_transfer(old, new) for old, new in zip(coarse.cells, self.cells, strict=True))
        zoom = np.divide(self.shape, coarse.shape)[::-1, None, None]
        return (zoom * (down @ controls @ across.T)).astype(np.float32)


def solve(xx: np.ndarray, xy: np.ndarray, yy: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Solve normal equations, given as the `Operator.gram` of each pair of components, by banded Cholesky."""
    _, rows, _, columns = xx.shape
    band = np.zeros((rows, columns, 2, 2 * _REACH * (columns + 1) + 2))
    for down in range(_REACH + 1):
        for across in range(-_REACH if down else 0, _REACH + 1):
            offset, entry = 2 * (down * columns + across), np.s_[down, :, across + _REACH]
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


@lru_cache(maxsize=64)
def _basis_axis(samples: int, cells: int) -> _Axis:
    return _Axis(_basis(samples, cells))


@lru_cache(maxsize=256)
def _difference_axis(count: int, order: int) -> _Axis:
    return _Axis(np.diff(np.eye(count), order, axis=0))


def _transfer(old: int, new: int) -> np.ndarray:
    samples = 4 * (max(old, new) + 1)
    basis = _basis(samples, new)
    return np.linalg.solve(basis.T @ basis, basis.T @ _basis(samples, old))
