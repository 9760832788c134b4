"""The smallest ball around points in feature space, as a quadratic programme."""

import warnings
from dataclasses import dataclass

import numpy as np

from svmtheory.arrays import Points, Vector
from svmtheory.kernels import Kernel
from svmtheory.solvers.dual import solve_dual
from svmtheory.solvers.gram import Gram, KernelGram
from svmtheory.solvers.problem import QuadraticProgram


@dataclass(frozen=True)
class Ball:
    """A ball with centre a = Σβᵢφ(xᵢ), and ‖φ(xᵢ) − a‖² for each of the points."""

    beta: Vector
    radius: float
    squared_distances: Vector


def ball_problem(gram: Gram, caps: Vector) -> QuadraticProgram:
    """State max ΣβᵢKᵢᵢ − βᵀKβ, 0 ≤ βᵢ ≤ Cᵢ, Σβᵢ = 1, halved and as a minimisation.

    It is the dual of min R² + Σ Cᵢ (‖φ(xᵢ) − a‖² − R²)₊, with the costs Cᵢ in `caps`.
    Costs of 1 leave no point outside.

    Examples
    --------
    >>> from svmtheory.kernels import Linear
    >>> gram = KernelGram(Linear(), np.array([[0.0], [1.0], [10.0]]))
    >>> solve_dual(ball_problem(gram, np.ones(3))).beta.round(3)
    array([0.5, 0. , 0.5])
    """
    # Σβ = 1 implies β ≤ 1, and a huge cap would multiply rounding errors in the duality gap.
    lower, upper = np.zeros(len(caps)), np.minimum(caps, 1)
    return QuadraticProgram(gram, -gram.diagonal() / 2, lower, upper, 1.0)


def squared_distances(gram: Gram, beta: Vector) -> Vector:
    """Return ‖φ(xᵢ) − a‖² = Kᵢᵢ − 2(Kβ)ᵢ + βᵀKβ for the centre a = Σβⱼφ(xⱼ).

    Examples
    --------
    >>> from svmtheory.kernels import Linear
    >>> gram = KernelGram(Linear(), np.array([[0.0], [1.0], [10.0]]))
    >>> squared_distances(gram, np.array([0.5, 0, 0.5]))
    array([25., 16., 25.])
    """
    products = gram.product(beta)
    return np.maximum(gram.diagonal() - 2 * products + beta @ products, 0)


def enclosing_ball(kernel: Kernel, points: Points) -> Ball:
    """Return the smallest ball in the kernel's feature space that holds every point.

    The points with βᵢ > 0 lie on its sphere: their squared distances tie to within 1e-6 of R².

    Examples
    --------
    >>> from svmtheory.kernels import Linear
    >>> ball = enclosing_ball(Linear(), np.array([[0.0], [1.0], [10.0]]))
    >>> round(ball.radius, 6), ball.squared_distances.round(6)
    (5.0, array([25., 16., 25.]))
    """
    return ball_around(KernelGram(kernel, points))


def ball_around(gram: Gram) -> Ball:
    """Return the `enclosing_ball` of the points of a Gram matrix."""
    if not len(gram):
        raise ValueError("An enclosing ball needs at least one point.")
    gram, _ = gram.centred()
    solution = solve_dual(ball_problem(gram, np.ones(len(gram))), tol=1e-9)
    distances = squared_distances(gram, solution.beta)
    # Σβᵢdᵢ² ≤ R² ≤ max dᵢ² for any feasible β, up to rounding in the kernel's values.
    excess = distances.max() - solution.beta @ distances
    if excess > 1e-6 * distances.max() + 1e-13 * gram.diagonal().max():
        warnings.warn(
            f"The enclosing ball's R² may be too large by {excess:.2g}. Try scaling the features.",
            RuntimeWarning,
            stacklevel=3,
        )
    return Ball(solution.beta, float(np.sqrt(distances.max())), distances)
