"""Each compiled loop against its plain NumPy twin."""

import inspect
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import svmtheory
from svmtheory.kernels import RBF
from svmtheory.kernels import compiled as compiled_kernels
from svmtheory.kernels import plain as plain_kernels
from svmtheory.solvers import compiled, plain


@pytest.mark.parametrize(("fast", "slow"), [(compiled, plain), (compiled_kernels, plain_kernels)])
def test_every_loop_has_a_twin_with_the_same_arguments(fast, slow):
    loops = {n: f for n, f in vars(fast).items() if hasattr(f, "py_func") and n[0] != "_"}
    loops = {n: f for n, f in loops.items() if f.__module__ == fast.__name__ and "lazy" not in n}
    assert len(loops) >= 2
    for name, loop in loops.items():
        assert inspect.signature(loop.py_func) == inspect.signature(getattr(slow, name))


@pytest.mark.parametrize("name", ["pair_steps", "single_steps", "group_steps"])
@pytest.mark.parametrize("seed", range(20))
def test_smo_takes_the_same_step_and_reaches_the_same_end(name, seed):
    # A full step leaves its pair's gradients tied, so after one the two paths may part.
    rng = np.random.default_rng(seed)
    K, g = RBF(0.5)(rng.normal(size=(40, 3))), rng.normal(size=40)
    lower, upper = -rng.random(40), rng.random(40)
    start = np.clip(rng.normal(size=40), lower, upper)
    edges = [np.array([0, 15, 16, 40])] * (name == "group_steps")
    for budget, accuracy in [(1, 1e-12), (100_000, 1e-6)]:
        fast, slow = start.copy(), start.copy()
        steps = [
            getattr(module, name)(*edges, K, g.copy(), beta, lower, upper, 1e-9, budget)
            for module, beta in [(compiled, fast), (plain, slow)]
        ]
        assert_allclose(fast, slow, atol=accuracy)
        assert steps[0] == pytest.approx(steps[1], rel=0.5)
        assert (fast != start).any()


@pytest.mark.parametrize("name", ["pair_steps", "single_steps", "group_steps"])
@pytest.mark.parametrize("seed", range(10))
def test_smo_in_single_precision_ends_near_the_optimum_and_keeps_the_constraints(name, seed):
    rng = np.random.default_rng(seed)
    K, linear = RBF(0.5)(rng.normal(size=(150, 5))), rng.normal(size=150)
    lower, upper = -rng.random(150) * (rng.random(150) < 0.5), 3 * rng.random(150)
    edges = [np.array([0, 70, 71, 150])] * (name == "group_steps")
    beta, singles = np.zeros(150), (K.astype(np.float32), linear.astype(np.float32))
    assert getattr(compiled, name)(*edges, *singles, beta, lower, upper, 1e-5, 10**5) < 10**5
    assert ((lower <= beta) & (beta <= upper)).all()
    # In double precision the twin finds no violation of twice the size.
    assert getattr(plain, name)(*edges, K, K @ beta + linear, beta, lower, upper, 2e-5, 1) == 0
    if name != "single_steps":
        assert_allclose(np.add.reduceat(beta, edges[0][:-1] if edges else [0]), 0, atol=1e-13)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("bound", [-1.0, 1.0])
def test_smo_takes_no_step_when_all_are_at_the_same_bound(bound, dtype):
    K, g, beta = np.eye(5, dtype=dtype), np.arange(5, dtype=dtype), np.full(5, bound)
    assert compiled.pair_steps(K, g, beta, -np.ones(5), np.ones(5), 1e-3, 9) == 0
    assert (beta == bound).all()


def test_in_single_precision_near_copies_trade_though_their_slopes_are_within_the_target():
    K, g = np.float32(RBF(1)([[0], [1e-6], [5]])), np.float32([0, 5e-4, 2e-3])
    beta = np.full(3, 0.5)
    compiled.pair_steps(K, g, beta, np.zeros(3), np.ones(3), 1e-3, 1)
    assert beta.tolist() == [1, 0, 0.5]


@pytest.mark.parametrize("loop", [compiled.pair_steps, compiled.single_steps])
def test_a_block_too_large_for_its_tickets_is_refused(loop):
    n = compiled.LARGEST_BLOCK + 1
    with pytest.raises(AssertionError):
        loop(np.zeros((n, n)), *np.zeros((4, n)), 1e-3, 1)


def test_sums_and_copies_of_rows():
    rng = np.random.default_rng(0)
    K, rows, factors = rng.normal(size=(9, 9)), np.array([4, 0, 4]), rng.normal(size=3)
    assert_allclose(compiled.sum_of_rows(K, rows, factors), plain.sum_of_rows(K, rows, factors))
    blocks = np.zeros((2, 3, 2))
    for module, block in zip((compiled, plain), blocks, strict=True):
        module.gather(K, np.array([2, -1, 8]), np.array([7, 1]), block)
    assert_array_equal(*blocks)


def test_the_exponential():
    values = np.tile(np.linspace(-400, 1, 5000), (2, 1))
    compiled_kernels.exp_of_negative(values[0])
    plain_kernels.exp_of_negative(values[1])
    assert_allclose(*values, rtol=1e-15)


def test_the_rough_exponential():
    values = np.tile(np.linspace(-60, 1, 200_000, dtype=np.float32), (2, 1))
    compiled_kernels.exp_of_negative(values[0])
    plain_kernels.exp_of_negative(values[1])
    assert_allclose(*values, rtol=0, atol=1e-6)


@pytest.mark.parametrize(("dtype", "accuracy"), [(np.float32, 3e-6), (np.float64, 1e-14)])
@pytest.mark.parametrize("n_points", [1, 31, 32, 33, 64, 65, 200])
def test_the_loops_over_panels(n_points, dtype, accuracy):
    rng = np.random.default_rng(n_points)
    rows = (rng.random((9, 5)) * (rng.random((9, 5)) < 0.5)).astype(dtype)
    rows[3] = 0
    points, factors = -rng.random((n_points, 5), dtype), rng.random(9, dtype)
    expected = np.exp(rows.astype(float) @ points.T)
    assert_array_equal(compiled_kernels.in_panels(points), plain_kernels.in_panels(points))
    for fast, slow in zip(
        compiled_kernels.nonzeros(rows), plain_kernels.nonzeros(rows), strict=True
    ):
        assert_array_equal(fast, slow)
    for module in (compiled_kernels, plain_kernels):
        arguments, memory = (
            (module.nonzeros(rows), module.in_panels(points)),
            np.zeros((80, n_points), dtype),
        )
        module.exp_of_products(*arguments, memory[1:10])
        assert_allclose(memory[1:10], expected, rtol=accuracy)
        assert not memory[0].any()
        assert not memory[10:].any()
        sums = module.sum_of_exps(*arguments, factors)
        assert_allclose(sums[:n_points], factors @ expected, rtol=accuracy)


def test_the_sparse_product():
    rng = np.random.default_rng(0)
    dense = [rng.normal(size=shape) * (rng.random(shape) < 0.3) for shape in [(5, 8), (8, 6)]]
    parts = [(M.data, M.indices, M.indptr) for M in map(sparse.csr_array, dense)]
    for module in (compiled_kernels, plain_kernels):
        module.sparse_product(*parts, out := np.ones((5, 6)))
        assert_allclose(out, dense[0] @ dense[1])


def test_with_numba_turned_off_the_twins_run():
    code = """
import numpy as np, svmtheory as s
X = np.arange(300.0)[:, None]
for model, width in [(s.SVC(), 150), (s.SVC(gamma=0.001), 60), (s.LinearSVC(dual=True), 150)]:
    print(model.fit(X - 150, X[:, 0] // width).score(X - 150, X[:, 0] // width) > 0.95)
"""
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    said = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert said.split() == ["True"] * 3


def test_a_fit_needs_nowhere_to_keep_its_compiled_code(tmp_path):
    package = tmp_path / "svmtheory"
    ignored = shutil.ignore_patterns("__pycache__", "datasets", "teaching")
    shutil.copytree(Path(svmtheory.__file__).parent, package, ignore=ignored)
    # A file in the place of each folder stops even root from writing there.
    for blocked in [
        package / "kernels/__pycache__",
        package / "solvers/__pycache__",
        tmp_path / "home",
    ]:
        blocked.touch()
    places = ["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"]
    environment = os.environ | dict.fromkeys(places, str(tmp_path / "home"))
    code = (
        "import svmtheory as s; print(s.__file__, s.SVC().fit([[0], [1]], [0, 1]).predict([[1]]))"
    )
    said = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, env=environment, text=True
    )
    assert said.strip() == f"{package / '__init__.py'} [1]"
