"""The Gaussian kernel, whose values are most of the work in a fit or a prediction."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from svmtheory.arrays import Matrix, Points, Vector, relative_to, squared_norms, typical_point
from svmtheory.kernels.base import Filler, Kernel
from svmtheory.kernels.exponentials import TILE_ROWS, Exponentials, loops
from svmtheory.kernels.standard import products_against
from svmtheory.validation import require_positive

STRIP = 4096


@dataclass(frozen=True)
class RBF(Kernel):
    """k(x, x′) = exp(−γ‖x − x′‖²), the Gaussian kernel of width σ, where γ = 1/(2σ²).

    Examples
    --------
    >>> RBF(0.5)([[0]], [[0], [1], [2]]).round(3)
    array([[1.   , 0.607, 0.135]])
    >>> RBF.of_width(2), RBF(0.125).sigma
    (RBF(gamma=0.125), 2.0)
    """

    gamma: float = 1.0

    def __post_init__(self) -> None:
        require_positive(gamma=self.gamma)

    @classmethod
    def of_width(cls, sigma: float) -> "RBF":
        """Return the kernel exp(−‖x − x′‖²/2σ²)."""
        require_positive(sigma=sigma)
        return cls(1 / (2 * sigma**2))

    @property
    def sigma(self) -> float:
        """The width σ."""
        return (2 * self.gamma) ** -0.5

    @property
    def is_known_definite(self) -> bool:
        return True

    def block(self, A: Points, B: Points) -> Matrix:
        block = np.empty((A.shape[0], B.shape[0]), self._dtype)
        RBF.against(self, B)(A, block)
        return block

    def against(self, B: Points) -> Filler:
        if sparse.issparse(B):
            return self._against_sparse(B)
        values = Exponentials(self._lifted(B, centre := typical_point(B), on_left=False))
        return lambda A, out: values.fill(self._lifted(A, centre), out)

    def expand(self, A: Points, B: Points, coefficients: Matrix) -> Matrix:
        if sparse.issparse(A) or sparse.issparse(B) or not len(A):
            return super().expand(A, B, coefficients)
        # Centred on B, a point's value does not depend on which others are asked about with it.
        centre = typical_point(B)
        right = self._lifted(B, centre, on_left=False)
        strips = (self._lifted(A[i : i + STRIP], centre) for i in range(0, len(A), STRIP))
        return np.concatenate([Exponentials(left).sums(right, coefficients) for left in strips])

    def rough_error(self, A: Matrix, B: Matrix, beta: Vector) -> Vector:
        """Bound the error of `SingleRBF`'s ``expand(A, B, beta)``, for each dense point."""
        centre, sizes = typical_point(B), np.abs(beta)
        A, B = relative_to(A, centre), relative_to(B, centre)
        # The terms of an exponent add up in size to at most 2γ(‖a‖² + ‖b‖²), and the slope of exp
        # is at most 1. A term is rounded as its two factors are, and once for each term that is
        # not zero: b's coordinates, and the two norms. One more covers errors of second order.
        roundings = sizes * (np.count_nonzero(B, axis=1) + 5)
        reach = squared_norms(A) * roundings.sum() + squared_norms(B) @ roundings
        # Then come exp's own error, under 17 roundings; β and its product; and the sum over a tile.
        return 2.0**-24 * (2 * self.gamma * reach + (20 + TILE_ROWS) * sizes.sum()) + 1e-30

    def expand_signs(self, A: Matrix, B: Matrix, beta: Vector, bias: float) -> np.ndarray:
        """Return where k(A, B) @ β + b > 0, for dense points, in about half the time of `expand`.

        It works in single precision, and redoes in double each sum that rounding leaves in doubt.
        """
        error, sums = self.rough_error(A, B, beta), np.zeros(len(A))
        easy = error < 0.5  # With more, too many would have to be redone.
        sums[easy] = SingleRBF(self.gamma).expand(A[easy], B, beta) + bias
        doubtful = ~(np.abs(sums) > error)
        sums[doubtful] = self.expand(A[doubtful], B, beta) + bias
        return sums > 0

    def expander(self, A: Points) -> Callable[[Points, Matrix], Matrix]:
        if sparse.issparse(A):
            return super().expander(A)
        values = Exponentials(self._lifted(A, centre := typical_point(A)))
        return lambda B, beta: values.sums(self._lifted(B, centre, on_left=False), beta)

    def factors(self, points: Matrix) -> tuple[Matrix, Matrix]:
        """Return L and R such that the Gram matrix is exp(LRᵀ), entry by entry."""
        centre = typical_point(points)
        return self._lifted(points, centre), self._lifted(points, centre, on_left=False)

    def _lifted(self, points: Points, centre: Vector, on_left: bool = True) -> Matrix:
        # −γ‖a − b‖² = (a, 1, −½‖a‖²)·2γ(b, −½‖b‖², 1), so one matrix product gives them all.
        # Far from the origin its terms would cancel to rounding noise, hence the centring.
        # In about the kernel's width, any data fit single precision. A power of 2 is exact.
        unit = 2.0 ** round(math.log2(self.sigma))
        moved = relative_to(points, centre)
        moved *= 1 / unit
        rows = np.empty((len(moved), moved.shape[1] + 2), self._dtype)
        factor = 1.0 if on_left else 2 * self.gamma * unit**2
        rows[:, -1 if on_left else -2] = -0.5 * factor * squared_norms(moved)
        rows[:, -2 if on_left else -1] = factor
        np.multiply(moved, factor, out=rows[:, :-2])
        return rows

    def _against_sparse(self, B: Points) -> Filler:
        B = relative_to(B, centre := typical_point(B))
        fill_products, right = products_against(2 * self.gamma * B), self.gamma * squared_norms(B)

        def fill(A: Points, out: Matrix) -> None:
            A = relative_to(A, centre)
            fill_products(A, out)
            out -= right
            out -= self.gamma * squared_norms(A)[:, None]
            loops().exp_of_negative(out.reshape(-1))

        return fill

    def diagonal(self, A: Points) -> Vector:
        return np.ones(A.shape[0])


class SingleRBF(RBF):
    """`RBF` in single precision, for results that will be checked."""

    _dtype = np.float32
