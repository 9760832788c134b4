"""Chapter 16: the squared and logistic losses against the SVM's, with the same Gaussian kernels."""

from itertools import product
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeCV
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score
from sklearn.preprocessing import StandardScaler

from replication.protocol import protocol
from svmtheory import SVC, SVR
from svmtheory.arrays import Indices, Matrix, Vector
from svmtheory.datasets import load

#: Multiples of the default γ, which is 1/d on standardised columns.
GAMMAS = (0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)
COSTS = (0.1, 1, 10, 100, 1000, 10000)
RIDGES = np.logspace(-4, 3, 29)
N_WINES = 600


def gaussian_grams(X: Matrix, train: Indices) -> list[Matrix]:
    """Return, for each γ, the kernel between every row and the training rows."""
    Z = StandardScaler().fit(X[train]).transform(X)
    distances = cdist(Z, Z[train], "sqeuclidean") / X.shape[1]
    return [np.exp(-gamma * distances) for gamma in GAMMAS]


def features(K: Matrix, train: Indices) -> Matrix:
    """Return every row's coordinates in the span of the training rows' feature vectors."""
    values, vectors = np.linalg.eigh(K[train])
    kept = values > 1e-10
    return K @ (vectors[:, kept] / np.sqrt(values[kept]))


def by_folds(
    model: Any, inputs: list[Matrix], costs: Any, y: Vector, train: Indices, **how: Any
) -> tuple[Any, Matrix]:
    """Return the model with its best C, not yet fitted, and the best of the inputs."""

    def validate(setting: tuple[Matrix, float]) -> float:
        A, C = setting
        return cross_val_score(model.set_params(C=C), A[train], y[train], **how).mean()

    A, C = max(product(inputs, costs), key=validate)
    return model.set_params(C=C), A


def by_leave_one_out(inputs: list[Matrix], y: Vector, train: Indices) -> tuple[RidgeCV, Matrix]:
    """Return the ridge fit, with a bias, of least leave-one-out error, and its features."""

    fits = [(RidgeCV(RIDGES).fit(F[train], y[train]), F) for F in inputs]
    return max(fits, key=lambda fit: fit[0].best_score_)


def by_marginal_likelihood(
    grams: list[Matrix], y: Vector, train: Indices, test: Indices
) -> tuple[Vector, Vector]:
    """Return a Gaussian process's mean and standard deviation for new measurements."""
    centre, n, candidates = y[train].mean(), len(train), []
    for K in grams:
        values, vectors = np.linalg.eigh(K[train])
        along = vectors.T @ (y[train] - centre)
        for ridge in RIDGES:
            amplitude = np.mean(along**2 / (values + ridge))  # The best, for this γ and λ.
            deviance = n * np.log(amplitude) + np.log(values + ridge).sum()
            candidates.append((deviance, K, ridge, amplitude))
    _, K, ridge, amplitude = min(candidates, key=lambda each: each[0])
    c = np.linalg.solve(K[train] + ridge * np.eye(n), K[test].T).T
    variance = amplitude * (1 + ridge - (c * K[test]).sum(axis=1))
    return centre + c @ (y[train] - centre), np.sqrt(variance)


@protocol(zeros=[0, 0.05], fold=range(10), tolerance=0.02)
def regression(zeros: float, fold: int) -> dict[str, float]:
    """The quality of red wines. A share `zeros` of the training targets is replaced by 0."""
    rng = np.random.default_rng(0)
    wines = rng.permutation(np.unique(np.column_stack(load("winequality_red")), axis=0))[:N_WINES]
    X, truth = wines[:, :-1], wines[:, -1]
    y = np.where(rng.random(N_WINES) < zeros, 0, truth)
    train, test = list(KFold(10).split(X))[fold]
    grams = gaussian_grams(X, train)
    svr, K = by_folds(
        SVR(kernel="precomputed"), grams, (0.1, 0.3, 1, 3, 10, 30), y, train,
        cv=3, scoring="neg_mean_absolute_error",
    )  # fmt: skip
    ridge, F = by_leave_one_out([features(each, train) for each in grams], y, train)
    mean, deviation = by_marginal_likelihood(grams, y, train, test)
    forest = RandomForestRegressor(200, max_features=1 / 3, min_samples_leaf=5, random_state=0)
    predictions = {
        "svr": svr.fit(K[train], y[train]).predict(K[test]),
        "ridge": ridge.predict(F[test]),
        "process": mean,
        "forest": forest.fit(X[train], y[train]).predict(X[test]),
    }
    errors = {name: root_mean_squared_error(truth[test], f) for name, f in predictions.items()}
    return errors | {"covered": np.mean(np.abs(truth[test] - mean) <= 1.96 * deviation)}


@protocol(data=["heart", "ionosphere", "sonar"], fold=range(10), tolerance=0.06)
def classification(data: str, fold: int) -> dict[str, float]:
    X, labels = load(data)
    y = np.where(labels == labels[0], 1, -1)
    train, test = list(StratifiedKFold(10, shuffle=True, random_state=0).split(X, y))[fold]
    inner = StratifiedKFold(5, shuffle=True, random_state=0)
    grams = gaussian_grams(X, train)
    inputs = [features(each, train) for each in grams]

    svm, K = by_folds(SVC(kernel="precomputed"), grams, COSTS, y, train, cv=inner)
    platt = CalibratedClassifierCV(svm, cv=inner, ensemble=False).fit(K[train], y[train])
    linear = LogisticRegression(solver="newton-cg")
    logistic, F = by_folds(linear, inputs, COSTS, y, train, cv=inner, scoring="neg_log_loss")
    logistic.fit(F[train], y[train])
    squares, G = by_leave_one_out(inputs, y, train)
    forest = RandomForestClassifier(200, random_state=0).fit(X[train], y[train])

    predictions = {
        "svm": svm.fit(K[train], y[train]).predict(K[test]),
        "squares": np.sign(squares.predict(G[test])),
        "logistic": logistic.predict(F[test]),
        "forest": forest.predict(X[test]),
    }
    outputs = svm.decision_function(K[train])
    return {name: np.mean(each == y[test]) for name, each in predictions.items()} | {
        "svm_log_loss": log_loss(y[test], platt.predict_proba(K[test])),
        "logistic_log_loss": log_loss(y[test], logistic.predict_proba(F[test])),
        # For the chapter's remarks on the edges of the grids.
        "svm_gamma": next(gamma for gamma, each in zip(GAMMAS, grams, strict=True) if each is K),
        "svm_linear_r2": LinearRegression().fit(X[train], outputs).score(X[train], outputs),
        "squares_ridge": squares.alpha_,
        "squares_training_rmse": root_mean_squared_error(y[train], squares.predict(G[train])),
    }
