"""The SVM with the smooth ramp loss, trained by the concave–convex procedure (CCCP)."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from svmtheory.arrays import Indices, Vector
from svmtheory.models.base import KernelLike
from svmtheory.models.fitting import Fit, TrainingSet, gap_doubt
from svmtheory.models.pairwise import PairwiseClassifier
from svmtheory.models.primal import huber_primal, require_newton_room, rounded_hard_margin
from svmtheory.solvers.cccp import EXACT_ROWS, ramp_objective, solve_ramp, tangent_slopes
from svmtheory.solvers.gram import Gram
from svmtheory.solvers.majorise import Descent
from svmtheory.solvers.newton import Iterate, PrimalProblem, certify_primal, solve_primal
from svmtheory.validation import require_between, require_count

#: A random start is the fit to this many points of each class: few enough to miss the outliers.
POINTS_PER_START = 5
#: With many rows, the random starts compete on a sample of this size, to this tolerance.
TRIAL_ROWS = 300
TRIAL_TOL = 1e-2


class RampSVC(PairwiseClassifier):
    """Ramp-loss SVM: minimise J = ½‖w‖² + C Σ ramp(yᵢf(xᵢ)), where no point costs over (1 − s)C.

    The smooth ramp (Sun and Wang, 2008) is a difference of two Huber hinges. Each round of CCCP
    replaces the concave one by its tangent and solves the convex problem by Newton's method, so J
    never rises. J has local minima, and the lowest that `n_init` starts reach is kept. Size limits
    are those of `PrimalSVC`.

    Parameters
    ----------
    C : float, default=1.0
        The cost of a unit of slack, until the ramp is flat.
    s : float, default=-1.0
        The truncation point, 0 or less: the ramp is flat for z = yf(x) below it (Collobert et al.,
        2006). At −1 an abandoned class costs what it would under the hinge. At 0 (Sun and Wang,
        2008) it costs half as much, so the lowest J can abandon clean points, or a whole class.
    kernel, gamma, degree, coef0, class_weight
        As in `SVC`.
    h : float, default=0.1
        The half-width of the quadratic zone, with 0 < h ≤ ½. A wide zone asks for a margin of
        1 + h, which a common class meets at the cost of a rare one.
    n_init : int, default=10
        The number of starts. The first is `PrimalSVC`'s fit, and each other is a fit to five
        random points of each class. On over 1,000 rows the random starts are tried on a sample,
        and the best goes on to all the rows if its J is within 5% of the first run's, or lower.
    random_state : int, RandomState or None, default=0
        Seeds the random starts.
    tol : float, default=1e-4
        A run has converged when no tangent's slope moves by more than ``tol * C`` in a round.
    max_iter : int, default=500
        The most rounds of CCCP from each start.

    Attributes
    ----------
    classes_, support_, support_vectors_, dual_coef_, coef_, intercept_, kernel_
        As in `SVC`. The support vectors are the points with s − h < z < 1 + h.
    objective_ : float
        J, summed over the pairs of classes.
    objective_history_ : ndarray of shape (n_iter_ + 1,)
        J at the winning start and after each of its rounds.
    n_iter_ : int or ndarray of shape (n_pairs,)
        The rounds of the winning run.
    estimators_ : list of RampSVC
        With over two classes, the model of each pair, which holds its history.

    Examples
    --------
    The last point is mislabelled. It ends up with no say in the boundary, which stays at zero.

    >>> from svmtheory import RampSVC
    >>> X, y = [[-2], [-1], [1], [2], [-30]], [0, 0, 1, 1, 1]
    >>> model = RampSVC(kernel="linear").fit(X, y)
    >>> model.coef_.round(3), model.support_
    (array([[1.]]), array([1, 2]))
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        s: float = -1.0,
        h: float = 0.1,
        kernel: KernelLike = "rbf",
        gamma: float | str = "variance",
        degree: int = 3,
        coef0: float = 0.0,
        class_weight: dict[Any, float] | str | None = None,
        n_init: int = 10,
        random_state: int | np.random.RandomState | None = 0,
        tol: float = 1e-4,
        max_iter: int = 500,
    ) -> None:
        self.C = C
        self.s = s
        self.h = h
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.class_weight = class_weight
        self.n_init = n_init
        self.random_state = random_state
        self.tol = tol
        self.max_iter = max_iter

    def _check_parameters(self) -> None:
        require_between(0, 0.5, "right", h=self.h)
        require_between(-np.inf, 0, "right", s=self.s)
        super()._check_parameters()
        require_count(n_init=self.n_init)

    def _require_room(self, gram: Gram, n_rows: int) -> None:
        require_newton_room("RampSVC with a kernel", gram, n_rows)

    def _fit_pair(self, pair: TrainingSet) -> Fit:
        if np.isinf(self.C):
            return rounded_hard_margin(pair, self.h, self.tol)
        problem, expansion = huber_primal(pair, self.C, self.h)
        run = self._lowest_descent(problem)
        f, J = run.states[-1], run.objectives[-1]
        # The last round's own problem: at its optimum, w = Σβᵢφ(xᵢ) and Σβᵢ = 0 hold exactly.
        last = replace(problem, tilt=tangent_slopes(problem, run.states[-2:][0], self.s))
        # G and J differ by a constant, so the gap in G is what a further round might gain in J.
        certificate = certify_primal(last, f)
        doubt = gap_doubt((certificate.primal - certificate.dual) / J, max(self.tol, 1e-6))
        if not doubt and run.reason == "max_iter":
            doubt = f"was still descending after max_iter={self.max_iter} rounds. Raise it, or tol."
        history = np.array(run.objectives + [J] * (run.reason == "no descent"))
        attributes = {"objective_": J, "objective_history_": history, "n_iter_": len(history) - 1}
        return Fit(expansion(last, f), attributes, doubt)

    def _lowest_descent(self, problem: PrimalProblem) -> Descent[Iterate]:
        rng = check_random_state(self.random_state)
        best = self._descend(problem, solve_primal(problem).solution)
        if len(problem.y) <= EXACT_ROWS:
            rivals = [_random_start(problem, rng) for _ in range(self.n_init - 1)]
        else:
            rivals = self._tried_on_a_sample(problem, rng, to_beat=best.objectives[-1])
        for start in rivals:
            run = self._descend(problem, start)
            # A run to the same minimum differs by rounding, which should not pick the winner.
            if run.objectives[-1] < best.objectives[-1] * (1 - 1e-7):
                best = run
        return best

    def _descend(self, problem: PrimalProblem, start: Iterate) -> Descent[Iterate]:
        return solve_ramp(problem, start, s=self.s, tol=self.tol, max_iter=self.max_iter)

    def _tried_on_a_sample(
        self, problem: PrimalProblem, rng: np.random.RandomState, to_beat: float
    ) -> list[Iterate]:
        """Descend from random starts on a sample; return the best if, on all rows, it may win."""
        n = len(problem.y)
        rows = _draw(problem.y, 1 + TRIAL_ROWS * _class_sizes(problem.y) // n, rng)
        trial = problem.restrict(rows, copies=n / len(rows))
        starts = (_random_start(trial, rng) for _ in range(self.n_init - 1))
        descend = partial(solve_ramp, trial, s=self.s, tol=TRIAL_TOL, max_iter=self.max_iter)
        ends = [problem.extend(descend(f).states[-1], rows) for f in starts]
        # A fit to the sample has a few per cent still to gain from the other rows.
        objective = partial(ramp_objective, problem, s=self.s)
        return sorted((f for f in ends if objective(f) < 1.05 * to_beat), key=objective)[:1]


def _class_sizes(y: Vector) -> Indices:
    return np.bincount(y > 0)


def _draw(y: Vector, counts: Indices, rng: np.random.RandomState) -> Indices:
    """Return random rows: at most so many negatives, and so many positives."""
    shuffled = rng.permutation(len(y))
    negatives, positives = shuffled[y[shuffled] < 0], shuffled[y[shuffled] > 0]
    return np.concatenate([negatives[: counts[0]], positives[: counts[1]]])


def _random_start(problem: PrimalProblem, rng: np.random.RandomState) -> Iterate:
    # At most half of a small class, or every start would hold the same points, outliers and all.
    halves = (_class_sizes(problem.y) + 1) // 2
    rows = _draw(problem.y, np.minimum(halves, POINTS_PER_START), rng)
    return problem.extend(solve_primal(problem.restrict(rows)).solution, rows)
