"""Hard margins, and fits that cannot succeed: each is solved, or refused with its cause."""

import warnings

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.base import is_classifier, is_outlier_detector, is_regressor
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils.validation import check_is_fitted

import svmtheory
from svmtheory import SVC, SVR, ConformalSVC, RampSVC, SemiSupervisedSVC, svc_path
from svmtheory.datasets import load, moons
from svmtheory.kernels import RBF

ESTIMATORS = [getattr(svmtheory, name) for name in svmtheory.__all__ if name[0].isupper()]
RNG = np.random.default_rng(0)
OVERLAPPING = RNG.normal(size=(80, 2))
Y = (OVERLAPPING[:, 0] + 0.5 * RNG.normal(size=80) > 0).astype(int)
SEPARABLE = OVERLAPPING + np.outer(2 * Y - 1, [1.5, 0])


def over(condition=lambda model: True):
    return pytest.mark.parametrize("Estimator", [E for E in ESTIMATORS if condition(E())])


def has_a_kernel(model):
    return "kernel" in model.get_params()


def takes_any_kernel(model):
    return has_a_kernel(model) and not isinstance(model, ConformalSVC)


def has_a_margin(model):
    return is_classifier(model) and hasattr(model, "C") and not hasattr(model, "plane_values")


@pytest.mark.parametrize("unit", [1e-4, 1, 1e4])
def test_infinite_cost_gives_the_hard_margin(unit):
    w, b = cp.Variable(2), cp.Variable()
    constraints = [cp.multiply(2 * Y - 1, SEPARABLE @ w + b) >= 1]
    cp.Problem(cp.Minimize(cp.sum_squares(w)), constraints).solve(cp.CLARABEL)
    model = SVC(C=np.inf, kernel="linear").fit(unit * SEPARABLE, Y)
    assert_allclose([*unit * model.coef_[0], *model.intercept_], [*w.value, b.value], atol=2e-3)


def test_a_long_test_of_separability_runs_in_a_child_process(monkeypatch):
    monkeypatch.setattr("svmtheory.solvers.hard_margin.LONG_PROGRAMME", 0)
    monkeypatch.setattr("scipy.optimize.linprog", lambda *_, **__: pytest.fail("Ran here."))
    with pytest.raises(ValueError, match="not separable by a hyperplane"):
        SVC(C=np.inf, kernel="linear").fit(OVERLAPPING, Y)


def test_a_very_thin_margin_is_found():
    X, y = load("breast_cancer")  # Unscaled: the margin is under 10⁻⁷ of the spread.
    f = SVC(C=np.inf, kernel="linear").fit(X, y).decision_function(X)
    assert np.min((2 * y - 1) * f) == pytest.approx(1, abs=1e-3)


@over(lambda model: is_classifier(model) and hasattr(model, "C"))
def test_infinite_cost_separates_separable_classes(Estimator):
    assert Estimator(C=np.inf).fit(SEPARABLE, Y).score(SEPARABLE, Y) == 1


@over(has_a_margin)
def test_infinite_cost_says_that_classes_are_not_separable(Estimator):
    with pytest.raises(ValueError, match="not separable"):
        Estimator(C=np.inf).fit([[0], [0], [1], [2]] * 3, [0, 1, 0, 1] * 3)
    if takes_any_kernel(Estimator()):
        with pytest.raises(ValueError, match="not separable"):
            Estimator(C=np.inf, kernel="linear").fit(OVERLAPPING, Y)


def test_infinite_cost_keeps_every_target_in_the_tube_or_says_that_it_cannot():
    model = SVR(C=np.inf, epsilon=0.5, kernel="linear").fit([[0], [1], [2]], [0, 2, 4])
    assert_allclose([*model.coef_[0], *model.intercept_], [1.5, 0.5], atol=1e-6)
    with pytest.raises(ValueError, match="within epsilon"):
        model.fit([[0], [1], [2]], [0, 5, 0])


def test_a_path_may_end_at_the_hard_margin():
    *_, last = svc_path(SEPARABLE, Y, [0.1, np.inf], kernel="linear")
    assert_allclose(last.coef_, SVC(C=1e6, kernel="linear").fit(SEPARABLE, Y).coef_, atol=1e-2)


@over(lambda model: takes_any_kernel(model) and not is_outlier_detector(model))
@pytest.mark.parametrize("degree", [4, 6])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_badly_scaled_polynomial_is_never_worse_than_a_constant(Estimator, degree, seed):
    rng = np.random.default_rng(seed)
    X = rng.gamma(2, 2, (150, 1))
    y = (X[:, 0] + rng.normal(0, 2, 150) > 4).astype(int)
    model = Estimator(kernel="poly", gamma="auto", coef0=1, degree=degree)
    try:
        outcome = model.fit(X, y).score(X, y)
    except ValueError as error:
        outcome = str(error)
    constant = 0 if is_regressor(model) else np.bincount(y).max() / len(y)
    assert "StandardScaler" in outcome if isinstance(outcome, str) else outcome >= constant


@over(takes_any_kernel)
def test_a_distance_is_said_not_to_be_a_kernel(Estimator):
    with pytest.raises((ValueError, ConvergenceWarning), match="not positive semidefinite"):
        Estimator(kernel=cdist).fit(SEPARABLE, Y)


def test_a_precomputed_distance_is_refused_but_a_rounded_gram_matrix_is_not():
    with pytest.raises(ValueError, match="not positive semidefinite"):
        SVC(kernel="precomputed").fit(cdist(SEPARABLE, SEPARABLE), Y)
    K = (SEPARABLE @ SEPARABLE.T).astype(np.float32)
    with warnings.catch_warnings(action="error"):
        assert SVC(kernel="precomputed").fit(K, Y).score(K, Y) == 1


@over(has_a_kernel)
def test_an_interrupted_fit_leaves_no_model(Estimator, monkeypatch):
    X, y = moons(30)
    y[:10] = 2
    calls, against = [], RBF.against

    def counted(self, B):
        calls.append(None)
        if len(calls) == limit:
            raise KeyboardInterrupt
        return against(self, B)

    monkeypatch.setattr(RBF, "against", counted)
    limit = 0
    model = Estimator(gamma=1.0).fit(X, y + 1)
    limit = len(calls)
    calls.clear()
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, y + 1)
    with pytest.raises(NotFittedError):
        check_is_fitted(model)


@over(is_classifier)
@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_a_missing_word_label_is_named(Estimator, missing):
    with pytest.raises(ValueError, match="NaN or None"):
        Estimator().fit(SEPARABLE[:5], pd.Series(["a", "a", missing, "b", "b"], dtype=object))


@over(has_a_kernel)
def test_huge_and_tiny_values_are_blamed_on_the_data(Estimator):
    for unit, cause in [(1e300, "X holds a value"), (1e-300, "values in X differ")]:
        with pytest.raises(ValueError, match=cause):
            Estimator().fit(unit * SEPARABLE, Y)


@pytest.mark.parametrize("Estimator", [RampSVC, svmtheory.TwinSVC, SemiSupervisedSVC])
def test_the_largest_pair_is_refused_before_any_is_fitted(Estimator, monkeypatch):
    monkeypatch.setattr(RBF, "against", lambda *_: pytest.fail("A pair was fitted."))
    y = np.repeat([0, 1, 2], [10, 10, 10_001])
    with pytest.raises(ValueError, match="GB of memory"):
        Estimator().fit(RNG.normal(size=(len(y), 2)), y)
