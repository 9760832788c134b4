"""What every classifier shares: labels, class weights, and `predict` as the best score."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets

from svmtheory.arrays import Indices, Labels, Matrix, Points
from svmtheory.models.base import KernelEstimator
from svmtheory.models.fitting import Fit, TrainingSet
from svmtheory.validation import require_cost, require_non_negative

#: The class number of a row that belongs to no class.
NO_CLASS = -1


class KernelClassifier(ClassifierMixin, KernelEstimator):
    """A classifier. A subclass writes `_learn_classes`, and may replace `_class_scores`."""

    class_weight: dict[Any, float] | str | None
    classes_: Labels

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if hasattr(self, "C"):
            require_cost(C=self.C)
        if isinstance(self.class_weight, dict):
            for weight in self.class_weight.values():
                require_non_negative(class_weight=weight)

    def _learn_classes(self, data: TrainingSet) -> Fit:
        """Fit rows that all have weight."""
        raise NotImplementedError

    def _class_scores(self, points: Points) -> Matrix:
        """Return the `decision_function` of points that have been checked."""
        return self._function_(points)

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to X, of shape (n_samples, n_features), and labels y, of shape (n_samples,).

        `sample_weight` multiplies the cost of each row's errors.
        """
        return self._fit(X, y, sample_weight)

    def _start(
        self, X: Any, y: ArrayLike | None, sample_weight: ArrayLike | None
    ) -> tuple[TrainingSet, dict[str, Any]]:
        data, facts = super()._start(X, y, sample_weight)
        labels, is_labelled = self._given_labels(data.y)
        counts = data.sample_weight[is_labelled]
        classes, codes = self._encode(labels, counts > 0)
        by_class = np.ones(len(classes))
        if (class_weight := self.class_weight) is not None:
            if isinstance(class_weight, dict):  # It may name a class whose rows have no weight.
                weightless = set(labels[counts == 0]) - set(classes)
                class_weight = {
                    label: w for label, w in class_weight.items() if label not in weightless
                }
            by_class = compute_class_weight(
                class_weight,
                classes=classes,
                y=labels[counts > 0],
                sample_weight=counts[counts > 0],
            )
            counts = counts * by_class[codes]
            classes, codes = self._encode(labels, counts > 0)
            by_class = by_class[by_class > 0]
        order = self._class_order(classes, y)
        numbers, row_weight = np.full(len(data.y), NO_CLASS), data.sample_weight.copy()
        numbers[is_labelled] = np.where(codes == NO_CLASS, NO_CLASS, np.argsort(order)[codes])
        row_weight[is_labelled] = counts
        facts |= {"classes_": classes[order], "class_weight_": by_class[order]}
        return replace(data, y=numbers, row_weight=row_weight, classes=classes[order]), facts

    def _given_labels(self, y: Labels) -> tuple[Labels, np.ndarray]:
        """Return the labels, and a mask of the rows that have one."""
        return y, np.ones(len(y), dtype=bool)

    def _class_order(self, classes: Labels, y: Any) -> Indices:
        return np.arange(len(classes))

    def _encode(self, labels: Labels, counted: np.ndarray) -> tuple[Labels, Indices]:
        """Return the classes of the `counted` rows, and each row's class number or NO_CLASS."""
        present, codes = labels[counted], np.full(len(labels), NO_CLASS)
        if labels.dtype == object and len({isinstance(label, str) for label in present}) > 1:
            raise ValueError("y mixes words and numbers. Make its labels all one or all the other.")
        check_classification_targets(present)
        classes, codes[counted] = np.unique(present, return_inverse=True)
        if not counted.all():
            codes[~counted] = pd.Index(classes).get_indexer(labels[~counted])
        if len(classes) < 2:
            raise ValueError(
                f"{type(self).__name__} needs at least two classes with non-zero weight; "
                f"got {len(classes)} class: {classes.tolist()}."
            )
        return classes, codes

    def _learn(self, data: TrainingSet) -> Fit:
        counted = np.flatnonzero(data.row_weight)
        return self._learn_classes(data.subset(counted)).among(counted)

    def decision_function(self, X: ArrayLike) -> Matrix:
        """Return the scores that `predict` uses.

        With two classes they have shape (n_samples,) and are positive for ``classes_[1]``. With
        more they have shape (n_samples, n_classes), and the largest wins.
        """
        return self._class_scores(self._new_points(X))

    def predict(self, X: ArrayLike) -> Labels:
        """Return the class of each row of X, as an array of shape (n_samples,)."""
        points = self._new_points(X)
        return self.classes_[self._best_classes(points)]

    def _best_classes(self, points: Points) -> Indices:
        scores = self._class_scores(points)
        return (scores > 0).astype(np.intp) if scores.ndim == 1 else scores.argmax(axis=1)

    def _is_worse_than_a_constant(self, data: TrainingSet) -> bool:
        known = data.y != NO_CLASS
        right = data.row_weight @ (self._best_classes(data.gram.inputs) == data.y)
        return bool(right < np.bincount(data.y[known], data.row_weight[known]).max() * (1 - 1e-12))
