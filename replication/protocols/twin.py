"""Chapter 8: twin SVMs on growing samples, on contaminated ones, and on real data."""

import time
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from replication.protocol import protocol
from svmtheory import GEPSVC, SVC, RobustTwinSVC, TwinSVC, WeightedTwinSVC
from svmtheory.arrays import Labels, Matrix
from svmtheory.datasets import cross_planes, load
from svmtheory.models.neighbours import degrees, facing_points, heat_weights, neighbour_edges
from svmtheory.models.planes import whiten
from svmtheory.models.twin import twin_dual
from svmtheory.solvers.dual import solve_dual
from svmtheory.teaching import tuned

TWINS = {"twin": TwinSVC, "weighted": WeightedTwinSVC, "robust": RobustTwinSVC}
DATA = ["heart", "sonar", "ionosphere"]
AS_DERIVED: dict[str, Any] = {"kernel": "linear", "ridge": 0.1, "centre": False, "rule": "distance"}
PAPER = {"ridge": 1e-6, "ridge_on": "coefficients", "centre": False, "rule": "distance"}
#: Every second or third value of Hua and Ding's grids, and where a search of each begins.
PAPER_GRIDS: dict[str, tuple[list[float], float]] = {
    "gamma": ([0.5 / width**2 for width in (0.5, 2, 8, 32, 128)], 0.125),
    "C": ([2.0**power for power in (-8, -4, 0, 4, 8)], 2.0**-4),
    "n_neighbors": ([2, 5, 8], 5),
    "heat": ([0.25, 2, 16], 2),
}


@protocol(n=[50, 200, 1000, 5000, 25000], seed=range(20))
def sample_size(n: int, seed: int) -> dict[str, float]:
    """Test accuracy of linear models on cross-planes with n points in each class."""
    (X, y), valid, test = (
        cross_planes(size, seed=np.random.default_rng([seed, part]))
        for part, size in enumerate([n, 500, 2000])
    )
    twins = {C: TwinSVC(kernel="linear", C=C).fit(X, y) for C in (0.001, 0.02, 0.1, 0.4)}
    models = {
        "twin": twins[0.1],
        "twin_tuned": max(twins.values(), key=lambda model: model.score(*valid)),
        "GEP": GEPSVC(kernel="linear").fit(X, y),
        "QDA": QuadraticDiscriminantAnalysis().fit(X, y),
    }
    scores = {name: model.score(*test) for name, model in models.items()}
    off_centre = TwinSVC(kernel="linear").fit(*_off_centre(X, y))
    return scores | {"twin_off_centre": off_centre.score(*_off_centre(*test))}


def _off_centre(X: Matrix, y: Labels) -> tuple[Matrix, Labels]:
    """Slide each class along its line. The lines still cross, but the means differ."""
    return X + 0.5 * np.column_stack([np.ones(len(y)), y]), y


@protocol(damage=["outliers", "flips"], seed=range(100))
def ablation(damage: str, seed: int) -> dict[str, float]:
    """Test accuracy of each kind of weight with each kind of constraint, on cross-planes."""
    rng = np.random.default_rng(seed)
    X, y = cross_planes(50, seed=rng)
    if damage == "outliers":
        X, y = np.vstack([X, rng.uniform(-2, 2, (8, 2))]), np.append(y, [1, -1] * 4)
    else:
        y[rng.choice(100, 10, replace=False)] *= -1
    test = cross_planes(1000, seed=rng)
    sides = [X[y < 0], X[y > 0]]
    graphs = [neighbour_edges(A, 5) for A in sides]
    facing = [np.unique(facing_points(A, B, 5)) for A, B in (sides, sides[::-1])]
    omega = {
        "equal": [np.ones(len(A)) for A in sides],
        "count": [degrees(edges) for edges in graphs],
        "heat": [degrees(e, heat_weights(A, e)) for A, e in zip(sides, graphs, strict=True)],
    }

    def plane(k: int, weight: str, constraint: str, C: float) -> np.ndarray:
        rows = slice(None) if constraint == "all" else facing[k]
        r = omega["heat" if constraint == "margins" else "equal"][1 - k]
        H = np.sqrt(omega[weight][k])[:, None] * _with_ones(sides[k])
        T, Z = whiten(H, _with_ones(sides[1 - k][rows]), AS_DERIVED["ridge"])
        return -np.linalg.solve(T, solve_dual(twin_dual(Z, r[rows], C)).beta @ Z)

    scores = {"GEP": GEPSVC(**AS_DERIVED).fit(X, y).score(*test)}
    for weight in omega:
        for constraint in ["all", "boundary", "margins"]:
            fits = [
                np.array([plane(k, weight, constraint, 2.0**power) for k in (0, 1)])
                for power in (-8, -6, -4, -2, 0, 2)
            ]
            best = max(fits, key=lambda planes: _accuracy(planes, X, y))
            scores[f"{weight}_{constraint}"] = _accuracy(best, *test)
    return scores


def _with_ones(X: Matrix) -> Matrix:
    return np.column_stack([X, np.ones(len(X))])


def _accuracy(planes: Matrix, X: Matrix, y: Labels) -> float:
    distances = np.abs(_with_ones(X) @ planes.T) / (np.linalg.norm(planes[:, :-1], axis=1) + 1e-12)
    return float(np.mean((distances[:, 0] > distances[:, 1]) == (y > 0)))


def _split(data: str, n_folds: int, number: int) -> tuple[Matrix, Labels, Matrix, Labels]:
    X, y = load(data)
    folds = RepeatedStratifiedKFold(n_splits=n_folds, n_repeats=2, random_state=0)
    train, test = list(folds.split(X, y))[number]
    return X[train], y[train], X[test], y[test]


@protocol(data=DATA, split=range(10), tolerance=0.05)
def real_data(data: str, split: int) -> dict[str, float]:
    """Accuracy with a Gaussian kernel in two rounds of five folds, tuned inside each fold."""
    X, y, X_test, y_test = _split(data, 5, split)
    gammas = [width / X.shape[1] for width in (1 / 16, 1 / 4, 1, 4)]
    search: dict[str, Any] = {"gamma": gammas, "report_edges": False}
    ridges = [0.01, 0.1, 1, 10]
    models = {
        "SVC": tuned(SVC(), C=[0.1, 1, 10, 100], **search),
        "GEP": tuned(GEPSVC(), ridge=ridges, **search),
        "twin": tuned(TwinSVC(), ridge=ridges, C=[0.1, 1], **search),
        "weighted": tuned(WeightedTwinSVC(), ridge=ridges, C=[0.1, 1], **search),
        "robust": tuned(RobustTwinSVC(), ridge=ridges, C=[0.1, 1], **search),
        "twin_default": make_pipeline(StandardScaler(), TwinSVC()),
    }
    return {name: model.fit(X, y).score(X_test, y_test) for name, model in models.items()}


@protocol(data=DATA, kernel=["linear", "rbf"], fold=range(10), tolerance=0.1)
def paper(data: str, kernel: str, fold: int) -> dict[str, float]:
    """Accuracy at Hua and Ding's ridge in one of ten folds, with the cost of the final fit."""
    X, y, X_test, y_test = _split(data, 10, fold)
    scaler = MinMaxScaler().fit(X)
    X, X_test = scaler.transform(X), scaler.transform(X_test)
    scores = {}
    for name, Twin in TWINS.items():
        model = _search_in_turn(Twin(kernel=kernel, **PAPER), X, y)  # type: ignore[arg-type]
        began = time.process_time()
        model.fit(X, y)
        scores[f"{name}_seconds"] = time.process_time() - began
        scores[name] = model.score(X_test, y_test)
    kept = [model.boundary_[y == label] for label in model.classes_]
    return scores | {
        "boundary_share": model.boundary_.mean(),
        "cubic_share": sum(k.sum() ** 3 for k in kept) / sum(len(k) ** 3 for k in kept),
    }


def _search_in_turn(model: Any, X: Matrix, y: Labels) -> Any:
    """Choose one parameter after another, each by three-fold cross-validation."""
    folds = list(StratifiedKFold(3, shuffle=True, random_state=0).split(X, y))
    names = [name for name in PAPER_GRIDS if name in model.get_params()]
    if model.kernel == "linear":
        names.remove("gamma")

    def score(setting: dict[str, float]) -> float:
        model.set_params(**setting)
        return sum(model.fit(X[fit], y[fit]).score(X[held], y[held]) for fit, held in folds)

    best = {name: PAPER_GRIDS[name][1] for name in names}
    top = score(best)
    for name in names:
        values, start = PAPER_GRIDS[name]
        for setting in [best | {name: value} for value in values if value != start]:
            if (found := score(setting)) > top:
                best, top = setting, found
    return model.set_params(**best)
