"""The SVM with a rounded hinge, trained in the primal by Newton's method."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from svmtheory.models.base import KernelLike
from svmtheory.models.fitting import Fit, TrainingSet, larger_classifiers
from svmtheory.models.pairwise import PairwiseClassifier
from svmtheory.models.svc import soft_margin_dual
from svmtheory.solvers.dual import solve_dual
from svmtheory.solvers.expansion import Expansion
from svmtheory.solvers.gram import Gram
from svmtheory.solvers.newton import (
    MAX_ITER,
    Iterate,
    PrimalProblem,
    certify_primal,
    dual_point,
    solve_primal,
)
from svmtheory.solvers.primal_spaces import FeatureSpace, KernelSpace
from svmtheory.validation import require_positive, require_size

MAX_KERNEL_ROWS = 10_000


def require_newton_room(method: str, gram: Gram, n_rows: int) -> None:
    """Refuse too many rows for Newton's method on a kernel matrix."""
    if gram.features is None:
        instead = f'use {larger_classifiers(gram)}, or kernel="linear" on dense features'
        require_size(n_rows, MAX_KERNEL_ROWS, method=method, instead=instead, matrices=2)


def huber_primal(
    pair: TrainingSet, C: float, h: float
) -> tuple[PrimalProblem, Callable[[PrimalProblem, Iterate], Expansion]]:
    """State the problem, with a way back from its optimum, or a tilted one's, to a function."""
    gram, costs = pair.gram, pair.costs(C)
    if gram.features is None:

        def from_coefficients(problem: PrimalProblem, f: Iterate) -> Expansion:
            # A last step just short of 1 leaves a trace of the coefficients that it cancels.
            idle = problem.coefficients(problem.margins(f)) == 0
            trace = idle & (np.abs(f.w) < 1e-12 * np.abs(f.w).max())
            return gram.expansion(np.where(trace, 0.0, f.w), f.bias)

        return PrimalProblem(KernelSpace(gram), pair.y, costs, h), from_coefficients
    F, expansion = gram.coordinates()
    origin = F.mean(axis=0)

    def from_coordinates(problem: PrimalProblem, f: Iterate) -> Expansion:
        line = expansion(f.w, f.bias - origin @ f.w)
        return gram.expansion(dual_point(problem, f), line.bias, line.w)

    return PrimalProblem(FeatureSpace(F - origin), pair.y, costs, h), from_coordinates


def rounded_hard_margin(pair: TrainingSet, h: float, tol: float) -> Fit:
    """Fit with C = ∞. The loss vanishes from z = 1 + h on, so it is the hard margin times 1 + h."""
    dual = soft_margin_dual(pair.gram, pair.y, pair.costs(np.inf))
    solution = solve_dual(replace(dual, linear=(1 + h) * dual.linear), tol=tol)
    f = pair.gram.expansion(solution.beta, solution.bias, solution.weights)
    history = np.array([solution.certificate.primal])
    return Fit.of_dual(f, solution, objective_history_=history, n_iter_=0)


class PrimalSVC(PairwiseClassifier):
    """Huber-hinge SVM: minimise ½‖w‖² + C Σ huber_hinge(yᵢf(xᵢ)) by Newton's method.

    The loss is the hinge with its kink rounded over 1 − h ≤ z ≤ 1 + h. As h shrinks, the fit
    tends to that of `SVC`. The linear kernel takes any number of rows, scaled or not; the others
    take up to 10,000 for each pair of classes.

    Parameters
    ----------
    C, kernel, gamma, degree, coef0, class_weight
        As in `SVC`.
    h : float, default=0.5
        The half-width of the quadratic zone.
    tol : float, default=1e-3
        The largest relative duality gap that passes without a warning. Newton's method does not
        stop there, because a step or two more lands on the exact optimum.
    max_iter : int, default=1000
        The most Newton steps for each pair of classes.

    Attributes
    ----------
    classes_, support_, support_vectors_, dual_coef_, coef_, intercept_, kernel_
        As in `SVC`. The support vectors are the points with z < 1 + h.
    objective_, duality_gap_, n_iter_
        As in `SVC`, for this objective; `n_iter_` counts Newton steps.
    objective_history_ : ndarray of shape (n_iter_ + 1,)
        The objective at the start and after each step. The start is f = 0 or, on over 1,000
        rows, the fit to a third of them.
    step_lengths_ : ndarray of shape (n_iter_,)
        The share of each Newton step that the line search took.
    estimators_ : list of PrimalSVC
        With over two classes, the model of each pair, which holds its history.

    Examples
    --------
    >>> from svmtheory import PrimalSVC
    >>> model = PrimalSVC(kernel="linear").fit([[-1], [1]], ["no", "yes"])
    >>> model.coef_.round(3), round(model.objective_, 3)
    (array([[1.]]), 0.75)
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        h: float = 0.5,
        kernel: KernelLike = "rbf",
        gamma: float | str = "variance",
        degree: int = 3,
        coef0: float = 0.0,
        class_weight: dict[Any, float] | str | None = None,
        tol: float = 1e-3,
        max_iter: int = MAX_ITER,
    ) -> None:
        self.C = C
        self.h = h
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_positive(h=self.h)

    def _require_room(self, gram: Gram, n_rows: int) -> None:
        require_newton_room("PrimalSVC with a kernel", gram, n_rows)

    def _fit_pair(self, pair: TrainingSet) -> Fit:
        if np.isinf(self.C):
            return rounded_hard_margin(pair, self.h, self.tol)
        problem, expansion = huber_primal(pair, self.C, self.h)
        run = solve_primal(problem, max_iter=self.max_iter)
        certificate = certify_primal(problem, run.solution)
        attributes = {
            "objective_": certificate.primal,
            "duality_gap_": certificate.gap,
            "objective_history_": np.array(run.objectives),
            "step_lengths_": np.array(run.step_lengths),
            "n_iter_": len(run.step_lengths),
        }
        return Fit(expansion(problem, run.solution), attributes)
