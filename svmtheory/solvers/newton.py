"""Newton's method with an exact line search, for the primal SVM with the Huber hinge."""

from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from svmtheory.arrays import Indices, Vector
from svmtheory.losses.hinge import huber_hinge, pull
from svmtheory.solvers.primal_spaces import Space
from svmtheory.solvers.problem import Certificate

MAX_ITER = 1000
#: With more rows than this, Newton's method starts from the solution for a third of them.
COLD_START_ROWS = 1000


@dataclass(frozen=True)
class Iterate:
    """f(x) = ⟨w, φ(x)⟩ + b, with `projected` holding ⟨w, φ(xᵢ)⟩ for each training point."""

    w: Vector
    bias: float
    projected: Vector

    def plus(self, step: "Iterate", t: float) -> "Iterate":
        """Return f + t·step."""
        projected = self.projected + t * step.projected
        return Iterate(self.w + t * step.w, self.bias + t * step.bias, projected)


@dataclass(frozen=True)
class PrimalProblem:
    """min G = ½‖w‖² + C Σ huber_hinge(zᵢ) + Σηᵢzᵢ over w and b, where zᵢ = yᵢf(xᵢ).

    The tilt η is zero for an ordinary SVM. A round of CCCP sets it, with 0 ≤ ηᵢ ≤ C.
    C is one positive cost, or one for each point.
    """

    space: Space
    y: Vector
    C: Vector | float
    h: float
    tilt: Vector | float = 0.0

    def margins(self, f: Iterate) -> Vector:
        """Return zᵢ = yᵢf(xᵢ)."""
        return self.y * (f.projected + f.bias)

    def penalty(self, f: Iterate) -> float:
        """Return ½‖w‖²."""
        return 0.5 * self.space.inner(f.w, f.w, f.projected)

    def objective(self, f: Iterate) -> float:
        """Return G."""
        z = self.margins(f)
        return self.penalty(f) + float((self.C * huber_hinge(z, self.h) + self.tilt * z).sum())

    def coefficients(self, z: Vector) -> Vector:
        """Return the β that these margins call for. At the optimum, w = Σβᵢφ(xᵢ) and Σβᵢ = 0."""
        return self.y * (self.C * pull(z, self.h) - self.tilt)

    def zones(self, z: Vector) -> Indices:
        """Return 0 where the loss is linear, 1 where it is quadratic and 2 where it is zero."""
        return (z >= 1 - self.h).astype(np.intp) + (z > 1 + self.h)

    def quadratic_zone(self, f: Iterate) -> Indices:
        """Return the points that lie in the quadratic zone of the loss."""
        return np.flatnonzero(self.zones(self.margins(f)) == 1)

    def costs(self, rows: Indices) -> Vector:
        """Return the C of each of these rows."""
        return np.broadcast_to(self.C, self.y.shape)[rows]

    def restrict(self, rows: Indices, copies: float = 1.0) -> "PrimalProblem":
        """Return the untilted problem on some of the rows, each of which stands for so many."""
        C = copies * self.costs(rows)
        return PrimalProblem(self.space.restrict(rows), self.y[rows], C, self.h)

    def extend(self, f: Iterate, rows: Indices) -> Iterate:
        """Return a function that was fitted to some of the rows, evaluated on them all."""
        w = self.space.extend(f.w, rows)
        return Iterate(w, f.bias, self.space.project(w))


@dataclass(frozen=True)
class NewtonRun:
    """The last iterate, G at the start and after each step, and the length of each step."""

    solution: Iterate
    objectives: list[float]
    step_lengths: list[float]


def solve_primal(
    problem: PrimalProblem, *, start: Iterate | None = None, max_iter: int = MAX_ITER
) -> NewtonRun:
    """Minimise G. It is piecewise quadratic, so the last step lands on the optimum exactly.

    The run also ends when rounding leaves no way down, or after `max_iter` steps; `certify_primal`
    tells how good the result is.

    Examples
    --------
    >>> from svmtheory.solvers.primal_spaces import FeatureSpace
    >>> space = FeatureSpace(np.array([[-1.0], [1.0]]))
    >>> problem = PrimalProblem(space, y=np.array([-1.0, 1.0]), C=1.0, h=0.5)
    >>> f = solve_primal(problem).solution
    >>> f.w.round(6), round(certify_primal(problem, f).dual, 6)
    (array([1.]), 0.75)
    """
    f = _cold_start(problem, max_iter) if start is None else start
    objectives, lengths = [problem.objective(f)], []
    for _ in range(max_iter):
        zone = problem.quadratic_zone(f)
        if not len(zone):  # With no curvature in b, Newton's method cannot move it.
            f = _best_bias(problem, f)
            zone = problem.quadratic_zone(f)
        try:
            step = newton_step(problem, f, zone)
        except np.linalg.LinAlgError:  # K is not positive semidefinite.
            break
        # G is one quadratic for as long as no point changes zone, and the step minimises that.
        before, after = problem.margins(f), problem.margins(f.plus(step, 1.0))
        exact = np.array_equal(problem.zones(before), problem.zones(after))
        length = 1.0 if exact else line_search(problem, f, step)
        moved = f.plus(step, length)
        value = problem.objective(moved)
        if not value <= objectives[-1] + 1e-13 * abs(objectives[-1]):
            break
        f, stalled = moved, value >= objectives[-1]
        objectives.append(value)
        lengths.append(length)
        if exact or stalled:
            break
    return NewtonRun(_centre_bias(problem, f), objectives, lengths)


def newton_step(problem: PrimalProblem, f: Iterate, zone: Indices) -> Iterate:
    """Return −(Hessian)⁻¹(gradient) of G at f, where the points of `zone` give the curvature.

    >>> from svmtheory.solvers.primal_spaces import FeatureSpace
    >>> x = np.array([-1.0, 1.0])
    >>> problem = PrimalProblem(FeatureSpace(x[:, None]), y=x, C=1.0, h=0.5)
    >>> f = Iterate(np.array([0.75]), 0.0, 0.75 * x)
    >>> newton_step(problem, f, problem.quadratic_zone(f)).w.round(6)
    array([0.25])
    """
    space, beta = problem.space, problem.coefficients(problem.margins(f))
    if len(zone):
        w, bias = space.newton_step(f.w, beta, zone, ridge=2 * problem.h / problem.costs(zone))
    else:
        w, bias = space.combine(beta) - f.w, 0.0
    return Iterate(w, bias, space.project(w))


def line_search(problem: PrimalProblem, f: Iterate, step: Iterate) -> float:
    """Return the t in [0, 1] that minimises G(f + t·step).

    The slope in t is increasing and piecewise linear, with a knot wherever a point changes zone.
    Longer steps are not tried: they can carry β far into the null space of a singular K.

    >>> from svmtheory.solvers.primal_spaces import FeatureSpace
    >>> x = np.array([-1.0, 1.0])
    >>> problem = PrimalProblem(FeatureSpace(x[:, None]), y=x, C=1.0, h=0.5)
    >>> zero, step = (Iterate(np.array([w]), 0.0, w * x) for w in (0.0, 4.0))
    >>> line_search(problem, zero, step)
    0.25
    """
    z, dz = problem.margins(f), problem.margins(step)
    at_zero = problem.space.inner(f.w, step.w, step.projected) + np.sum(problem.tilt * dz)
    curvature, weighted = 2 * problem.penalty(step), problem.C * dz

    def slope(t: float) -> float:
        return float(at_zero + t * curvature - pull(z + t * dz, problem.h) @ weighted)

    with np.errstate(all="ignore"):
        crossings = np.concatenate([(1 - problem.h - z) / dz, (1 + problem.h - z) / dz])
    knots = np.concatenate([[0.0], np.sort(crossings[(crossings > 0) & (crossings < 1)]), [1.0]])
    uphill = bisect_left(knots, 0.0, key=slope)
    if uphill in (0, len(knots)):
        return float(uphill > 0)
    left, right = knots[uphill - 1 : uphill + 1]
    return float(np.interp(0.0, [slope(left), slope(right)], [left, right]))


def dual_point(problem: PrimalProblem, f: Iterate) -> Vector:
    """Return a feasible β for the dual, which is the dual's solution if f is optimal.

    Feasible means β = y(a − η) with 0 ≤ a ≤ C and Σβ = 0. At the best b, a = C·pull(z) is so.

    >>> from svmtheory.solvers.primal_spaces import FeatureSpace
    >>> x = np.array([-1.0, 1.0])
    >>> problem = PrimalProblem(FeatureSpace(x[:, None]), y=x, C=1.0, h=0.5)
    >>> dual_point(problem, solve_primal(problem).solution).round(6)
    array([-0.5,  0.5])
    """
    f = _best_bias(problem, f)
    z = problem.margins(f)
    a = problem.C * pull(z, problem.h)
    # On unscaled data a is as small as the rounding error of z. A Newton step has the lost digits.
    with suppress(np.linalg.LinAlgError):
        dz = problem.margins(newton_step(problem, f, problem.quadratic_zone(f)))
        refined = a - (problem.zones(z) == 1) * dz * problem.C / (2 * problem.h)
        if ((refined >= 0) & (refined <= problem.C)).all():
            a = refined
    return problem.y * (a - problem.tilt)


def certify_primal(problem: PrimalProblem, f: Iterate) -> Certificate:
    """Return G(f) and the dual objective (1 + h)Σa − (h/C)Σa² − ½βᵀKβ at the `dual_point`.

    >>> from svmtheory.solvers.primal_spaces import FeatureSpace
    >>> x = np.array([-1.0, 1.0])
    >>> problem = PrimalProblem(FeatureSpace(x[:, None]), y=x, C=1.0, h=0.5)
    >>> certify_primal(problem, solve_primal(problem).solution).gap < 1e-12
    True
    """
    space = problem.space
    f = replace(f, projected=space.project(f.w))  # Afresh, free of the steps' rounding.
    beta = dual_point(problem, f)
    a, z, h = problem.y * beta + problem.tilt, problem.margins(f), problem.h
    # The gap is a sum of terms that are not negative, so it is found without cancellation.
    in_loss = problem.C * huber_hinge(z, h) - a * (1 + h - z - h * a / problem.C)
    apart = f.w - space.combine(beta)
    in_penalty = 0.5 * space.inner(apart, apart, space.project(apart))
    # A negative square is rounding error or an indefinite K, and must not pass for a small gap.
    primal = problem.objective(f)
    return Certificate(primal, primal - float(in_loss.sum()) - abs(in_penalty))


def _best_bias(problem: PrimalProblem, f: Iterate) -> Iterate:
    """Minimise G over b alone, by a line search that reaches past every point's zone."""
    z = problem.margins(f)
    reach = np.sign(problem.coefficients(z).sum()) * (np.abs(z).max() + 1 + problem.h)
    step = Iterate(np.zeros_like(f.w), float(reach), np.zeros_like(z))
    return f.plus(step, line_search(problem, f, step))


def _centre_bias(problem: PrimalProblem, f: Iterate) -> Iterate:
    """If no point is strictly inside the zone, an interval of b is optimal: take its middle."""
    z = problem.margins(f)
    if (np.abs(z - 1) < problem.h * (1 - 1e-12)).any():
        return f
    side = np.sign(z - 1)
    to_zone = problem.y * (1 + side * problem.h - z)
    below, above = to_zone[side == problem.y], to_zone[side != problem.y]
    if not (len(below) and len(above)):
        return f
    return replace(f, bias=f.bias + float(below.max() + above.min()) / 2)


def _cold_start(problem: PrimalProblem, max_iter: int) -> Iterate:
    """Start from zero, unless that would put thousands of points into the first linear system."""
    y = problem.y
    if len(y) <= COLD_START_ROWS:
        return Iterate(np.zeros(problem.space.size), 0.0, np.zeros(len(y)))
    rows = np.concatenate([np.flatnonzero(y == sign)[::3] for sign in (-1, 1)])
    third = problem.restrict(rows, copies=3)
    return problem.extend(solve_primal(third, max_iter=max_iter).solution, rows)
