"""The two shapes of a one-class model: a ball, and the far side of a hyperplane.

Both give each point a score and accept those whose score reaches a level. Both minimise
penalty − level + Σ capᵢ ξᵢ, where ξᵢ = (level − scoreᵢ)₊:

============  ==============  ======  =======
shape         score           level   penalty
============  ==============  ======  =======
hyperplane    ⟨w, φ(x)⟩       ρ       ½‖w‖²
ball          −‖φ(x) − a‖²    −R²     0
============  ==============  ======  =======
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from svmtheory.arrays import Points, Vector, squared_norms
from svmtheory.models.fitting import Fit
from svmtheory.solvers.ball import ball_problem, squared_distances
from svmtheory.solvers.dual import MAX_ITER, solve_dual
from svmtheory.solvers.expansion import Expansion
from svmtheory.solvers.gram import Gram
from svmtheory.solvers.problem import DualSolution, QuadraticProgram

ROUNDING = 1e-12


@dataclass(frozen=True)
class Region:
    """A fitted shape: β, which sums to 1, and the training points' scores."""

    beta: Vector
    scores: Vector
    level: float
    penalty: float
    solution: DualSolution

    @property
    def slack(self) -> Vector:
        return np.maximum(self.level - self.scores, 0)

    def objective(self, caps: Vector, loss: Callable[[Vector], Vector] = lambda xi: xi) -> float:
        """Return penalty − level + Σ capᵢ loss(ξᵢ)."""
        return float(self.penalty - self.level + caps @ loss(self.slack))


def best_levels(scores: Vector, caps: Vector) -> tuple[float, float]:
    """Return the lowest and highest score at which −level + Σ capᵢ (level − scoreᵢ)₊ is least.

    Its slope is −1 plus the costs of the points outside, so leave points out until those reach 1.

    Examples
    --------
    >>> best_levels(np.array([3.0, 1.0, 2.0, 4.0]), np.full(4, 0.5))
    (2.0, 3.0)
    """
    order = np.argsort(scores)
    order = order[caps[order] > 0]
    ends = np.searchsorted(np.cumsum(caps[order]), [1 - 1e-9, 1 + 1e-9])
    low, high = scores[order].take(ends, mode="clip")
    return float(low), float(high)


def fit_ball(
    gram: Gram,
    caps: Vector,
    *,
    tol: float,
    max_iter: int = MAX_ITER,
    start: Vector | None = None,
) -> Region:
    """Minimise R² + Σ capᵢ (‖φ(xᵢ) − a‖² − R²)₊. Of equally good radii, take the smallest.

    Examples
    --------
    >>> from svmtheory.solvers.gram import DenseGram
    >>> ball = fit_ball(DenseGram(np.outer([0.0, 1, 10], [0, 1, 10])), np.ones(3), tol=1e-9)
    >>> ball.beta.round(3), round(ball.level, 3)
    (array([0.5, 0. , 0.5]), -25.0)
    """
    gram, _ = gram.centred()
    solution = solve_dual(ball_problem(gram, caps), start=start, tol=tol, max_iter=max_iter)
    scores = -squared_distances(gram, solution.beta)
    level = best_levels(scores, caps)[1] if caps.sum() > 1 + 1e-9 else 0.0
    return Region(solution.beta, scores, level, 0.0, solution)


def fit_hyperplane(
    gram: Gram,
    caps: Vector,
    *,
    tol: float,
    max_iter: int = MAX_ITER,
    start: Vector | None = None,
) -> Region:
    """Minimise ½‖w‖² − ρ + Σ capᵢ (ρ − ⟨w, φ(xᵢ)⟩)₊. Of equally good ρ, take the largest.

    Examples
    --------
    >>> from svmtheory.solvers.gram import DenseGram
    >>> plane = fit_hyperplane(DenseGram(np.outer([2.0, 3], [2, 3])), np.full(2, 2.0), tol=1e-9)
    >>> plane.beta.round(3), round(plane.level, 3)
    (array([1., 0.]), 4.0)
    """
    # min ½βᵀKβ, 0 ≤ βᵢ ≤ capᵢ, Σβᵢ = 1
    zeros = np.zeros(len(gram))
    problem = QuadraticProgram(gram, zeros, zeros, np.minimum(caps, 1), 1.0)
    solution = solve_dual(problem, start=start, tol=tol, max_iter=max_iter)
    beta = solution.beta
    scores = gram.values(gram.expansion(beta, 0.0, solution.weights))
    return Region(beta, scores, best_levels(scores, caps)[1], float(beta @ scores) / 2, solution)


def _past_rounding(gram: Gram, region: Region, level: float) -> float:
    """Lower a level just enough that rounding cannot put a point on the boundary outside."""
    size = gram.diagonal()[np.abs(region.scores - level).argmin()]
    return float(level - 1e-9 * abs(level) - ROUNDING * abs(size))


def _hyperplane_at(gram: Gram, region: Region, level: float, scale: float) -> Fit:
    """Accept ⟨w, φ(x)⟩ ≥ ρ. As in scikit-learn, both sides are reported times νn, the `scale`."""
    if region.penalty < 1e-14 * (region.beta @ gram.diagonal()):
        scale = 0.0  # What is left of w is rounding noise, which would flag points at random.
        warnings.warn(
            "The one-class SVM found w = 0 and will flag nothing: the points surround the origin "
            "of feature space, so no hyperplane cuts them off from it. Use the RBF kernel, or a "
            "ball (SVDD or RobustSVDD).",
            stacklevel=6,
        )
    offset, w = scale * _past_rounding(gram, region, level), region.solution.weights
    f = gram.expansion(scale * region.beta, -offset, None if w is None else scale * w)
    return Fit(f, {"offset_": offset})


def _ball_at(gram: Gram, region: Region, level: float, scale: float) -> Fit:
    """Accept ‖φ(x) − a‖² ≤ R². The function's bias is R² − ‖a‖²."""
    (centred, origin), centre = gram.centred(), None
    radius, offset = float(np.sqrt(abs(level))), _past_rounding(centred, region, level)
    if origin is not None:
        centre = origin + region.beta @ centred.points
        # Far from the origin, the centre itself is rounded.
        offset -= 2 * radius * float(np.linalg.norm(np.spacing(centre)))
    f = gram.expansion(region.beta, -offset - region.beta @ gram.product(region.beta), centre)
    return Fit(f, {"offset_": offset, "radius_": radius})


def _ball_scores(f: Expansion, points: Points, offset: float) -> Vector:
    if f.w is not None and not sparse.issparse(points):
        return -squared_norms(points - f.w)
    assert f.kernel is not None
    # R² − ‖φ(x) − a‖² = 2Σβᵢk(xᵢ, x) − k(x, x) + (R² − ‖a‖²)
    return 2 * f.sums(points) - f.kernel.diagonal(points) + f.bias + offset


class Shape(NamedTuple):
    """How to fit a shape, put its boundary at a level, and score new points."""

    fit: Callable[..., Region]
    at_level: Callable[[Gram, Region, float, float], Fit]
    scores: Callable[[Expansion, Points, float], Vector]
    #: When k(x, x) is constant, how far the score falls as the squared distance rises by 1.
    per_squared_distance: float


BALL = Shape(fit_ball, _ball_at, _ball_scores, 1.0)
HYPERPLANE = Shape(fit_hyperplane, _hyperplane_at, lambda f, points, _: f.sums(points), 0.5)
