"""The duals of many small pairs of classes, in the C form or the ν form, in one compiled loop.

A call of `solve_dual` costs half a millisecond in Python, and 26 classes make 325 pairs. The plain
twin of this file is that call for each pair, and the tests hold the two equal.
"""

from typing import Any

import numpy as np

from svmtheory.arrays import Indices, Matrix, Vector
from svmtheory.jit import compiled
from svmtheory.kernels import RBF
from svmtheory.kernels.compiled import in_panels, nonzeros
from svmtheory.kernels.plain import Rows
from svmtheory.solvers.compiled import lazy_row, lazy_steps
from svmtheory.solvers.problem import group_bias, primal_and_dual

ROWS_PER_CALL = 10_000  # Compiled code is deaf to Ctrl-C, so it comes back this often.

_group_bias, _primal_and_dual = compiled(group_bias), compiled(primal_and_dual)


def solve_pairs(
    kernel: RBF,
    points: Matrix,
    members: Indices,
    costs: Vector,
    sums: Vector | None,
    tol: float,
    max_iter: int,
) -> tuple[Matrix, Matrix]:
    """Solve each pair i < j of the points' classes, with y = +1 for class i and 0 ≤ α ≤ costs.

    `members` is each row's class. The problem is `soft_margin_dual`; or, given the `sums` that the
    α of either class must have in each pair, it is `nu_margin_dual`.

    Return β as a `PairedExpansion` lays it out, and for each pair the biases of its two classes,
    its primal value, relative gap and steps. An unsettled gap is over `tol`, or NaN.
    """
    order, counts = np.argsort(members, kind="stable"), np.bincount(members)
    pairs = np.column_stack(np.triu_indices(len(counts), 1))
    left, right = kernel.factors(points[order])
    shared = nonzeros(left), right, np.append(0, np.cumsum(counts)), costs[order], tol, max_iter
    beta, reports = np.zeros((len(left), len(counts) - 1)), np.empty((len(pairs), 5))
    memory = np.empty(4 * counts.max() ** 2)
    batch = 1 + ROWS_PER_CALL // (2 * counts.max())
    for p in range(0, len(pairs), batch):
        some = slice(p, p + batch)
        own_sums = None if sums is None else sums[some]
        _solve_some(*shared, pairs[some], own_sums, beta, reports[some], memory)
    return beta[np.argsort(order)], reports


@compiled
def _solve_some(
    left: Rows,
    right: Matrix,
    starts: Indices,
    costs: Vector,
    tol: float,
    max_iter: int,
    pairs: Indices,
    sums: Vector | None,
    layout: Matrix,
    reports: Matrix,
    memory: Vector,
) -> None:
    """State each pair's programme as arrays, solve it, and file it. Rows come class by class."""
    for p in range(len(pairs)):
        i, j = pairs[p, 0], pairs[p, 1]
        first = starts[i + 1] - starts[i]
        n = first + starts[j + 1] - starts[j]
        rows, points = np.empty(n, np.intp), np.empty((n, right.shape[1]))
        linear, beta, lower, upper = np.zeros(n), np.zeros(n), np.zeros(n), np.zeros(n)
        for s in range(n):
            if s < first:
                rows[s], upper[s] = starts[i] + s, costs[starts[i] + s]
            else:
                rows[s] = starts[j] + s - first
                lower[s] = -costs[rows[s]]
            if sums is None:
                linear[s] = -1.0 if s < first else 1.0
            for k in range(right.shape[1]):
                points[s, k] = right[rows[s], k]
        K, source = (
            memory[: n * n].reshape(n, n),
            (left, rows, in_panels(points), np.full(n + 1, -1)),
        )
        budget = min(max_iter, 5000 + 20 * n)
        edges = np.array([0, n]) if sums is None else np.array([0, first, n])
        if sums is not None:
            _fill(beta[:first], upper[:first], sums[p])
            _fill(beta[first:], lower[first:], -sums[p])
        report = _solve(edges, K, source, linear, beta, lower, upper, tol, budget)
        for s in range(n):
            layout[rows[s], j - 1 if s < first else i] = beta[s]
        for k, value in enumerate(report):
            reports[p, k] = value


@compiled
def _fill(beta: Vector, bounds: Vector, total: float) -> None:
    """Move variables from zero to their bounds, one after another, until they sum to `total`."""
    rounding = 1e-13 * abs(total)
    for s in range(len(beta)):
        if abs(total) > rounding:
            beta[s] = bounds[s] if abs(bounds[s]) <= abs(total) + rounding else total
            total -= beta[s]


@compiled
def _solve(
    edges: Indices,
    K: Matrix,
    source: Any,
    linear: Vector,
    beta: Vector,
    lower: Vector,
    upper: Vector,
    tol: float,
    budget: int,
) -> tuple[float, float, float, float, float]:
    """Improve a feasible β of any small programme, with a sum for each group between `edges`.

    Return the biases of the first and last groups, the primal value, the gap and the steps.
    """
    n, g, target, steps = len(beta), linear.copy(), tol, 0
    for s in range(n):
        if beta[s] != 0:
            row, factor = lazy_row(K, source, s), beta[s]
            for t in range(n):
                g[t] += factor * row[t]
    bias = np.empty(n)
    for _ in range(4):
        steps += lazy_steps(edges, K, source, g, beta, lower, upper, target, budget - steps)
        for k in range(len(edges) - 1):
            own = slice(edges[k], edges[k + 1])
            bias[own] = _group_bias(beta[own], g[own], lower[own], upper[own])
        primal, dual = _primal_and_dual(beta, g, g + bias, linear, lower, upper)
        gap = (primal - dual) / max(abs(primal), abs(dual))
        if gap <= tol or steps == budget:
            break
        target *= 0.5 * tol / gap
    return bias[0], bias[-1], primal, np.inf if steps == budget else gap, 1.0 * steps
