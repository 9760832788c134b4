"""The soft-margin support vector classifier."""

from dataclasses import replace
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from svmtheory.arrays import Indices, Matrix, Points, Vector
from svmtheory.kernels import RBF, Kernel
from svmtheory.models.base import KernelLike
from svmtheory.models.fitting import Fit, TrainingSet
from svmtheory.models.one_vs_one import Pairs, paired, rows_of_pair
from svmtheory.models.pairwise import PairwiseClassifier
from svmtheory.solvers.dual import MAX_ITER
from svmtheory.solvers.expansion import Expansion
from svmtheory.solvers.gram import Gram
from svmtheory.solvers.problem import DualSolution, QuadraticProgram
from svmtheory.validation import require_choice

#: One compiled loop solves the pairs of so many classes under the RBF kernel, if no class has over
#: so many rows, or so many numbers.
MANY_CLASSES, SMALL_CLASS, SMALL_TABLE = 5, 2000, 40_000

#: β as a `PairedExpansion` lays it out, and for each pair its bias and attributes.
SmallPairs: TypeAlias = tuple[Matrix, Vector, dict[str, Any]]


def soft_margin_dual(gram: Gram, y: Vector, costs: Vector) -> QuadraticProgram:
    """State max Σα − ½ΣΣαᵢαⱼyᵢyⱼKᵢⱼ, 0 ≤ αᵢ ≤ Cᵢ, Σαᵢyᵢ = 0, in terms of βᵢ = yᵢαᵢ.

    Examples
    --------
    >>> from svmtheory.kernels import Linear
    >>> from svmtheory.solvers.gram import KernelGram
    >>> gram = KernelGram(Linear(), np.array([[1.0], [2.0]]))
    >>> problem = soft_margin_dual(gram, np.array([-1.0, 1.0]), np.full(2, 10.0))
    >>> problem.lower, problem.upper
    (array([-10.,   0.]), array([ 0., 10.]))
    """
    return QuadraticProgram(gram, -y, np.minimum(y * costs, 0), np.maximum(y * costs, 0))


def soft_margin_fit(gram: Gram, solution: DualSolution) -> Fit:
    """Return the fit that a solution stands for, with the negative support vectors first."""
    beta = solution.beta
    support = np.concatenate([np.flatnonzero(beta < 0), np.flatnonzero(beta > 0)])
    return Fit.of_dual(gram.expansion(beta, solution.bias, solution.weights, support), solution)


def _is_dense_rbf(kernel: Kernel | None, *points: Points) -> bool:
    # The shortcuts skip the kernel's methods, which a subclass may have changed.
    return type(kernel) is RBF and all(isinstance(each, np.ndarray) for each in points)


class HingeClassifier(PairwiseClassifier):
    """What `SVC` and `NuSVC` share: scikit-learn's options for the scores, and many small pairs."""

    decision_function_shape: str
    break_ties: bool
    random_state: int | np.random.RandomState | None

    _takes_no_limit = True

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_choice(["ovr", "ovo"], decision_function_shape=self.decision_function_shape)
        require_choice([True, False], break_ties=self.break_ties)
        check_random_state(self.random_state)

    def _learn_classes(self, data: TrainingSet) -> Fit:
        X, largest = data.gram.points, np.bincount(data.y).max()
        is_many = _is_dense_rbf(data.gram.kernel, X) and len(data.classes) >= MANY_CLASSES
        is_small = is_many and largest <= min(SMALL_CLASS, SMALL_TABLE / X.shape[1])
        if is_small and (solved := self._solve_small_pairs(data)):
            return self._settle_pairs(data, *solved)
        return super()._learn_classes(data)

    def _solve_small_pairs(self, data: TrainingSet) -> SmallPairs | None:
        """Solve all the pairs by `_run_pairs`, or return None if it cannot take them."""
        raise NotImplementedError

    def _run_pairs(
        self, data: TrainingSet, costs: Vector, sums: Vector | None = None
    ) -> tuple[Matrix, Matrix]:
        from svmtheory.solvers.many_pairs import solve_pairs

        kernel, X, tol = cast(RBF, data.gram.kernel), data.gram.points, float(self.tol)
        beta, reports = solve_pairs(kernel, X, data.y, costs, sums, tol, self._max_steps)
        return beta, reports.T

    def _settle_pairs(
        self, data: TrainingSet, beta: Matrix, bias: Vector, attributes: dict[str, Any]
    ) -> Fit:
        """Give `_fit_pair` each pair whose gap the loop left over `tol`, and join them all."""
        pairs = np.column_stack(np.triu_indices(len(data.classes), 1))
        for p in np.flatnonzero(~(attributes["duality_gap_"] <= self.tol)):
            i, j = pairs[p]
            rows = rows_of_pair(data.y, i, j)
            y = np.where(data.y[rows] == i, 1.0, -1.0)
            fit = self._fit_pair(replace(data.subset(rows), y=y, classes=data.classes[[j, i]]))
            f, columns = fit.function, np.where(y > 0, j - 1, i)
            beta[rows, columns], bias[p] = 0, f.bias
            beta[rows[f.support], columns[f.support]] = f.beta
            for name, values in attributes.items():
                values[p] = fit.attributes[name]
        attributes["n_iter_"] = attributes["n_iter_"].astype(np.intp)
        return Pairs(data.y, paired(data.gram, data.y, beta, bias), attributes).as_one_fit()

    def _name_parts(self, function: Expansion) -> dict[str, Any]:
        parts = super()._name_parts(function)
        return {"n_support_": np.bincount(parts["dual_coef_"][0] > 0, minlength=2)} | parts

    def _best_classes(self, points: Points) -> Indices:
        f = self._function_
        if len(self.classes_) == 2 and _is_dense_rbf(f.kernel, points, f.vectors):
            signs = cast(RBF, f.kernel).expand_signs(
                points, f.vectors, cast(Vector, f.beta), f.bias
            )
            return signs.astype(np.intp)
        if self.break_ties or len(self.classes_) == 2:
            return super()._best_classes(points)
        return self._class_scores(points).round().argmax(axis=1)  # Rounding leaves the votes.

    def decision_function(self, X: ArrayLike) -> Matrix:
        """Return f(x) for two classes; for more, scores in the `decision_function_shape`."""
        if self.decision_function_shape == "ovo" and len(getattr(self, "classes_", ())) > 2:
            return self.pairwise_decisions(X)
        return super().decision_function(X)


class SVC(HingeClassifier):
    """Soft-margin SVM: minimise ½‖w‖² + C Σ max(0, 1 − yᵢf(xᵢ)), where f(x) = w·φ(x) + b.

    Parameters
    ----------
    C : float, default=1.0
        The cost of a unit of slack. ``np.inf`` fits the hard margin, or raises an error if the
        classes are not separable.
    kernel : {"rbf", "linear", "poly", "precomputed"}, Kernel or callable, default="rbf"
        A callable takes two arrays of points or strings, and returns their block of values. A
        kernel object has its own parameters, which a search reaches as ``kernel__gamma``.
    gamma : {"variance", "scale", "auto"} or float, default="variance"
        The γ of "rbf" and "poly". "variance" is 1/Σ(column variances), so that shifting a column
        changes nothing. "scale" is scikit-learn's 1/(n_features · X.var()), the same on centred
        data; "poly", which does depend on the origin, takes it for "variance" too. Both count
        rows by their sample weights. "auto" is 1/n_features.
    degree : int, default=3
        The degree of "poly".
    coef0 : float, default=0.0
        The constant term of "poly".
    class_weight : dict, "balanced" or None, default=None
        Multiplies C for each class. "balanced" gives every class the same total weight.
    tol : float, default=1e-3
        The relative duality gap, and the violation of the KKT conditions, at which to stop.
    max_iter : int, default=10_000_000
        The most SMO steps for each pair of classes. A fit that runs out warns, with its gap, or
        raises an error if it is then worse than a constant. -1 sets no limit.
    decision_function_shape : {"ovr", "ovo"}, default="ovr"
        With over two classes, whether `decision_function` has a column for each class or for
        each pair. Training is one-vs-one either way.
    break_ties : bool, default=True
        Whether a tied vote goes to the class with the highest "ovr" score. If not it goes to the
        first in `classes_`, as it does by default in scikit-learn.
    random_state : int, RandomState or None, default=None
        The fit draws no random numbers, so every seed gives the same model. It is taken because
        scikit-learn's is, which uses it only for ``probability=True``.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels. A class whose rows all have weight zero is left out.
    support_ : ndarray of shape (n_SV,)
        The rows of X that are support vectors, class by class.
    support_vectors_ : ndarray of shape (n_SV, n_features)
        ``X[support_]``, sparse if X is; with "precomputed", the row numbers.
    n_support_ : ndarray of shape (n_classes,)
        How many support vectors each class has.
    dual_coef_ : ndarray of shape (n_classes - 1, n_SV)
        βᵢ = yᵢαᵢ, in scikit-learn's layout.
    coef_ : ndarray of shape (n_pairs, n_features)
        w, for the linear kernel only.
    intercept_ : ndarray of shape (n_pairs,)
        b. If no support vector is free, the middle of the interval of optimal values.
    objective_ : float
        The primal objective, summed over the pairs.
    duality_gap_ : float
        (primal − dual) over the larger of their sizes; the worst over the pairs.
    n_iter_ : int or ndarray of shape (n_pairs,)
        The solver's steps.
    fit_status_ : int
        0, or 1 if the fit gave a ConvergenceWarning.
    shape_fit_ : tuple of int
        The shape of X.
    kernel_ : Kernel
        The kernel used, with γ resolved; or the string "precomputed".
    estimators_ : list of SVC
        With over two classes, the two-class model of each pair.

    Examples
    --------
    >>> from svmtheory import SVC
    >>> model = SVC(kernel="linear", C=10).fit([[0], [1], [2], [3]], [0, 0, 1, 1])
    >>> model.coef_.round(3), model.intercept_.round(3), model.support_
    (array([[2.]]), array([-3.]), array([1, 2]))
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
        max_iter: int = MAX_ITER,
        decision_function_shape: str = "ovr",
        break_ties: bool = True,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state

    def _fit_pair(self, pair: TrainingSet) -> Fit:
        problem = soft_margin_dual(pair.gram, pair.y, pair.costs(self.C))
        return soft_margin_fit(pair.gram, self._solve(problem))

    def _solve_small_pairs(self, data: TrainingSet) -> SmallPairs | None:
        if np.isinf(self.C):
            return None
        beta, (bias, _, primal, gap, steps) = self._run_pairs(data, data.costs(self.C))
        return beta, bias, {"objective_": primal, "duality_gap_": gap, "n_iter_": steps}
