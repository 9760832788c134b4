"""The ramp loss, CCCP and RampSVC."""

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm
from sklearn.exceptions import ConvergenceWarning

from svmtheory import SVC, PrimalSVC, RampSVC
from svmtheory.datasets import load, moons, two_gaussians
from svmtheory.losses.hinge import huber_hinge, pull, ramp, ramp_majoriser, ramp_pull
from svmtheory.solvers.cccp import ramp_objective, solve_ramp
from svmtheory.solvers.newton import PrimalProblem, solve_primal
from svmtheory.solvers.primal_spaces import FeatureSpace

Z = np.linspace(-3, 4, 701)
COVARIANCE = np.array([[9.0, 4], [4, 9]])


def contaminated(centre, seed, n=100):
    rng = np.random.default_rng(seed)
    X, y = two_gaussians(n, means=[(4, 0), (-4, 0)], covariance=COVARIANCE, seed=rng)
    X[: n // 5] = rng.normal(centre, 1, (n // 5, 2))
    return X, y


def true_accuracy(model):
    w, b = model.coef_[0], model.intercept_[0]
    return norm.cdf((4 * w[0] + np.array([b, -b])) / np.sqrt(w @ COVARIANCE @ w)).mean()


@pytest.mark.parametrize("h", [0.01, 0.2, 0.5])
def test_ramp_is_a_symmetric_difference_of_hinges_near_the_sharp_ramp(h):
    assert_allclose(ramp(Z, h), huber_hinge(Z, h) - huber_hinge(Z + 1, h), atol=1e-12)
    assert_allclose(ramp(Z, h) + ramp(1 - Z, h), 1)
    assert_allclose(ramp(Z), np.clip(1 - Z, 0, 1))
    assert np.abs(ramp(Z, h) - ramp(Z)).max() == pytest.approx(h / 4)
    assert ramp(-1e20, h) == pytest.approx(1)
    assert_allclose(ramp_pull(Z, h), (ramp(Z - 1e-7, h) - ramp(Z + 1e-7, h)) / 2e-7, atol=1e-5)


@pytest.mark.parametrize("at", [-2, -0.1, 0, 0.5, 3])
def test_majoriser_is_convex_lies_above_and_touches(at):
    above = ramp_majoriser(Z, at, 0.2)
    assert (above >= ramp(Z, 0.2) - 1e-12).all()
    assert np.diff(above, 2).min() > -1e-12
    assert ramp_majoriser(at, at, 0.2) == pytest.approx(ramp(at, 0.2))


def test_six_points_on_which_a_single_newton_step_cycles():
    X = np.array([[1.0], [2], [-1], [-1], [-2], [1]])
    model = RampSVC(kernel="linear", s=0, h=0.1, n_init=1).fit(X, [1, 1, 1, -1, -1, -1])
    assert_allclose([*model.coef_[0], *model.intercept_], [1, 0], atol=1e-9)
    w = 22 / 41  # The Huber SVM, by hand: w = 4(1.1 − 2w)/0.2.
    start = w**2 / 2 + 2 * (1 - w) + 2 * (1.1 - 2 * w) ** 2 / 0.4 + 2
    assert_allclose(model.objective_history_[[0, -1]], [start, 2.55])


def test_each_round_solves_its_convex_problem_as_cvxpy_does():
    X, y = contaminated((-15, 5), seed=0, n=20)
    problem = PrimalProblem(FeatureSpace(X), y.astype(float), C=2.0, h=0.3)
    run = solve_ramp(problem, solve_primal(problem).solution)
    assert len(run.states) > 3
    for before, after in zip(run.states[:4], run.states[1:], strict=False):
        eta = 2 * pull(problem.margins(before) + 1, 0.3)
        w, b, u = cp.Variable(2), cp.Variable(), cp.Variable(len(y))
        z = cp.multiply(y, X @ w + b)
        loss = cp.sum_squares(u) / 1.2 + cp.sum(cp.pos(1.3 - z - u))
        cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + 2 * loss + eta @ z)).solve("CLARABEL")
        assert_allclose([*after.w, after.bias], [*w.value, b.value], atol=1e-4)
    assert run.objectives == [ramp_objective(problem, f) for f in run.states]


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
@pytest.mark.parametrize(
    ("n", "C", "h"), [(30, 1, 0.5), (30, 50, 0.01), (40, 0.1, 0.1), (520, 1, 0.5), (520, 30, 0.1)]
)
@pytest.mark.parametrize("s", [0, -1])
def test_fit_descends_to_a_stationary_point(kernel, n, C, h, s):
    X, y = moons(n, noise=0.4, seed=n)
    model = RampSVC(kernel=kernel, C=C, s=s, h=h, n_init=2).fit(X, y)
    z, beta = y * model.decision_function(X), np.zeros(len(y))
    beta[model.support_] = model.dual_coef_[0]
    assert (np.diff(model.objective_history_) <= 0).all()
    assert abs(beta.sum()) < 1e-8 * C
    assert_allclose(beta, C * y * ramp_pull(z, h, s), atol=1.001e-4 * C)
    assert not beta[(z < s - h - 1e-3) | (z > 1 + h + 1e-3)].any()
    J = beta @ model.kernel_(X) @ beta / 2 + C * ramp(z, h, s).sum()
    assert model.objective_ == pytest.approx(J, rel=1e-8)


@pytest.mark.parametrize("centre", [(-15, 5), (-20, 10)])
def test_clustered_outliers_mislead_the_hinge_but_not_the_default_ramp(centre):
    draws = [contaminated(centre, seed) for seed in range(10)]
    assert np.mean([true_accuracy(RampSVC(kernel="linear").fit(*d)) for d in draws]) >= 0.92
    assert np.mean([true_accuracy(SVC(kernel="linear").fit(*d)) for d in draws]) < 0.90


@pytest.mark.parametrize("n", [100, 5000])
def test_restarts_escape_the_minimum_beside_the_hinge_solution(n):
    X, y = contaminated((-20, 10), seed=0, n=n)
    one, ten = (RampSVC(kernel="linear", n_init=k).fit(X, y) for k in (1, 10))
    assert true_accuracy(one) < 0.8 < 0.91 < true_accuracy(ten)
    assert ten.objective_ < one.objective_


def test_moving_an_abandoned_point_further_out_changes_nothing():
    X, y = two_gaussians(15)
    fits = [RampSVC(kernel="linear").fit([*X, [far, 3]], [*y, 1]) for far in (-10, -1e6)]
    assert_allclose(fits[0].coef_, fits[1].coef_, atol=1e-3)
    assert 30 not in fits[1].support_


def test_without_points_to_give_up_it_is_the_huber_svm():
    X, y = moons(30)
    ramped, convex = RampSVC(C=100, h=0.5).fit(X, y), PrimalSVC(C=100).fit(X, y)
    assert_allclose(ramped.decision_function(X), convex.decision_function(X), atol=1e-8)
    assert_array_equal(ramped.support_, convex.support_)


def test_unscaled_data_are_separated():
    X, y = load("breast_cancer")
    assert RampSVC(kernel="linear", n_init=2).fit(X * 1e6, y).score(X * 1e6, y) == 1


def test_running_out_of_rounds_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        RampSVC(max_iter=1, n_init=1).fit(*moons(40, noise=0.4))


def test_corners_may_not_overlap():
    with pytest.raises(ValueError, match=r"h must be .*0\.5"):
        RampSVC(h=0.6).fit(*moons(5))
