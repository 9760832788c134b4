"""The factor c(x) that magnifies an RBF kernel around the support vectors of a first fit."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from svmtheory.arrays import Indices, Matrix, Vector, distinct_rows
from svmtheory.kernels import RBF, Conformal
from svmtheory.models.fitting import Fit
from svmtheory.solvers.ball import enclosing_ball
from svmtheory.solvers.gram import Gram, KernelGram
from svmtheory.validation import require_between, require_choice, require_cost, require_positive

LEAST_FACTOR = 0.01  # With no floor c can vanish, and no finite C would make up for that.


@dataclass(frozen=True, eq=False)
class ConformalFactor:
    """c(x) = floor + (1 − floor) c₀(x)/peak, where c₀(x) = Σₛ exp(−‖x − xₛ‖²/2τ²).

    The xₛ are the rows of `centres`. ``Conformal(kernel, factor)`` is the kernel c(x)c(x′)k(x, x′).

    Examples
    --------
    >>> factor = ConformalFactor(np.array([[0.0]]), tau=1.0, floor=0.1)
    >>> factor(np.array([[0.0], [1.0], [50.0]])).round(3)
    array([1.   , 0.646, 0.1  ])
    """

    centres: Matrix
    tau: float
    floor: float = 0.0
    peak: float = 1.0

    def __call__(self, X: Matrix) -> Vector:
        """Return c at each row of X."""
        bumps = RBF.of_width(self.tau).expand(X, self.centres, np.ones(self.centres.shape[0]))
        return self.floor + (1 - self.floor) * bumps / self.peak


def fit_twice(
    model: Any,
    fit: Callable[[Gram, float], Fit],
    gram: Gram,
    target: np.ndarray,
    typical: Callable[[Vector], float] = np.min,
) -> Fit:
    """Call ``fit(gram, C)``, magnify around its support vectors in `target`, and call it again.

    `model` has the parameters of `ConformalSVC`, and `target` is a mask of the rows. With
    C_refit="auto", the second C makes up for the `typical` c² of those rows.
    """
    base, X = gram.kernel, gram.points
    assert isinstance(base, RBF)
    support = np.sort(fit(gram, model.C).function.support)
    support = support[target[support]]
    support = support[distinct_rows(X[support])[0]]  # The solver may split β between copies.
    shape = {"width": model.width, "quantile": model.quantile, "floor": model.floor}
    factor = conformal_factor(base, X, support, **shape)
    C = model.C if model.C_refit is None else model.C_refit
    if C == "auto":
        # Multiplying the kernel by c² is the same as multiplying C by c², and c ≤ 1.
        C = model.C / max(float(typical(factor(X)[target] ** 2)), LEAST_FACTOR**2)
    return fit(KernelGram(Conformal(base, factor), X), C).adding(factor_=factor, C_refit_=C)


def check_refit_parameters(model: Any) -> None:
    """Raise an error that names a bad parameter of `fit_twice`."""
    if model.C_refit is None or isinstance(model.C_refit, str):
        require_choice(["auto", None], C_refit=model.C_refit)
    else:
        require_cost(C_refit=model.C_refit)
    check_factor_parameters(model.width, model.quantile, model.floor)


def check_factor_parameters(width: float, quantile: float, floor: float) -> None:
    """Raise an error that names a bad parameter of `conformal_factor`.

    Examples
    --------
    >>> check_factor_parameters(width=2, quantile=80, floor=0.1)
    Traceback (most recent call last):
    ValueError: quantile must be a finite number in [0, 1]; got 80.
    """
    require_positive(width=width)
    require_between(0, 1, quantile=quantile, floor=floor)


def conformal_factor(
    kernel: RBF,
    X: Matrix,
    support: Indices,
    *,
    width: float = 2.0,
    quantile: float = 0.8,
    floor: float = 0.1,
) -> ConformalFactor:
    """Return a factor with bumps on ``X[support]``, whose largest value on X is 1.

    Parameters
    ----------
    kernel : RBF
        The kernel of the first fit, of width σ.
    X : ndarray of shape (n_samples, n_features)
        All the training points.
    support : ndarray of shape (n_candidates,)
        The rows to magnify around: some or all of the first fit's support vectors.
    width, quantile, floor
        As in `ConformalSVC`.

    Examples
    --------
    >>> X = np.array([[0.0], [1.0], [2.0], [3.0]])
    >>> factor = conformal_factor(RBF(0.1), X, np.array([1, 3]), quantile=0.5)
    >>> factor.centres  # Row 3 is on the sphere of the enclosing ball, and row 1 is inside.
    array([[1.]])
    >>> factor(X).round(3)
    array([0.978, 1.   , 0.978, 0.914])
    """
    check_factor_parameters(width, quantile, floor)
    if not len(support):
        raise ValueError("A conformal factor needs at least one support vector to magnify around.")
    if quantile < 1:
        distances = enclosing_ball(kernel, X).squared_distances[support]
        # Points on the sphere tie up to rounding, and must stay or go together.
        support = support[distances <= np.quantile(distances, quantile) + 1e-6 * distances.max()]
    centres, tau = X[support], width * kernel.sigma
    peak = float(ConformalFactor(centres, tau)(X).max())
    return ConformalFactor(centres, tau, floor, peak)
