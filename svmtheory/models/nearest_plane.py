"""The estimator that `GEPSVC` and the twins share: the class of the nearer plane wins."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from svmtheory.arrays import Matrix, Points
from svmtheory.models.fitting import Fit, TrainingSet, larger_classifiers
from svmtheory.models.pairwise import PairwiseClassifier
from svmtheory.models.planes import better_ratio, natural_unit
from svmtheory.solvers.expansion import Expansion
from svmtheory.solvers.gram import Gram
from svmtheory.validation import require_choice, require_positive, require_rule_or, require_size

MAX_ROWS = 4_000
#: The default λ, for features that are measured in their `natural_unit`.
UNIT_RIDGE = 0.5
#: A row u = (w, b) for each of two classes, and the attributes that describe their fit.
Planes = tuple[Matrix, dict[str, Any]]


class NearestPlaneClassifier(PairwiseClassifier):
    """A classifier with one plane for each class. A subclass writes `_fit_planes`."""

    ridge: float | str
    rule: str
    ridge_on: str
    centre: bool
    divisors_: Matrix

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_rule_or(require_positive, ["scale"], ridge=self.ridge)
        require_choice(["auto", "distance", "value"], rule=self.rule)
        require_choice(["norm", "coefficients"], ridge_on=self.ridge_on)
        require_choice([True, False], centre=self.centre)

    def _require_room(self, gram: Gram, n_rows: int) -> None:
        instead = f"use {larger_classifiers(gram)}, or kernel='linear' on fewer features"
        size = min(n_rows, gram.width)
        require_size(size, MAX_ROWS, method=type(self).__name__, instead=instead, matrices=7)

    def _fit_planes(self, pair: TrainingSet, rows: Matrix, ridge: float) -> Planes:
        """Fit the planes, given a row (features, 1) for each point."""
        raise NotImplementedError

    def _fit_pair(self, pair: TrainingSet) -> Fit:
        F, expansion = pair.gram.coordinates()
        on_coefficients = self.ridge_on == "coefficients" and not pair.gram.is_linear
        features = pair.gram.whole() if on_coefficients else F
        origin = np.average(features, axis=0, weights=pair.sample_weight) * self.centre
        if isinstance(self.ridge, str):
            unit, ridge = natural_unit(features, pair.sample_weight), UNIT_RIDGE
        else:
            unit, ridge = 1.0, self.ridge
        rows = np.column_stack([(features - origin) / unit, np.ones(len(F))])
        u, attributes = self._fit_planes(pair, rows, ridge)
        w = u[:, :-1].T / unit
        bias = u[:, -1] - origin @ w
        f = pair.gram.expansion(w, bias) if on_coefficients else expansion(w, bias)
        norms = np.linalg.norm(F.T @ w if on_coefficients else w, axis=0)
        # A plane with w = 0 is infinitely far away; the floor keeps its distance finite.
        divisors = (
            np.ones(2) if self.rule == "value" else np.maximum(norms, 1e-12 * norms.max() or 1)
        )
        if self.rule == "auto":
            by_class = (pair.row_weight / pair.sample_weight)[[pair.y.argmin(), pair.y.argmax()]]
            distances = np.abs(rows @ u.T) / divisors
            divisors[0] *= better_ratio(distances, pair.y * pair.row_weight, by_class)
        return Fit(f, attributes).adding(norms_=norms, divisors_=divisors, ridge_=ridge * unit**2)

    def _name_parts(self, function: Expansion) -> dict[str, Any]:
        # The points span the others, and are not support vectors in the sense of a margin.
        parts = function.attributes()
        parts.pop("n_support_", None)
        if parts.pop("support_", None) is not None:
            parts["basis_"] = parts.pop("support_vectors_")
        return parts

    def plane_values(self, X: ArrayLike) -> Matrix:
        """Return f(x) for the plane of each of two classes, shape (n_samples, 2).

        >>> from svmtheory import GEPSVC
        >>> model = GEPSVC(kernel="linear", ridge=1e-9).fit([[0], [0], [2], [2]], [0, 0, 1, 1])
        >>> abs(model.plane_values([[0], [2]])).round(3)
        array([[0., 1.],
               [1., 0.]])
        """
        points = self._new_points(X)
        if len(self.classes_) > 2:
            raise ValueError("With over two classes the planes belong to the pairs in estimators_.")
        return self._function_(points)

    def _decisions(self, points: Points) -> Matrix:
        values = np.abs(self._function_(points))
        if len(self.classes_) == 2:
            return values / self.divisors_ @ [1, -1]
        return values / self._pairs_.attributes["divisors_"] @ [-1, 1]
