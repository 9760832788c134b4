"""Twin SVMs: a plane for each class, close to its own points and far from the others.

H has a row (x, 1) for each point of the plane's own class, G one for each point of the other
class, and u = (w, b).
"""

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular

from svmtheory.arrays import Matrix, Points, Vector, distinct_rows
from svmtheory.kernels import Linear
from svmtheory.models.base import KernelLike
from svmtheory.models.fitting import TrainingSet, joint_report
from svmtheory.models.nearest_plane import NearestPlaneClassifier, Planes
from svmtheory.models.neighbours import degrees, facing_points, heat_weights, neighbour_edges
from svmtheory.models.planes import longest_direction, suits_woodbury, whiten, woodbury
from svmtheory.solvers.dual import MAX_ITER, solve_dual
from svmtheory.solvers.gram import DenseGram, Gram, KernelGram
from svmtheory.solvers.hard_margin import NotSeparableError
from svmtheory.solvers.problem import QuadraticProgram
from svmtheory.validation import (
    require_choice,
    require_count,
    require_positive,
    require_rule_or,
)


def twin_dual(Z: Matrix, r: Vector, C: Vector | float) -> QuadraticProgram:
    """State max r·α − ½‖Zᵀα‖², 0 ≤ α ≤ C. The bias is inside u, so there is no equality.

    Examples
    --------
    >>> solve_dual(twin_dual(np.array([[2.0]]), np.ones(1), C=1)).beta.round(2)
    array([0.25])
    """
    return _box_dual(KernelGram(Linear(), np.ascontiguousarray(Z)), r, C)


def _box_dual(gram: Gram, r: Vector, C: Vector | float) -> QuadraticProgram:
    return QuadraticProgram(gram, -r, np.zeros(len(r)), np.full(len(r), C, float), total=None)


def twin_planes(
    model: Any,
    pair: TrainingSet,
    rows: Matrix,
    ridge: float,
    omega: Vector,
    r: Vector,
    is_boundary: np.ndarray,
) -> Planes:
    """Fit each class's plane, given each point's ω and r, and whether it constrains the other's."""
    planes, solutions, alpha = [], [], np.zeros(len(rows))
    solve = partial(solve_dual, tol=model.tol, max_iter=model.max_iter)
    weight, C = omega * pair.row_weight, pair.costs(model.C)
    M = rows @ rows.T if suits_woodbury(rows, weight, ridge) else None
    for sign in (-1, 1):
        own, other = pair.y == sign, (pair.y != sign) & is_boundary
        if M is None:
            # TᵀT = HᵀΩH + λI, Z = GT⁻¹ and u = −T⁻¹Zᵀα
            T, Z = whiten(np.sqrt(weight[own, None]) * rows[own], rows[other], ridge)
            solution = solve(twin_dual(Z, r[other], C[other]))
            planes.append(-solve_triangular(T, solution.weights))
        else:
            # Q = GS⁻¹Gᵀ and u = −S⁻¹Gᵀα
            Q, coefficients = woodbury(M, weight, own, other, ridge)
            solution = solve(_box_dual(DenseGram(Q), r[other], C[other]))
            planes.append(-coefficients(solution.beta) @ rows)
        if np.isinf(model.C) and np.ptp(rows @ planes[-1]) < 1e-6:
            raise NotSeparableError(
                "C=inf asks for a hard margin, but the classes are not separable: only a constant "
                "meets every constraint. Use a finite C."
            )
        alpha[other] = solution.beta
        solutions.append(solution)
    by_row = {"weights_": omega, "margins_": r, "boundary_": is_boundary, "alpha_": alpha}
    report = joint_report(solutions) | {
        "plane_objectives_": np.array([solution.certificate.primal for solution in solutions]),
        "n_iter_": sum(solution.n_iter for solution in solutions),
    }
    return np.array(planes), by_row | report


def from_graphs(
    pair: TrainingSet, weigh: Callable[[Points], tuple[Vector, Vector]], n_boundary: int
) -> tuple[Vector, Vector, np.ndarray]:
    """Return each point's ω and r, which `weigh` gives for a class, and if it is on the boundary.

    The graphs join distinct points, so that a repeated row is the same as a weight.
    """
    X, (omega, r) = pair.gram.points, np.zeros((2, len(pair.y)))
    is_boundary = np.zeros(len(pair.y), dtype=bool)
    classes = [np.flatnonzero(pair.y == sign) for sign in (-1, 1)]
    for own, other in [classes, classes[::-1]]:
        first, copy_of = distinct_rows(X[own])
        omega[own], r[own] = np.array(weigh(X[own[first]]))[:, copy_of]
        is_boundary[own] = np.isin(copy_of, facing_points(X[other], X[own[first]], n_boundary))
    return omega, r, is_boundary


class GEPSVC(NearestPlaneClassifier):
    """Proximal planes: each maximises ‖Gu‖² / (‖Hu‖² + λ‖u‖²), a generalised eigenproblem.

    ‖Hu‖² is the sum of f(x)² over the plane's own class and ‖Gu‖² that over the other, where
    f(x) = w·φ(x) + b and u = (w, b). After Mangasarian and Wild (2006). Each plane is scaled so
    that f² has mean 1 on the other class. The size limit is that of `TwinSVC`.

    Parameters
    ----------
    ridge, rule, ridge_on, centre
        As in `TwinSVC`.
    kernel, gamma, degree, coef0
        As in `SVC`.

    Attributes
    ----------
    eigenvalues_ : ndarray of shape (2,)
        The ratio that each plane attains.
    coef_, intercept_, norms_, divisors_, ridge_, basis_, dual_coef_, estimators_
        As in `TwinSVC`.

    Examples
    --------
    >>> from svmtheory import GEPSVC
    >>> X = [[-1, -1], [1, 1], [-1, 1], [1, -1]]
    >>> GEPSVC(kernel="linear").fit(X, [0, 0, 1, 1]).predict([[3, 2], [-3, 2]])
    array([0, 1])
    """

    class_weight = None  # No row has a cost.

    def __init__(
        self,
        *,
        ridge: float | str = "scale",
        rule: str = "auto",
        ridge_on: str = "norm",
        centre: bool = True,
        kernel: KernelLike = "rbf",
        gamma: float | str = "variance",
        degree: int = 3,
        coef0: float = 0.0,
    ) -> None:
        self.ridge = ridge
        self.rule = rule
        self.ridge_on = ridge_on
        self.centre = centre
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:  # type: ignore[override]
        """Fit to X, of shape (n_samples, n_features), and labels y, of shape (n_samples,)."""
        return self._fit(X, y, None)

    def _fit_planes(self, pair: TrainingSet, rows: Matrix, ridge: float) -> Planes:
        planes, eigenvalues, ones = [], np.zeros(2), np.ones(len(rows))
        M = rows @ rows.T if suits_woodbury(rows, ones, ridge) else None
        for k, own in enumerate([pair.y < 0, pair.y > 0]):
            if M is None:
                # max ‖Zv‖²/‖v‖² is the top eigenvalue of ZᵀZ, and u = T⁻¹v
                T, Z = whiten(rows[own], rows[~own], ridge)
                v = longest_direction(Z)
                u, f = solve_triangular(T, v), Z @ v
                eigenvalues[k] = f @ f
            else:
                # Q = ZZᵀ has the same top eigenvalue. If a is its eigenvector, u = S⁻¹Gᵀa.
                Q, coefficients = woodbury(M, ones, own, ~own, ridge)
                a = longest_direction(Q)
                u, f = coefficients(a) @ rows, Q @ a
                eigenvalues[k] = a @ f
            planes.append(u / np.copysign(np.sqrt(np.mean(f**2)), -f.sum()))
        return np.array(planes), {"eigenvalues_": eigenvalues}


class TwinSVC(NearestPlaneClassifier):
    """Twin SVM: each plane minimises ½ Σᵢ ωᵢf(xᵢ)² + ½λ(‖w‖² + b²) + C Σⱼ max(0, rⱼ + f(xⱼ)).

    Here i runs over the plane's own class, j over the other class, and ωᵢ = rⱼ = 1 (Jayadeva,
    Khemchandani and Chandra, 2007). A point goes to the class of the nearer plane. A linear fit
    takes any number of rows; one with another kernel, or with over 4,000 features, at most 4,000
    in a pair of classes.

    Parameters
    ----------
    C : float, default=0.1
        The cost of a unit of slack.
    ridge : "scale" or float, default="scale"
        λ, which must be positive. "scale" is 0.5, with the features measured in units of their
        spread along the fifth principal axis. The fit is then the same if X changes its unit.
    rule : {"auto", "distance", "value"}, default="auto"
        Whether the nearer plane is the one with the smaller |f|/‖w‖, or the smaller |f|. Distance
        misleads if one class lies flat on its plane and the other is thick. "auto" is distance,
        with one plane's multiplied by a constant where that makes clearly fewer training errors.
    centre : bool, default=True
        The ridge acts on b, the value of f at the origin. True moves the origin to the mean of
        the features, so that a shift changes nothing. The papers leave it where it is.
    ridge_on : {"norm", "coefficients"}, default="norm"
        With a non-linear kernel, w = Σβᵢφ(xᵢ). The ridge acts on ‖w‖² = βᵀKβ, as in an SVM, or
        on ‖β‖², as in the papers on twin SVMs.
    kernel, gamma, degree, coef0, class_weight, tol, max_iter
        As in `SVC`.

    Attributes
    ----------
    coef_ : ndarray of shape (2, n_features)
        Row k is the w of the plane of ``classes_[k]``; for the linear kernel only.
    intercept_, norms_ : ndarray of shape (2,)
        Each plane's b and ‖w‖.
    divisors_ : ndarray of shape (2,)
        What the `rule` divides each plane's |f| by.
    ridge_ : float
        The λ on ‖w‖², in the features' own units.
    basis_, dual_coef_ : ndarray of shape (n_basis, n_features) and (2, n_basis)
        With other kernels, the points xᵢ and each plane's βᵢ.
    weights_, margins_ : ndarray of shape (n_samples,)
        Each point's ω in its own plane's problem, and its r in the other plane's. Here and below,
        rows of weight zero are left out.
    boundary_ : ndarray of shape (n_samples,)
        Whether the point constrains the other plane.
    alpha_ : ndarray of shape (n_samples,)
        The multiplier of that constraint.
    plane_objectives_ : ndarray of shape (2,)
        Each plane's primal objective.
    objective_, duality_gap_, n_iter_
        The total objective, the worse relative gap, and the solver's steps.
    estimators_ : list
        With over two classes, the model of each pair. `coef_`, `intercept_` and `dual_coef_` then
        hold all the planes in `SVC`'s layout and signs, with a second axis for the two of a pair.

    Examples
    --------
    >>> from svmtheory import TwinSVC
    >>> X = [[0, 0], [1, 0], [0, 2], [1, 2]]
    >>> model = TwinSVC(kernel="linear", C=1, ridge=1e-4).fit(X, [0, 0, 1, 1])
    >>> model.predict([[0.5, 0.9], [0.5, 1.1]])
    array([0, 1])
    """

    def __init__(
        self,
        *,
        C: float = 0.1,
        ridge: float | str = "scale",
        rule: str = "auto",
        ridge_on: str = "norm",
        centre: bool = True,
        kernel: KernelLike = "rbf",
        gamma: float | str = "variance",
        degree: int = 3,
        coef0: float = 0.0,
        class_weight: dict[Any, float] | str | None = None,
        tol: float = 1e-3,
        max_iter: int = MAX_ITER,
    ) -> None:
        self.C = C
        self.ridge = ridge
        self.rule = rule
        self.ridge_on = ridge_on
        self.centre = centre
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter

    def _fit_planes(self, pair: TrainingSet, rows: Matrix, ridge: float) -> Planes:
        ones = np.ones(len(rows))
        return twin_planes(self, pair, rows, ridge, omega=ones, r=ones, is_boundary=ones > 0)


class WeightedTwinSVC(NearestPlaneClassifier):
    """`TwinSVC` with ωᵢ = the number of xᵢ's neighbours, and constraints on boundary points only.

    After Ye et al. (2012), as restated by later authors. Neighbours are found in the
    input space, whatever the kernel. The attributes and the size limit are those of `TwinSVC`.

    Parameters
    ----------
    n_neighbors : int, default=5
        Two points of one class are neighbours if either is among this many nearest to the other.
    n_boundary : int, default=5
        Each point marks this many nearest points of the other class as boundary points.
    C, ridge, rule, ridge_on, centre
        As in `TwinSVC`.
    kernel, gamma, degree, coef0, class_weight, tol, max_iter
        As in `SVC`, but without "precomputed".

    Examples
    --------
    >>> from svmtheory import WeightedTwinSVC
    >>> X, y = [[0], [1], [3], [6], [7]], [0, 0, 0, 1, 1]
    >>> model = WeightedTwinSVC(n_neighbors=1, n_boundary=1).fit(X, y)
    >>> model.weights_, np.flatnonzero(model.boundary_)
    (array([1., 2., 1., 1., 1.]), array([2, 3]))
    """

    _needs_coordinates = True

    def __init__(
        self,
        *,
        C: float = 0.1,
        n_neighbors: int = 5,
        n_boundary: int = 5,
        ridge: float | str = "scale",
        rule: str = "auto",
        ridge_on: str = "norm",
        centre: bool = True,
        kernel: KernelLike = "rbf",
        gamma: float | str = "variance",
        degree: int = 3,
        coef0: float = 0.0,
        class_weight: dict[Any, float] | str | None = None,
        tol: float = 1e-3,
        max_iter: int = MAX_ITER,
    ) -> None:
        self.C = C
        self.n_neighbors = n_neighbors
        self.n_boundary = n_boundary
        self.ridge = ridge
        self.rule = rule
        self.ridge_on = ridge_on
        self.centre = centre
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_count(n_neighbors=self.n_neighbors, n_boundary=self.n_boundary)

    def _fit_planes(self, pair: TrainingSet, rows: Matrix, ridge: float) -> Planes:
        return twin_planes(
            self, pair, rows, ridge, *from_graphs(pair, self._weigh, self.n_boundary)
        )

    def _weigh(self, A: Points) -> tuple[Vector, Vector]:
        return degrees(neighbour_edges(A, self.n_neighbors)), np.ones(A.shape[0])


class RobustTwinSVC(NearestPlaneClassifier):
    """`WeightedTwinSVC` with ωᵢ = rᵢ = Σⱼ exp(−‖xᵢ − xⱼ‖²/t), summed over xᵢ's neighbours.

    An isolated point then neither attracts its own plane nor demands a margin from the other.
    The formulas are reconstructed from the prose of Hua and Ding (2015). The attributes and the
    size limit are those of `TwinSVC`.

    Parameters
    ----------
    heat : "scale" or float, default="scale"
        t. "scale" is the mean squared length of the edges in each class.
    margin : {"degree", "affinity", "unit"}, default="degree"
        r is ω itself, ω over the number of neighbours, or 1. With the last two, the model
        becomes `WeightedTwinSVC` as t grows.
    n_neighbors, n_boundary
        As in `WeightedTwinSVC`.
    C, ridge, rule, ridge_on, centre
        As in `TwinSVC`.
    kernel, gamma, degree, coef0, class_weight, tol, max_iter
        As in `SVC`, but without "precomputed".

    Examples
    --------
    >>> from svmtheory import RobustTwinSVC
    >>> X, y = [[0], [1], [9], [4], [5]], [0, 0, 0, 1, 1]
    >>> RobustTwinSVC(n_neighbors=1, heat=4).fit(X, y).weights_.round(2)
    array([0.78, 0.78, 0.  , 0.78, 0.78])
    """

    _needs_coordinates = True

    def __init__(
        self,
        *,
        C: float = 0.1,
        n_neighbors: int = 5,
        n_boundary: int = 5,
        heat: float | str = "scale",
        margin: str = "degree",
        ridge: float | str = "scale",
        rule: str = "auto",
        ridge_on: str = "norm",
        centre: bool = True,
        kernel: KernelLike = "rbf",
        gamma: float | str = "variance",
        degree: int = 3,
        coef0: float = 0.0,
        class_weight: dict[Any, float] | str | None = None,
        tol: float = 1e-3,
        max_iter: int = MAX_ITER,
    ) -> None:
        self.C = C
        self.n_neighbors = n_neighbors
        self.n_boundary = n_boundary
        self.heat = heat
        self.margin = margin
        self.ridge = ridge
        self.rule = rule
        self.ridge_on = ridge_on
        self.centre = centre
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_count(n_neighbors=self.n_neighbors, n_boundary=self.n_boundary)
        require_choice(["degree", "affinity", "unit"], margin=self.margin)
        require_rule_or(require_positive, ["scale"], heat=self.heat)

    def _fit_planes(self, pair: TrainingSet, rows: Matrix, ridge: float) -> Planes:
        return twin_planes(
            self, pair, rows, ridge, *from_graphs(pair, self._weigh, self.n_boundary)
        )

    def _weigh(self, A: Points) -> tuple[Vector, Vector]:
        edges = neighbour_edges(A, self.n_neighbors)
        omega = degrees(edges, heat_weights(A, edges, self.heat))
        if omega.max() < 1e-8:
            raise ValueError(
                f"heat={self.heat} is so small beside the squared distances between neighbours "
                "that every weight in a class vanishes. Use a larger heat, or 'scale'."
            )
        margins = {"degree": omega, "affinity": omega / degrees(edges), "unit": np.ones(len(omega))}
        return omega, margins[self.margin]
