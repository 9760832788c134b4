"""The quadratic programme of several functions fitted at once, handed to PIQP.

Its equalities share variables, unlike a `QuadraticProgram`'s, so SMO's pairs cannot solve it.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from svmtheory.arrays import Indices, Matrix, Vector
from svmtheory.solvers.interior import run_piqp
from svmtheory.solvers.problem import OVERFLOW, Certificate


@dataclass(frozen=True)
class JointProblem:
    """min ½Σ‖wⱼ‖² + ΣᵣCᵣ(2 − contrasts[r]·f(x[source[r]]))₊, where fⱼ = wⱼ·φ + bⱼ.

    Each row of `contrasts` has one +1 and one −1. The dual has a multiplier 0 ≤ αᵣ ≤ Cᵣ for each
    row, and the constraint contrastsᵀα = 0. `source` is sorted and holds every point.
    """

    source: Indices
    contrasts: Matrix
    C: Vector

    def coefficients(self, alpha: Vector) -> Matrix:
        """Return β, with a row for each point, such that wⱼ = Σᵢβᵢⱼφ(xᵢ)."""
        return np.column_stack([np.bincount(self.source, alpha * c) for c in self.contrasts.T])

    def shortfalls(self, f: Matrix) -> Vector:
        """Return 2 less the margin of each row, given f at each point."""
        return 2 - (f[self.source] * self.contrasts).sum(axis=1)

    def feasible(self, alpha: Vector, f: Matrix) -> Vector:
        """Put α on the zeros that an interior point only nears, and restore the constraints."""
        A, alpha = self.contrasts, np.clip(alpha, 0, self.C)
        alpha = np.where(alpha < -1e-2 * alpha.max() * self.shortfalls(f), 0, alpha)
        # Corrections in proportion to α keep its zeros, and the equalities survive a rescaling.
        alpha = alpha * (1 - A @ np.linalg.lstsq((A.T * alpha) @ A, alpha @ A, rcond=1e-12)[0])
        return alpha / max((alpha / self.C).max(), 1) if alpha.min() >= 0 else np.zeros(len(alpha))

    def certify(self, alpha: Vector, f: Matrix, norm: float, dual_norm: float) -> Certificate:
        """Return both objectives, given Σ‖wⱼ‖² for f and for the w that α implies."""
        primal = norm / 2 + self.C @ np.maximum(self.shortfalls(f), 0)
        if not np.isfinite(primal):
            raise ValueError(OVERFLOW)
        return Certificate(float(primal), float(2 * alpha.sum() - dual_norm / 2))


@dataclass(frozen=True)
class JointSolution:
    """β of shape (n_points, M); biases that sum to zero; and from the primal, w of shape (d, M)."""

    beta: Matrix
    biases: Vector
    certificate: Certificate
    n_iter: int
    w: Matrix | None = None


def solve_joint_dual(problem: JointProblem, K: Matrix, max_iter: int) -> JointSolution:
    """Maximise 2Σα − ½Σⱼβⱼᵀ K βⱼ. The biases are the multipliers of the equalities."""
    if not np.isfinite(K).all():
        raise ValueError(OVERFLOW)
    # Each column of β sums to zero, so centring the features changes only the biases.
    means = K.mean(axis=0)
    K = K - means - means[:, None] + means.mean()
    A, size = problem.contrasts, np.abs(K).max() or 1.0
    unit = min(problem.C.max(), 1e3 / size)  # PIQP's tolerances suit unknowns of moderate size.
    hessian = unit * K[np.ix_(problem.source, problem.source)]
    hessian *= A @ A.T
    ones = np.ones(len(A))
    # The last equality follows from the others, which fixes the last bias at zero.
    stated = {"P": hessian.T, "c": -2 * ones, "x_l": 0 * ones, "x_u": problem.C / unit}
    stated |= {"A": np.asfortranarray(A.T[:-1]), "b": np.zeros(A.shape[1] - 1)}
    # The Hessian is often singular, and with less of a ridge PIQP drifts away from the optimum.
    result = run_piqp(stated, ridge=1e-10, max_iter=max_iter)
    alpha, biases = unit * result.x, np.append(result.y, 0)
    alpha = problem.feasible(alpha, K @ problem.coefficients(alpha) + biases)
    beta = problem.coefficients(alpha)
    sums = K @ beta
    norm = float(np.vdot(beta, sums))
    certificate = problem.certify(alpha, sums + biases, norm, norm)
    biases = biases - means @ beta
    return JointSolution(beta, biases - biases.mean(), certificate, result.steps)


def solve_joint_primal(problem: JointProblem, F: Matrix, max_iter: int) -> JointSolution:
    """Solve for w, b and the slacks, given the features F. No square matrix is formed."""
    (n_rows, M), centre = problem.contrasts.shape, F.mean(axis=0)
    F = F - centre
    # The unknowns are v = scale·w, so that large columns have size 1, and then b. Magnifying
    # a nearly constant column would let its curvature drown all the others.
    scale = np.abs(F).max(axis=0)
    scale = np.maximum(scale, np.clip(1.0, 1e-3 * scale.max(), scale.max()) or 1.0)
    columns = sparse.csr_matrix(np.column_stack([F / scale, np.ones(len(F))]))[problem.source]
    # Only differences matter, so hold the last function at zero and charge for w less its mean.
    blocks = [sparse.diags(c) @ columns for c in problem.contrasts.T[:-1]]
    margins, unit = sparse.hstack(blocks, format="csc"), scale.min() ** -2
    curvature = sparse.kron(np.eye(M - 1) - 1 / M, sparse.diags(np.append(scale**-2, 0) / unit))
    n_free = margins.shape[1]
    stated = {
        "P": sparse.block_diag([curvature, sparse.csc_matrix((n_rows, n_rows))], format="csc"),
        "c": np.append(np.zeros(n_free), problem.C / unit),
        "G": -sparse.hstack([margins, sparse.identity(n_rows)], format="csc"),
        "h_u": np.full(n_rows, -2.0),
        "x_l": np.append(np.full(n_free, -np.inf), np.zeros(n_rows)),
    }
    result = run_piqp(stated, max_iter=max_iter)
    v = np.pad(result.x[:n_free].reshape(M - 1, -1).T, [(0, 0), (0, 1)])
    v -= v.mean(axis=1, keepdims=True)
    w, biases = v[:-1] / scale[:, None], v[-1]
    f = F @ w + biases
    alpha = problem.feasible(unit * result.z_u, f)
    beta = problem.coefficients(alpha)
    certificate = problem.certify(alpha, f, np.sum(w**2), np.sum((F.T @ beta) ** 2))
    return JointSolution(beta, biases - centre @ w, certificate, result.steps, w)
