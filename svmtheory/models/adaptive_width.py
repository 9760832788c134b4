"""The default γ of the one-class models: the narrowest kernel that does not memorise its rows.

Leaving out a row that is not a support vector changes nothing, so it is still accepted. Hence the
share of new normal rows that are flagged is, on average, at most the share of support vectors.
"""

from bisect import bisect_left
from functools import cache
from typing import NamedTuple

import numpy as np

from svmtheory.arrays import Points, Vector, fingerprints
from svmtheory.kernels import RBF, Linear
from svmtheory.kernels.scale import gamma_by_rule
from svmtheory.solvers.ball import ball_problem, squared_distances
from svmtheory.solvers.dual import solve_dual
from svmtheory.solvers.gram import KernelGram

#: The candidates, as multiples of the "variance" rule, from narrow to wide.
MULTIPLES = 2.0 ** np.arange(2, -6.1, -0.5)
#: The share of support vectors that is allowed, as a multiple of ν. It is never below ν.
SUPPORT_ALLOWED = 1.7
PROBES, FOLDS = 400, 5


class Width(NamedTuple):
    """A γ, and how much to add to the squared radius of the ball that is fitted with it."""

    gamma: float
    allowance: float


def has_gaps(rows: Points, shares: Vector, kernel: RBF) -> bool:
    """Whether over an eighth of the pairs of rows have little density halfway between them.

    Little is under 70% of that of either row. No pair has, if the density is log-concave.

    Examples
    --------
    >>> blob, shares = np.random.default_rng(0).normal(size=(100, 2)), np.full(100, 0.01)
    >>> has_gaps(blob, shares, RBF(0.5)), has_gaps(blob + 5 * np.sign(blob), shares, RBF(0.5))
    (False, True)
    """
    first, second, sample = np.random.default_rng(0).choice(len(shares), (3, PROBES), p=shares)
    # A row would see its own bump, which the midpoint does not.
    others = (sample != first[:, None]) & (sample != second[:, None])
    ends, middle = (rows[first], rows[second]), (rows[first] + rows[second]) / 2
    *at_ends, between = ((kernel.block(A, rows[sample]) * others).sum(1) for A in (*ends, middle))
    return bool(np.mean(between < 0.7 * np.minimum(*at_ends)) > 1 / 8)


def _inner_shares(rows: Points, shares: Vector, nu: float) -> Vector:
    """Return the shares without the ν, or half, that is farthest out and may be outliers."""
    gram, _ = KernelGram(Linear(), rows).centred()
    distances = squared_distances(gram, shares)
    limit = _quantile(distances, max(1 - nu, 0.5), shares)
    inner = shares * (distances <= limit)
    return inner / inner.sum()


def adaptive_width(X: Points, sample_weight: Vector, nu: float, without_gaps: float = 1.0) -> Width:
    """Return the largest candidate γ at which at most 1.7ν of the rows are support vectors.

    Data with gaps or holes get at least twice the "variance" rule's γ. Others get at most
    `without_gaps` times it: a narrow kernel ranks the points inside less well, and takes a tight
    cluster of outliers for a part of the data. If even the widest candidate needs more support
    vectors, as with few rows or with categories, the ball gets an allowance: enough to hold all but
    1.7ν of the held-out rows.

    Examples
    --------
    For a hundred rows in ten dimensions it is well below the 0.1 of the "variance" rule.

    >>> X = np.random.default_rng(0).normal(size=(100, 10))
    >>> adaptive_width(X, np.ones(100), nu=0.1).gamma < 0.05
    True
    """
    gammas = gamma_by_rule("variance", X, sample_weight) * MULTIPLES
    X, sample_weight = X[sample_weight > 0], sample_weight[sample_weight > 0]
    # Copies of a row stand or fall together, however the solver divides their multiplier.
    _, first, copy_of = np.unique(fingerprints(X), return_index=True, return_inverse=True)
    rows, copies = X[first], np.bincount(copy_of, sample_weight)
    shares = copies / copies.sum()
    inner = _inner_shares(rows, shares, nu)
    if has_gaps(rows, inner, RBF(8 * gamma_by_rule("variance", rows, inner))):
        gammas = gammas[MULTIPLES >= 2]  # A wider kernel fills in a ring.
    else:
        gammas = gammas[without_gaps >= MULTIPLES]

    @cache
    def support(gamma: float) -> float:
        return float(shares @ (_multipliers(RBF(gamma), rows, shares, nu) > 0))

    wanted = SUPPORT_ALLOWED * nu + 1e-9
    allowed = max(wanted, support(gammas[-1]))
    # The support grows with γ, apart from small wobbles, so bisection finds where it crosses.
    gamma = float(gammas[bisect_left(gammas[:-1], True, key=lambda g: support(g) <= allowed)])
    if support(gamma) <= wanted or len(shares) == 1:
        return Width(gamma, 0.0)
    # A row that is repeated more than most is not left out by leaving out one copy.
    slack = _held_out_slack(RBF(gamma), rows, shares, nu) * (copies < 2 * np.median(copies))
    return Width(gamma, max(_quantile(slack, 1 - wanted, shares), 0.0))


def _multipliers(kernel: RBF, rows: Points, shares: Vector, nu: float) -> Vector:
    caps = shares / (nu * shares.sum())
    problem = ball_problem(KernelGram(kernel, rows), caps)
    return solve_dual(problem, tol=1e-5).beta


def _held_out_slack(kernel: RBF, rows: Points, shares: Vector, nu: float) -> Vector:
    """Return how far each row lies outside the ball of the other folds, in squared distance."""
    fold, slack = np.random.default_rng(0).permutation(len(shares)) % FOLDS, np.empty(len(shares))
    for k in np.unique(fold):
        beta = _multipliers(kernel, rows, shares * (fold != k), nu)
        distances = squared_distances(KernelGram(kernel, rows), beta)
        slack[fold == k] = distances[fold == k] - distances[beta > 0].min()
    return slack


def _quantile(values: Vector, level: float, shares: Vector) -> float:
    return float(np.quantile(values, level, weights=shares, method="inverted_cdf"))
