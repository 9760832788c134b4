"""Checks for assignment 10: train the ball, reweight it, and calibrate its radius."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import brentq
from sklearn.metrics import roc_auc_score

from svmtheory.arrays import Matrix, Vector
from svmtheory.datasets import load
from svmtheory.kernels import RBF
from svmtheory.models.one_class_shapes import best_levels
from svmtheory.solvers.ball import ball_problem
from svmtheory.solvers.dual import solve_dual
from svmtheory.solvers.gram import DenseGram
from svmtheory.teaching.arguments import Spare
from svmtheory.teaching.cases import Cases
from svmtheory.teaching.checks import as_array, as_parts, expect, expect_close
from svmtheory.teaching.own_work import step


def library_ball(K: Matrix, caps: Vector) -> tuple[Vector, float]:
    """Return α and R² from the library's solver, for caps that sum to more than 1."""
    alpha = solve_dual(ball_problem(DenseGram(K), np.asarray(caps)), tol=1e-8).beta
    return alpha, -sum(best_levels(-_from_centre(alpha, K), caps)) / 2


def _from_centre(alpha: Vector, K: Matrix) -> Vector:
    differences = np.eye(len(K)) - alpha
    return np.sum(differences @ K * differences, axis=1)


def _readings(rng: np.random.Generator, n: int) -> Matrix:
    return np.vstack([rng.normal(size=(n - 4, 3)), rng.uniform(2, 7, (4, 3))])


def _expect_distribution(value: object, caps: Vector, what: str) -> Vector:
    mass = as_array(value, caps.shape, what)
    expect(mass.min() > -1e-7, f"One of {what} is negative, by {-mass.min():.2g}.")
    excess = max(mass - caps)
    expect(excess < 1e-7, f"One of {what} is {excess:.2g} over its upper bound.")
    expect(abs(mass.sum() - 1) < 1e-6, f"The sum of {what} is {mass.sum():.4g}, and must be 1.")
    return mass


@step()
def squared_distances(answer: Callable, rng: np.random.Generator) -> str:
    """Check ``squared_distances(alpha, K, K_new, k_self)`` where the centre can be seen."""
    X, new, alpha = _readings(rng, 12), rng.normal(size=(7, 3)), rng.dirichlet(np.ones(12))
    centre, k_self = alpha @ X, np.sum(new**2, axis=1)
    right = np.sum((new - centre) ** 2, axis=1)
    slips = {
        "These are the distances, and not their squares.": np.sqrt(right),
        "The centre's own squared length is missing.": right - centre @ centre,
        "Only some kernels have k(x, x) = 1.": right - k_self + 1,
    }
    got = answer(alpha, X @ X.T, new @ X.T, Spare(k_self))
    expect_close(got, right, "the distances", slips=slips)
    return "With the linear kernel, these are the squared distances from the weighted mean."


def _nearest(v: Vector, caps: Vector) -> Vector:
    shift = brentq(lambda t: np.clip(v - t, 0, caps).sum() - 1, min(v - caps), max(v), xtol=1e-14)
    return np.clip(v - shift, 0, caps)


@step(forbid=["scipy.optimize"])
def project(answer: Callable, rng: np.random.Generator) -> str:
    """Check ``project(v, caps)``: no trade of mass may bring it nearer."""
    cases = [
        (0, 0.3, np.full(15, 0.2)),
        (40, 0.3, rng.uniform(0.07, 0.3, 15)),
        (-40, 0.3, np.full(15, 2.0)),
        (1, 0.003, np.full(15, 0.1)),  # Every entry gets some mass, so t is below them all.
    ]
    for shift, spread, caps in cases * 3:
        v = rng.normal(shift, spread, 15)
        alpha = _expect_distribution(answer(Spare(v), caps), caps, "the multipliers")
        moved = v - alpha
        expect(
            moved[alpha < caps - 1e-7].max() < moved[alpha > 1e-7].min() + 1e-6,
            "Your point is feasible, but moving mass from one entry to another would bring it "
            "nearer to v. Entries strictly between their bounds should all have moved equally.",
        )
    return "Your point is feasible and the nearest, with equal and unequal bounds."


@step(forbid=["scipy.optimize"])
def climb(answer: Callable, rng: np.random.Generator) -> str:
    """Check ``climb(K, caps, tol, nearest)``, by watching D and then the KKT conditions."""
    for _ in (cases := Cases(at_least=2)):
        X = _readings(rng, 20)
        linear = X @ X.T / 20, rng.uniform(0.1, 0.25, 20), 0.01
        for kind, problem in [("linear", linear), ("RBF", (RBF(0.3)(X), np.full(20, 0.12), 0.002))]:
            # So that an answer's limit on its steps has the same verdict on every seed.
            steps = _steps_needed(*problem)
            cases.need(f"a run with the {kind} kernel", steps < 190)
            cases.need("a long run", 105 < steps < 190)
            if steps < 190:
                _follow(answer, *problem, cases)
    return "D never falls, and your ball meets the KKT conditions under both kernels."


def _kkt_range(alpha: Vector, K: Matrix, caps: Vector) -> tuple[float, float]:
    """Return the least and the greatest R² that the KKT conditions allow."""
    r2 = _from_centre(alpha, K)
    return r2[alpha < caps - 1e-7].max(), r2[alpha > 1e-7].min()


def _steps_needed(K: Matrix, caps: Vector, tol: float) -> int:
    alpha, curvature, steps = caps / caps.sum(), 2 * np.linalg.norm(K, 2), 0
    while np.subtract(*_kkt_range(alpha, K, caps)) > tol and steps < 190:
        alpha, steps = _nearest(alpha + _from_centre(alpha, K) / curvature, caps), steps + 1
    return steps


def _follow(answer: Callable, K: Matrix, caps: Vector, tol: float, cases: Cases) -> None:
    path = [caps / caps.sum()]

    def nearest(v: Vector, caps: Vector) -> Vector:
        expect(len(path) < 5000, "After 5,000 steps your loop goes on. Check the stopping test.")
        path.append(_nearest(as_array(v, caps.shape, "the point to project"), caps))
        before, after = (a @ (np.diag(K) - K @ a) for a in path[-2:])
        expect(
            after > before - 1e-9,
            f"A step lowered D by {before - after:.2g}. Do far points gain mass, and is the step "
            "short enough?",
        )
        return path[-1].copy()

    alpha, R2 = as_parts(answer(K, caps, tol, nearest), "alpha", "R²")
    alpha = _expect_distribution(alpha, caps, "the multipliers")
    expect(np.allclose(alpha, path[-1]), "Return the last point that `nearest` gave you.")
    (outer, inner), R2 = _kkt_range(alpha, K, caps), as_array(R2, (), "R²")
    slack = 1.001 * tol
    expect(
        outer - inner < slack, f"You stopped with the KKT conditions out by {outer - inner:.2g}."
    )
    expect(outer - slack < R2, "α is right, but a point outside your ball has αᵢ < Cᵢ.")
    expect(inner + slack > R2, "α is right, but a point inside your ball has αᵢ > 0.")
    cases.need("a point well outside the ball", _from_centre(alpha, K).max() > R2 + 10 * tol)


@step()
def robust_ball(answer: Callable, rng: np.random.Generator) -> str:
    """Check ``robust_ball(K, nu, tau, rounds, solve)``, by the costs that it asks for."""
    X, nu, tau, rounds = _readings(rng, 40), 0.2, rng.uniform(1.5, 3), 3
    K, plain = X @ X.T, np.full(40, 1 / (nu * 40))
    balls: list[tuple[Vector, float]] = []
    asked: list[Vector] = []

    def slopes(s: float) -> Vector:
        alpha, R2 = balls[-1]
        slack = np.maximum(_from_centre(alpha, K) - R2, 0)
        above, below = (s / tau * np.log1p(tau * (slack + h) / s) for h in (1e-5, -1e-5))
        return (above - below) / 2e-5

    def solve(K: Matrix, caps: Vector) -> tuple[Vector, float]:
        if balls:
            u = slopes(balls[0][1])
            slips = {
                "These are the weights; the costs also have the factor 1/(νn).": u,
                "The slack scale is set once, by the plain ball.": plain * slopes(balls[-1][1]),
                "The weights are found afresh in each round, and do not compound.": asked[-1] * u,
            }
            hint = "A weight is the slope of ℓ at the point's slack, and is 1 inside the ball."
            expect_close(caps, plain * u, "the costs", tol=1e-5, slips=slips, hint=hint)
        else:
            expect_close(caps, plain, "the first costs", hint="Begin with the plain ball.")
        asked.append(np.array(caps))
        balls.append(library_ball(K, asked[-1]))
        return balls[-1][0].copy(), balls[-1][1]

    alpha, R2 = as_parts(answer(K, nu, tau, rounds, solve), "alpha", "R²")
    expect(len(balls) == rounds + 1, "Call `solve` once for the plain ball, and once a round.")
    expect_close(alpha, balls[-1][0], "the multipliers", hint="Return those of the last ball.")
    expect_close(R2, balls[-1][1], "R²", hint="Return that of the last ball.")
    return "In every round, your costs are those of the tangents to the loss."


@step()
def calibrated_radius(answer: Callable, rng: np.random.Generator) -> str:
    """Check ``calibrated_radius(r2, level)``, by counting the places that raise an alarm."""
    for N, level in [(30, 0.12), (15, 0.25), (44, 0.07), (18, 0.102), (7, 0.1)]:
        r2 = rng.chisquare(3, N)
        got = answer(Spare(r2), level)
        R2 = np.inf if np.array_equal(got, np.inf) else float(as_array(got, (), "R²"))
        places = np.sum(r2 > R2) + np.isfinite(R2)
        expect(
            places / (N + 1) <= level,
            f"With N = {N}, a new reading could raise an alarm from {places} of the {N + 1} "
            f"places, which is more than the level of {level:.0%} allows.",
        )
        expect(
            (places + 1) / (N + 1) > level and (np.isinf(R2) or np.isclose(r2, R2).any()),
            f"With N = {N} and a level of {level:.0%}, a smaller radius would keep the promise.",
        )
    return "Each radius is the smallest that keeps the promise, even with too few readings."


@step(forbid=["sklearn.metrics"])
def alarm_report(answer: Callable, rng: np.random.Generator) -> str:
    """Check ``alarm_report(r2, fault, R2)`` on letters, whose whole-number distances often tie."""
    X, letter = load("letter")
    pools = [(np.flatnonzero(letter == "A"), 90), (np.flatnonzero(letter != "A"), 60)]
    centre = np.median(X[letter == "A"], axis=0).round()
    for _ in (cases := Cases()):
        rows = rng.permutation(np.concatenate([rng.choice(pool, n) for pool, n in pools]))
        fault = letter[rows] != "A"
        r2 = np.sum((X[rows] - centre) ** 2, axis=1)
        R2 = rng.choice(np.append(np.intersect1d(r2[fault], r2[~fault]), np.median(r2)))
        got = as_parts(answer(r2, fault, R2), "false alarms", "faults caught", "the AUC")
        for value, group, what in zip(
            got, [~fault, fault], ["the false alarm rate", "the fraction caught"], strict=False
        ):
            slips = {
                "A reading exactly on the sphere raises no alarm.": np.mean(r2[group] >= R2),
                "Each rate is a fraction of its own kind of reading.": np.mean(group & (r2 > R2)),
            }
            cases.expect_close(value, np.mean(r2[group] > R2), what, slips=slips)
        auc = roc_auc_score(fault, r2)
        slips = {
            "Your AUC has the faults nearer to the centre, not farther.": 1 - auc,
            "In the AUC a tie counts as one half.": roc_auc_score(fault, r2 - fault / 2),
        }
        cases.expect_close(got[2], auc, "the AUC", slips=slips)
    return "Both rates and the AUC are right, ties included."
