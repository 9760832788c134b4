"""What each loop of `compiled.py` computes, in plain NumPy. The tests hold the two equal."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from svmtheory.arrays import Matrix, Vector

#: The compiled loops work on so many bytes at once: eight registers of AVX2, to hide their latency.
LANE_BYTES = 256
#: The three arrays of a CSR matrix: data, indices and indptr.
Rows = tuple[Vector, NDArray[np.integer], NDArray[np.integer]]


def exp_of_negative(x: Vector) -> None:
    """Replace each x with exp(x), for x from −300 to 0, or from −40 in single precision."""
    x[:] = np.exp(np.clip(x, -40 if x.dtype == np.float32 else -300, 0))


def in_panels(points: Matrix) -> Matrix:
    """Return the points in groups that fill the lanes, each transposed, and padded with zeros."""
    count = LANE_BYTES // points.itemsize
    padded = np.pad(points, [(0, -len(points) % count), (0, 0)])
    return padded.reshape(-1, count, points.shape[1]).transpose(0, 2, 1).copy()


def nonzeros(matrix: Matrix) -> Rows:
    """Return a dense matrix as a CSR one. A one-hot table has few terms, however wide it is."""
    rows = csr_array(matrix)
    return rows.data, rows.indices, rows.indptr


def exp_of_products(rows: Rows, panels: Matrix, out: Matrix) -> None:
    """Write exp(rows·pointsᵀ) to a contiguous `out`, given the points `in_panels`."""
    (values, columns, starts), points = rows, np.hstack(list(panels))[:, : out.shape[1]]
    for i in range(len(out)):
        terms = slice(starts[i], starts[i + 1])
        out[i] = values[terms] @ points[columns[terms]]
    exp_of_negative(out)


def sum_of_exps(rows: Rows, panels: Matrix, factors: Vector) -> Vector:
    """Return factors @ exp(rows·pointsᵀ), for the points `in_panels` and then their padding."""
    values = np.empty((len(factors), panels[:, 0].size), panels.dtype)
    exp_of_products(rows, panels, values)
    return factors @ values


def sparse_product(left: Rows, right: Rows, out: Matrix) -> None:
    """Write the product of two CSR matrices into a dense one."""
    (n, m), d = out.shape, len(right[2]) - 1
    out[:] = (csr_array(left, shape=(n, d)) @ csr_array(right, shape=(d, m))).toarray()
