"""The two values that a method deals in: it takes a `TrainingSet`, and returns a `Fit`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from svmtheory.arrays import Indices, Labels, Vector
from svmtheory.solvers.expansion import Expansion
from svmtheory.solvers.gram import Gram


@dataclass(frozen=True)
class TrainingSet:
    """Checked points, as their Gram matrix, with a target and weights for each.

    A classifier's y holds numbers in `classes`; in a pair of classes it is −1 or +1, and 0 for no
    label. `row_weight` is `sample_weight` times any class weight.
    """

    gram: Gram
    y: Labels
    sample_weight: Vector
    row_weight: Vector
    classes: Labels = field(default_factory=lambda: np.empty(0))
    is_one_of_many: bool = False

    def subset(self, rows: Indices) -> Self:
        """Return some of the rows, in increasing order."""
        if len(rows) == len(self.y):
            return self
        columns = {name: getattr(self, name)[rows] for name in ("y", "sample_weight", "row_weight")}
        return replace(self, gram=self.gram.subset(rows), **columns)

    @property
    def against_the_rest(self) -> range:
        """The classes that need a function in one-vs-rest. Of two, the second's serves both."""
        return range(1, 2) if len(self.classes) == 2 else range(len(self.classes))

    def costs(self, C: float) -> Vector:
        """Return each row's cost of slack. A row of no weight has none, even if C is infinite."""
        weight = self.row_weight
        return np.multiply(C, weight, out=np.zeros(len(weight)), where=weight > 0)


@dataclass(frozen=True)
class Fit:
    """A fitted function, the estimator's other attributes by name, and any reason to doubt it."""

    function: Expansion
    attributes: dict[str, Any]
    doubt: str = ""

    @classmethod
    def of_dual(cls, function: Expansion, solution: Any, **attributes: Any) -> Self:
        """Return a fit that reports a solution's `certificate` and `n_iter`."""
        return cls(function, joint_report([solution]) | attributes)

    def adding(self, **attributes: Any) -> Self:
        """Return the fit with further attributes."""
        return replace(self, attributes=self.attributes | attributes)

    def among(self, rows: Indices) -> Self:
        """Return a fit to these rows, numbered as in the whole set."""
        return replace(self, function=self.function.among(rows))


def joint_report(solutions: Sequence[Any]) -> dict[str, Any]:
    """Return the total objective of separate problems, their largest gap, and the most steps."""
    return {
        "objective_": sum(solution.certificate.primal for solution in solutions),
        "duality_gap_": max((solution.certificate.gap for solution in solutions), default=0.0),
        "n_iter_": max((solution.n_iter for solution in solutions), default=0),
    }


def gap_doubt(gap: float, tol: float) -> str:
    """Return what to tell the user of a duality gap: nothing, if it is within the tolerance."""
    if gap <= tol:
        return ""
    return (
        f"stopped at a relative duality gap of {gap:.2g}, short of tol={tol:g}. Try scaling the "
        "features (StandardScaler), weaker penalties such as a smaller C or degree, or a larger "
        "max_iter."
    )


def larger_classifiers(gram: Gram) -> str:
    """Name the classifiers that take this kernel on many rows, for an error about size."""
    if gram.kernel is None:
        return "SVC"
    return f"SVC or, for millions of rows, {'LinearSVC' if gram.is_linear else 'NystroemSVC'}"
