"""The estimator for a two-class method, which takes more classes by letting their pairs vote."""

import copy
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from svmtheory.arrays import Indices, Matrix, Points
from svmtheory.models.classifier import NO_CLASS, KernelClassifier
from svmtheory.models.fitting import Fit, TrainingSet
from svmtheory.models.one_vs_one import Pairs, each_pair, join_pairs
from svmtheory.models.voting import class_pairs, vote_scores
from svmtheory.solvers.gram import Gram

BATCH_ENTRIES = 2**19  # The most pairwise decisions that a prediction holds at once.


class PairwiseClassifier(KernelClassifier):
    """A classifier whose subclass writes `_fit_pair`, for two classes."""

    _pairs_: Pairs
    _blank_: Self

    def _fit_pair(self, pair: TrainingSet) -> Fit:
        raise NotImplementedError

    def _require_room(self, gram: Gram, n_rows: int) -> None:
        """Refuse a pair of classes with so many rows, if the method has a limit."""

    def _learn_classes(self, data: TrainingSet) -> Fit:
        return self._learn_pairs(data, data.y)

    def _learn_pairs(self, data: TrainingSet, members: Indices) -> Fit:
        self._require_room(data.gram, np.sort(np.bincount(members[members != NO_CLASS]))[-2:].sum())
        return join_pairs(data, members, map(self._fit_pair, each_pair(data, members)))

    def _fitted_copy(self, fit: Fit, facts: dict[str, Any]) -> Self:
        # The pairs' models are built later, with the parameters as they are now.
        blank = {"_blank_": copy.copy(self)} if "_pairs_" in fit.attributes else {}
        return super()._fitted_copy(fit, facts | blank)

    @cached_property
    def estimators_(self) -> list[Self]:
        """With over two classes, the two-class model of each pair. It is built when first used."""
        if not hasattr(self, "_pairs_"):
            raise AttributeError("Only a model fitted to over two classes has estimators_.")
        names = {"n_features_in_", "feature_names_in_", "_version_"} & vars(self).keys()
        facts = {name: getattr(self, name) for name in names}
        return [
            self._blank_._fitted_copy(
                fit.adding(
                    classes_=self.classes_[[i, j]], class_weight_=self.class_weight_[[i, j]]
                ),
                facts,
            )
            for (i, j), fit in zip(class_pairs(len(self.classes_)), self._pairs_, strict=True)
        ]

    def _decisions(self, points: Points) -> Matrix:
        """Return f for two classes, or the `pairwise_decisions` for more."""
        return self._function_(points)

    def _batches(self, points: Points) -> list[Points]:
        size = max(2 * BATCH_ENTRIES // len(self.classes_) ** 2, 32)
        return [points[i : i + size] for i in range(0, points.shape[0], size)]

    def pairwise_decisions(self, X: ArrayLike) -> Matrix:
        """Return a column for each pair of classes i < j, positive in favour of class i."""
        points = self._new_points(X)
        if len(self.classes_) == 2:
            return -self._decisions(points)[:, None]
        return np.vstack([self._decisions(batch) for batch in self._batches(points)])

    def _class_scores(self, points: Points) -> Matrix:
        if (M := len(self.classes_)) == 2:
            return self._decisions(points)
        return np.vstack(
            [vote_scores(self._decisions(batch), M) for batch in self._batches(points)]
        )
