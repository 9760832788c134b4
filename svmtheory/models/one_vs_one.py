"""One-vs-one: a two-class method fitted to each pair of classes, on subsets of one Gram matrix."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np
from scipy.sparse import csr_array

from svmtheory.arrays import Indices, Matrix, Points
from svmtheory.models.classifier import NO_CLASS
from svmtheory.models.fitting import Fit, TrainingSet
from svmtheory.models.voting import class_pairs
from svmtheory.solvers.expansion import Expansion
from svmtheory.solvers.gram import Gram

SUMMARIES: dict[str, Callable] = {"n_iter_": np.array, "objective_": np.sum, "duality_gap_": np.max}


@dataclass(frozen=True)
class PairedExpansion(Expansion):
    """The functions of all pairs i < j, in scikit-learn's layout, and so positive for class i.

    The support vectors come class by class, `counts` of each. One of class i has its coefficient
    against class j in column j − 1, and one of class j has that against i in column i.
    """

    counts: Indices = field(kw_only=True)

    def sums(self, points: Points) -> Matrix:
        shape = (points.shape[0], -1, *self.bias.shape[1:])  # A pair may have several functions.
        if self.w is not None:
            return (points @ self.w.reshape(len(self.w), -1)).reshape(shape)
        assert self.beta is not None
        beta, ends = self.beta.reshape(-1, np.prod(self.beta.shape[1:])), np.cumsum(self.counts)
        # The pairs share support vectors, so each kernel value is computed once for them all.
        terms = map(slice, ends - self.counts, ends)
        by_class = (self._expand(points, self.vectors[t], beta[t]).reshape(shape) for t in terms)
        sums = np.array([np.moveaxis(part, 0, -1) for part in by_class])
        i, j = np.triu_indices(len(self.counts), 1)
        return np.moveaxis(sums[i, j - 1] + sums[j, i], -1, 0)

    def attributes(self) -> dict[str, Any]:
        parts, M = super().attributes(), len(self.counts)
        if self.beta is not None:
            parts["n_support_"] = self.counts
        if self.w is None and self.kernel and self.kernel.is_linear and self.bias.ndim == 1:
            own, other = np.meshgrid(np.repeat(np.arange(M), self.counts), np.arange(M - 1))
            i, j = np.minimum(own, other), np.maximum(own, other + 1)
            pairs, terms = i * (2 * M - i - 3) // 2 + j - 1, np.indices(own.shape)[1]
            by_pair = csr_array(
                (parts["dual_coef_"].ravel(), (pairs.ravel(), terms.ravel())),
                shape=(len(self.bias), own.shape[1]),
            )
            parts["coef_"] = by_pair @ self.vectors
        return parts


@dataclass(frozen=True)
class Pairs:
    """The fits of all pairs: their functions, and a value for each under each attribute's name."""

    members: Indices
    function: PairedExpansion
    attributes: dict[str, Sequence[Any] | Matrix]

    def __iter__(self) -> Iterator[Fit]:
        """Yield each pair's fit as if it had been made alone."""
        f = self.function
        classes = self.members[f.support]
        for p, (i, j) in enumerate(class_pairs(len(f.counts))):
            terms, beta = np.flatnonzero((classes == i) | (classes == j)), None
            if f.beta is not None:
                beta = -f.beta[terms, np.where(classes[terms] == i, j - 1, i)]
                is_used = beta.any(axis=tuple(range(1, beta.ndim)))
                terms, beta = terms[is_used], beta[is_used]
            support = np.searchsorted(rows_of_pair(self.members, i, j), f.support[terms])
            attributes = {name: values[p] for name, values in self.attributes.items()}
            kernel, w = attributes.pop("_kernel_", f.kernel), None if f.w is None else -f.w[:, p]
            if w is None and kernel and kernel.is_linear:
                w = f.vectors[terms].T @ beta
            yield Fit(Expansion(kernel, support, f.vectors[terms], beta, -f.bias[p], w), attributes)

    def as_one_fit(self, doubt: str = "") -> Fit:
        """Return the fit to all the classes, with the total objective and the worst gap."""
        names = SUMMARIES.keys() & self.attributes.keys()
        summary = {name: SUMMARIES[name](self.attributes[name]) for name in names}
        return Fit(self.function, summary | {"_pairs_": self}, doubt)


def rows_of_pair(members: Indices, i: int, j: int) -> Indices:
    """Return the rows that go with class i or class j."""
    return np.flatnonzero((members == i) | (members == j))


def each_pair(data: TrainingSet, members: Indices) -> Iterator[TrainingSet]:
    """Yield the training set of each pair. `members` is the class that each row goes with."""
    is_many = len(data.classes) > 2
    shared = replace(
        data, gram=data.gram.cached() if is_many else data.gram, is_one_of_many=is_many
    )
    for i, j in class_pairs(len(data.classes)):
        pair = shared.subset(rows_of_pair(members, i, j))
        yield replace(pair, y=(pair.y == j) - 1.0 * (pair.y == i), classes=data.classes[[i, j]])


def join_pairs(data: TrainingSet, members: Indices, fits: Iterator[Fit]) -> Fit:
    """Join the fits to `each_pair` into one. Only their coefficients are kept as they come."""
    M = len(data.classes)
    if M == 2:
        return next(fits).among(np.flatnonzero(members != NO_CLASS))
    beta, biases, ws, attributes, doubt = None, [], [], [], ""
    for (i, j), fit in zip(class_pairs(M), fits, strict=True):
        f = fit.function.among(rows_of_pair(members, i, j))
        if f.beta is not None:
            beta = np.zeros((len(members), M - 1, *f.beta.shape[1:])) if beta is None else beta
            beta[f.support, np.where(members[f.support] == i, j - 1, i)] = -f.beta
        biases.append(-f.bias)
        # For wide sparse rows, a dense w for each pair could take gigabytes.
        ws += [] if data.gram.features is None else [-cast(Matrix, f.w)]
        attributes.append(fit.attributes | {"_kernel_": f.kernel})
        doubt = doubt or fit.doubt
    by_name = {name: [each[name] for each in attributes] for name in attributes[0]}
    function = paired(data.gram, members, beta, np.array(biases), np.stack(ws, 1) if ws else None)
    return Pairs(members, function, {**by_name}).as_one_fit(doubt)


def paired(
    gram: Gram, members: Indices, beta: Matrix | None, bias: Matrix, w: Matrix | None = None
) -> PairedExpansion:
    """Return the pairs' expansion, given β with a row for each point."""
    support = np.arange(0) if beta is None else np.flatnonzero(beta.reshape(len(beta), -1).any(1))
    support = support[np.argsort(members[support], kind="stable")]
    counts = np.bincount(members[support], minlength=members.max() + 1)
    terms = support, gram.points[support], None if beta is None else beta[support]
    return PairedExpansion(gram.kernel, *terms, bias, w, counts=counts)
