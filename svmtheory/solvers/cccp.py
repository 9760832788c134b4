"""The concave–convex procedure (CCCP) for the ramp loss, as a majorise–minimise loop."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from svmtheory.arrays import Vector
from svmtheory.losses.hinge import pull, ramp
from svmtheory.solvers.majorise import Descent, majorise_minimise
from svmtheory.solvers.newton import Iterate, PrimalProblem, line_search, newton_step, solve_primal

#: On more rows than this, cheap rounds do most of the descent and exact ones finish it.
EXACT_ROWS = 1000


def ramp_objective(problem: PrimalProblem, f: Iterate, s: float = 0.0) -> float:
    """Return J = ½‖w‖² + C Σ ramp(zᵢ), for the ramp that is flat below z = s.

    >>> from svmtheory.solvers.primal_spaces import FeatureSpace
    >>> x = np.array([-1.0, 1.0])
    >>> problem = PrimalProblem(FeatureSpace(x[:, None]), y=x, C=1.0, h=0.5)
    >>> ramp_objective(problem, Iterate(np.array([-3.0]), 0.0, -3 * x))
    6.5
    """
    return problem.penalty(f) + float(np.sum(problem.C * ramp(problem.margins(f), problem.h, s)))


def tangent_slopes(problem: PrimalProblem, f: Iterate, s: float = 0.0) -> Vector:
    """Return ηᵢ, the slope at zᵢ of the loss's concave part, −C huber_hinge(z + 1 − s).

    >>> from svmtheory.solvers.primal_spaces import FeatureSpace
    >>> x = np.array([-1.0, 1.0])
    >>> problem = PrimalProblem(FeatureSpace(x[:, None]), y=x, C=1.0, h=0.5)
    >>> tangent_slopes(problem, Iterate(np.zeros(1), 1.0, np.zeros(2)))
    array([1., 0.])
    """
    return problem.C * pull(problem.margins(f) + 1 - s, problem.h)


def solve_ramp(
    problem: PrimalProblem,
    start: Iterate,
    *,
    s: float = 0.0,
    tol: float = 1e-4,
    max_iter: int = 500,
) -> Descent[Iterate]:
    """Lower J from `start`: freeze the slopes η, minimise the convex G they define, and repeat.

    The ramp is flat below z = s. The run has converged when no slope moves by over tol·C.

    Examples
    --------
    >>> from svmtheory.solvers.primal_spaces import FeatureSpace
    >>> x = np.array([[1.0], [2], [-1], [-1], [-2], [1]])
    >>> problem = PrimalProblem(FeatureSpace(x), np.repeat([1.0, -1.0], 3), C=1.0, h=0.1)
    >>> run = solve_ramp(problem, solve_primal(problem).solution)
    >>> np.round(run.objectives, 3), run.reason
    (array([3.074, 2.55 ]), 'converged')
    """

    def descend(
        f: Iterate, minimise: Callable[[Vector, Iterate], Iterate | None], rounds: int
    ) -> Descent[Iterate]:
        objective = partial(ramp_objective, problem, s=s)
        majorise = partial(tangent_slopes, problem, s=s)
        return majorise_minimise(
            f, objective, majorise, minimise, tol=tol * np.min(problem.C), max_iter=rounds
        )

    def exact_round(eta: Vector, f: Iterate) -> Iterate:
        return solve_primal(replace(problem, tilt=eta), start=f).solution

    if len(problem.y) <= EXACT_ROWS:
        return descend(start, exact_round, max_iter)
    first = descend(start, _CheapRounds(problem, start, s), max_iter // 2)
    rest = descend(first.states[-1], exact_round, max_iter - len(first.states) + 1)
    return Descent(
        first.states[:-1] + rest.states, first.objectives[:-1] + rest.objectives, rest.reason
    )


class _CheapRounds:
    """Rounds that lower G without minimising it, which is all that descent needs.

    Each is one Newton step, with the factored Hessian of an earlier round while that is nearly
    right. It then repeats as much of the last move as helps J.
    """

    def __init__(self, problem: PrimalProblem, start: Iterate, s: float) -> None:
        self.problem = problem
        self.s = s
        self.previous = start
        self.zone = problem.quadratic_zone(start)

    def __call__(self, eta: Vector, f: Iterate) -> Iterate | None:
        tilted, zone = replace(self.problem, tilt=eta), self.problem.quadratic_zone(f)
        if len(np.setxor1d(zone, self.zone, assume_unique=True)) > 0.3 * len(zone):
            self.zone = zone
        try:
            step = newton_step(tilted, f, self.zone)
        except np.linalg.LinAlgError:  # K is not positive semidefinite.
            return None
        lower = f.plus(step, line_search(tilted, f, step))
        last_move, self.previous = f.plus(self.previous, -1.0), f
        candidates = (lower.plus(last_move, share) for share in (0.0, 0.3, 0.6, 0.9, 1.5))
        return min(candidates, key=partial(ramp_objective, self.problem, s=self.s))
