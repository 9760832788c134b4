"""The matrix exp(rows·pointsᵀ), by whichever is quicker of a compiled loop and BLAS."""

from functools import cache, cached_property
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from svmtheory.arrays import Matrix

TILE_BYTES, TILE_ROWS = 2**18, 256
MANY_VALUES = 50_000  # For fewer, the loops over lanes are not worth compiling.
FEW_TERMS = 40  # BLAS is as quick for rows with more numbers, unless three quarters are zero.


class Exponentials:
    """The values exp(r·p) for some fixed points p, and any rows r for which r·p ≤ 0.

    Examples
    --------
    >>> Exponentials(np.array([[0.0], [-1.0]])).sums(np.ones((3, 1)), np.ones(3)).round(3)
    array([3.   , 1.104])
    """

    def __init__(self, points: Matrix) -> None:
        self.points = points

    @cached_property
    def _panels(self) -> Matrix:
        return loops().in_panels(self.points)

    def _suits_loops(self, rows: Matrix) -> bool:
        if len(rows) * len(self.points) < MANY_VALUES:
            return False
        return rows.shape[1] <= FEW_TERMS or 4 * int(np.count_nonzero(rows)) <= rows.size

    def _nonzeros(self, rows: Matrix) -> Any:
        assert rows.shape[1] == self.points.shape[1]  # The compiled loops check no index.
        return loops().nonzeros(rows)

    def fill(self, rows: Matrix, out: Matrix) -> None:
        """Write the values to a contiguous `out`, with a column for each point."""
        if not self._suits_loops(rows):
            np.matmul(rows, self.points.T, out=out)
            loops().exp_of_negative(out.reshape(-1))
            return
        for j in _tiles(rows):
            loops().exp_of_products(self._nonzeros(rows[j]), self._panels, out[j])

    def sums(self, rows: Matrix, coefficients: Matrix) -> Matrix:
        """Return each point's values @ coefficients. Tiles of rows add up in double precision."""
        coefficients = np.ascontiguousarray(coefficients, rows.dtype)
        result = np.zeros((len(self.points), *coefficients.shape[1:]))
        if coefficients.ndim == 1 and self._suits_loops(rows):
            for j in _tiles(rows):
                sums = loops().sum_of_exps(self._nonzeros(rows[j]), self._panels, coefficients[j])
                result += sums[: len(result)]
            return result
        # Tiles are too small to share out. On a busy machine, threads would mostly wait.
        with _thread_pools().limit(limits=1, user_api="blas"):
            for j in _tiles(rows):
                self._add_by_blas(rows[j], coefficients[j], result)
        return result

    def _add_by_blas(self, rows: Matrix, coefficients: Matrix, result: Matrix) -> None:
        memory = np.empty(TILE_BYTES // rows.itemsize, rows.dtype)  # It stays in the cache.
        columns, height = np.ascontiguousarray(rows.T), len(memory) // len(rows)
        for i in range(0, len(self.points), height):
            points = self.points[i : i + height]
            values = memory[: len(points) * len(rows)]
            tile = np.dot(points, columns, out=values.reshape(len(points), -1))
            loops().exp_of_negative(values)
            result[i : i + height] += np.dot(tile, coefficients)


def _tiles(rows: Matrix) -> list[slice]:
    return [slice(j, j + TILE_ROWS) for j in range(0, len(rows), TILE_ROWS)]


@cache
def loops() -> ModuleType:
    """Return the compiled loops. They load numba, so not before they are needed."""
    return import_module("svmtheory.kernels.compiled")


_thread_pools = cache(ThreadpoolController)
