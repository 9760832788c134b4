"""Checks for assignment 8: build a plane for each class, and change the coordinates."""

from collections.abc import Callable

import numpy as np

from svmtheory.arrays import Labels, Matrix, Vector
from svmtheory.datasets import load, signs, standardise, two_gaussians
from svmtheory.models import planes
from svmtheory.teaching.arguments import Spare
from svmtheory.teaching.cases import Cases
from svmtheory.teaching.checks import as_array, as_parts, expect, expect_close
from svmtheory.teaching.own_work import step


def _with_ones(X: Matrix) -> Matrix:
    return np.column_stack([X, np.ones(len(X))])


def _classes(rng: np.random.Generator) -> tuple[Matrix, Matrix]:
    X, y = two_gaussians((14, 19), means=[(2, 1, 0), (-0.5, 0, 1)], seed=rng)
    X = X @ (np.eye(3) + rng.uniform(-0.3, 0.3, (3, 3)))
    return X[y > 0], X[y < 0]


def _whitened(rng: np.random.Generator) -> tuple[Matrix, Matrix]:
    A, B = _classes(rng)
    return planes.whiten(_with_ones(A), _with_ones(B), 0.1)


def _change(rng: np.random.Generator, d: int) -> tuple[Matrix, Vector]:
    turn = np.linalg.qr(rng.normal(size=(d, d)))[0]
    return turn * np.geomspace(0.1, 5, d), rng.normal(0, 3, d)


@step()
def whiten(answer: Callable, rng: np.random.Generator) -> str:
    """Check ``whiten(A, B, omega, ridge)``: any square root of S will do."""
    for ridge in (0.0, rng.uniform(0.2, 0.8)):
        A, B = _classes(rng)
        H, G, omega = _with_ones(A), _with_ones(B), rng.uniform(0.2, 3, len(A))
        T, Z = as_parts(answer(A, B, Spare(omega), ridge), "T", "Z")
        T, Z = as_array(T, (4, 4), "T"), as_array(Z, G.shape, "Z")
        penalty = ridge * np.eye(4)
        S = H.T @ np.diag(omega) @ H + penalty
        expect(
            np.allclose(T.T @ T, S) or not np.allclose(T @ T.T, S),
            "Your T has TTᵀ = S, where TᵀT = S is wanted.",
        )
        slips = {
            "The weights are missing from S.": H.T @ H + penalty,
            "The weights are squared in your S.": H.T @ np.diag(omega**2) @ H + penalty,
            "The ridge is missing from S.": S - penalty,
            "The ridge acts on b as well as on w.": S - np.diag([0, 0, 0, ridge]),
        }
        expect_close(T.T @ T, S, "TᵀT", slips=slips)
        expect(np.allclose(Z @ T, G), "T is right, but ZT is not G. Is a transpose misplaced?")
    return "TᵀT = S and ZT = G, with a ridge and without."


@step()
def eigen_plane(answer: Callable, rng: np.random.Generator) -> str:
    """Check ``eigen_plane(T, Z)`` by the ratio that it attains."""
    for _ in range(2):
        T, Z = _whitened(rng)
        u = as_array(answer(Spare(T), Spare(Z)), (4,), "u")
        expect(u.any(), "u = 0 is not a plane.")
        best, *_, worst = np.linalg.svd(Z, compute_uv=False) ** 2
        ratio, unconverted = (np.sum((Z @ v) ** 2) / (v @ v) for v in (T @ u, u))
        if not np.isclose(ratio, best):
            expect(not np.isclose(ratio, worst), "Your plane makes the ratio smallest.")
            expect(not np.isclose(unconverted, best), "This is v, still in whitened coordinates.")
            expect(False, f"Your plane attains only {ratio / best:.1%} of the largest ratio.")
        size = np.mean((Z @ T @ u) ** 2)
        expect(np.isclose(size, 1), f"The plane is right, but f² has mean {size:.3g} over B.")
    return "Your plane attains the largest ratio, and f² has mean 1 over the other class."


@step()
def twin_plane(answer: Callable, rng: np.random.Generator) -> str:
    """Check ``twin_plane(T, Z, r, C)`` by the KKT conditions."""
    for number in (cases := Cases(at_least=2)):
        (T, Z), C = _whitened(rng), [0.2, 6.0][number % 2]
        r = rng.uniform(0.5, 2, len(Z))
        alpha, u = as_parts(answer(Spare(T), Spare(Z), Spare(r), C), "alpha", "u")
        alpha, u = as_array(alpha, r.shape, "the multipliers"), as_array(u, (4,), "u")
        expect(alpha.min() > -1e-6, f"Your multipliers break α ≥ 0 by {-alpha.min():.2g}.")
        v = -Z.T @ alpha
        slips = {
            "Your u has the wrong sign: B should be pushed to the negative side.": -T.T @ v,
            "Your u is still in whitened coordinates.": T.T @ T @ v,
        }
        expect_close(T.T @ T @ u, T.T @ v, "Su", tol=1e-4, slips=slips, hint="It must be −Gᵀα.")
        error = np.abs(alpha - C * np.maximum(r + Z @ v, 0)).max()
        capped = " A squared hinge puts no upper bound on α." if np.isclose(alpha.max(), C) else ""
        expect(
            error < 1e-3 * max(C, 1),
            f"Your u matches your α, but they are not optimal at C = {C:g}. Each multiplier "
            f"should be C times its point's slack, and one is out by {error:.2g}.{capped}",
        )
        cases.need("a point beyond its margin", np.min(r + Z @ v) < -0.1)
        cases.need("a multiplier above C", alpha.max() > 1.1 * C)
    return "The multipliers and the plane are optimal, for a low cost and a high one."


@step()
def nearer_plane(answer: Callable, rng: np.random.Generator) -> str:
    """Check ``nearer_plane(X, y, X_new, plane, rule)`` with two planes of unequal steepness."""
    X, y = two_gaussians((7, 10), seed=rng)
    X_new = rng.normal(0, 3, (2000, 2))
    pair = np.array([[2, 2, 0.5], [0.4, -0.4, 1]]) * rng.uniform(0.7, 1.3, (2, 3))

    def plane(A: Matrix, B: Matrix) -> Vector:
        expect(sorted([len(A), len(B)]) == [7, 10], "Give `plane` one class as A, the other as B.")
        expect(np.shape(A)[1:] == (2,), "Give `plane` the points, without a column of ones.")
        return pair[int(len(A) == 10)].copy()

    def labels(away: Matrix) -> Labels:
        return np.sign(away[:, 1] - away[:, 0])

    f = _with_ones(X_new) @ pair.T
    whole = np.linalg.norm(pair, axis=1)
    for rule, norms in [("value", 1), ("distance", np.hypot(*pair.T[:2]))]:
        slips = {
            "A point can be far from a plane on its negative side too.": labels(f / norms),
            "Only the distance rule divides, and by ‖w‖ without b.": labels(np.abs(f) / whole),
        }
        got = answer(X, y, X_new, plane, rule)
        expect_close(got, labels(np.abs(f) / norms), f"the labels by {rule}", slips=slips)
    return "Both rules give each point to the right plane."


@step()
def carry(answer: Callable, rng: np.random.Generator) -> str:
    """Check ``carry(u, M, c)`` by the values of f."""
    M, c = _change(rng, 4)
    u, X = rng.normal(size=5), rng.normal(size=(20, 4))
    carried = as_array(answer(Spare(u), M, c), u.shape, "u′")
    error = _with_ones(X @ M.T + c) @ carried - _with_ones(X) @ u
    expect(np.ptp(error) < 1e-6, "f changes by a different amount at each point, so w′ is wrong.")
    expect(abs(error[0]) < 1e-6, "w′ is right, but f is shifted at every point, so b′ is wrong.")
    return "Every point has the same value of f in both systems of coordinates."


@step()
def audit(answer: Callable, rng: np.random.Generator) -> str:
    """Check ``audit(classify, X, y, train, M, c)`` on the cars, by watching `classify`."""
    X, make = load("vehicle")
    for _ in (cases := Cases()):
        rows = rng.choice(np.flatnonzero(np.isin(make, ["opel", "saab"])), 240, replace=False)
        _try_audit(answer, standardise(X[rows]), signs(make[rows], positive="saab"), rng, cases)
    return "Both accuracies and the disagreement are right."


def _try_audit(
    answer: Callable, X: Matrix, y: Labels, rng: np.random.Generator, cases: Cases
) -> None:
    train = rng.permutation(len(y)) < 100
    M, c = _change(rng, X.shape[1])
    systems = [X, X @ M.T + c]

    def classify(X_train: Matrix, y_train: Labels, X_new: Matrix) -> Labels:
        expect(len(X_train) == len(y_train) == 100, "Train on the rows marked in `train` alone.")
        expect(len(X_new) == 140, "Label the held-out rows, and only those.")
        used = [P for P in systems if np.allclose(X_train, P[train])]
        expect(used, "Your training rows are neither x nor Mx + c. Each x is a row of X.")
        expect(np.allclose(X_new, used[0][~train]), "The held-out rows need the same coordinates.")
        return y_train[((X_new[:, None] - X_train) ** 2).sum(axis=2).argmin(axis=1)]

    ours, theirs = (classify(P[train], y[train], P[~train]) == y[~train] for P in systems)
    got = as_parts(answer(classify, X, y, train, M, c), "ours", "theirs", "the disagreement")
    slips = {
        "The accuracy in our coordinates comes first.": theirs.mean(),
        "Return accuracies, and not error rates.": 1 - ours.mean(),
    }
    cases.expect_close(got[0], ours.mean(), "the accuracy in our coordinates", slips=slips)
    expect_close(got[1], theirs.mean(), "the accuracy in their coordinates")
    slips = {
        "Two classifiers can be equally accurate and yet disagree on many rows.": abs(
            ours.mean() - theirs.mean()
        ),
        "That is the share on which they agree.": np.mean(ours == theirs),
    }
    cases.expect_close(got[2], np.mean(ours != theirs), "the disagreement", slips=slips)
