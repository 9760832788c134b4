"""A start from single precision, which does most of a large Gaussian fit at under half the cost.

Nothing that it finds is trusted. The certificate is computed in double precision, except for
variables that are shown, with a bound on the rounding, to add nothing to the gap.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from svmtheory.arrays import (
    Indices,
    Matrix,
    Points,
    Vector,
    relative_to,
    squared_norms,
    typical_point,
)
from svmtheory.kernels.gaussian import RBF, SingleRBF
from svmtheory.solvers.gram import CachedGram, Gram, KernelGram
from svmtheory.solvers.problem import QuadraticProgram
from svmtheory.solvers.smo import SMO

FEWEST_VARIABLES = 1000
SHORT_ROWS = 2500  # With more, the memory for whole rows costs more time than they save.


class _WholeRows(CachedGram):
    """It keeps the whole rows of each block. In a small problem most of them will be needed."""

    def block(self, rows: Indices, columns: Indices) -> Matrix:
        self._keep(rows)
        return super().block(rows, columns)


def _single_gram(kernel: SingleRBF, X: Points) -> Gram:
    if (n := X.shape[0]) <= SHORT_ROWS:
        return _WholeRows(kernel, X, n * n, keeps_all=True)
    return KernelGram(kernel, X).cached(keeps_all=False)


def suits_single_precision(problem: QuadraticProgram, tol: float) -> bool:
    """Whether the problem is large and Gaussian, and one term's rounding is well within `tol`."""
    gram = problem.gram
    if type(gram) is not KernelGram or type(gram.kernel) is not RBF or len(gram) < FEWEST_VARIABLES:
        return False
    X = gram.points
    exponent = 1 + gram.kernel.gamma * squared_norms(relative_to(X, typical_point(X))).max()
    return bool(2.0**-24 * exponent * (problem.upper - problem.lower).max() < tol)


def rough_start(smo: SMO, beta: Vector, budget: int) -> Vector | None:
    """Improve β in place. Return a gradient that will do for its certificate, if one is cheap."""
    problem, X, kernel = smo.problem, smo.problem.gram.points, smo.problem.gram.kernel
    assert isinstance(kernel, RBF)
    gram = _single_gram(SingleRBF(kernel.gamma), X)
    rough = SMO(replace(problem, gram=gram), 0.8 * smo.tol, every=None, checks_drift=False)
    bias = rough.run(beta, budget).bias
    smo.steps = rough.steps
    gram.forget()
    if sparse.issparse(X):
        return None
    support = np.flatnonzero(beta)
    # A variable at a bound of zero adds nothing while its residual presses it against that bound.
    side = (problem.lower == 0) * 1.0 - (problem.upper == 0)
    error = kernel.rough_error(X, X[support], beta[support])
    pressure = side * problem.residual(rough.gradient, bias)
    idle = (beta == 0) & (pressure > 1.1 * error + 2 * smo.tol)
    if idle.mean() < 0.25:
        return None
    gradient = problem.linear.astype(np.float64)
    for rows, precision in [(~idle, kernel), (idle, SingleRBF(kernel.gamma))]:
        gradient[rows] += precision.expand(X[rows], X[support], beta[support])
    residual = problem.residual(gradient, problem.bias(beta, gradient))
    return gradient if (side * residual > error)[idle].all() else None
