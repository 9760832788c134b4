"""Gaussian values on tables that take the compiled loops, and on those that take BLAS."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from svmtheory.kernels import RBF
from svmtheory.kernels.exponentials import Exponentials
from svmtheory.kernels.gaussian import SingleRBF

#: Features, the share of the values that are not zero, and whether that suits the loops.
TABLES = [(1, 1, True), (20, 1, True), (300, 0.05, True), (90, 1, False)]


def table(n_rows, n_features, density, seed):
    rng = np.random.default_rng(seed)
    shape = n_rows, n_features
    return 50 + rng.normal(size=shape) * (rng.random(shape) < density)


@pytest.mark.parametrize(("n_features", "density", "by_loops"), TABLES)
@pytest.mark.parametrize(("kind", "accuracy"), [(RBF, 1e-13), (SingleRBF, 3e-6)])
def test_blocks_and_sums(kind, accuracy, n_features, density, by_loops):
    A, B = table(301, n_features, density, 0), table(555, n_features, density, 1)
    kernel, beta = kind(0.5 / (n_features * density)), np.random.default_rng(2).random(555)
    left, right = kernel.factors(B)
    assert Exponentials(left)._suits_loops(right) == by_loops
    K = np.exp(-kernel.gamma * cdist(A, B, "sqeuclidean"))
    assert_allclose(kernel.block(A, B), K, atol=accuracy, rtol=0)
    assert_allclose(kernel.block(np.asfortranarray(A), B[::-1]), K[:, ::-1], atol=accuracy, rtol=0)
    for sums in (kernel.expand(A, B, beta), kernel.expander(A)(B, beta)):
        assert_allclose(sums, K @ beta, rtol=10 * accuracy)


@pytest.mark.parametrize(("n_features", "density", "by_loops"), TABLES)
def test_the_bound_on_single_precision_holds_on_each_path(n_features, density, by_loops):
    X, beta = table(700, n_features, density, 0), np.random.default_rng(1).random(700)
    kernel = RBF(3 / (n_features * density))
    exact = np.exp(-kernel.gamma * cdist(X, X, "sqeuclidean")) @ beta
    errors = np.abs(SingleRBF(kernel.gamma).expand(X, X, beta) - exact)
    assert errors.max() > 1e-8
    assert (errors < kernel.rough_error(X, X, beta)).all()


@pytest.mark.parametrize(
    ("dtype", "unit"), [("uint8", 1), ("int16", 100), ("float16", 1), ("float32", 1e20)]
)
def test_narrow_types_do_not_overflow(dtype, unit):
    X = (np.random.default_rng(0).integers(0, 256, (300, 5)) * unit).astype(dtype)
    kernel = RBF(1e-5 / unit**2)
    K = np.exp(-kernel.gamma * cdist(X.astype(float), X.astype(float), "sqeuclidean"))
    assert_allclose(kernel.block(X, X), K, rtol=1e-13)
    assert_allclose(kernel.expand(X, X, np.ones(300)), K.sum(axis=1), rtol=1e-13)


def test_the_loops_refuse_arrays_that_do_not_fit():
    values, rows = Exponentials(-np.ones((300, 2))), np.ones((300, 2))
    for wrong in [
        lambda: values.sums(np.ones((300, 3)), np.ones(300)),
        lambda: values.sums(rows, np.ones(301)),
        lambda: values.fill(rows, np.empty((300, 400))),
    ]:
        with pytest.raises(AssertionError):
            wrong()
