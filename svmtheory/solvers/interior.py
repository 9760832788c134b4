"""The hand-over to PIQP, an interior-point library, for problems on which SMO stalls."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import linalg, sparse

from svmtheory.arrays import Matrix, Vector
from svmtheory.solvers.gram import DenseGram
from svmtheory.solvers.outside_solvers import call_piqp, run
from svmtheory.solvers.problem import DualSolution, QuadraticProgram, certify

DENSE_LIMIT = 1200  # The most variables in a dense hand-over, which takes about a second.
LONG_RUN = 6e7  # The work in one sparse factorisation at which a run takes some three seconds.


def solve_by_kernel(problem: QuadraticProgram, beta: Vector) -> Vector:
    """Return β with its `DENSE_LIMIT` least settled variables solved for, and the rest held."""
    gradient = problem.gradient(beta)
    rising, falling = problem.slopes(beta, problem.residual(gradient, problem.bias(beta, gradient)))
    rows = np.sort(np.argsort(np.minimum(rising, -falling))[:DENSE_LIMIT])
    held = beta.copy()
    held[rows] = 0
    K, q = problem.gram.block(rows, rows), problem.gradient(held)[rows]
    part = QuadraticProgram(DenseGram(K), q, problem.lower[rows], problem.upper[rows], None)
    if problem.groups is not None:
        left = problem.totals - held @ problem.summed
        part = replace(part, total=left, groups=problem.groups[rows])
    elif problem.total is not None:
        part = replace(part, total=problem.total - held.sum())
    summed, totals = part.summed, part.totals
    unit = np.abs(beta).max() or 1.0  # PIQP's tolerances suit unknowns of size 1.
    size = np.abs(K).max() or 1.0
    stated = {"P": unit * K.T, "c": q, "x_l": part.lower / unit, "x_u": part.upper / unit}
    if len(totals):
        stated |= {"A": np.asfortranarray(summed.T), "b": totals / unit}
    result = run_piqp(stated, noise=1e-14 * unit * size)
    x = _snapped(replace(part, linear=problem.linear), unit * result.x, result.z_bl - result.z_bu)
    # Snapping disturbs the free variables' equations, (Kβ + q)ᵢ + b = 0, so solve them again.
    free = part.is_free(x)
    border, corner = size * summed[free], np.zeros((len(totals), len(totals)))
    system = np.block([[K[np.ix_(free, free)], border], [border.T, corner]])
    error = np.append(-(K @ x + q)[free], size * (totals - (x * summed.T).sum(axis=1)))
    held[rows] = _corrected(part, x, system, error)
    return held


def solve_by_features(problem: QuadraticProgram, tol: float, steps: int) -> DualSolution:
    """Solve the primal for K = FFᵀ, which never forms that product, and certify w against β.

    Write each βᵢ as aᵢ + sᵢαᵢ, where aᵢ is its bound nearer zero, sᵢ = ±1 and αᵢ ≥ 0. With the
    residual r = Fw + b + q, the primal is min ½‖w‖² + total·b − a·r + Σ(upper − lower)ᵢξᵢ subject
    to ξᵢ ≥ −sᵢrᵢ and ξᵢ ≥ 0, and α is the multiplier of the first constraint.
    """
    F = problem.gram.features
    assert F is not None
    (n, d), lower, upper = F.shape, problem.lower, problem.upper
    sign = np.where(np.abs(lower) <= np.abs(upper), 1.0, -1.0)
    anchor = np.where(sign > 0, lower, upper)
    # The unknowns are v = scale·w, so that every column has size 1, and then b.
    scale = np.abs(F).max(axis=0)
    largest = scale.max() or 1.0
    # Magnifying a constant column would let its curvature drown that of the others.
    scale = np.where(scale > 1e-12 * largest, np.maximum(scale, 1e-6 * largest), largest)
    columns = np.column_stack([F / scale, problem.summed])
    curvature = np.append(scale**-2.0, np.zeros(len(problem.totals)))
    sums = np.append(np.zeros(d), problem.totals)
    unit = curvature.max()
    margins = sparse.csc_matrix(sign[:, None] * columns)
    stated = {
        "P": sparse.diags(np.append(curvature / unit, np.zeros(n)), format="csc"),
        "c": np.append(sums - anchor @ columns, upper - lower) / unit,
        "G": -sparse.hstack([margins, sparse.identity(n)], format="csc"),
        "h_u": sign * problem.linear,
        "x_l": np.append(np.full(len(sums), -np.inf), np.zeros(n)),
    }
    result = run_piqp(stated)
    v, alpha = result.x[: len(sums)], unit * result.z_u
    beta = _snapped(problem, anchor + sign * alpha, columns @ v + problem.linear)
    # Snapping disturbs w = Fᵀβ and Σβ = total, so let the free variables restore them.
    error = curvature * v + sums - beta @ columns
    beta = _corrected(problem, beta, columns[problem.is_free(beta)].T, error)
    w, implied = v[:d] / scale, beta @ F
    gradient = F @ w + problem.linear
    bias, is_pinned = problem.bias(beta, gradient), problem.is_free(beta) @ problem.summed > 0
    if is_pinned.any():  # By a free variable. PIQP's own b is then the more accurate.
        bias = float(v[-1]) if problem.groups is None else np.where(is_pinned, v[d:], bias)
    # `certify` takes w = Fᵀβ for granted, so correct both values for the difference.
    assumed = certify(problem, beta, gradient, bias, steps)
    primal = assumed.primal + 0.5 * float(w @ (w - implied))
    certificate = replace(assumed, primal=primal, dual=assumed.dual + 0.5 * implied @ (w - implied))
    return DualSolution(beta, bias, certificate, certificate.gap <= tol, steps, w)


def run_piqp(
    problem: dict[str, Any], *, noise: float = 0.0, ridge: float = 1e-14, max_iter: int = 60
) -> Any:
    """Solve as accurately as PIQP can. The caller certifies the result, whatever its status."""
    settings = dict.fromkeys(["eps_rel", "eps_duality_gap_rel"], 1e-11)
    settings |= dict.fromkeys(["reg_lower_limit", "reg_finetune_lower_limit"], ridge)
    settings |= {"eps_abs": 1e-11 + noise, "eps_duality_gap_abs": 1e-20 + noise}
    settings["max_iter"] = max_iter
    if sparse.issparse(problem["P"]):
        rows = problem["G"].shape[0]
        name, is_long = "SparseSolver", problem["G"].nnz ** 2 / rows + 1000 * rows > LONG_RUN
    else:
        name, is_long = "DenseSolver", len(problem["P"]) > DENSE_LIMIT
    return run(call_piqp, name, settings, problem, is_long=is_long)


def _snapped(problem: QuadraticProgram, beta: Vector, residual: Vector) -> Vector:
    """Put β on the bounds that it approaches, which an interior-point method never reaches."""
    bound = np.where(residual > 0, problem.lower, problem.upper)
    # Distance × residual is near zero for each variable; see which of the two has vanished.
    distance = np.abs(beta - bound) / (np.abs(beta).max() or 1.0)
    push = np.abs(residual) / (np.abs(problem.linear).max() or np.abs(residual).max() or 1.0)
    return np.clip(np.where(distance < push, bound, beta), problem.lower, problem.upper)


def _corrected(problem: QuadraticProgram, beta: Vector, system: Matrix, error: Vector) -> Vector:
    """Move the free variables by the least-squares solution of `system` @ move = `error`."""
    free = problem.is_free(beta)
    if free.any():
        # A nearly singular system magnifies noise, so drop weak directions until the bounds hold.
        for cutoff in (1e-15, 1e-11, 1e-7):
            move = linalg.lstsq(system, error, cutoff, lapack_driver="gelsy")[0]
            moved = beta[free] + move[: free.sum()]
            if ((problem.lower[free] <= moved) & (moved <= problem.upper[free])).all():
                break
        beta[free] = moved
    return problem.feasible(beta)
