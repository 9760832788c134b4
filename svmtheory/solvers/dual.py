"""The dual solver: SMO until the duality gap closes, and an interior-point method if it stalls."""

from dataclasses import replace

import numpy as np

from svmtheory.arrays import Vector
from svmtheory.solvers.hard_margin import require_bounded, squared_spread, without_slack
from svmtheory.solvers.interior import DENSE_LIMIT, solve_by_features, solve_by_kernel
from svmtheory.solvers.problem import DualSolution, QuadraticProgram
from svmtheory.solvers.rough_start import rough_start, suits_single_precision
from svmtheory.solvers.smo import SMO

MAX_ITER = 10_000_000


@np.errstate(over="ignore", invalid="ignore")  # Overflow is reported as an error instead.
def solve_dual(
    problem: QuadraticProgram,
    *,
    start: Vector | None = None,
    tol: float = 1e-3,
    max_iter: int = MAX_ITER,
    every: int | None = None,
) -> DualSolution:
    """Solve a quadratic programme to a relative duality gap, and a KKT violation, of `tol`.

    `start` is a guess, such as the solution of a nearby problem; it need not be feasible. Problems
    that share a Gram matrix can share its rows too: give each the same ``gram.cached()``.
    `max_iter` limits the SMO steps. `every` is the most steps between two certificates of the
    history, for drawing it; by default there are only a few.

    Raises ValueError if no β is feasible, if K overflows, or if infinite bounds leave no minimum.

    Examples
    --------
    >>> from svmtheory.kernels import Linear
    >>> from svmtheory.solvers.gram import KernelGram
    >>> gram = KernelGram(Linear(), np.array([[1.0], [2.0]]))
    >>> q, lower, upper = np.array([[1.0, -1.0], [-10.0, 0.0], [0.0, 10.0]])
    >>> solution = solve_dual(QuadraticProgram(gram, q, lower, upper))
    >>> solution.beta, solution.weights, solution.bias
    (array([-2.,  2.]), array([2.]), -3.0)
    """
    if np.isinf(problem.upper - problem.lower).any():
        return _solve_unbounded(problem, tol, max_iter)
    beta = problem.feasible(np.zeros(len(problem.linear)) if start is None else start)
    # When Σβ = 0, moving the origin of the features changes only b.
    sums_to_zero = problem.total is not None and problem.totals.sum() == 0
    gram, origin = problem.gram.centred() if sums_to_zero else (problem.gram, None)
    smo = SMO(replace(problem, gram=gram.cached(keeps_all=False)), tol, every)
    starts_rough = start is None and not every and suits_single_precision(problem, tol)
    solution = _best_of_two_methods(smo, beta, max_iter, starts_rough)
    if smo.history[-1] is not solution.certificate:
        smo.history.append(replace(solution.certificate, steps=smo.steps))
    w, bias = solution.weights, solution.bias
    if gram.features is not None:
        w = solution.beta @ gram.features if w is None else w
        bias = bias if origin is None else bias - float(origin @ w)
    return replace(solution, weights=w, bias=bias, n_iter=smo.steps, history=smo.history)


def _best_of_two_methods(smo: SMO, beta: Vector, max_iter: int, starts_rough: bool) -> DualSolution:
    """Give SMO about as long as the interior-point method would take, and then hand over."""
    problem, n, F = smo.problem, len(beta), smo.problem.gram.features
    # The primal must be smaller than the dual, and not too large to factorise.
    has_primal = F is not None and F.shape[1] < n and F.size * max(F.shape[1], 250) <= 1e9
    patience = 5000 + 20 * n + min(n, DENSE_LIMIT) ** 2 // 2
    if has_primal:
        patience = min(patience, 5000 + n * (20 + problem.gram.width**2 // 100))
    budget = min(patience, max_iter)
    best = smo.run(beta, budget, rough_start(smo, beta, budget) if starts_rough else None)
    if has_primal and not smo.is_settled and smo.steps < max_iter:
        primal = solve_by_features(problem, smo.tol, smo.steps)
        smo.history.append(primal.certificate)
        best = min(best, primal, key=_merit)
        if best.converged:
            return best
    while not smo.is_settled and smo.steps < max_iter:
        # A whole problem needs only tidying after the hand-over. A larger one takes turns.
        is_whole = n <= DENSE_LIMIT
        budget = min(smo.steps + 20_000 if is_whole else 2 * smo.steps, max_iter)
        beta = solve_by_kernel(problem, beta)
        found = smo.run(beta, budget)
        best = found if smo.is_settled else min(best, found, key=_merit)
        if is_whole or best.converged or smo.steps < budget:
            break
    return best


def _merit(solution: DualSolution) -> tuple[bool, float]:
    return not solution.converged, solution.certificate.primal


def _solve_unbounded(problem: QuadraticProgram, tol: float, max_iter: int) -> DualSolution:
    """Put ±C in the place of each infinite bound, for a C that no variable reaches."""
    gram, F = problem.gram.cached(), problem.gram.features
    if F is not None:
        require_bounded(problem, F)

    def solve(C: float) -> tuple[DualSolution, bool, bool]:
        lower, upper = np.nan_to_num([problem.lower, problem.upper], neginf=-C, posinf=C)
        boxed = replace(problem, gram=gram, lower=lower, upper=upper)
        solution = solve_dual(boxed, tol=tol, max_iter=max_iter)
        # With features a minimum is known to exist, so one hard step is no reason to give up.
        return solution, np.abs(solution.beta).max() > 0.99 * C, solution.converged or F is not None

    return without_slack(solve, squared_spread(gram) / (np.abs(problem.linear).max() or 1.0))
