"""Matrices whose entries lie in a narrow band about the diagonal, as those of splines do."""

import numpy as np

_BLOCK_WIDTH = 48  # About how many columns a block moves on from the last.


class Banded:
    """A matrix kept as dense blocks of rows, so that products with it run at the full speed of BLAS."""

    def __init__(self, matrix: np.ndarray) -> None:
        self._length, width = matrix.shape
        step = int(np.clip(_BLOCK_WIDTH * self._length / width, 8, 64))
        self._blocks = []
        nonzero = matrix != 0
        for start in range(0, self._length, step):
            rows = slice(start, start + step)
            (used,) = nonzero[rows].any(axis=0).nonzero()
            columns = slice(int(used[0]), int(used[-1]) + 1) if len(used) else slice(0, 1)
            self._blocks.append((rows, columns, matrix[rows, columns].astype(np.float32)))

    def down(self, values: np.ndarray) -> np.ndarray:
        """matrix · values, as float32."""
        result = np.empty((self._length, values.shape[1]), np.float32)
        for rows, columns, block in self._blocks:
            np.matmul(block, values[columns], out=result[rows])
        return result

    def across(self, values: np.ndarray) -> np.ndarray:
        """values · matrixᵀ, as float32."""
        result = np.empty((len(values), self._length), np.float32)
        for rows, columns, block in self._blocks:
            np.matmul(values[:, columns], block.T, out=result[:, rows])
        return result
