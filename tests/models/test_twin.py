"""The twin SVMs against cvxpy, SciPy and cases solved by hand."""

import tracemalloc

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import eigh
from scipy.spatial.distance import cdist
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svmtheory import GEPSVC, RobustTwinSVC, TwinSVC, WeightedTwinSVC
from svmtheory.datasets import cross_planes, load, moons, standardise, two_gaussians
from svmtheory.kernels import RBF, Sigmoid
from svmtheory.models.neighbours import neighbour_edges
from svmtheory.models.planes import woodbury

QP_MODELS = [TwinSVC, WeightedTwinSVC, RobustTwinSVC]
ALL_MODELS = [GEPSVC, *QP_MODELS]
PUBLISHED = {"ridge": 0.1, "centre": False, "rule": "distance"}
EXACT = PUBLISHED | {"kernel": "linear", "C": 1, "ridge": 1e-6, "tol": 1e-7}
X8 = np.array([(0, 0), (1, 1), (2, 2.5), (4, 3.5), (0, 3), (1, 2), (3, 0.5), (5, -1)])
Y8 = np.repeat([0, 1], 4)


def planes(model):
    return np.column_stack([model.coef_, model.intercept_])


def with_ones(X):
    return np.column_stack([X, np.ones(len(X))])


def heart():
    X, y = load("heart")
    return standardise(X), y


def dense_weights(model, A, B):
    """d for A, and r and the boundary rows for B, from whole distance matrices."""

    def graph(P):
        squared = cdist(P, P, "sqeuclidean")
        near = squared.argsort(1).argsort(1) <= 5
        joined = (near | near.T) & ~np.eye(len(P), dtype=bool)
        return joined.sum(1), (joined * np.exp(-squared / squared[joined].mean())).sum(1)

    if type(model) is TwinSVC:
        return np.ones(len(A)), np.ones(len(B)), np.arange(len(B))
    (count_a, heat_a), (count_b, heat_b) = graph(A), graph(B)
    kept = np.unique(cdist(A, B).argsort(1)[:, :5])
    if type(model) is WeightedTwinSVC:
        return count_a, np.ones(len(B)), kept
    r = {"degree": heat_b, "affinity": heat_b / count_b, "unit": np.ones(len(B))}[model.margin]
    return heat_a, r, kept


@pytest.mark.parametrize(
    "form",
    [{"kernel": "linear"}, {"gamma": 2.0}, {"gamma": 2.0, "ridge_on": "coefficients"}],
    ids=["linear", "norm", "coefficients"],
)
@pytest.mark.parametrize(
    ("Model", "options"),
    [(Model, {}) for Model in QP_MODELS]
    + [(RobustTwinSVC, {"margin": margin}) for margin in ("affinity", "unit")],
)
def test_optimum_and_decision_match_cvxpy(Model, options, form):
    X, y = moons((22, 18), noise=0.25)
    model = Model(C=0.5, tol=1e-8, **PUBLISHED, **options, **form).fit(X, y)
    K = RBF(2.0)(X)
    values, vectors = np.linalg.eigh(K)
    root = vectors * np.sqrt(values.clip(0))
    on_coefficients = "ridge_on" in form
    rows = with_ones(X if "kernel" in form else K if on_coefficients else root)
    distances = []
    for k, label in enumerate(model.classes_):
        d, r, kept = dense_weights(model, X[y == label], X[y != label])
        u = cp.Variable(rows.shape[1])
        near = d @ cp.square(rows[y == label] @ u) + 0.1 * cp.sum_squares(u)
        slack = cp.pos(r + rows[y != label] @ u)[kept]
        best = cp.Problem(cp.Minimize(near / 2 + 0.5 * cp.sum(slack))).solve(cp.CLARABEL)
        assert model.plane_objectives_[k] == pytest.approx(best, rel=1e-6)
        assert_allclose(model.plane_values(X)[:, k], rows @ u.value, atol=1e-3)
        w = u.value[:-1] @ root if on_coefficients else u.value[:-1]
        distances.append(np.abs(rows @ u.value) / np.linalg.norm(w))
    assert_allclose(model.decision_function(X), distances[0] - distances[1], atol=2e-3)
    assert model.duality_gap_ < 1e-6


@pytest.mark.parametrize(
    ("Model", "optimum", "constraints"),
    [(TwinSVC, 28.91155, 120), (WeightedTwinSVC, 64.58678, 93), (RobustTwinSVC, 194.79151, 93)],
)
def test_reference_optima_on_heart(Model, optimum, constraints):
    X, y = heart()
    model = Model(**EXACT).fit(X, y)
    larger = np.argmax([np.sum(y == label) for label in model.classes_])
    assert model.plane_objectives_[larger] == pytest.approx(optimum, rel=1e-5)
    assert model.boundary_[y != model.classes_[larger]].sum() == constraints


@pytest.mark.parametrize(
    ("model", "u"),
    [
        (TwinSVC(**EXACT), (-0.0044, 0.0634, -0.9145)),
        (WeightedTwinSVC(n_neighbors=2, **EXACT), (-0.0980, 0.1282, -0.3816)),
        (RobustTwinSVC(n_neighbors=2, **EXACT), (-0.0077, -0.0287, -0.6573)),
    ],
)
def test_reference_planes_on_eight_points(model, u):
    assert_allclose(planes(model.fit(X8, Y8))[0], u, atol=1e-4)


def test_reference_heat_degrees():
    model = RobustTwinSVC(n_neighbors=2).fit(X8, Y8)
    assert_allclose(model.weights_[:4], [0.9945, 1.5092, 1.3701, 0.6154], atol=1e-4)


def test_eigenplanes_solve_the_generalised_problem():
    X, y = heart()
    model = GEPSVC(kernel="linear", **PUBLISHED).fit(X, y)
    for label, u, ratio in zip(model.classes_, planes(model), model.eigenvalues_, strict=True):
        H, G = with_ones(X[y == label]), with_ones(X[y != label])
        values, vectors = eigh(G.T @ G, H.T @ H + 0.1 * np.eye(H.shape[1]))
        assert ratio == pytest.approx(values[-1])
        assert_allclose(u / u[-1], vectors[:, -1] / vectors[-1, -1], rtol=1e-6)
        assert np.mean((G @ u) ** 2) == pytest.approx(1)


def test_woodbury_agrees_with_the_inverse_though_some_weights_are_zero():
    rng = np.random.default_rng(0)
    rows, omega, alpha = rng.normal(size=(9, 10)), rng.uniform(0, 3, 9), rng.uniform(size=3)
    omega[0] = 0
    own, other = np.arange(9) < 4, np.arange(9) > 5
    H, G = rows[own], rows[other]
    inverse = np.linalg.inv(H.T @ np.diag(omega[own]) @ H + 0.3 * np.eye(10))
    Q, coefficients = woodbury(rows @ rows.T, omega, own, other, 0.3)
    assert_allclose(Q, G @ inverse @ G.T)
    assert_allclose(coefficients(alpha) @ rows, inverse @ G.T @ alpha)


@pytest.mark.parametrize("ridge", [0.1, 1e-6, 1e-14])
def test_wide_eigenplanes_are_exact_at_any_ridge(ridge):
    X, y = np.random.default_rng(0).normal(size=(12, 15)), np.repeat([0, 1], 6)
    settings = PUBLISHED | {"kernel": "linear", "ridge": ridge}
    H, G = with_ones(X[y == 0]), with_ones(X[y == 1])
    _, spreads, axes = np.linalg.svd(H)
    root = axes.T / np.sqrt(np.pad(spreads**2, (0, 10)) + ridge)  # S⁻¹ = root·rootᵀ
    ratio = np.linalg.norm(G @ root, 2) ** 2
    eigen = GEPSVC(**settings).fit(X, y)
    f = eigen.plane_values(X)[:, 0]
    attained = f[6:] @ f[6:] / (f[:6] @ f[:6] + ridge * np.sum(planes(eigen)[0] ** 2))
    assert [eigen.eigenvalues_[0], attained] == pytest.approx([ratio, ratio], rel=1e-6)


@pytest.mark.parametrize("ridge", [1e-6, 1e-8], ids=["woodbury", "whitening"])
def test_wide_twin_plane_passes_through_its_class_at_a_tiny_ridge(ridge):
    X, y = np.random.default_rng(0).normal(size=(12, 15)), np.repeat([0, 1], 6)
    f = TwinSVC(**EXACT | {"ridge": ridge, "tol": 1e-5}).fit(X, y).plane_values(X)[:, 0]
    assert np.abs(f[:6]).max() < 10 * ridge
    assert f[6:].max() == pytest.approx(-1, abs=1e-4)


def test_infinite_heat_gives_the_weighted_model_only_with_normalised_margins():
    X, y = heart()
    weighted = planes(WeightedTwinSVC(**EXACT).fit(X, y))
    limit = {
        margin: planes(RobustTwinSVC(heat=1e12, margin=margin, **EXACT).fit(X, y))
        for margin in ("degree", "affinity")
    }
    assert_allclose(limit["affinity"], weighted, atol=1e-4)
    assert np.abs(limit["degree"] - weighted).max() > 0.01


def test_dividing_the_margins_is_multiplying_the_cost():
    class Halved(RobustTwinSVC):
        def _weigh(self, A):
            d, r = super()._weigh(A)
            return d, r / 2

    X, y = moons(30, noise=0.3)
    halved, dearer = Halved(**EXACT).fit(X, y), RobustTwinSVC(**EXACT | {"C": 2}).fit(X, y)
    assert_allclose(2 * planes(halved), planes(dearer), atol=1e-4)


def test_crossing_lines_need_a_small_cost():
    X, y = cross_planes(noise=0)
    assert TwinSVC(**EXACT | {"C": 2**-8}).fit(X, y).score(X, y) > 0.95
    assert TwinSVC(**EXACT).fit(X, y).score(X, y) < 0.7


def test_a_class_centred_on_the_other_gets_no_direction_but_a_finite_score():
    X, y = [[-1, -1], [1, 1], [-1, 1], [1, -1]], [0, 0, 1, 1]
    model = TwinSVC(kernel="linear").fit(X, y)
    assert_allclose(model.coef_, 0, atol=1e-6)
    assert np.isfinite(model.decision_function(X)).all()


@pytest.mark.parametrize("Model", ALL_MODELS)
def test_defaults_follow_crossing_lines(Model):
    test = cross_planes(500, seed=99)
    scores = [Model(kernel="linear").fit(*cross_planes(seed=s)).score(*test) for s in range(20)]
    assert np.mean(scores) > 0.8


@pytest.mark.parametrize("name", ["heart", "sonar", "ionosphere"])
def test_defaults_are_within_five_points_of_a_default_svm(name):
    X, y = load(name)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)

    def accuracy(model):
        return cross_val_score(make_pipeline(StandardScaler(), model), X, y, cv=folds).mean()

    assert min(accuracy(Model()) for Model in QP_MODELS) > accuracy(SVC()) - 0.05


@pytest.mark.parametrize("Model", ALL_MODELS)
def test_linear_fit_of_20000_rows_holds_no_square_matrix(Model):
    X, y = two_gaussians(10_000)
    Model(kernel="linear").fit(X[::100], y[::100])  # Loads the solver before memory is traced.
    tracemalloc.start()
    try:
        model = Model(kernel="linear").fit(X, y)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 200e6  # One class's square matrix alone would take 800 MB.
    assert model.score(X, y) > 0.95


@pytest.mark.parametrize("Model", ALL_MODELS)
def test_kernel_fit_past_the_limit_is_refused(Model):
    with pytest.raises(ValueError, match=r"GB.*4,000 rows.*SVC"):
        Model().fit(*two_gaussians(10_000))


@pytest.mark.parametrize("Model", ALL_MODELS)
def test_swapping_the_labels_swaps_the_planes(Model):
    X, y = moons((20, 30), noise=0.2)
    first, second = Model(kernel="linear").fit(X, y), Model(kernel="linear").fit(X, -y)
    assert_allclose(planes(first), planes(second)[::-1])


@pytest.mark.parametrize("Model", ALL_MODELS)
def test_more_features_than_rows(Model):
    X, y = moons(10)
    wide = np.hstack([X, np.zeros((20, 10_000))])
    narrow, padded = Model(kernel="linear").fit(X, y), Model(kernel="linear").fit(wide, y)
    assert_allclose(padded.coef_[:, :2], narrow.coef_, atol=1e-3)


@pytest.mark.parametrize("Model", ALL_MODELS)
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_lone_and_duplicate_points_keep_their_classes(Model, kernel):
    X, y = [[-1.0, 0], [-1, 0], [-1, 0], [1, 1]], [0, 0, 0, 1]
    assert_array_equal(Model(kernel=kernel).fit(X, y).predict(X), y)


def test_value_rule_compares_the_raw_values():
    X, y = moons(20)
    model = TwinSVC(rule="value").fit(X, y)
    assert_allclose(model.decision_function(X), np.abs(model.plane_values(X)) @ [1, -1])


def test_faults_are_named():
    X, y = heart()
    with pytest.raises(ValueError, match="heat"):
        RobustTwinSVC(heat=1e-6).fit(X, y)
    with pytest.raises(ValueError, match="positive semidefinite"):
        TwinSVC(kernel=Sigmoid()).fit(X, y)
    with pytest.raises(ValueError, match="estimators_"):
        TwinSVC().fit(X8, [0, 0, 0, 1, 1, 1, 2, 2]).plane_values(X8)


def test_neighbours_that_are_sought_in_batches_are_the_nearest(monkeypatch):
    monkeypatch.setattr("svmtheory.models.neighbours.SEARCH_WORK", 5000)
    X = np.random.default_rng(0).normal(size=(40, 3))
    nearest = cdist(X, X).argsort(axis=1)[:, 1:4]
    expected = {(min(i, j), max(i, j)) for i, row in enumerate(nearest) for j in row}
    assert set(map(tuple, neighbour_edges(X, 3))) == expected


def test_each_of_many_copies_has_neighbours_other_than_itself():
    edges = neighbour_edges(np.zeros((9, 1)), 2)
    assert (edges[:, 0] < edges[:, 1]).all()
    assert np.bincount(edges.ravel(), minlength=9).min() >= 2
