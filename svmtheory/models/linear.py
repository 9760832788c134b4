"""The linear SVM for many rows or many columns, with LIBLINEAR's objective."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from svmtheory.arrays import Points
from svmtheory.kernels import Kernel, Linear
from svmtheory.models.classifier import KernelClassifier
from svmtheory.models.fitting import Fit, TrainingSet, joint_report
from svmtheory.models.svc import soft_margin_dual
from svmtheory.solvers.coordinate import coordinate_descent
from svmtheory.solvers.dual import solve_dual
from svmtheory.solvers.gram import KernelGram
from svmtheory.solvers.linear import LinearProblem, LinearSolution
from svmtheory.solvers.linear_newton import newton_descent
from svmtheory.validation import require_choice, require_moderate, require_positive

POWERS = {"hinge": 1, "squared_hinge": 2}
FEW_COLUMNS = 200  # With no more, a Newton step costs only a few passes over the rows.
PATIENCE = 15  # Coordinate descent hands over if so many passes fail to halve its gap.


def hard_margin(problem: LinearProblem, tol: float) -> LinearSolution:
    """Solve for C = ∞, where both losses forbid all slack, or say that nothing separates."""
    X, y = problem.X, problem.y
    parts = [X, np.full((len(y), 1), problem.constant)]
    rows = sparse.hstack(parts, format="csr") if sparse.issparse(X) else np.hstack(parts)
    gram = KernelGram(Linear(), require_moderate(rows))
    # The bias is one of the weights, so the dual has no equality.
    found = solve_dual(replace(soft_margin_dual(gram, y, problem.C), total=None), tol=tol)
    w = found.beta @ rows if found.weights is None else found.weights
    return LinearSolution(w, y * found.beta, found.certificate, found.n_iter)


class LinearSVC(KernelClassifier):
    """Linear SVM: minimise ½‖w‖² + ½(b/s)² + C Σ max(0, 1 − yᵢf(xᵢ))², for f(x) = ⟨w, x⟩ + b.

    This is the objective of scikit-learn's class of the same name. It differs from that of `SVC`
    in squaring the hinge, and in penalising the bias, which is the weight of a constant feature s.
    So the fit depends on the origin: centre any dense column that lies far from zero. With over
    two classes, each is fitted against the rest. There is no limit on the rows or the columns.

    Parameters
    ----------
    C : float, default=1.0
        The cost of slack. Infinity asks for the hard margin, which the solver of `SVC` finds.
    loss : {"squared_hinge", "hinge"}, default="squared_hinge"
        Whether the hinge is squared.
    dual : "auto" or bool, default="auto"
        True is dual coordinate descent, and False is Newton's method in the primal. "auto" takes
        Newton's method for up to 200 columns. For more it takes coordinate descent, and hands
        over if that stalls, as it does on unscaled features.
    fit_intercept : bool, default=True
        If False, b = 0.
    intercept_scaling : float, default=1.0
        The constant s. A larger one penalises the bias less.
    class_weight : dict, "balanced" or None, default=None
        A factor on the C of each class's rows, in every class's problem.
    tol : float, default=1e-4
        The relative duality gap at which to stop.
    max_iter : int, default=1000
        The most passes and Newton steps, together, for each class.
    random_state : int, RandomState or None, default=0
        Seeds the order of the rows in each pass.
    penalty, multi_class : str, default="l2" and "ovr"
        Taken because programs for scikit-learn's class often name them. No other value is offered.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels.
    coef_, intercept_ : ndarray of shapes (n_functions, n_features) and (n_functions,)
        w and b. Two classes have one function, positive for ``classes_[1]``; more have one each.
    objective_ : float
        The objective, summed over the functions.
    duality_gap_, n_iter_ : float, int
        The relative duality gap, and the passes and Newton steps: the largest of any function.

    Examples
    --------
    >>> from svmtheory import LinearSVC
    >>> model = LinearSVC().fit([[-1], [1]], ["no", "yes"])
    >>> model.coef_.round(3), round(model.objective_, 3)
    (array([[0.8]]), 0.4)
    """

    kernel, gamma, degree, coef0 = "linear", "variance", 3, 0.0  # Fixed, and not parameters.

    def __init__(
        self,
        *,
        C: float = 1.0,
        loss: str = "squared_hinge",
        dual: bool | str = "auto",
        fit_intercept: bool = True,
        intercept_scaling: float = 1.0,
        class_weight: dict[Any, float] | str | None = None,
        tol: float = 1e-4,
        max_iter: int = 1000,
        random_state: int | np.random.RandomState | None = 0,
        penalty: str = "l2",
        multi_class: str = "ovr",
    ) -> None:
        self.C = C
        self.loss = loss
        self.dual = dual
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.penalty = penalty
        self.multi_class = multi_class

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_choice(POWERS, loss=self.loss)
        require_choice(["auto", True, False], dual=self.dual)
        require_choice([True, False], fit_intercept=self.fit_intercept)
        require_positive(intercept_scaling=self.intercept_scaling)
        if (self.penalty, self.multi_class) != ("l2", "ovr"):
            raise ValueError(
                f"penalty must be 'l2' and multi_class must be 'ovr'; got {self.penalty!r} and "
                f"{self.multi_class!r}. For 'l1' or 'crammer_singer', use sklearn.svm.LinearSVC."
            )

    def _read_points(self, X: Any, kernel: Kernel | None, *, reset: bool) -> Points:
        # The solvers take a sparse row's entries in any order, so X needs no sorted copy.
        X = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=float, order="C")
        if not sparse.issparse(X):
            return require_moderate(X)
        if X.nnz:
            require_moderate(X.data)
        return sparse.csr_array(X)

    def _learn_classes(self, data: TrainingSet) -> Fit:
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        constant = float(self.intercept_scaling) if self.fit_intercept else 0.0
        shared = data.costs(self.C), POWERS[self.loss], constant
        signs = (np.where(data.y == k, 1.0, -1.0) for k in data.against_the_rest)
        solutions = [
            self._minimise(LinearProblem(data.gram.points, y, *shared), rng) for y in signs
        ]
        W = np.column_stack([solution.w for solution in solutions]).squeeze()
        return Fit(data.gram.expansion(None, constant * W[-1], W[:-1]), joint_report(solutions))

    @np.errstate(over="ignore", invalid="ignore")  # Overflow is reported as an error instead.
    def _minimise(self, problem: LinearProblem, rng: np.random.Generator) -> LinearSolution:
        tol, max_iter = self.tol, self.max_iter
        if np.isinf(self.C):
            return hard_margin(problem, tol)
        if self.dual == "auto" and problem.X.shape[1] > FEW_COLUMNS:
            half = (max_iter + 1) // 2
            start = coordinate_descent(problem, rng, tol=tol, max_iter=half, patience=PATIENCE)
        elif self.dual == "auto" or not self.dual:
            start = LinearSolution.zero(problem)
        else:
            return coordinate_descent(problem, rng, tol=tol, max_iter=max_iter)
        return newton_descent(problem, start, tol=tol, max_iter=max_iter)
