"""The dual solver against cvxpy, hand-solved cases and the definition of the gap."""

import subprocess
from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import load_breast_cancer, make_moons

from svmtheory.kernels import RBF, Linear, Polynomial, Sigmoid
from svmtheory.kernels.gaussian import SingleRBF
from svmtheory.models.svc import soft_margin_dual
from svmtheory.solvers.dual import solve_dual
from svmtheory.solvers.gram import CopiedGram, DenseGram, KernelGram
from svmtheory.solvers.problem import QuadraticProgram, certify
from svmtheory.solvers.rough_start import suits_single_precision

KINDS = ["classes", "regression", "ranks", "ball", "twin", "mixed bounds"]
KERNELS = [RBF(0.5), Linear(), Polynomial(2, 0.3)]


def random_problem(kind, kernel, n, seed=0, C=1.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 3))
    X[-2:] = X[:2]
    score = X[:, 0] + X[:, 1] ** 2 - 1 + 0.5 * rng.normal(size=n)
    gram, caps = KernelGram(kernel, X), C * rng.uniform(0.5, 2, n)
    if kind == "classes":
        return soft_margin_dual(gram, np.sign(score), caps)
    if kind == "regression":
        copies = CopiedGram(gram, np.tile(np.arange(n), 2), np.empty((2 * n, 0)))
        problem = soft_margin_dual(copies, np.repeat([1.0, -1.0], n), np.tile(caps, 2))
        return replace(problem, linear=np.r_[0.1 - score, -0.1 - score])
    if kind == "ranks":
        extra = np.repeat(10 * np.triu(np.ones((3, 2))), n, axis=0)
        y = np.sign(score - np.array([[-1], [0], [1]])).ravel()
        copies = CopiedGram(gram, np.tile(np.arange(n), 3), extra)
        return soft_margin_dual(copies, y, np.tile(caps, 3))
    if kind == "ball":
        return QuadraticProgram(gram, -kernel.diagonal(X) / 2, np.zeros(n), 5 * caps / n, 1.0)
    if kind == "twin":
        return QuadraticProgram(gram, -rng.uniform(0.5, 2, n), np.zeros(n), caps, None)
    lower = rng.normal(size=n)
    upper = lower + caps * (rng.random(n) < 0.8)
    return QuadraticProgram(gram, score, lower, upper, float((lower + upper).sum() / 2))


def whole(problem):
    rows = np.arange(len(problem.linear))
    return problem.gram.block(rows, rows)


def assert_certified(problem, solution, tol):
    """Check feasibility, and work out both objectives from their definitions."""
    beta, q, total = solution.beta, problem.linear, problem.total
    assert solution.converged
    assert (problem.lower <= beta).all()
    assert (beta <= problem.upper).all()
    if total is not None:
        assert beta.sum() == pytest.approx(total, abs=1e-11 * np.abs(beta).sum())
    F, w = problem.gram.features, solution.weights
    if F is None:
        values = whole(problem) @ beta
        primal_norm = dual_norm = beta @ values
    else:
        values, primal_norm, dual_norm = F @ w, w @ w, np.sum((beta @ F) ** 2)
    residual = values + q + solution.bias
    loss = np.maximum(-problem.lower * residual, -problem.upper * residual).sum()
    primal = primal_norm / 2 + solution.bias * (total or 0) + loss
    dual = -dual_norm / 2 - q @ beta
    assert primal - dual <= 1.01 * tol * max(abs(primal), abs(dual))
    assert solution.certificate.primal == pytest.approx(primal, rel=tol / 10)
    assert solution.certificate.dual == pytest.approx(dual, rel=tol / 10)


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: type(kernel).__name__)
@pytest.mark.parametrize("kind", KINDS)
class TestEveryKindOfProblem:
    def test_optimum_is_that_of_cvxpy(self, kind, kernel):
        problem = random_problem(kind, kernel, 40)
        beta = cp.Variable(len(problem.linear))
        constraints = [beta >= problem.lower, beta <= problem.upper]
        if problem.total is not None:
            constraints.append(cp.sum(beta) == problem.total)
        objective = cp.quad_form(beta, cp.psd_wrap(whole(problem))) / 2 + problem.linear @ beta
        optimum = cp.Problem(cp.Minimize(objective), constraints).solve(cp.CLARABEL)
        solution = solve_dual(problem, tol=1e-7)
        assert_certified(problem, solution, 1e-7)
        assert solution.certificate.primal == pytest.approx(-optimum, rel=1e-6)

    def test_many_blocks_cold_and_from_an_infeasible_start(self, kind, kernel):
        problem = random_problem(kind, kernel, 650)
        cold = solve_dual(problem)
        assert_certified(problem, cold, 1e-3)
        start = 1.5 * cold.beta + 0.01
        assert_certified(problem, solve_dual(problem, start=start), 1e-3)
        assert_array_equal(start, 1.5 * cold.beta + 0.01)

    def test_large_bounds(self, kind, kernel):
        problem = random_problem(kind, kernel, 60, C=1e4)
        assert_certified(problem, solve_dual(problem), 1e-3)


def moons_problem(n, C, kernel=KERNELS[0]):
    X, y = make_moons(n, noise=0.3, random_state=0)
    return soft_margin_dual(KernelGram(kernel, X), 2.0 * y - 1, np.full(n, C))


def on_a_line(points, linear, lower, upper, total):
    gram = KernelGram(Linear(), np.array(points, dtype=float)[:, None])
    return QuadraticProgram(gram, *np.array([linear, lower, upper], dtype=float), total)


def test_small_problems_are_exact_at_the_default_tolerance():
    assert solve_dual(moons_problem(100, 1.0)).certificate.gap < 1e-12


@pytest.mark.parametrize("start", [None, [5.0, -1.0, 0.3]])
@pytest.mark.parametrize(
    ("lower", "upper", "total", "beta", "bias"),
    [
        ([0, 0, 0], [0.1, 0.2, 0.7], 0.3, [0.1, 0.2, 0], -3.0),  # Any b in [−4, −2] is optimal.
        ([0, 0, 0], [0.1, 0.2, 0.7], 1.0, [0.1, 0.2, 0.7], -4.0),  # Any b up to −4.
        ([0, 0, 0], [0.1, 0.2, 0.7], 0.0, [0, 0, 0], -1.0),  # Any b from −1.
        ([1, 2, 3], [1, 2, 3], 6.0, [1, 2, 3], 0.0),  # Any b at all.
    ],
)
def test_bias_without_a_free_variable(lower, upper, total, beta, bias, start):
    solution = solve_dual(on_a_line([0, 0, 0], [1, 2, 4], lower, upper, total), start=start)
    assert solution.converged
    assert_array_equal(solution.beta, beta)
    assert solution.bias == bias


@pytest.mark.parametrize(("lower", "total"), [([0, 0], 2.1), ([0, 0], -0.1), ([0, 2], None)])
def test_an_infeasible_problem_is_refused(lower, total):
    with pytest.raises(ValueError, match="infeasible"):
        solve_dual(on_a_line([0, 1], [0, 0], lower, [1, 1], total))


def test_a_total_that_needs_every_one_of_many_bounds_is_feasible(monkeypatch):
    monkeypatch.setattr(np, "longdouble", np.float64)  # As on Windows and Apple silicon.
    for n in range(52_000, 52_020):
        zeros = np.zeros(n)
        problem = on_a_line(zeros, zeros, zeros, zeros + 1 / n, 1.0)
        assert_array_equal(problem.feasible(zeros), problem.upper)


@pytest.mark.parametrize("n", [50, 600])
def test_an_optimum_of_zero_converges(n):
    X = np.random.default_rng(0).normal(size=(n, 3))
    zeros = np.zeros(n)
    solution = solve_dual(QuadraticProgram(KernelGram(Linear(), X), zeros, zeros, zeros + 2 / n, 1))
    assert solution.converged
    assert np.abs(solution.weights).max() < 1e-9


@pytest.mark.parametrize("nu", [1e-6, 0.1, 1.0])
def test_one_class_duals(nu):
    X = np.random.default_rng(0).random((450, 4))
    zeros = np.zeros(len(X))
    problem = QuadraticProgram(KernelGram(RBF(3), X), zeros, zeros, zeros + 1, nu * len(X))
    assert_certified(problem, solve_dual(problem), 1e-3)


@pytest.mark.parametrize("shape", [(2000, 4), (100, 200)])
def test_ill_conditioned_features_without_an_equality(shape):
    rng = np.random.default_rng(0)
    F, zeros = rng.normal(0.3, 1, shape) * np.geomspace(1e-2, 1e3, shape[1]), np.zeros(shape[0])
    problem = QuadraticProgram(KernelGram(Linear(), F), zeros - 1, zeros, zeros + 1, None)
    assert_certified(problem, solve_dual(problem), 1e-3)


@pytest.mark.parametrize("C", [4, 256, 1e4])
def test_every_constraint_active_at_once(C):
    t, zeros = np.random.default_rng(0).uniform(-1, 1, 50), np.zeros(50)
    F = np.column_stack([1e3 * t, 0.1 * t, zeros + 0.1])
    problem = QuadraticProgram(KernelGram(Linear(), F), zeros - 1, zeros, zeros + C, None)
    solution = solve_dual(problem)
    assert_certified(problem, solution, 1e-3)
    assert_allclose(solution.weights, [0, 0, 10], atol=1e-3)


@pytest.mark.parametrize("with_features", [True, False])
def test_bounds_are_exact_after_the_hand_over(with_features):
    X, y = load_breast_cancer(return_X_y=True)
    gram = KernelGram(Linear(), X) if with_features else DenseGram(X @ X.T)
    solution = solve_dual(soft_margin_dual(gram, 2.0 * y - 1, np.ones(len(y))))
    assert solution.certificate.primal == pytest.approx(48.875726, rel=1e-6)
    margins = (2 * y - 1) * (X @ (solution.beta @ X) + solution.bias)
    assert_array_equal(solution.beta[margins > 1.001], 0)
    assert_array_equal(np.abs(solution.beta[margins < 0.999]), 1)


def test_a_long_hand_over_runs_in_a_process_that_ends_with_it(monkeypatch):
    monkeypatch.setattr("svmtheory.solvers.interior.LONG_RUN", 0)
    monkeypatch.setattr("piqp.SparseSolver", lambda: pytest.fail("Ran here."))
    children, popen = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: children.append(popen(*a, **k)) or children[-1]
    )
    problem = moons_problem(100, 1e6, Linear())
    assert_certified(problem, solve_dual(problem), 1e-3)
    assert [child.returncode for child in children] == [0]


def test_a_settled_solution_is_kept_even_if_an_earlier_one_ranks_higher(monkeypatch):
    # An earlier one can have the lower primal value, and yet miss the KKT tolerance.
    monkeypatch.setattr("svmtheory.solvers.dual._merit", lambda solution: solution.n_iter)
    problem = moons_problem(100, 1e7)
    assert_certified(problem, solve_dual(problem), 1e-3)


def test_a_problem_beyond_the_dense_limit_is_handed_over_in_part(monkeypatch):
    for module in ("dual", "interior"):
        monkeypatch.setattr(f"svmtheory.solvers.{module}.DENSE_LIMIT", 150)
    problem = moons_problem(300, 1e6)
    assert_certified(problem, solve_dual(problem), 1e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_shrinking_with_a_cache_too_small_for_the_rows(kind, monkeypatch):
    monkeypatch.setattr("svmtheory.solvers.gram.CACHE_ENTRIES", 30_000)
    monkeypatch.setattr("svmtheory.solvers.working_sets.LARGE", 100)
    monkeypatch.setattr("svmtheory.solvers.working_sets.MOST_FREE", 20)
    problem = random_problem(kind, RBF(2), 500)
    assert_certified(problem, solve_dual(problem), 1e-3)


@pytest.mark.parametrize("n", [80, 500])
def test_a_kernel_that_is_not_positive_semidefinite_ends(n):
    problem = moons_problem(n, 10.0, Sigmoid(2, -1))
    assert np.linalg.eigvalsh(whole(problem))[0] < -1
    assert_certified(problem, solve_dual(problem), 1e-3)


@pytest.mark.parametrize("n", [10, 500])
@pytest.mark.parametrize("kernel", KERNELS)
def test_overflow_is_an_error(kernel, n):
    problem = moons_problem(n, 1.0)
    with pytest.raises(ValueError, match="overflowed"):
        solve_dual(replace(problem, gram=KernelGram(kernel, 1e200 * problem.gram.points)))


@pytest.mark.parametrize("n", [100, 600])
def test_running_out_of_steps_is_reported(n):
    solution = solve_dual(moons_problem(n, 10.0), max_iter=7)
    assert (solution.converged, solution.n_iter) == (False, 7)


@pytest.mark.parametrize("C", [1.0, 1e6])
def test_history_brackets_the_optimum(C):
    solution = solve_dual(moons_problem(150, C))
    steps, primals, duals = np.transpose([(c.steps, c.primal, c.dual) for c in solution.history])
    assert (steps[0], steps[-1]) == (0, solution.n_iter)
    assert (np.diff(steps) >= 0).all()
    assert primals.min() >= duals.max() * (1 - 1e-9)
    assert (primals[-1], duals[-1]) == (solution.certificate.primal, solution.certificate.dual)


def test_history_at_every_step_shows_the_dual_rising():
    solution = solve_dual(moons_problem(60, 1.0), every=1)
    assert [c.steps for c in solution.history] == list(range(solution.n_iter + 1))
    assert (np.diff([c.dual for c in solution.history]) > 0).all()
    assert solution.converged


def test_starting_at_the_solution_takes_no_steps():
    problem = moons_problem(600, 1.0)
    assert solve_dual(problem, start=solve_dual(problem).beta).n_iter == 0


def test_the_compiled_exponential_is_accurate_to_rounding():
    x = np.linspace(0, 17, 5000)[:, None]
    assert_allclose(RBF(1).block(x, np.zeros((1, 1))), np.exp(-(x**2)), rtol=1e-15)


@pytest.mark.parametrize("shape", [(), (3,)])
def test_expansion_over_many_tiles(shape):
    rng = np.random.default_rng(0)
    A, B, beta = rng.random((300, 2)), rng.random((1100, 2)), rng.normal(size=(1100, *shape))
    expected = np.exp(-2 * cdist(A, B, "sqeuclidean")) @ beta
    assert_allclose(RBF(2).expand(A, B, beta), expected, atol=1e-11)
    assert_allclose(Polynomial(5, 2, 1).expand(A, B, beta), (2 * A @ B.T + 1) ** 5 @ beta)


@pytest.mark.parametrize("keeps_all", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_a_cache_too_small_for_its_rows_gives_the_right_values(seed, keeps_all):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(500, 3))
    gram, K = KernelGram(RBF(0.5), X).cached(30_000, keeps_all), np.exp(-(cdist(X, X) ** 2) / 2)
    for size in rng.integers(1, 90, 20):  # It has room for 61.
        gram.favour(rng.permutation(100)[:size])
        some, vector = rng.permutation(100)[:40], rng.normal(size=40)
        assert_allclose(gram.block(some, np.arange(500)), K[some], atol=1e-12)
        for rows in (np.arange(500), some):
            assert_allclose(gram.times(rows, some, vector), K[rows][:, some] @ vector, atol=1e-12)


@pytest.mark.parametrize("kind", ["classes", "ball", "twin", "mixed bounds"])
@pytest.mark.parametrize("C", [1, 30])
@pytest.mark.parametrize(("seed", "short_rows"), [(0, 0), (1, 0), (2, 1200)])
def test_a_start_in_single_precision_ends_with_an_exact_certificate(
    kind, C, seed, short_rows, monkeypatch
):
    monkeypatch.setattr("svmtheory.solvers.rough_start.SHORT_ROWS", short_rows)
    problem = random_problem(kind, RBF(0.5), 1200, seed, C)
    assert suits_single_precision(problem, 1e-3)
    solution = solve_dual(problem)
    assert_certified(problem, solution, 1e-3)
    gradient = whole(problem) @ solution.beta + problem.linear
    exact = certify(problem, solution.beta, gradient, solution.bias)
    assert solution.certificate.primal == pytest.approx(exact.primal, rel=1e-11)
    assert solution.certificate.dual == pytest.approx(exact.dual, rel=1e-11)
    low, high = problem.extremes(*problem.slopes(solution.beta, gradient))
    assert high - low <= 1e-3


@pytest.mark.parametrize(("n_features", "outlier"), [(2, 1), (2, 300), (100, 1), (100, 30)])
def test_the_bound_on_single_precision_holds(n_features, outlier):
    rng = np.random.default_rng(0)
    X, beta = 1e3 + rng.normal(size=(700, n_features)), rng.random(700)
    X[:20] += outlier
    kernel = RBF(1 / n_features)
    exact = np.exp(-cdist(X, X, "sqeuclidean") / n_features) @ beta
    errors = np.abs(SingleRBF(kernel.gamma).expand(X, X, beta) - exact)
    assert errors.max() > 1e-8
    assert (errors < kernel.rough_error(X, X, beta)).all()
