"""SMO on two levels: NumPy picks a block of variables, and compiled steps improve that block."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from svmtheory.arrays import Indices, Vector
from svmtheory.solvers.gram import WHOLE
from svmtheory.solvers.problem import OVERFLOW, QuadraticProgram

LARGE = 8000  # With more variables, it pays to set aside those that are at rest.
NEWCOMERS = 512  # The fewest violators that join a block.
MOST_FREE = 3000  # With up to 1,000 newcomers, a block's matrix takes at most 128 MB.
PROGRESS = 0.05  # A part is solved until its violation is this share of the whole's.


def descend(
    problem: QuadraticProgram,
    beta: Vector,
    gradient: Vector,
    target: float,
    budget: int,
    passes: int = 1000,
) -> int:
    """Improve a feasible β and its gradient in place, and return the number of SMO steps.

    It stops at a KKT violation of `target`, after `budget` steps or so many `passes` (each one
    a block or a shrunken problem), or when nothing can move.
    """
    everyone, steps = np.arange(len(beta)), 0
    for _ in range(passes):
        rising, falling = problem.slopes(beta, gradient)
        low, high = problem.extremes(rising, falling)
        if steps >= budget or not high - low > target:
            break
        # Shrinking: a variable at a bound that is in no violating pair can be set aside.
        is_active = (rising <= high) | (falling >= low)
        goal, left = max(target, PROGRESS * (high - low)), budget - steps
        before, stale = beta.copy(), everyone
        if len(beta) <= WHOLE:
            steps += _improve_block(problem, beta, gradient, everyone, target, min(left, 10**6))
        elif len(beta) > LARGE and 2 * np.count_nonzero(is_active) < len(beta):
            active, stale = np.flatnonzero(is_active), np.flatnonzero(~is_active)
            # Updating those at rest is dear, so go far enough that once will usually do.
            goal = max(target, 3e-5 * (high - low))
            steps += _shrink(problem, beta, gradient, active, goal, min(left, 200 * len(active)))
        else:
            block = _choose_block(rising, falling, (low + high) / 2)
            block = block[is_active[block]]
            # Measured from their middle, the slopes keep their digits in single precision too.
            slopes = np.where(rising < np.inf, rising, falling) - (low + high) / 2
            steps += _improve_block(
                problem, beta, slopes, block, goal, min(left, 10_000 + 20 * len(block))
            )
        moved = np.flatnonzero(beta != before)
        if not len(moved):
            break
        if stale is everyone:  # A variable that has gone to a bound seldom moves again.
            problem.gram.favour(np.flatnonzero(problem.is_free(beta)))
        gradient[stale] += problem.gram.times(stale, moved, beta[moved] - before[moved])
        if len(beta) <= WHOLE:
            break
    return steps


def _choose_block(rising: Vector, falling: Vector, level: float) -> Indices:
    """Return the free variables, and some that want to rise or fall from a bound."""
    is_free = rising == falling
    free = np.flatnonzero(is_free)
    if len(free) > MOST_FREE:
        free = free[np.argsort(np.abs(rising[free] - level))[-MOST_FREE:]]
    chosen = [free]
    count = min(max(NEWCOMERS, len(free) // 3, len(rising) // 32), 1000) // 2
    for urge in (level - rising, falling - level):
        urge[free] = -np.inf
        # The very worst violators are neighbours, and one step would content them all.
        # So take the worst, and then every so many down the list of those that want to move.
        pool = max(count, int(np.count_nonzero(urge > 0)))
        worst = np.argpartition(-urge, pool - 1)[:pool]
        chosen.append(worst[np.argsort(-urge[worst])][:: pool // count][:count])
    return np.flatnonzero(np.bincount(np.concatenate(chosen)))


def _improve_block(
    problem: QuadraticProgram,
    beta: Vector,
    gradient: Vector,
    block: Indices,
    goal: float,
    budget: int,
) -> int:
    """Run compiled SMO on the variables in `block`. The caller updates the gradient."""
    from svmtheory.solvers.compiled import group_steps, pair_steps, single_steps

    run: Callable[..., int] = single_steps if problem.total is None else pair_steps
    if problem.groups is not None:
        block = block[np.argsort(problem.groups[block], kind="stable")]
        starts = np.unique(problem.groups[block], return_index=True)[1]
        run = partial(group_steps, np.append(starts, len(block)))
    K, part = problem.gram.block(block, block), beta[block]
    if not np.isfinite(K.trace()):
        raise ValueError(OVERFLOW)
    g = gradient[block].astype(K.dtype)
    steps = run(K, g, part, problem.lower[block], problem.upper[block], goal, budget)
    beta[block] = part
    return steps


def _shrink(
    problem: QuadraticProgram,
    beta: Vector,
    gradient: Vector,
    active: Indices,
    goal: float,
    budget: int,
) -> int:
    """Descend on the `active` variables alone. The caller updates the others' gradient."""
    # `descend` sees the linear term only through the gradient, and keeps whatever sum it is given.
    smaller = replace(
        problem,
        gram=problem.gram.subset(active).cached(keeps_all=False),
        lower=problem.lower[active],
        upper=problem.upper[active],
        groups=None if problem.groups is None else problem.groups[active],
    )
    problem.gram.forget()  # Or the caches of nested subsets would add up.
    part, part_gradient = beta[active], gradient[active]
    steps = descend(smaller, part, part_gradient, goal, budget)
    beta[active], gradient[active] = part, part_gradient
    return steps
