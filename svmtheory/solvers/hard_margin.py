"""C = ∞: raise a finite C until no multiplier reaches it."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from svmtheory.arrays import Matrix
from svmtheory.solvers.gram import Gram
from svmtheory.solvers.outside_solvers import call_highs, run
from svmtheory.solvers.problem import QuadraticProgram

Solution = TypeVar("Solution")

GROWTH = 30.0
MOST_RISES = 12
LONG_PROGRAMME = 100_000  # A linear programme with more entries can take seconds.


class NotSeparableError(ValueError):
    """No function meets every constraint, as far as floating-point numbers can tell.

    Examples
    --------
    >>> from svmtheory import SVC
    >>> try:
    ...     SVC(C=np.inf, kernel="linear").fit([[0], [1], [2]], ["a", "b", "a"])
    ... except NotSeparableError:
    ...     print("No line will do.")
    No line will do.
    """


def squared_spread(gram: Gram) -> float:
    """Return roughly the mean squared distance of the points from their mean."""
    K = gram.sample(50)
    return abs(float((K.diagonal() - K).mean()))  # Exactly 0 for equal points.


def require_bounded(problem: QuadraticProgram, F: Matrix) -> None:
    """Raise an error if some feasible direction d lowers qᵀβ for ever, and leaves w = Fᵀβ alone.

    For an SVM, such a d is a point in the convex hulls of both classes.
    """
    if problem.total is not None:
        F = np.column_stack([F - F.mean(axis=0), problem.summed])
    sizes = np.abs(F).max(axis=0)
    rows = (F[:, sizes > 0] / sizes[sizes > 0]).T
    bounds = np.column_stack([-1.0 * np.isinf(problem.lower), np.isinf(problem.upper)])
    least = run(call_highs, problem.linear, rows, bounds, is_long=rows.size > LONG_PROGRAMME)
    if least < -1e-3 * np.abs(problem.linear).max():
        raise NotSeparableError(
            "C=inf asks for a hard margin, but the classes are not separable by a hyperplane. "
            "Use a finite C."
        )


def without_slack(
    solve: Callable[[float], tuple[Solution, bool, bool]], kernel_size: float
) -> Solution:
    """Return the solution for the first C at which no point has slack.

    Then the bound α ≤ C is idle, so it is also the solution for every larger C. ``solve(C)``
    returns a solution, whether any multiplier is at C, and whether to trust that. `kernel_size`
    is the points' `squared_spread`; the multipliers scale as its inverse.

    >>> without_slack(lambda C: (min(C, 50.0), C <= 50, True), kernel_size=1.0)
    50.0
    """
    for rises in range(1, MOST_RISES + 1):
        C = GROWTH**rises / (kernel_size or 1.0)
        solution, has_slack, is_trusted = solve(C)
        if not is_trusted:
            break
        if not has_slack:
            return solution
    raise NotSeparableError(
        "C=inf asks for a hard margin, but the classes are not separable with this kernel, or "
        f"only by a margin too thin to compute: the search ended at C={C:.1g}. Use a finite C."
    )
