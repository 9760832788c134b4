"""The solver's inner loops, compiled by numba. Read `plain.py` first: it has each one in NumPy.

These are written so that the compiler can work on several numbers with one instruction.
"""

from typing import Any

import numpy as np

from svmtheory.arrays import Indices, Matrix, Vector
from svmtheory.jit import by_precision, compiled, inlined, prefetch
from svmtheory.kernels.compiled import exp_of_products
from svmtheory.solvers.plain import FLAT, moved

LARGEST_BLOCK = 4096  # A variable's number must fit in the last bits of a `_ticket`.
INDEX_BITS = LARGEST_BLOCK - 1
AHEAD = 6  # How many turns before its own a row is fetched.


def _double_ticket(score: float, index: Any) -> Any:
    """Return an integer that sorts as `score` does, with `index` in its last bits.

    A search for the best index is then a plain maximum, which the compiler can vectorise.
    """
    bits = np.float64(score).view(np.int64)
    return (bits ^ ((bits >> 63) & (2**63 - 1))) & ~INDEX_BITS | np.int64(index)


def _single_ticket(score: float, index: Any) -> Any:
    # numba widens the result of each operation to 64 bits, unless it is cut back at once.
    bits = np.float32(score).view(np.int32)
    rank = np.int32(bits ^ np.int32(2**31 - 1)) if bits < 0 else bits
    return np.int32(np.int32(rank & ~INDEX_BITS) | np.int32(index))


_ticket, _moved = by_precision(_single_ticket, _double_ticket), compiled(moved)


@inlined
def _bar(barred: Matrix, t: int, beta: Vector, lower: Vector, upper: Vector) -> None:
    """Note whether variable t can rise, and whether it can fall: 0 if so, and ∞ if not."""
    barred[0, t] = 0.0 if beta[t] < upper[t] else np.inf
    barred[1, t] = 0.0 if beta[t] > lower[t] else np.inf


@compiled
def pair_steps(
    K: Matrix, g: Vector, beta: Vector, lower: Vector, upper: Vector, target: float, budget: int
) -> int:
    """Run SMO on β and its gradient g until the violation is within `target`; count the steps."""
    return lazy_steps(np.array([0, len(g)]), K, None, g, beta, lower, upper, target, budget)


@compiled
def group_steps(
    edges: Indices,
    K: Matrix,
    g: Vector,
    beta: Vector,
    lower: Vector,
    upper: Vector,
    target: float,
    budget: int,
) -> int:
    """Do as `pair_steps` does with a sum for each group, from ``edges[k]`` to ``edges[k + 1]``.

    A pair must come from one group, and the groups take turns.
    """
    return lazy_steps(edges, K, None, g, beta, lower, upper, target, budget)


@compiled
def lazy_steps(
    edges: Indices,
    K: Matrix,
    source: Any,
    g: Vector,
    beta: Vector,
    lower: Vector,
    upper: Vector,
    target: float,
    budget: int,
) -> int:
    """Do as `group_steps` does. Given a `source`, K is only room for `lazy_row` to fill.

    The searches are in the precision of K and g, and β is always in double. A step is added to g
    in the next turn, so that one pass over g can do that and search it too.
    """
    assert len(g) <= LARGEST_BLOCK
    n, real = len(g), g.dtype.type
    diagonal, barred = np.empty(n, g.dtype), np.empty((2, n), g.dtype)
    for t in range(n):
        diagonal[t] = K[t, t] if source is None else 1
        _bar(barred, t, beta, lower, upper)
    step, row_i, row_j = real(0), diagonal, diagonal
    allowed, flat = real(target), real(FLAT)
    # Rounding in a single-precision K leaves slight slopes between near copies of a point. Unless
    # those can be partners, the steps zigzag through a third point.
    slight = real(target / 10) if K.itemsize == 4 else allowed
    n_groups, steps, turn, idle = len(edges) - 1, 0, -1, 0
    # A ticket drops digits, so slopes are measured from each group's last steepest variable. The
    # first choice of that one may be rough, so a group has two tries before it counts as solved.
    steepest = edges[:-1].copy()
    while steps < budget and idle < 2 * n_groups:
        turn, idle = turn + 1 if turn + 1 < n_groups else 0, idle + 1
        group = range(np.uintp(edges[turn]), np.uintp(edges[turn + 1]))  # Unsigned, to vectorise.
        if n_groups > 1:  # The pass below would reach only this group.
            for t in range(n):
                g[t] += step * (row_i[t] - row_j[t])
            step = real(0)
        # i has the least gradient in I_up.
        i = steepest[turn]
        level = g[i] + step * (row_i[i] - row_j[i])
        best = worst = _ticket(real(-np.inf), i)
        for s in group:
            g[s] += step * (row_i[s] - row_j[s])
            best = max(best, _ticket(level - g[s] - barred[0, s], s))
        i, step = best & INDEX_BITS, real(0)
        steepest[turn] = i
        if barred[0, i]:
            continue
        # j, in I_low, has the greatest slope²/curvature. In single precision that may be ∞.
        best, is_violated = worst, False
        g_i, K_ii, row_i = g[i], diagonal[i], lazy_row(K, source, i)
        for s in group:
            slope, curvature = g[s] - g_i - barred[1, s], K_ii + diagonal[s] - real(2) * row_i[s]
            ticket = _ticket(slope * slope / max(curvature, flat), s)
            best = max(best, ticket if slope > slight else worst)
            is_violated |= slope > allowed
        if not is_violated:
            continue
        j = best & INDEX_BITS
        row_j = lazy_row(K, source, j)
        length = (g[j] - g_i) / max(K_ii + diagonal[j] - 2 * row_i[j], FLAT)
        length = min(length, upper[i] - beta[i], beta[j] - lower[j])
        beta[i], beta[j] = _moved(beta[i], length, upper[i]), _moved(beta[j], -length, lower[j])
        _bar(barred, i, beta, lower, upper)
        _bar(barred, j, beta, lower, upper)
        step, steps, idle = real(length), steps + 1, 0
    return steps


@compiled
def lazy_row(K: Matrix, source: Any, i: int) -> Vector:
    """Return row i of K, or of the Gaussian matrix exp(left[rows]·pointsᵀ), made on first use.

    `source` has the `nonzeros` of left, those row numbers, the points `in_panels`, and the slot of
    K that holds each row, or −1.
    """
    if source is None:
        return K[i]
    (values, columns, starts), rows, panels, slots = source
    if slots[i] < 0:
        slots[-1] += 1  # The last slot in use.
        slots[i], left = slots[-1], (values, columns, starts[rows[i] :])
        exp_of_products(left, panels, K[slots[i] : slots[i] + 1])
    return K[slots[i]]


@compiled
def single_steps(
    K: Matrix, g: Vector, beta: Vector, lower: Vector, upper: Vector, target: float, budget: int
) -> int:
    """Do as `pair_steps` does when Σβ is free, so that one variable can move alone."""
    assert len(g) <= LARGEST_BLOCK
    reach, least = (1 / np.maximum(np.diag(K), FLAT)).astype(g.dtype), g.dtype.type(target / 2)
    i, step, nobody = 0, g.dtype.type(0), _ticket(g.dtype.type(-np.inf), 0)
    for steps in range(budget):
        best = nobody
        for t in range(len(g)):
            g[t] += step * K[i, t]
            rises = (g[t] < -least) & (beta[t] < upper[t])
            falls = (g[t] > least) & (beta[t] > lower[t])
            ticket = _ticket(g[t] * g[t] * reach[t], t)
            best = max(best, ticket if rises | falls else nobody)
        if best == nobody:
            return steps
        i = best & INDEX_BITS
        value = _moved(beta[i], -g[i] * reach[i], upper[i] if g[i] < 0 else lower[i])
        step, beta[i] = g.dtype.type(value - beta[i]), value
    return budget


@compiled
def sum_of_rows(K: Matrix, rows: Indices, factors: Vector) -> Vector:
    """Return factors @ K[rows], without a copy of those rows."""
    total = np.zeros(K.shape[1])
    for k in range(len(rows)):
        row, factor = K[rows[k]], factors[k]
        for t in range(len(total)):
            total[t] += factor * row[t]
    return total


@compiled
def gather(K: Matrix, rows: Indices, columns: Indices, out: Matrix) -> None:
    """Copy K[np.ix_(rows, columns)] to `out`, passing over rows with a negative index."""
    for k in range(len(rows)):
        if rows[k] >= 0:
            row = K[rows[k]]
            for t in range(len(columns)):
                out[k, t] = row[np.uintp(columns[t])]


@compiled
def coordinate_pass(
    values: Vector,
    columns: Any,
    starts: Indices,
    constant: float,
    power: int,
    state: Matrix,
    w: Vector,
    active: Indices,
    limit: float,
) -> tuple[int, float, float, float]:
    """Maximise the dual of a `LinearProblem` over each active αᵢ in turn, and keep w up to date."""
    kept, violation, gain, gap = 0, 0.0, 0.0, 0.0
    for turn in range(len(active)):
        # In random order each row would be a wait for memory, so ask for rows before their turn.
        if turn + 2 * AHEAD < len(active):
            soon, later = active[turn + AHEAD], active[turn + 2 * AHEAD]
            prefetch(starts, later)
            prefetch(state, later * state.shape[1])
            for k in range(starts[soon], min(starts[soon + 1] + 7, starts[soon] + 64), 8):
                prefetch(values, k)
                if columns is not None:
                    prefetch(columns, k)
        i = active[turn]
        alpha, y, C, squared_norm = state[i, 0], state[i, 1], state[i, 2], state[i, 3]
        ridge, upper = (0.5 / C, np.inf) if power == 2 else (0.0, C)
        first, x = starts[i], values[starts[i] : starts[i + 1]]
        f = constant * w[-1]
        for t in range(len(x)):
            f += x[t] * w[_column(columns, first, t)]
        shortfall = 1 - y * f
        g = ridge * alpha - shortfall
        if (alpha == 0 and g > limit) or (alpha == upper and -g > limit):
            continue
        active[kept], kept = i, kept + 1
        curvature = max(squared_norm + ridge, FLAT)
        new = min(max(alpha - g / curvature, 0.0), upper)
        step = new - alpha
        if step != 0:
            violation = max(violation, abs(g))
            gain -= step * (g + 0.5 * curvature * step)
            loss = max(shortfall, 0.0) * (shortfall if power == 2 else 1.0)
            gap += C * loss - alpha * (shortfall - 0.5 * ridge * alpha)
            state[i, 0] = new
            w[-1] += step * y * constant
            for t in range(len(x)):
                w[_column(columns, first, t)] += step * y * x[t]
    return kept, violation, gain, gap


@compiled
def squared_row_norms(values: Vector, columns: Any, starts: Indices, width: int) -> Vector:
    """Return ‖x‖² for each row, whose columns may be out of order or repeated."""
    norms, row = np.zeros(len(starts) - 1), np.zeros(width)
    for i in range(len(norms)):
        first, x, total = starts[i], values[starts[i] : starts[i + 1]], 0.0
        for t in range(len(x)):
            row[_column(columns, first, t)] += x[t]
        for t in range(len(x)):
            total += row[_column(columns, first, t)] ** 2
            row[_column(columns, first, t)] = 0
        norms[i] = total
    return norms


@compiled
def _column(columns: Any, first: int, t: int) -> Any:
    """Return the column of a row's value number t. Unsigned indices need no check for a sign."""
    if columns is None:
        return np.uintp(t)
    return np.uintp(columns[np.uintp(first + t)])
