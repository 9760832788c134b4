"""What every kernel can do, and the rules that make new kernels from old."""

import copy
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from svmtheory.arrays import Matrix, Points, Vector
from svmtheory.validation import require_positive

TILE_WIDTH = 1024
TILE_ENTRIES = 2**17  # 1 MB of float64, which stays in the processor's cache.

_SHORTCUTS = ("against", "expand", "expander", "diagonal", "is_known_definite", "is_linear")
#: ``fill(A, out)`` writes k(A, B) into the contiguous matrix `out`, for some fixed points B.
Filler: TypeAlias = Callable[[Points, Matrix], None]


class Kernel(ABC):
    """A function k(x, x′), evaluated on whole blocks of points. Subclasses write `block`.

    A search reaches its parameters as it does an estimator's: ``kernel__gamma``, or
    ``kernel__first__gamma`` in a sum. A subclass's parameters are the arguments of its
    ``__init__``, if it keeps each one under its own name.

    Examples
    --------
    >>> class Minimum(Kernel):
    ...     def block(self, A, B):
    ...         return np.minimum(A[:, None], B).prod(axis=2)
    >>> Minimum()([[1], [3]])
    array([[1., 1.],
           [1., 3.]])
    """

    _dtype: ClassVar[type] = np.float64

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # A new `block` makes the parent's shortcuts, which never call it, another kernel's.
        parent: Any = super(cls, cls)
        if "block" in vars(cls) and not getattr(parent.block, "__isabstractmethod__", False):
            for name in set(_SHORTCUTS) - vars(cls).keys():
                setattr(cls, name, vars(Kernel)[name])

    @abstractmethod
    def block(self, A: Points, B: Points) -> Matrix:
        """Return a new matrix with k(A[i], B[j]) in row i and column j."""

    @property
    def takes_strings(self) -> bool:
        """Whether the points are strings, and not rows of numbers."""
        return False

    @property
    def is_known_definite(self) -> bool:
        """Whether it is positive semidefinite by construction. If not, a fit tests it."""
        return False

    @property
    def is_linear(self) -> bool:
        """Whether it is x·x′, so that the points are their own features."""
        return False

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters and, if `deep`, those of the kernels that it is made from."""
        names = inspect.signature(type(self)).parameters
        if not vars(self).keys() >= names.keys():
            return {}
        params = {name: getattr(self, name) for name in names}
        for name in names:
            if deep and isinstance(part := params[name], Kernel):
                params |= {f"{name}__{key}": value for key, value in part.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Change parameters in place, and return the kernel. A bad value changes nothing."""
        arguments = self.get_params(deep=False)
        for key in sorted(params, key=len):  # A part is replaced before its parameters are set.
            name, _, inner = key.partition("__")
            if name not in arguments or (inner and not isinstance(arguments[name], Kernel)):
                known = list(self.get_params())
                raise ValueError(f"{self!r} has no parameter {key!r}; it has {known}.")
            # A part is copied, since other kernels may be made from it too.
            arguments[name] = (
                copy.copy(arguments[name]).set_params(**{inner: params[key]})
                if inner
                else params[key]
            )
        if params:
            vars(self).update(vars(type(self)(**arguments)))
        return self

    def __sklearn_clone__(self) -> Self:
        return copy.deepcopy(self)

    def __call__(self, A: ArrayLike, B: ArrayLike | None = None) -> Matrix:
        """Return the block for A and B, or the Gram matrix of A alone."""
        left = self.as_points(A)
        right = left if B is None else self.as_points(B)
        if left.shape[1:] != right.shape[1:]:
            raise ValueError(
                f"A kernel compares points with the same number of features; got {left.shape[1]} "
                f"and {right.shape[1]}."
            )
        return self.block(left, right)

    def diagonal(self, A: Points) -> Vector:
        """Return k(a, a) for each point a of A."""
        pieces = (A[i : i + 128] for i in range(0, A.shape[0] or 1, 128))
        return np.concatenate([np.diag(self.block(piece, piece)) for piece in pieces])

    def against(self, B: Points) -> Filler:
        """Return a `Filler` for B. A kernel overrides this to do its work on B only once."""
        return lambda A, out: np.copyto(out, self.block(A, B))

    def expand(self, A: Points, B: Points, coefficients: Matrix) -> Matrix:
        """Return k(A, B) @ coefficients, holding one tile of the block at a time."""
        n, m = A.shape[0], B.shape[0]
        result = np.zeros((n, *coefficients.shape[1:]))
        memory = np.empty(min(TILE_ENTRIES, n * m), self._dtype)
        for j in range(0, m, TILE_WIDTH):
            fill, part = self.against(B[j : j + TILE_WIDTH]), coefficients[j : j + TILE_WIDTH]
            height = TILE_ENTRIES // len(part)
            for i in range(0, n, height):
                points = A[i : i + height]
                tile = memory[: points.shape[0] * len(part)].reshape(-1, len(part))
                fill(points, tile)
                result[i : i + height] += tile @ part
        return result

    def expander(self, A: Points) -> Callable[[Points, Matrix], Matrix]:
        """Return `expand` for fixed points A. A kernel overrides this to work on A only once."""
        return partial(self.expand, A)

    def __add__(self, other: "Kernel") -> "Kernel":
        return Sum(self, other) if isinstance(other, Kernel) else NotImplemented

    def __radd__(self, other: int) -> "Kernel":
        return self if other == 0 else NotImplemented  # The built-in sum() starts from 0.

    def __mul__(self, other: "Kernel | float") -> "Kernel":
        return Product(self, other) if isinstance(other, Kernel) else Scaled(self, other)

    __rmul__ = __mul__

    def as_points(self, A: ArrayLike) -> Points:
        """Return A as the array that `block` and `diagonal` take."""
        if self.takes_strings:
            texts = np.atleast_1d(np.asarray(A, dtype=object))
            if not all(isinstance(text, str) for text in texts):
                raise ValueError("A kernel on strings takes a flat list of strings.")
            return texts
        is_sparse = sparse.issparse(A)
        points = (sparse.csr_array if is_sparse else np.asarray)(A, dtype=np.float64)
        if points.ndim != 2:
            raise ValueError(f"A kernel takes one point in each row; got shape {points.shape}.")
        if not np.isfinite(points.data if is_sparse else points).all():
            raise ValueError("The points contain NaN or infinity.")
        return points


def _require_kernels(*parts: object) -> None:
    for part in parts:
        if not isinstance(part, Kernel):
            raise TypeError(f"Expected a kernel object, such as RBF(0.5); got {part!r}.")


@dataclass(frozen=True)
class _Combination(Kernel):
    first: Kernel
    second: Kernel
    _combine: ClassVar[np.ufunc]

    def __post_init__(self) -> None:
        _require_kernels(self.first, self.second)
        if self.first.takes_strings != self.second.takes_strings:
            raise ValueError("A kernel on strings cannot be combined with a kernel on numbers.")

    @property
    def takes_strings(self) -> bool:
        return self.first.takes_strings

    @property
    def is_known_definite(self) -> bool:
        return self.first.is_known_definite and self.second.is_known_definite

    def block(self, A: Points, B: Points) -> Matrix:
        return self._combine(self.first.block(A, B), self.second.block(A, B))

    def diagonal(self, A: Points) -> Vector:
        return self._combine(self.first.diagonal(A), self.second.diagonal(A))

    def against(self, B: Points) -> Filler:
        fill_first, fill_second = self.first.against(B), self.second.against(B)

        def fill(A: Points, out: Matrix) -> None:
            other = np.empty_like(out)
            fill_first(A, out)
            fill_second(A, other)
            self._combine(out, other, out=out)

        return fill


class Sum(_Combination):
    """k₁(x, x′) + k₂(x, x′), written ``first + second``: the two feature vectors, end to end.

    Examples
    --------
    >>> from svmtheory.kernels import Linear, Polynomial
    >>> (Linear() + Polynomial(degree=2))([[1, 2]], [[3, 0]])
    array([[19.]])
    """

    _combine = np.add


class Product(_Combination):
    """k₁(x, x′) k₂(x, x′), written ``first * second``: all products of two features.

    Examples
    --------
    >>> from svmtheory.kernels import Linear
    >>> (Linear() * Linear())([[1, 2]], [[3, 0]])
    array([[9.]])
    """

    _combine = np.multiply


@dataclass(frozen=True)
class _Rescaling(Kernel):
    base: Kernel

    def __post_init__(self) -> None:
        _require_kernels(self.base)

    @property
    def takes_strings(self) -> bool:
        return self.base.takes_strings

    @property
    def is_known_definite(self) -> bool:
        return self.base.is_known_definite


@dataclass(frozen=True)
class Scaled(_Rescaling):
    """s k(x, x′) for a number s > 0, written ``scale * base``.

    Examples
    --------
    >>> from svmtheory.kernels import Linear
    >>> (0.5 * Linear())([[1, 2]], [[3, 0]])
    array([[1.5]])
    """

    scale: float

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(scale=self.scale)

    def block(self, A: Points, B: Points) -> Matrix:
        return self.scale * self.base.block(A, B)

    def diagonal(self, A: Points) -> Vector:
        return self.scale * self.base.diagonal(A)

    def against(self, B: Points) -> Filler:
        fill_base = self.base.against(B)

        def fill(A: Points, out: Matrix) -> None:
            fill_base(A, out)
            out *= self.scale

        return fill


@dataclass(frozen=True)
class Normalised(_Rescaling):
    """k(x, x′)/√(k(x, x) k(x′, x′)), the cosine between two feature vectors; 0 if one is zero.

    Examples
    --------
    >>> from svmtheory.kernels import Spectrum
    >>> Normalised(Spectrum(1))(["ab"], ["aaabbb", "cd", ""]).round(3)
    array([[1., 0., 0.]])
    """

    def block(self, A: Points, B: Points) -> Matrix:
        return Conformal(self.base, self._inverse_lengths).block(A, B)

    def against(self, B: Points) -> Filler:
        return Conformal(self.base, self._inverse_lengths).against(B)

    def _inverse_lengths(self, A: Points) -> Vector:
        squares = self.base.diagonal(A)
        if (squares < 0).any():
            raise ValueError("A kernel with k(x, x) < 0 cannot be normalised.")
        return np.where(squares > 0, squares, 1.0) ** -0.5


@dataclass(frozen=True)
class Conformal(_Rescaling):
    """c(x) c(x′) k(x, x′), where `factor` returns c for each of an array of points.

    Examples
    --------
    >>> from svmtheory.kernels import Linear
    >>> Conformal(Linear(), lambda X: 1 + X[:, 0])([[1, 2]], [[3, 0]])
    array([[24.]])
    """

    factor: Callable[[Points], Vector]

    def block(self, A: Points, B: Points) -> Matrix:
        return self.factor(A)[:, None] * self.base.block(A, B) * self.factor(B)

    def diagonal(self, A: Points) -> Vector:
        return self.factor(A) ** 2 * self.base.diagonal(A)

    def against(self, B: Points) -> Filler:
        fill_base, right = self.base.against(B), self.factor(B)

        def fill(A: Points, out: Matrix) -> None:
            fill_base(A, out)
            out *= right
            out *= self.factor(A)[:, None]

        return fill

    def expand(self, A: Points, B: Points, coefficients: Matrix) -> Matrix:
        # The factor is costly, so it is applied once outside the tiles.
        inner = self.base.expand(A, B, (coefficients.T * self.factor(B)).T)
        return (inner.T * self.factor(A)).T
