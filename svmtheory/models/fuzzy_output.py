"""The fuzzy-output SVM of Zhou (2007): a multiclass SVM with a reject option."""

import zlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.utils import check_random_state

from svmtheory.arrays import Labels, Matrix, Points, Vector, fingerprints
from svmtheory.models.base import KernelLike
from svmtheory.models.classifier import KernelClassifier
from svmtheory.models.fitting import Fit, TrainingSet, joint_report
from svmtheory.models.svc import soft_margin_dual
from svmtheory.models.voting import pair_code, worst_decisions
from svmtheory.solvers.dual import MAX_ITER
from svmtheory.solvers.gram import Gram
from svmtheory.validation import (
    require_between,
    require_choice,
    require_count,
    require_non_negative,
    require_positive,
)

#: The values of `FuzzyOutputSVC.region`.
REJECTED, BASICALLY_SEPARABLE, FULLY_SEPARABLE = 0, 1, 2
ENOUGH_MARGINS = 2500  # So many fix a coverage to a standard error of one point at most.
TIE_BREAK = 1e-11  # Well above rounding error, and well below any real difference in margin.


def decision_margin(scores: ArrayLike) -> Vector:
    """Return the largest score in each row less the second largest.

    >>> decision_margin([[1.0, -1.5, 0.5]])
    array([0.5])
    """
    ranked = np.sort(scores, axis=1)
    return ranked[:, -1] - ranked[:, -2]


def coverage_threshold(margins: ArrayLike, coverage: float) -> float:
    """Return the ⌈coverage·(n + 1)⌉-th largest of n held-out margins, or 0 if there is none.

    A new margin from the same source is at least this large with probability `coverage` or more.

    >>> coverage_threshold([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9], 0.8)
    0.2
    """
    require_between(0, 1, "right", coverage=coverage)
    descending = np.append(np.sort(margins)[::-1], 0.0)
    rank = np.ceil(coverage * len(descending) * (1 - 1e-12))  # 0.55 × 100 rounds to above 55.
    return float(descending[int(rank) - 1])


def _tie_breaks(points: Points) -> Vector:
    """Return a tiny, arbitrary number for each point, which is the same whenever it is asked."""
    numbers = fingerprints(points) + 0.0  # −0 becomes 0.
    return TIE_BREAK * np.fromiter(map(zlib.crc32, numbers[:, None]), float) / 2**32


class FuzzyOutputSVC(KernelClassifier):
    """SVMs that name the class of highest score, and accept it if it leads by enough.

    The decision margin Δ(x) is the highest score less the second highest. A point is accepted if
    Δ(x) ≥ `threshold_`. `predict` always names a class; `accepts` says whether to act on it.

    Parameters
    ----------
    C : float, default=1.0
        The cost of a unit of slack.
    coverage : float in (0, 1], default=0.9
        The share of new points to accept, whatever their weights. The threshold is set from
        held-out margins. Equal margins, as of a constant SVM, are put in an arbitrary but fixed
        order. Only identical rows cannot be parted: they are accepted together.
    threshold : float or None, default=None
        A threshold on Δ to use as it is. `coverage` is then ignored, and nothing is held out.
    scheme : {"ovr", "ovo"}, default="ovr"
        A class's score is that of its SVM against the rest, or its worst result in a pair.
    n_folds : int, default=10
        The rows are shuffled into so many folds, which are held out in turn until there are 2,500
        margins. Each fit has the final kernel, and a C raised to make up for its missing rows.
    refit : bool, default=True
        Whether the final SVMs see every row. If not, one fold is held out for good. That costs
        data, but the expected coverage is then provably at least `coverage`, for any kernel.
    steepness : float, default=4.0
        The slope u of `membership`. It has no effect on what is accepted.
    random_state : int, RandomState or None, default=0
        Shuffles the rows into folds.
    kernel, gamma, degree, coef0, class_weight, tol, max_iter
        As in `SVC`.

    Attributes
    ----------
    threshold_ : float
        The smallest decision margin that is accepted. It is the `coverage_threshold` of the
        held-out margins, unless the final SVMs would plainly miss the coverage with that.
    held_out_margins_ : ndarray of shape (n_held_out,)
        The margins that set it; `coverage_threshold` finds any other threshold from them.
    classes_, support_, support_vectors_, kernel_
        As in `SVC`; the support vectors are in the order of the rows.
    dual_coef_ : ndarray of shape (n_svms, n_SV)
        βᵢ = yᵢαᵢ, with a row for each class or for each of the `class_pairs`. Two classes have
        one SVM.
    coef_ : ndarray of shape (n_svms, n_features)
        w, for the linear kernel only.
    intercept_, n_iter_ : ndarray of shape (n_svms,)
        b, and the solver's steps.
    objective_, duality_gap_ : float
        The sum of the SVMs' primal objectives, and the worst of their relative gaps.

    Examples
    --------
    >>> from svmtheory import FuzzyOutputSVC
    >>> model = FuzzyOutputSVC(kernel="linear", C=10, threshold=1)
    >>> model = model.fit([[0], [1], [2], [3]], [0, 0, 1, 1])
    >>> model.predict([[1.6], [2.5]]), model.accepts([[1.6], [2.5]])
    (array([1, 1]), array([False,  True]))
    """

    threshold_: float

    def __init__(
        self,
        *,
        C: float = 1.0,
        coverage: float = 0.9,
        threshold: float | None = None,
        scheme: str = "ovr",
        n_folds: int = 10,
        refit: bool = True,
        steepness: float = 4.0,
        random_state: Any = 0,
        kernel: KernelLike = "rbf",
        gamma: float | str = "variance",
        degree: int = 3,
        coef0: float = 0.0,
        class_weight: dict[Any, float] | str | None = None,
        tol: float = 1e-3,
        max_iter: int = MAX_ITER,
    ) -> None:
        self.C = C
        self.coverage = coverage
        self.threshold = threshold
        self.scheme = scheme
        self.n_folds = n_folds
        self.refit = refit
        self.steepness = steepness
        self.random_state = random_state
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_positive(steepness=self.steepness)
        require_between(0, 1, "right", coverage=self.coverage)
        if self.threshold is not None:
            require_non_negative(threshold=self.threshold)
        require_choice(["ovr", "ovo"], scheme=self.scheme)
        require_choice([True, False], refit=self.refit)
        require_count(2, n_folds=self.n_folds)

    def _learn_classes(self, data: TrainingSet) -> Fit:
        gram, n = data.gram.cached(), len(data.y)
        if self.threshold is not None:
            fit = self._fit_svms(gram, data, np.ones(n, dtype=bool))
            return fit.adding(threshold_=self.threshold, held_out_margins_=np.empty(0))
        fold = check_random_state(self.random_state).permutation(n) % self.n_folds
        ties = _tie_breaks(gram.inputs)
        rows, sums, margins, passes = [], [], [], []
        for k in range(min(self.n_folds, n) if self.refit else 1):
            fit = self._fit_svms(gram, data, fold != k)
            f = gram.values(fit.function)
            margin = decision_margin(self._scores(f, len(data.classes))) + ties
            rows.append(np.flatnonzero(fold == k))
            sums.append(f[fold == k] - fit.function.bias)
            margins.append(margin[fold == k])
            passes.append(margins[-1] >= self._threshold_for(margin[fold != k]))
            if sum(map(len, rows)) >= ENOUGH_MARGINS:
                break
        threshold, held_out = self._threshold_for(np.concatenate(margins)), np.concatenate(rows)
        if self.refit:
            fit = self._fit_svms(gram, data, np.ones(n, dtype=bool))
            f = gram.values(fit.function)[held_out]
            are_fair = self._side_of_coverage(np.concatenate(passes)) >= 0
            if np.vstack(sums).std(axis=0).max() < f.std(axis=0).max() / 2:
                # The kernel hardly reaches new points, so their outputs are mostly the biases.
                f, are_fair = np.vstack(sums) + fit.function.bias, True
            # Where margins nearly tie, the slight change from the folds' SVMs to the final ones
            # can carry them all across the threshold. That shows in the training rows' margins.
            # But those may be too large, so they can raise it only if the folds found them fair.
            final = decision_margin(self._scores(f, len(data.classes))) + ties[held_out]
            miss = self._side_of_coverage(final >= threshold)
            if miss < 0 or (miss > 0 and are_fair):
                threshold = self._threshold_for(final)
        return fit.adding(threshold_=threshold, held_out_margins_=np.concatenate(margins))

    def _side_of_coverage(self, accepted: np.ndarray) -> int:
        """Return −1 or +1 if the share accepted is two standard errors below or above the aim."""
        q, excess = self.coverage, accepted.mean() - self.coverage
        return int(np.sign(excess)) * (abs(excess) > 2 * np.sqrt(q * (1 - q) / len(accepted)))

    def _threshold_for(self, margins: Vector) -> float:
        # A copy of the row that sets it must pass too, though it is rounded differently.
        return max(coverage_threshold(margins, self.coverage) - TIE_BREAK / 1000, 0.0)

    def _code(self, M: int) -> Matrix:
        """Return each SVM's label for each class, with 0 for a class that it leaves out."""
        if M == 2:
            return np.array([[-1.0, 1.0]])
        return 2 * np.eye(M) - 1 if self.scheme == "ovr" else pair_code(M)

    def _fit_svms(self, gram: Gram, data: TrainingSet, used: np.ndarray) -> Fit:
        code = self._code(len(data.classes))
        # The total cost nC is kept, so that fewer rows do not make a more regularised SVM.
        costs = np.where(used, data.costs(self.C / np.average(used, weights=data.row_weight)), 0.0)
        beta, bias = np.zeros((len(gram), len(code))), np.zeros(len(code))
        w = None if gram.features is None else np.zeros((gram.features.shape[1], len(code)))
        steps, solutions = np.zeros(len(code), dtype=int), []
        for m, signs in enumerate(code[:, data.y]):
            if len(np.unique(signs[used & (signs != 0)])) < 2:  # A fold can hold a whole class.
                bias[m] = np.sign(signs[used].sum())
                continue
            rows = np.flatnonzero(signs)
            part = gram if signs.all() else gram.subset(rows)
            found = self._solve(soft_margin_dual(part, signs[rows], costs[rows]))
            beta[rows, m], bias[m], steps[m] = found.beta, found.bias, found.n_iter
            if w is not None:
                w[:, m] = found.weights
            solutions.append(found)
        return Fit(gram.expansion(beta, bias, w), joint_report(solutions) | {"n_iter_": steps})

    def _scores(self, f: Matrix, M: int) -> Matrix:
        """Turn the SVMs' outputs into a score for each class, even when there are only two."""
        if M == 2:
            return np.hstack([-f, f])
        return f if self.scheme == "ovr" else worst_decisions(f, M)

    def _class_scores(self, points: Points) -> Matrix:
        scores = self._scores(self._function_(points), len(self.classes_))
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def decision_margin(self, X: ArrayLike) -> Vector:
        """Return Δ(x), the lead of the best class over the next. For two classes it is 2|f(x)|.

        Under 10⁻¹¹ is added to each, to break ties.
        """
        points = self._new_points(X)
        scores = self._scores(self._function_(points), len(self.classes_))
        return decision_margin(scores) + _tie_breaks(points)

    def membership(self, X: ArrayLike) -> Vector:
        """Return 1/(1 + exp(−u(Δ − threshold))), ½ at the threshold. It is not a probability."""
        return expit(self.steepness * (self.decision_margin(X) - self.threshold_))

    def accepts(self, X: ArrayLike) -> np.ndarray:
        """Return, for each row, whether its prediction is clear enough to act on."""
        return self.decision_margin(X) >= self.threshold_

    def region(self, X: ArrayLike) -> Labels:
        """Return 0 where a row is rejected; else 2 if Δ ≥ 2 ("fully separable"), and 1 if not."""
        margin = self.decision_margin(X)
        accepted = np.where(margin >= 2, FULLY_SEPARABLE, BASICALLY_SEPARABLE)
        return np.where(margin >= self.threshold_, accepted, REJECTED)
