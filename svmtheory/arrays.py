"""The kinds of array that the library passes around, and what dense and sparse rows have alike."""

import zlib
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Vector: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Labels: TypeAlias = NDArray[Any]
#: What a kernel compares: the rows of a dense or CSR matrix, or a flat array of strings. A sparse
#: matrix has no len(), so count points with ``shape[0]``.
Points: TypeAlias = Any


def squared_norms(A: Points) -> Vector:
    """Return ‖a‖² for each row a of A.

    >>> squared_norms(np.array([[3.0, 4.0]]))
    array([25.])
    """
    return (
        np.ravel(A.multiply(A).sum(axis=1)) if sparse.issparse(A) else np.einsum("ij,ij->i", A, A)
    )


def typical_point(points: Points) -> Points:
    """Return an origin among the points, from which their distances lose no digits to rounding.

    It is a median, which one wild value cannot move. For sparse points it is a sparse row, with
    only the columns that they all store: no other can lie far from zero beside its spread.

    >>> typical_point(np.array([[1.0], [1e30], [2.0]]))
    array([2.])
    """
    n, d = points.shape
    sample = points[:: 1 + n // 32]
    if not sparse.issparse(points):
        return np.sort(sample, axis=0)[(len(sample) - 1) // 2] if n else np.zeros(d)
    columns, counts = np.unique(sample.indices, return_counts=True)
    full = columns[counts == sample.shape[0]]
    values = typical_point(sample[:, full].toarray()) if len(full) else []
    return sparse.csr_array((values, full, [0, len(full)]), shape=(1, d))


def relative_to(points: Points, origin: Points) -> Points:
    """Return the points less a `typical_point`, in the same form, dense or sparse, as it has."""
    if not sparse.issparse(origin):
        dense = points.toarray() if sparse.issparse(points) else points
        return np.subtract(dense, origin, dtype=np.float64)
    points = sparse.csr_array(points)
    return points - origin[np.zeros(points.shape[0], np.intp)] if origin.nnz else points


def fingerprints(points: Points) -> Vector:
    """Return a number for each point, which equal points share and others almost never do.

    >>> first, second, third = fingerprints(np.array([[1.0, 2.0], [2.0, 1.0], [1.0, 2.0]]))
    >>> bool(first == third != second)
    True
    """
    if points.dtype == object:
        return np.array([zlib.crc32(text.encode(errors="replace")) for text in points], float)
    direction = np.random.default_rng(0).uniform(1, 2, points.shape[1])
    # BLAS would round a row differently according to its place in the matrix.
    return points @ direction if sparse.issparse(points) else (points * direction).sum(axis=1)


def distinct_rows(points: Points) -> tuple[Indices, Indices]:
    """Return where each distinct point first occurs, and which of those each point is a copy of.

    >>> distinct_rows(np.array([[5.0], [1.0], [5.0]]))
    (array([0, 1]), array([0, 1, 0]))
    """
    _, first, copy_of = np.unique(fingerprints(points), return_index=True, return_inverse=True)
    order = np.argsort(first)
    return first[order], np.argsort(order)[copy_of]
