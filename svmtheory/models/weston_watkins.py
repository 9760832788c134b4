"""The multiclass SVM of Weston and Watkins (1999), which fits every class in one problem."""

from typing import Any

import numpy as np

from svmtheory.arrays import Matrix
from svmtheory.models.base import KernelLike
from svmtheory.models.classifier import KernelClassifier
from svmtheory.models.fitting import Fit, TrainingSet, larger_classifiers
from svmtheory.solvers.gram import Gram
from svmtheory.solvers.hard_margin import squared_spread, without_slack
from svmtheory.solvers.joint import (
    JointProblem,
    JointSolution,
    solve_joint_dual,
    solve_joint_primal,
)
from svmtheory.validation import require_size

# These keep a fit under a minute, and its memory under a gigabyte.
DUAL_LIMIT = 4000
PRIMAL_BUDGET, PRIMAL_FEATURES = 250_000, 100


class WestonWatkinsSVC(KernelClassifier):
    """Joint multiclass SVM: minimise ½Σⱼ‖wⱼ‖² + C Σᵢ Σⱼ (2 − f(xᵢ, yᵢ) + f(xᵢ, j))₊, for j ≠ yᵢ.

    Each class has a score f(x, j) = wⱼ·φ(x) + bⱼ, and the largest wins. With two classes this is
    `SVC` at the same C, with twice the objective.

    There are n_samples · (n_classes − 1) constraints. The limit is 4,000 of them or, for the
    linear kernel on up to 100 features, 250,000/(n_features + 10) if that is more. Beyond it,
    use `SVC`.

    Parameters
    ----------
    C : float, default=1.0
        The cost of a unit of slack.
    kernel, gamma, degree, coef0, class_weight
        As in `SVC`.
    tol : float, default=1e-3
        The largest relative duality gap to accept without a warning. The solver goes as far as
        it can in any case.
    max_iter : int, default=60
        The most interior-point steps.

    Attributes
    ----------
    classes_, support_, support_vectors_, kernel_
        As in `SVC`; the support vectors are in the order of the rows.
    dual_coef_ : ndarray of shape (n_classes, n_SV)
        βᵢⱼ, such that wⱼ = Σᵢβᵢⱼφ(xᵢ). With two classes only the row of ``classes_[1]`` is kept,
        here and below, since f₀ = −f₁.
    coef_ : ndarray of shape (n_classes, n_features)
        wⱼ, for the linear kernel only.
    intercept_ : ndarray of shape (n_classes,)
        bⱼ, shifted to sum to zero.
    objective_ : float
        The primal objective.
    duality_gap_ : float
        (primal − dual) over the larger of their sizes.
    n_iter_ : int
        The solver's steps.

    Examples
    --------
    >>> from svmtheory import WestonWatkinsSVC
    >>> model = WestonWatkinsSVC(kernel="linear", C=10).fit([[-1], [0], [1]], ["a", "b", "c"])
    >>> model.predict([[-0.6], [0.4]]).tolist(), round(model.objective_, 3)
    (['a', 'b'], 16.0)
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: KernelLike = "rbf",
        gamma: float | str = "variance",
        degree: int = 3,
        coef0: float = 0.0,
        class_weight: dict[Any, float] | str | None = None,
        tol: float = 1e-3,
        max_iter: int = 60,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter

    @np.errstate(over="ignore", invalid="ignore")  # Overflow is reported as an error instead.
    def _learn_classes(self, data: TrainingSet) -> Fit:
        gram, M = data.gram, len(data.classes)
        F = _features_for_primal(gram, n_constraints=len(gram) * (M - 1))
        # One constraint f_{yᵢ}(xᵢ) − fⱼ(xᵢ) ≥ 2 − ξᵢⱼ for each point i and each rival j ≠ yᵢ.
        source, rival = np.nonzero(data.y[:, None] != np.arange(M))
        contrasts = np.eye(M)[data.y[source]] - np.eye(M)[rival]

        def solve(C: float) -> tuple[JointSolution, bool, bool]:
            problem = JointProblem(source, contrasts, data.costs(C)[source])
            if F is None:
                found = solve_joint_dual(problem, gram.whole(), self.max_iter)
            else:
                found = solve_joint_primal(problem, F, self.max_iter)
            has_slack = (-found.beta[source, rival] > 0.99 * problem.C).any()  # There β is −α.
            return found, bool(has_slack), found.certificate.gap <= self.tol

        found = solve(self.C)[0] if np.inf > self.C else without_slack(solve, squared_spread(gram))
        kept = 1 if M == 2 else slice(None)
        w = None if found.w is None else found.w[:, kept]
        return Fit.of_dual(gram.expansion(found.beta[:, kept], found.biases[kept], w), found)


def _features_for_primal(gram: Gram, n_constraints: int) -> Matrix | None:
    """Return features if the primal is the one to solve. Refuse a problem too large either way."""
    F = gram.features
    limit = 0 if F is None or F.shape[1] > PRIMAL_FEATURES else PRIMAL_BUDGET // (F.shape[1] + 10)
    require_size(
        n_constraints,
        max(DUAL_LIMIT, limit),
        method="WestonWatkinsSVC, with a row for each point and each rival class,",
        instead=f"solve two-class problems: use {larger_classifiers(gram)}",
        matrices=4,
    )
    return F if n_constraints <= limit else None
