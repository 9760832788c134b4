"""The Huber hinge, Newton's method and PrimalSVC."""

import tracemalloc
import warnings
from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from svmtheory import PrimalSVC
from svmtheory.datasets import load, moons, standardise, two_gaussians
from svmtheory.kernels import RBF, Sigmoid
from svmtheory.losses.hinge import hinge, huber_hinge, pull
from svmtheory.solvers.gram import DenseGram
from svmtheory.solvers.newton import (
    Iterate,
    PrimalProblem,
    certify_primal,
    dual_point,
    line_search,
    solve_primal,
)
from svmtheory.solvers.primal_spaces import FeatureSpace, KernelSpace


def cvxpy_optimum(features, y, C, h, tilt=0.0):
    """The Huber hinge is the least of u²/4h + (1 + h − z − u)₊ over u."""
    w, b, u = cp.Variable(features.shape[1]), cp.Variable(), cp.Variable(len(y))
    z = cp.multiply(y, features @ w + b)
    loss = cp.sum_squares(u) / (4 * h) + cp.sum(cp.pos(1 + h - z - u))
    objective = cp.sum_squares(w) / 2 + C * loss + cp.sum(cp.multiply(tilt, z))
    return cp.Problem(cp.Minimize(objective)).solve(solver="CLARABEL")


def random_problem(seed, kernel_form):
    rng = np.random.default_rng(seed)
    X, y = two_gaussians(rng.integers(3, 25, 2), covariance=4, seed=rng)
    C, h = 10 ** rng.uniform(-2, 2), rng.choice([0.01, 0.1, 0.5])
    tilt = C * rng.uniform(-2, 2, len(y)).clip(0, 1) * (seed % 2)
    space = KernelSpace(DenseGram(X @ X.T)) if kernel_form else FeatureSpace(X)
    return X, PrimalProblem(space, y.astype(float), C, h, tilt)


@pytest.mark.parametrize("h", [0.01, 0.3, 1.0])
def test_huber_hinge_is_within_a_quarter_h_of_the_hinge_and_has_the_stated_slope(h):
    z = np.linspace(-2, 4, 601)
    excess = huber_hinge(z, h) - hinge(z)
    assert_allclose([excess.min(), excess.max()], [0, h / 4], atol=1e-12)
    slope = (huber_hinge(z + 1e-7, h) - huber_hinge(z - 1e-7, h)) / 2e-7
    assert_allclose(-pull(z, h), slope, atol=1e-5)


@pytest.mark.parametrize("kernel_form", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_newton_descends_to_the_optimum_of_cvxpy(seed, kernel_form):
    X, problem = random_problem(seed, kernel_form)
    optimum = cvxpy_optimum(X, problem.y, problem.C, problem.h, problem.tilt)
    run = solve_primal(problem)
    certificate = certify_primal(problem, run.solution)
    assert_allclose([certificate.primal, certificate.dual], optimum, rtol=1e-6, atol=1e-7)
    assert np.diff(run.objectives).max() <= 1e-12 * abs(optimum)


@pytest.mark.parametrize("kernel_form", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_certificate_of_an_unfinished_run_is_the_dual_value_of_a_feasible_point(seed, kernel_form):
    X, problem = random_problem(seed, kernel_form)
    f = solve_primal(problem, max_iter=1).solution
    beta = dual_point(problem, f)
    a, C, h = problem.y * beta + problem.tilt, problem.C, problem.h
    assert abs(beta.sum()) < 1e-9 * C
    assert_allclose(a, a.clip(0, C), atol=1e-12)
    dual = (1 + h) * a.sum() - h / C * a @ a - 0.5 * beta @ X @ X.T @ beta
    assert certify_primal(problem, f).dual == pytest.approx(dual, rel=1e-8)


@pytest.mark.parametrize("seed", range(6))
def test_line_search_beats_a_fine_grid(seed):
    X, problem = random_problem(seed, kernel_form=False)
    w, dw = np.array([-1.0, 1.0]), np.array([4.0, -2.0])

    def value(t):
        return problem.objective(Iterate(w + t * dw, t, X @ (w + t * dw)))

    t = line_search(problem, Iterate(w, 0.0, X @ w), Iterate(dw, 1.0, X @ dw))
    assert value(t) <= min(map(value, np.linspace(0, 1, 300))) + 1e-12


def test_warm_start_from_the_optimum_takes_one_step_at_most():
    _, problem = random_problem(1, kernel_form=True)
    start = solve_primal(replace(problem, tilt=0.0)).solution
    solution = solve_primal(problem, start=start).solution
    assert certify_primal(problem, solution).gap < 1e-10
    assert len(solve_primal(problem, start=solution).step_lengths) <= 1


@pytest.mark.parametrize(("kernel", "optimum"), [("linear", 94.953722), ("rbf", 98.680635)])
def test_heart_optima(kernel, optimum):
    X, y = load("heart")
    model = PrimalSVC(kernel=kernel, gamma=1 / 13).fit(standardise(X), y)
    assert model.objective_ == pytest.approx(optimum, rel=1e-7)
    assert model.objective_history_[[0, -1]] == pytest.approx([len(y), optimum], rel=1e-7)
    assert model.duality_gap_ < 1e-12
    z = np.where(y == model.classes_[1], 1, -1) * model.decision_function(standardise(X))
    assert_array_equal(model.support_, np.flatnonzero(z < 1.5))
    assert_allclose(np.abs(model.dual_coef_[0]), pull(z[model.support_], 0.5), atol=1e-9)


def test_small_h_gives_the_ordinary_svm():
    X, y = load("heart")
    model = PrimalSVC(kernel="linear", h=1e-5).fit(standardise(X), y)
    assert model.objective_ == pytest.approx(90.659327, rel=1e-5)


@pytest.mark.parametrize("scale", [1e6, 1e8])
def test_unscaled_data_are_separated_with_a_certificate(scale):
    X, y = load("breast_cancer")
    model = PrimalSVC(kernel="linear").fit(X * scale, y)
    assert model.score(X * scale, y) == 1
    assert model.duality_gap_ < 1e-6


def test_huge_cost_matches_cvxpy():
    X, y = load("breast_cancer")
    X, y = standardise(X), 2.0 * y - 1
    model = PrimalSVC(kernel="linear", C=1e6).fit(X, y)
    assert model.objective_ == pytest.approx(cvxpy_optimum(X, y, 1e6, 0.5), rel=1e-6)


def test_with_an_empty_zone_the_bias_is_the_middle_of_its_interval():
    X = np.arange(4.0)[:, None]
    for kernel in ["linear", lambda A, B: A @ B.T]:
        model = PrimalSVC(kernel=kernel, C=0.01).fit(X, [0, 0, 1, 1])
        assert_allclose(model.decision_function(X), 0.04 * X[:, 0] - 0.06)


def test_wide_data_match_cvxpy():
    rng = np.random.default_rng(0)
    X, y = rng.normal(5, 1, (12, 80)), np.tile([-1.0, 1.0], 6)
    model = PrimalSVC(kernel="linear").fit(X, y)
    z, w = y * model.decision_function(X), model.coef_[0]
    assert w @ w / 2 + huber_hinge(z, 0.5).sum() == pytest.approx(cvxpy_optimum(X, y, 1, 0.5))
    assert_allclose(model.dual_coef_ @ model.support_vectors_, model.coef_, atol=1e-10)


def test_start_from_a_third_of_the_rows_reaches_the_optimum():
    X, y = moons((1100, 100), noise=0.3)
    model = PrimalSVC(gamma=1).fit(X, y)
    beta = y * pull(y * model.decision_function(X), 0.5)
    assert_allclose(RBF(1)(X) @ beta + model.intercept_, model.decision_function(X), atol=1e-8)
    assert abs(beta.sum()) < 1e-8


def test_linear_fit_holds_no_square_matrix_and_a_kernel_fit_refuses_one():
    X, y = two_gaussians(15_000)
    tracemalloc.start()
    model = PrimalSVC(kernel="linear").fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    assert model.score(X, y) > 0.97
    with pytest.raises(ValueError, match=r"GB.*10,000 rows.*SVC"):
        PrimalSVC().fit(X, y)


def test_running_out_of_steps_warns_with_the_gap():
    with pytest.warns(ConvergenceWarning, match="duality gap"):
        assert PrimalSVC(C=100, max_iter=1).fit(*moons(30)).n_iter_ == 1


def test_indefinite_kernel_ends_with_a_finite_model():
    X, y = moons(30)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        model = PrimalSVC(kernel=Sigmoid(2, -1), C=100).fit(X, y)
    assert np.isfinite(model.decision_function(X)).all()
