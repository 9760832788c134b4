"""The solver's inner loops in plain NumPy.

The library runs the versions in `compiled.py`, and the tests hold the two equal. In all of them g
is the gradient Kβ + q, and β is changed in place.
"""

from typing import Any

import numpy as np

from svmtheory.arrays import Indices, Matrix, Vector

FLAT = 1e-100  # Stands in for a curvature of zero or less: the step then runs to a bound.


def pair_steps(
    K: Matrix, g: Vector, beta: Vector, lower: Vector, upper: Vector, target: float, budget: int
) -> int:
    """Run SMO until the KKT violation is within `target`, and count the steps.

    Examples
    --------
    >>> x, y, beta = np.array([[1.0, 2.0], [-1.0, 1.0], [0.0, 0.0]])
    >>> pair_steps(np.outer(x, x), -y, beta, np.array([-9, 0]), np.array([0, 9]), 1e-3, 100), beta
    (1, array([-2.,  2.]))
    """
    for steps in range(budget):
        # i has the least gradient in I_up, the variables below their upper bound.
        rising = np.where(beta < upper, g, np.inf)
        i = rising.argmin()
        slope = g - rising[i]
        is_partner = (beta > lower) & (slope > target)
        if not is_partner.any():
            return steps
        # j, in I_low, has the greatest second-order gain: slope² / curvature.
        curvature = np.maximum(K[i, i] + K.diagonal() - 2 * K[i], FLAT)
        j = np.where(is_partner, slope**2 / curvature, -np.inf).argmax()
        step = min(slope[j] / curvature[j], upper[i] - beta[i], beta[j] - lower[j])
        beta[i] = moved(beta[i], step, upper[i])
        beta[j] = moved(beta[j], -step, lower[j])
        g += step * (K[i] - K[j])
    return budget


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

    Examples
    --------
    >>> beta, box = np.array([1.0, 0.0, 0.5, 0.0]), (np.zeros(4), np.ones(4))
    >>> group_steps(np.array([0, 2, 4]), np.eye(4), beta.copy(), beta, *box, 1e-3, 100), beta
    (2, array([0.5 , 0.5 , 0.25, 0.25]))
    """
    n_groups, steps, turn, idle = len(edges) - 1, 0, 0, 0
    while steps < budget and idle < n_groups:
        own, before = slice(edges[turn], edges[turn + 1]), beta.copy()
        took = pair_steps(K[own, own], g[own].copy(), beta[own], lower[own], upper[own], target, 1)
        g += (beta - before) @ K
        steps, turn, idle = steps + took, (turn + 1) % n_groups, 0 if took else idle + 1
    return steps


def single_steps(
    K: Matrix, g: Vector, beta: Vector, lower: Vector, upper: Vector, target: float, budget: int
) -> int:
    """Do as `pair_steps` does when Σβ is free, so that one variable can move alone.

    Examples
    --------
    >>> g, beta, lower, upper = np.array([[-1.0], [0.0], [0.0], [9.0]])
    >>> single_steps(np.array([[4.0]]), g, beta, lower, upper, 1e-3, 100), beta
    (1, array([0.25]))
    """
    curvature = np.maximum(K.diagonal(), FLAT)
    for steps in range(budget):
        can_gain = ((g < -target / 2) & (beta < upper)) | ((g > target / 2) & (beta > lower))
        if not can_gain.any():
            return steps
        i = np.where(can_gain, g**2 / curvature, -np.inf).argmax()
        value = moved(beta[i], -g[i] / curvature[i], upper[i] if g[i] < 0 else lower[i])
        g += (value - beta[i]) * K[i]
        beta[i] = value
    return budget


def moved(value: float, step: float, bound: float) -> float:
    """Return value + step, or exactly the bound if that is reached or only rounding is left."""
    return bound if abs(bound - value) <= abs(step) * (1 + 1e-13) else value + step


def sum_of_rows(K: Matrix, rows: Indices, factors: Vector) -> Vector:
    """Return the sum of these rows of K, each times its factor."""
    return factors @ K[rows]


def gather(K: Matrix, rows: Indices, columns: Indices, out: Matrix) -> None:
    """Copy a block of K to `out`, passing over rows with a negative index."""
    out[rows >= 0] = K[np.ix_(rows[rows >= 0], columns)]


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
    """Maximise the dual of a `LinearProblem` over each active αᵢ in turn, and keep w up to date.

    The rows are the three arrays of a CSR matrix; for dense ones `columns` is None. A row of
    `state` holds αᵢ, yᵢ, Cᵢ and ‖(xᵢ, constant)‖². A row whose gradient presses it against a bound
    by more than `limit` is dropped, and the others move to the front of `active`. Return their
    number, the largest KKT violation, the dual's gain, and the sum of the rows' terms of the
    duality gap as they were met.
    """
    kept, violation, gain, gap = 0, 0.0, 0.0, 0.0
    for i in active.copy():
        alpha, y, C, squared_norm = state[i]
        ridge, upper = (0.5 / C, np.inf) if power == 2 else (0.0, C)
        x = np.append(values[starts[i] : starts[i + 1]], constant)
        stored = np.arange(len(w) - 1) if columns is None else columns[starts[i] : starts[i + 1]]
        at = np.append(stored, -1)
        shortfall = 1 - y * (w[at] @ x)
        g = ridge * alpha - shortfall
        if (alpha == 0 and g > limit) or (alpha == upper and -g > limit):
            continue
        active[kept], kept = i, kept + 1
        new = np.clip(alpha - g / (curvature := max(squared_norm + ridge, FLAT)), 0, upper)
        step = new - alpha
        if step != 0:
            violation = max(violation, abs(g))
            gain -= step * (g + 0.5 * curvature * step)
            gap += C * max(shortfall, 0) ** power - alpha * (shortfall - 0.5 * ridge * alpha)
            state[i, 0] = new
            np.add.at(w, at, step * y * x)
    return kept, violation, gain, gap


def squared_row_norms(values: Vector, columns: Any, starts: Indices, width: int) -> Vector:
    """Return ‖x‖² for each row, whose columns may be out of order or repeated."""
    rows = np.split(values, starts[1:-1])
    if columns is not None:
        places = np.split(columns, starts[1:-1])
        rows = [np.bincount(at, x).astype(float) for at, x in zip(places, rows, strict=True)]
    return np.array([x @ x for x in rows])
