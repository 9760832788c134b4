"""The ν forms of the classifier and of regression, in which a share of the rows sets the margin."""

from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from typing import Any, NoReturn

import numpy as np

from svmtheory.arrays import Vector
from svmtheory.models.base import KernelLike
from svmtheory.models.fitting import Fit, TrainingSet
from svmtheory.models.svc import HingeClassifier, SmallPairs, soft_margin_dual, soft_margin_fit
from svmtheory.models.svr import TubeRegressor, tube_dual
from svmtheory.solvers.dual import MAX_ITER, solve_dual
from svmtheory.solvers.gram import Gram
from svmtheory.solvers.hard_margin import squared_spread
from svmtheory.solvers.problem import ROUNDING, DualSolution, QuadraticProgram
from svmtheory.validation import require_between, require_positive, require_rule_or

USUAL_NU = 0.5
#: A small C and a large one, as multiples of `_unit_cost`.
SMALL_C, LARGE_C = 0.5, 100.0
#: Steps × rows that "auto" may spend on a thin margin, which is about a second. For a problem that
#: the interior-point method can take whole, it is enough to reach that method.
SEARCH_WORK = 10**9


def nu_margin_dual(gram: Gram, y: Vector, weights: Vector, nu: float) -> QuadraticProgram:
    """State min ½βᵀKβ for βᵢ = yᵢαᵢ, where 0 ≤ αᵢ ≤ weightᵢ and each class's α sum to νΣweight/2.

    The solution's two biases are b + ρ and b − ρ.

    Examples
    --------
    >>> from svmtheory.kernels import Linear
    >>> from svmtheory.solvers.gram import KernelGram
    >>> gram, y = KernelGram(Linear(), np.array([[0.0], [1], [2], [3]])), np.array([-1.0, -1, 1, 1])
    >>> solution = solve_dual(nu_margin_dual(gram, y, np.ones(4), nu=0.75))
    >>> solution.beta, solution.bias
    (array([-0.5, -1. ,  1. ,  0.5]), array([ 0. , -7.5]))
    """
    half = nu * weights.sum() / 2
    return replace(
        soft_margin_dual(gram, y, weights),
        linear=np.zeros(len(y)),
        total=[-half, half],
        groups=(y > 0).astype(np.intp),
    )


def nu_tube_dual(gram: Gram, y: Vector, costs: Vector, nu: float) -> QuadraticProgram:
    """State `tube_dual` with no ε, and with the pulls up and the pulls down each summing to νΣC/2.

    The solution's two biases are b + ε and b − ε.
    """
    half = nu * costs.sum() / 2
    groups = np.repeat([0, 1], len(y))
    return replace(tube_dual(gram, y, costs, epsilon=0), total=[half, -half], groups=groups)


def largest_nu(one: Any, other: Any) -> Any:
    """Return the largest feasible ν for two classes of these total weights."""
    return 2 * np.minimum(one, other) / (one + other)


def _middle_and_half_width(above: Any, below: Any) -> tuple[Any, Any]:
    """Return b and ρ, given the biases b + ρ and b − ρ; or b and ε likewise."""
    return (above + below) / 2, (above - below) / 2


def _as_svc(nu: Any, rho: Any, primal: Any, weight: Any) -> dict[str, Any]:
    """Return the attributes of f/ρ, the solution of `SVC` with C = 1/ρ, for this total weight."""
    return {"nu_": nu, "C_": 1 / rho, "objective_": (primal + nu * weight * rho) / rho**2}


def _require_share(**values: Any) -> None:
    require_between(0, 1, "right", **values)


class NuSVC(HingeClassifier):
    """ν-SVC: minimise ½‖w‖² − νnρ + Σ max(0, ρ − yᵢf(xᵢ)) over f(x) = w·φ(x) + b and ρ.

    At most a share ν of the rows have yᵢf(xᵢ) < ρ, and at least that share are support vectors.
    The model is f/ρ, which is also the solution of `SVC` with C = 1/ρ.

    Parameters
    ----------
    nu : "auto" or float, default="auto"
        The share ν, in (0, 1]. Over twice the smaller class's share it is infeasible, and if it
        is too small for classes that overlap, then w = 0 and ρ = 0. Each is an error that says
        which ν to use. "auto" is scikit-learn's 0.5, unless that is infeasible, or leaves no
        margin that the solver can find in about a second more than a usual fit. For such a pair of
        classes it is the ν of `SVC` at C = 1, or at a larger C if the weights, or the distances in
        feature space, are small.
    class_weight : dict, "balanced" or None, default=None
        Multiplies the weight of each class's rows. Shares are then of the total weight, so with
        "balanced" every ν is feasible.
    kernel, gamma, degree, coef0, tol, max_iter, decision_function_shape, break_ties, random_state
        As in `SVC`.

    Attributes
    ----------
    nu_, C_ : float
        The ν that was used, and 1/ρ. With over two classes, each of `estimators_` has its own.
    objective_ : float
        The objective of `SVC` with that C, summed over the pairs.
    classes_, support_, support_vectors_, n_support_, dual_coef_, coef_, intercept_
        As in `SVC`.
    duality_gap_, n_iter_, fit_status_, shape_fit_, kernel_, estimators_
        As in `SVC`.

    Examples
    --------
    >>> from svmtheory import NuSVC
    >>> model = NuSVC(kernel="linear", nu=0.75).fit([[0], [1], [2], [3]], [0, 0, 1, 1])
    >>> model.coef_.round(3), model.intercept_.round(3), round(model.C_, 3)
    (array([[0.667]]), array([-1.]), 0.267)
    """

    def __init__(
        self,
        *,
        nu: float | str = "auto",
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
        self.nu = nu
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

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_rule_or(_require_share, ["auto"], nu=self.nu)

    def _learn_classes(self, data: TrainingSet) -> Fit:
        weights = np.bincount(data.y, data.row_weight)
        largest = largest_nu(weights.min(), weights.max())
        if not isinstance(self.nu, str) and self.nu > largest * (1 + 1e-12):
            rare, common = data.classes[np.argsort(weights)[[0, -1]]].tolist()
            raise ValueError(
                f"nu={self.nu:g} is infeasible: the largest feasible nu is "
                f"{_rounded(largest, ROUND_FLOOR)}, twice the share of class {rare!r} in its pair "
                f'with class {common!r}. With class_weight="balanced", every nu is feasible.'
            )
        return super()._learn_classes(data)

    def _fit_pair(self, pair: TrainingSet) -> Fit:
        largest = largest_nu(*np.bincount(pair.y > 0, pair.row_weight))
        if not isinstance(self.nu, str):
            fit = self._fit_at_nu(pair, min(self.nu, largest), self._max_steps)
            return fit or self._refuse_small_nu(pair)
        if largest > USUAL_NU:
            # If the classes overlap too much, w only creeps towards 0, so the search needs an end.
            n = len(pair.y)
            fit = self._fit_at_nu(pair, USUAL_NU, min(20 * n + SEARCH_WORK // n, self._max_steps))
            if fit and fit.attributes["duality_gap_"] <= self.tol:
                return fit
        # A ν means the same in any unit, but in a small one C = 1 would give a constant.
        return self._fit_at_cost(pair, max(1.0, SMALL_C * _unit_cost(pair)))

    def _solve_small_pairs(self, data: TrainingSet) -> SmallPairs:
        weights, is_auto = np.bincount(data.y, data.row_weight), isinstance(self.nu, str)
        i, j = np.triu_indices(len(weights), 1)
        largest = largest_nu(weights[i], weights[j])
        nu = np.minimum(USUAL_NU if is_auto else self.nu, largest)
        weight = weights[i] + weights[j]
        total = nu * weight
        beta, (b_i, b_j, primal, gap, steps) = self._run_pairs(data, data.row_weight, total / 2)
        b, rho = _middle_and_half_width(b_j, b_i)
        # As in `_fit_pair`, which takes the pairs that are given an infinite gap here.
        is_kept = (rho > 0) & (-primal > ROUNDING * total**2) & ~(is_auto & (largest <= USUAL_NU))
        rho = np.where(is_kept, rho, 1.0)
        by_class = np.empty((len(weights), len(weights) - 1))
        by_class[i, j - 1] = by_class[j, i] = rho
        report = {"duality_gap_": np.where(is_kept, gap, np.inf), "n_iter_": steps}
        return beta / by_class[data.y], b / rho, report | _as_svc(nu, rho, primal, weight)

    def _fit_at_nu(self, pair: TrainingSet, nu: float, max_iter: int) -> Fit | None:
        """Return f/ρ, or None if there is no margin."""
        problem = nu_margin_dual(pair.gram, pair.y, pair.row_weight, nu)
        found = solve_dual(problem, tol=self.tol, max_iter=max_iter)
        b, rho = _middle_and_half_width(*found.bias.tolist())
        if rho <= 0 or -found.certificate.dual <= found.certificate.rounding:  # That is, ½‖w‖².
            return None
        w = None if found.weights is None else found.weights / rho
        scaled = replace(found, beta=found.beta / rho, bias=b / rho, weights=w)
        attributes = _as_svc(nu, rho, found.certificate.primal, pair.row_weight.sum())
        return soft_margin_fit(pair.gram, scaled).adding(**attributes)

    def _fit_at_cost(self, pair: TrainingSet, C: float) -> Fit:
        found = self._solve(soft_margin_dual(pair.gram, pair.y, pair.costs(C)))
        nu = float(np.abs(found.beta).sum() / pair.costs(C).sum())
        return soft_margin_fit(pair.gram, found).adding(nu_=nu, C_=C)

    def _refuse_small_nu(self, pair: TrainingSet) -> NoReturn:
        fit = self._fit_at_cost(pair, LARGE_C * _unit_cost(pair))
        nu, largest = fit.attributes["nu_"], largest_nu(*np.bincount(pair.y > 0, pair.row_weight))
        if doubt := self._doubt(fit, pair.gram):
            remedy = f"A fit with a fixed C {doubt}"
        elif nu < 0.99 * largest:
            remedy = f"Try nu={_rounded(nu, ROUND_CEILING)} or more, or scale the features."
        else:
            remedy = f"Little is left below nu={_rounded(largest, ROUND_FLOOR)}, the largest "
            remedy += 'feasible one: try another kernel, or class_weight="balanced".'
        raise ValueError(
            f"nu={self.nu:g} leaves no margin between classes {sorted(pair.classes.tolist())}: "
            f"they overlap too much, and w cannot be told from 0. {remedy}"
        )


def _unit_cost(pair: TrainingSet) -> float:
    """Return the C that acts as 1 does on rows of weight 1, about 1 away from their mean."""
    return 1 / float(pair.row_weight.mean()) / (squared_spread(pair.gram) or 1.0)


def _rounded(nu: float, direction: str) -> Decimal:
    """Return three digits, rounded to the side on which a ν that is copied from them works."""
    return Context(3, direction).create_decimal(f"{nu:.13g}")


class NuSVR(TubeRegressor):
    """ν-SVR: minimise ½‖w‖² + C (νnε + Σ max(0, |yᵢ − f(xᵢ)| − ε)) over f and ε.

    At most a share ν of the rows lie outside the tube, and if ε > 0 at least that share are
    support vectors. The model is also the solution of `SVR` with the ε that was found.

    Parameters
    ----------
    nu : "auto" or float, default="auto"
        The share ν, in (0, 1]. It is an error if the tube is then as wide as the range of y, which
        leaves a constant. "auto" is scikit-learn's 0.5, or 1 where that would happen.
    C : "scale" or float, default="scale"
        As in `SVR`, but finite.
    kernel, gamma, degree, coef0, tol, max_iter
        As in `SVC`.

    Attributes
    ----------
    nu_, epsilon_ : float
        The ν that was used, and the half-width of the tube that was found.
    C_, support_, support_vectors_, n_support_, dual_coef_, coef_, intercept_
        As in `SVR`.
    objective_, duality_gap_, n_iter_, fit_status_, shape_fit_, kernel_
        As in `SVC`.

    Examples
    --------
    >>> from svmtheory import NuSVR
    >>> model = NuSVR(kernel="linear", C=1, nu=0.5).fit([[0], [1], [2]], [0, 2, 4])
    >>> model.coef_.round(3), model.intercept_.round(3), round(model.epsilon_, 3)
    (array([[1.5]]), array([0.5]), 0.5)
    """

    def __init__(
        self,
        *,
        nu: float | str = "auto",
        C: float | str = "scale",
        kernel: KernelLike = "rbf",
        gamma: float | str = "variance",
        degree: int = 3,
        coef0: float = 0.0,
        tol: float = 1e-3,
        max_iter: int = MAX_ITER,
    ) -> None:
        self.nu = nu
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.tol = tol
        self.max_iter = max_iter

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_rule_or(_require_share, ["auto"], nu=self.nu)
        require_rule_or(require_positive, ["scale"], C=self.C)

    def _solve_tube(
        self, gram: Gram, y: Vector, costs: Vector, unit: float
    ) -> tuple[DualSolution, dict[str, float]]:
        half_range = np.ptp(y[costs > 0]) / 2
        for nu in (USUAL_NU, 1.0) if isinstance(self.nu, str) else (self.nu,):
            found = self._solve(nu_tube_dual(gram, y, costs, nu))
            b, epsilon = _middle_and_half_width(*found.bias.tolist())
            if nu == 1 or epsilon <= 0.999 * half_range or not (half_range and found.converged):
                return replace(found, bias=b), {"nu_": nu, "epsilon_": unit * max(epsilon, 0.0)}
        raise ValueError(
            f"nu={nu:g} makes the tube as wide as the range of y, so the model is a constant. That "
            "happens when many targets tie at each end, or nu × C is tiny. Use a larger nu."
        )
