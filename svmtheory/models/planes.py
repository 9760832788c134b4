"""The mathematics of two planes, one for each class: whitening, units, and which is nearer."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cholesky, lapack, solve_triangular, svd, svdvals
from scipy.sparse.linalg import svds

from svmtheory.arrays import Matrix, Vector, squared_norms

SAMPLE_ROWS, STRIP_ROWS = 500, 1000
#: Woodbury's identity loses as many digits as the condition number of S has.
WOODBURY_CONDITION = 1e9


def whiten(H: Matrix, G: Matrix, ridge: float) -> tuple[Matrix, Matrix]:
    """Return the triangular T with TᵀT = HᵀH + λI, and Z = GT⁻¹.

    In terms of v = Tu, ‖Hu‖² + λ‖u‖² is just ‖v‖², and Gu is Zv.

    Examples
    --------
    >>> T, Z = whiten(np.array([[3.0]]), np.array([[10.0]]), ridge=16)
    >>> abs(T), abs(Z)
    (array([[5.]]), array([[2.]]))
    """
    # QR gives the Cholesky factor without forming HᵀH, whose rounding could swallow the ridge.
    # It takes in H a strip at a time, since a long call of LAPACK would be deaf to Ctrl-C.
    T = np.sqrt(ridge) * np.eye(H.shape[1], order="F")
    for start in range(0, len(H), STRIP_ROWS):
        strip = H[start : start + STRIP_ROWS]
        T = lapack.dtpqrt(0, min(len(T), 32), T, strip, overwrite_a=True)[0]
    return T, solve_triangular(T, G.T, trans="T").T


def suits_woodbury(rows: Matrix, omega: Vector, ridge: float) -> bool:
    """Return whether `woodbury` is quicker than `whiten` on these rows, and accurate too.

    Examples
    --------
    >>> [suits_woodbury(np.eye(4), np.ones(4), ridge) for ridge in (1, 1e-12)]
    [True, False]
    """
    is_wide = 3 * rows.shape[1] > 2 * len(rows)
    return is_wide and bool(omega @ squared_norms(rows) < WOODBURY_CONDITION * ridge)


def woodbury(
    M: Matrix, omega: Vector, own: np.ndarray, other: np.ndarray, ridge: float
) -> tuple[Matrix, Callable[[Vector], Vector]]:
    """Return GS⁻¹Gᵀ for S = HᵀΩH + λI, by factorising a matrix of the own class's size alone.

    M holds the inner products of all the rows, of which `own` marks H and `other` marks G. The
    second result maps α to the coefficient of each row in S⁻¹Gᵀα.

    Examples
    --------
    >>> rows, own = np.array([[3.0], [10.0]]), np.array([True, False])
    >>> Q, coefficients = woodbury(rows @ rows.T, np.ones(2), own, ~own, ridge=16)
    >>> Q.round(9), (coefficients(np.ones(1)) @ rows).round(9)
    (array([[4.]]), array([0.4]))
    """
    root = np.sqrt(omega[own])
    # With √Ω taken into H: LLᵀ = HHᵀ + λI, V = L⁻¹HGᵀ, and λGS⁻¹Gᵀ = GGᵀ − VᵀV
    L = cholesky(root[:, None] * M[np.ix_(own, own)] * root + ridge * np.eye(len(root)), lower=True)
    V = solve_triangular(L, root[:, None] * M[np.ix_(own, other)], lower=True)

    def coefficients(alpha: Vector) -> Vector:
        # λS⁻¹Gᵀα = Gᵀα − HᵀL⁻ᵀVα
        each = np.zeros(len(M))
        each[other], each[own] = alpha, -root * solve_triangular(L.T, V @ alpha)
        return each / ridge

    return (M[np.ix_(other, other)] - V.T @ V) / ridge, coefficients


def longest_direction(Z: Matrix) -> Vector:
    """Return the unit vector v that maximises ‖Zv‖, the top eigenvector of ZᵀZ.

    Examples
    --------
    >>> abs(longest_direction(np.array([[3.0, 4.0]])))
    array([0.6, 0.8])
    """
    if min(Z.shape) <= 100:
        return svd(Z, full_matrices=False)[2][0]
    return svds(Z, k=1, random_state=0)[2][0]  # Lanczos finds one vector far sooner than all.


def natural_unit(features: Matrix, sample_weight: Vector) -> float:
    """Return the features' spread along their fifth principal axis, or the last if they have fewer.

    Unlike the total spread, it is not set by a few columns that are in large units.

    Examples
    --------
    >>> round(natural_unit(np.array([[-9.0, 0], [9, 0], [0, -2], [0, 2]]), np.ones(4)) ** 2, 9)
    2.0
    """
    rows = np.random.default_rng(0).permutation(len(features))[:SAMPLE_ROWS]
    sample, shares = features[rows], sample_weight[rows] / sample_weight[rows].sum()
    spreads = svdvals(np.sqrt(shares)[:, None] * (sample - shares @ sample))
    # Below this, a spread is the rounding error of a Gram matrix.
    spreads = spreads[
        spreads > max(1e-5 * spreads.max(initial=0), 1e-12 * np.abs(sample).max(initial=0))
    ]
    return float(spreads[:5][-1]) if len(spreads) else 1.0


def better_ratio(distances: Matrix, y: Vector, class_weight: Vector) -> float:
    """Return t such that "+1 where d₋ > t·d₊" makes the fewest errors, or 1 unless clearly fewer.

    Clearly means by three standard errors, in a sign test on the rows that change class. Each y is
    the row's sign times its weight.

    Examples
    --------
    >>> distances = np.repeat([[1.0, 0.1], [1.0, 0.4]], 20, axis=0)
    >>> round(better_ratio(distances, np.repeat([1, -1], 20), np.ones(2)), 3)
    5.0
    """
    logs = np.log(np.maximum(distances, 1e-300))
    # Rounded, so that equal points are not parted by their rounding errors.
    ratios, place = np.unique((logs[:, 0] - logs[:, 1]).round(6), return_inverse=True)
    cuts = np.concatenate([ratios[:1] - 1, (ratios[:-1] + ratios[1:]) / 2, ratios[-1:] + 1])
    # Up to a constant, the errors when the rows below each cut are called −1.
    errors = np.append(0, np.cumsum(np.bincount(place, y)))
    below = np.append(0, np.cumsum(np.bincount(place, np.abs(y))))
    # A new row can fall beyond all these, so count one of each class at the wrong end.
    errors[[-1, 0]] -= class_weight
    below[[-1, 0]] += class_weight * np.array([1, -1])
    best, plain = errors.argmin(), np.searchsorted(ratios, 0, side="right")
    is_clear = errors[plain] - errors[best] > 3 * np.sqrt(abs(below[plain] - below[best]))
    return float(np.exp(cuts[best])) if is_clear else 1.0
