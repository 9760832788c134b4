"""The two ways to hold w for Newton's method: by its coordinates, or as Σβᵢφ(xᵢ)."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from svmtheory.arrays import Indices, Matrix, Vector
from svmtheory.solvers.gram import DenseGram, Gram


class Space(ABC):
    """The training points in feature space. A vector w there is an array of `size` coefficients."""

    size: int

    @abstractmethod
    def combine(self, beta: Vector) -> Vector:
        """Return the coefficients of Σβᵢφ(xᵢ)."""

    @abstractmethod
    def project(self, w: Vector) -> Vector:
        """Return ⟨w, φ(xᵢ)⟩ for every point."""

    @abstractmethod
    def inner(self, w: Vector, other: Vector, projected: Vector) -> float:
        """Return ⟨w, other⟩, given `projected`, which is ``project(other)``."""

    @abstractmethod
    def newton_step(
        self, w: Vector, beta: Vector, zone: Indices, ridge: Vector
    ) -> tuple[Vector, float]:
        """Return (Δw, Δb) for the gradient (w − Σβᵢφ(xᵢ), −Σβᵢ).

        The loss has curvature 1/ridgeᵢ in `zone`, which is not empty, and none elsewhere.
        """

    @abstractmethod
    def restrict(self, rows: Indices) -> "Space":
        """Return the space of some of the points."""

    @abstractmethod
    def extend(self, w: Vector, rows: Indices) -> Vector:
        """Return a vector of ``restrict(rows)`` as a vector of this space."""


class FeatureSpace(Space):
    """w by its d coordinates. A step takes O(nd²) time and needs no n × n matrix.

    >>> space = FeatureSpace(np.array([[1.0], [3.0]]))
    >>> space.project(space.combine(np.array([-1.0, 1.0])))
    array([2., 6.])
    """

    def __init__(self, features: Matrix) -> None:
        self.features = features
        self.size = features.shape[1]

    def combine(self, beta: Vector) -> Vector:
        return beta @ self.features

    def project(self, w: Vector) -> Vector:
        return self.features @ w

    def inner(self, w: Vector, other: Vector, projected: Vector) -> float:
        return float(w @ other)

    def newton_step(
        self, w: Vector, beta: Vector, zone: Indices, ridge: Vector
    ) -> tuple[Vector, float]:
        # Centring the zone's rows A eliminates b:  (I + AᵀA/ridge) Δw = Σβᵢ(xᵢ − centre) − w.
        rows = self.features[zone]
        centre = np.average(rows, axis=0, weights=1 / ridge)
        # QR gives the Cholesky factor without forming AᵀA, which on unscaled data would swamp I.
        stacked = np.vstack([(rows - centre) / np.sqrt(ridge)[:, None], np.eye(self.size)])
        factor = np.linalg.qr(stacked, mode="r")
        downhill = self.combine(beta) - beta.sum() * centre - w
        step = cho_solve((factor, False), downhill, check_finite=False)
        return step, float(beta.sum() / np.sum(1 / ridge) - centre @ step)

    def restrict(self, rows: Indices) -> Space:
        return FeatureSpace(self.features[rows])

    def extend(self, w: Vector, rows: Indices) -> Vector:
        return w


class KernelSpace(Space):
    """w = Σβᵢφ(xᵢ), held as β. Every row of K that is used is kept.

    >>> space = KernelSpace(DenseGram(np.array([[1.0, 3.0], [3.0, 9.0]])))
    >>> space.project(space.combine(np.array([-1.0, 1.0])))
    array([2., 6.])
    """

    def __init__(self, gram: Gram) -> None:
        self.size = len(gram)
        self.gram = gram.cached(self.size**2)
        self._factored: tuple[bytes, bytes] | None = None

    def combine(self, beta: Vector) -> Vector:
        return beta

    def project(self, w: Vector) -> Vector:
        return self.gram.product(w)

    def inner(self, w: Vector, other: Vector, projected: Vector) -> float:
        return float(w @ projected)

    def newton_step(
        self, w: Vector, beta: Vector, zone: Indices, ridge: Vector
    ) -> tuple[Vector, float]:
        # Outside the zone U, the coefficients go straight to β. Inside it,
        # (K_UU + ridge·I) Δ_U + Δb = ridge·(β − w)_U − K_UN Δ_N,  and all must sum to zero.
        step = beta - w
        right = ridge * step[zone]
        step[zone] = 0.0
        right -= self.gram.product(step)[zone]
        if self._factored != (zone.tobytes(), ridge.tobytes()):
            system = self.gram.block(zone, zone)
            # A ridge below the rounding error of K would leave the matrix indefinite.
            system.flat[:: len(zone) + 1] += np.maximum(ridge, 1e-15 * system.trace())
            self._factor = cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)
            self._factored = zone.tobytes(), ridge.tobytes()
        sides = np.column_stack([right, np.ones(len(zone))])
        unbiased, per_bias = cho_solve(self._factor, sides, check_finite=False).T
        bias_step = (w.sum() + step.sum() + unbiased.sum()) / per_bias.sum()
        step[zone] = unbiased - bias_step * per_bias
        return step, float(bias_step)

    def restrict(self, rows: Indices) -> Space:
        return KernelSpace(DenseGram(self.gram.block(rows, rows)))

    def extend(self, w: Vector, rows: Indices) -> Vector:
        beta = np.zeros(self.size)
        beta[rows] = w
        return beta
