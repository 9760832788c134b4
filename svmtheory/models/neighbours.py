"""The neighbour graphs that weight a twin SVM: within a class, and between two."""

import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import gen_batches

from svmtheory.arrays import Indices, Matrix, Vector, relative_to, squared_norms, typical_point

SEARCH_WORK = 5 * 10**9  # A search is deaf to Ctrl-C, so each call compares about so many numbers.


def neighbour_edges(A: Matrix, n_neighbors: int) -> Indices:
    """Join two rows of A if either is among the other's nearest; return each pair i < j once.

    A class with too few points is joined completely.

    Examples
    --------
    >>> neighbour_edges(np.array([[0.0], [1.0], [3.0]]), n_neighbors=1).tolist()
    [[0, 1], [1, 2]]
    """
    if (n := A.shape[0]) == 1:
        return np.empty((0, 2), dtype=np.intp)
    i, found = np.arange(n)[:, None], facing_points(A, A, n_neighbors + 1)
    is_other = found != i
    is_other[is_other.all(axis=1), 0] = False  # Copies of a row can crowd it out of its own list.
    j = found[is_other].reshape(n, -1)
    pair_numbers = np.unique(np.minimum(i, j) * n + np.maximum(i, j))
    return np.column_stack(np.divmod(pair_numbers, n))


def heat_weights(A: Matrix, edges: Indices, heat: float | str = "scale") -> Vector:
    """Return exp(−‖xᵢ − xⱼ‖²/t) for each edge. t is `heat`, or the mean squared edge length.

    Examples
    --------
    >>> heat_weights(np.array([[0.0], [1.0], [3.0]]), np.array([[0, 1], [1, 2]]), 1.0).round(3)
    array([0.368, 0.018])
    """
    squared = squared_norms(A[edges[:, 0]] - A[edges[:, 1]])
    if not squared.any():
        return np.ones(len(edges))
    return np.exp(-squared / (squared.mean() if isinstance(heat, str) else heat))


def degrees(edges: Indices, weights: Vector | None = None) -> Vector:
    """Return the total weight of the edges at each point; with no weights, their number.

    A graph with no edges is a class of one point, which counts once so that it is not ignored.

    Examples
    --------
    >>> degrees(np.array([[0, 1], [1, 2]]))
    array([1., 2., 1.])
    """
    if not len(edges):
        return np.ones(1)
    return np.bincount(
        edges.ravel(), np.repeat(np.ones(len(edges)) if weights is None else weights, 2)
    ).astype(np.float64)


def facing_points(A: Matrix, B: Matrix, n_boundary: int) -> Indices:
    """Return the rows of B nearest to each row of A, shape (len(A), n_boundary).

    These are the edges of the between-class graph, and the rows that occur are B's boundary.

    Examples
    --------
    >>> facing_points(np.array([[0.0], [1.0]]), np.array([[9.0], [2.0], [3.0]]), 2).tolist()
    [[1, 2], [1, 2]]
    """
    # Far from the origin, the search's ‖a‖² − 2a·b + ‖b‖² would cancel to rounding noise.
    origin = typical_point(B)
    A, B = relative_to(A, origin), relative_to(B, origin)
    search = NearestNeighbors(n_neighbors=min(n_boundary, B.shape[0])).fit(B)
    batches = gen_batches(A.shape[0], 1 + SEARCH_WORK // (B.size + 20 * B.shape[0]))
    return np.vstack([search.kneighbors(A[rows], return_distance=False) for rows in batches])
