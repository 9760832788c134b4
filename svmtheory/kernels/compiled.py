"""The kernels' inner loops, compiled by numba. `plain.py` has each one in NumPy."""

import math
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from svmtheory.arrays import Matrix, Vector
from svmtheory.jit import by_precision, compiled, inlined
from svmtheory.kernels.lanes import as_exponent, load, store, zero_lanes
from svmtheory.kernels.plain import LANE_BYTES, Rows

# Taylor's series for exp(r) on |r| ≤ ½ ln 2, less the Chebyshev terms that are below rounding.
_TAYLOR = Polynomial([1 / math.factorial(power) for power in range(16)])
_CHEBYSHEV = _TAYLOR.convert(kind=Chebyshev, domain=[-0.347, 0.347])
SERIES = (*map(float, _CHEBYSHEV.cutdeg(10).convert(kind=Polynomial).coef[:0:-1]), 1.0)
SINGLE_SERIES = tuple(map(np.float32, _CHEBYSHEV.cutdeg(5).convert(kind=Polynomial).coef[::-1]))
STREAMS = 32  # Writing to more rows at once is slower.


def _double_exp(x: Any) -> Any:
    """Return exp(x) for x ≤ 0, as 2ᵏ exp(r) for a whole k and |r| ≤ ½ ln 2."""
    # Below −300 nothing is lost, and underflow is many times slower than arithmetic.
    value = max(min(x, 0.0), -300.0)
    # Adding 1.5·2⁵² rounds to a whole number, and leaves it in the last bits.
    shifted = value * (1 / math.log(2)) + (1.5 * 2.0**52 + 1023)
    k = shifted - (1.5 * 2.0**52 + 1023)
    r = value - k * 0.6931471803691238 - k * 1.9082149292705877e-10  # ln 2, in two parts
    series = r * SERIES[0] + SERIES[1]
    for coefficient in SERIES[2:]:
        series = series * r + coefficient
    return series * as_exponent(shifted)


def _single_exp(x: Any) -> Any:
    """Do the same in single precision, to within 10⁻⁶."""
    value, magic = max(min(x, np.float32(0)), np.float32(-40)), np.float32(1.5 * 2**23 + 127)
    shifted = value * np.float32(1 / math.log(2)) + magic
    r = value - (shifted - magic) * np.float32(math.log(2))
    series = r * SINGLE_SERIES[0] + SINGLE_SERIES[1]
    for coefficient in SINGLE_SERIES[2:]:
        series = series * r + coefficient
    return series * as_exponent(shifted)


_exp = by_precision(_single_exp, _double_exp)


@compiled
def exp_of_negative(x: Vector) -> None:
    """Replace each x with exp(x), for x from −300 to 0, or from −40 in single precision."""
    for t in range(len(x)):
        x[t] = _exp(x[t])


@compiled
def in_panels(points: Matrix) -> Matrix:
    """Return the points in groups that fill the lanes, each transposed, and padded with zeros."""
    (n, width), count = points.shape, LANE_BYTES // points.itemsize
    panels = np.zeros((-(-n // count), width, count), points.dtype)
    for p in range(len(panels)):
        for k in range(width):
            for t in range(min(count, n - p * count)):
                panels[p, k, t] = points[np.uintp(p * count + t), k]
    return panels


@compiled
def nonzeros(matrix: Matrix) -> Rows:
    """Return a dense matrix as a CSR one. A one-hot table has few terms, however wide it is."""
    values, columns = np.empty(matrix.size, matrix.dtype), np.empty(matrix.size, np.int32)
    starts, end = np.zeros(len(matrix) + 1, np.intp), 0
    for i in range(len(matrix)):
        for k in range(matrix.shape[1]):
            values[np.uintp(end)], columns[np.uintp(end)] = matrix[i, k], k
            end += matrix[i, k] != 0
        starts[i + 1] = end
    return values[:end], columns[:end], starts


@compiled
def exp_of_products(rows: Rows, panels: Matrix, out: Matrix) -> None:
    """Write exp(rows·pointsᵀ) to a contiguous `out`, given the points `in_panels`."""
    n, count = out.shape[1], panels.shape[2]
    assert len(out) < len(rows[2])
    assert 0 <= len(panels) * count - n < count
    for first in range(0, len(out), STREAMS):
        for p in range(len(panels)):
            for i in range(first, min(first + STREAMS, len(out))):
                store(out, i * n + p * count, (i + 1) * n, _exp(_products(rows, i, panels, p)))


@compiled
def sum_of_exps(rows: Rows, panels: Matrix, factors: Vector) -> Vector:
    """Return factors @ exp(rows·pointsᵀ), for the points `in_panels` and then their padding."""
    assert len(factors) + 1 == len(rows[2])
    count = panels.shape[2]
    sums = np.empty(len(panels) * count, panels.dtype)
    for p in range(len(panels)):
        total = zero_lanes(sums)
        for i in range(len(factors)):
            total = total + _exp(_products(rows, i, panels, p)) * factors[i]
        store(sums, p * count, len(sums), total)
    return sums


@inlined
def _products(rows: Rows, i: int, panels: Matrix, p: int) -> Any:
    """Return the inner products of row i with the points of panel p, as lanes."""
    (values, columns, starts), (_, width, count) = rows, panels.shape
    total = zero_lanes(panels)
    for q in range(np.uintp(starts[i]), np.uintp(starts[i + 1])):
        total = total + load(panels, (p * width + columns[q]) * count) * values[q]
    return total


@compiled
def sparse_product(left: Rows, right: Rows, out: Matrix) -> None:
    """Write the product of two CSR matrices into a dense one."""
    (a, a_columns, a_starts), (b, b_columns, b_starts) = left, right
    out[:] = 0
    for i in range(len(out)):
        for p in range(a_starts[i], a_starts[i + 1]):
            for q in range(b_starts[a_columns[p]], b_starts[a_columns[p] + 1]):
                out[i, np.uintp(b_columns[q])] += a[p] * b[q]
