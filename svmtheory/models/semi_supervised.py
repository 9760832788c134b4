"""The smooth semi-supervised SVM, which keeps its boundary away from unlabelled points too."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.metrics import accuracy_score
from sklearn.utils import assert_all_finite, check_consistent_length, column_or_1d

from svmtheory.arrays import Labels, Matrix, Vector
from svmtheory.losses.spline import gaussian, gaussian_slope, spline, spline_slope
from svmtheory.models.base import KernelLike
from svmtheory.models.classifier import NO_CLASS
from svmtheory.models.fitting import Fit, TrainingSet, larger_classifiers
from svmtheory.models.pairwise import PairwiseClassifier
from svmtheory.solvers.gram import Gram
from svmtheory.solvers.hard_margin import without_slack
from svmtheory.solvers.smooth import SmoothSolution, minimise_smooth
from svmtheory.validation import (
    require_between,
    require_choice,
    require_count,
    require_non_negative,
    require_positive,
    require_size,
)

MAX_ROWS = 5_000
#: How far the labels' class shares may be from those guessed for the pool, and be believed: with
#: balance="auto", and in a pair of classes with balance=True.
SHARE_TOLERANCE, PAIR_SHARE_TOLERANCE = 0.1, 0.2


STOPPED_SHORT = (
    "stopped short of a stationary point. Try scaling the features (StandardScaler), a smaller C "
    "or k, or a larger max_iter."
)


@dataclass(frozen=True)
class _Stage:
    """A minimum for one C*, under the balance r or none, and its unlabelled rows' class shares."""

    solution: SmoothSolution
    C_unlabeled: float
    r: float | None
    shares: Vector


class SemiSupervisedSVC(PairwiseClassifier):
    """Semi-supervised SVM: minimise ½‖w‖² + ½C Σ (1 − yᵢf(xᵢ))₊² + ½C* Σ s(f(xⱼ))².

    The first sum is over the labelled rows and the second over the unlabelled ones; s is a smooth
    surrogate for (1 − |f|)₊. The objective is not convex. The fit starts from the supervised
    solution, raises C* in stages and ends at a local minimum. With no unlabelled rows it is the
    SVM with the squared hinge. A kernel other than "linear" takes up to 5,000 rows for each pair
    of classes; "linear" limits only the smaller of the rows and the columns.

    With over two classes, a supervised fit first guesses a class for each unlabelled row, and
    each pair is given only the rows guessed to be its own.

    Parameters
    ----------
    C : float, default=1.0
        The cost of a labelled row's squared slack. ``np.inf`` leaves none more than 0.001.
    C_unlabeled : float, default=1.0
        C*, the same for an unlabelled row.
    k : float, default=100
        The spline's sharpness, 1 or more. It departs from (1 − |f|)₊ only where |f| < 1/k.
    surrogate : {"spline", "gaussian"}, default="spline"
        The cubic spline of Zhang and Ma (2015), or exp(−3f²).
    balance : "auto", bool, float or dict, default="auto"
        Holds the mean of f over the unlabelled rows at r, so that they cannot all go to one
        class. If a share q of them is in ``classes_[1]``, r = 2q − 1.

        - A float is q, for two classes. A dict gives each class's share, or its count.
        - True takes q from the labelled rows. It imposes nothing while those are the more
          numerous, or where the constraint itself would empty a class. With over two classes, a
          pair whose guesses put q more than 0.2 away follows the guesses.
        - "auto" does as True does if the supervised fit's guess at q is within 0.1 of the labels'.
          Otherwise the share is unknown, and it imposes nothing; but it stops raising C* before
          a stage that would take nine tenths of a class's unlabelled rows from it.
    unlabeled_label : scalar, default=-1
        The value of y that marks a row as unlabelled. None or NaN stands for any missing value.
    n_stages : int, default=4
        C* is reached in this many steps, each ten times the last. With 1 it is applied at once.
    kernel, gamma, degree, coef0, class_weight
        As in `SVC`. The rules for γ look at the unlabelled rows too; class weights do not.
    tol : float, default=1e-7
        The size of the preconditioned gradient at which L-BFGS stops.
    max_iter : int, default=2000
        The most L-BFGS steps in each stage.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, without the marker.
    transduction_ : ndarray of shape (n_samples,)
        y, with a predicted label in place of each marker.
    coef_ : ndarray of shape (n_pairs, n_features)
        w, for the linear kernel only. Its signs are those of `SVC`.
    intercept_ : ndarray of shape (n_pairs,)
        b.
    support_, support_vectors_, dual_coef_
        For other kernels, the expansion of f, as in `SVC`. Its points are rows whose features
        span those of the rest; they need not lie near the boundary.
    balance_ : float or None
        With two classes, the r that was imposed, if any.
    C_unlabeled_ : float
        With two classes, the C* that was reached.
    objective_ : float
        The objective, summed over the pairs.
    n_iter_ : int or ndarray of shape (n_pairs,)
        The L-BFGS steps of all stages.
    estimators_ : list of SemiSupervisedSVC
        With over two classes, the two-class model of each pair.

    Examples
    --------
    The labels alone would put the boundary at 3, inside the cluster on the left.

    >>> from svmtheory import SemiSupervisedSVC
    >>> X = [[0], [1], [2], [3.2], [6], [7], [8], [9]]
    >>> y = ["a", -1, -1, -1, "b", -1, -1, -1]
    >>> SemiSupervisedSVC(kernel="linear").fit(X, y).transduction_.tolist()
    ['a', 'a', 'a', 'a', 'b', 'b', 'b', 'b']
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        C_unlabeled: float = 1.0,
        k: float = 100,
        surrogate: str = "spline",
        balance: str | bool | float | Mapping[Any, float] = "auto",
        unlabeled_label: Any = -1,
        n_stages: int = 4,
        kernel: KernelLike = "rbf",
        gamma: float | str = "variance",
        degree: int = 3,
        coef0: float = 0.0,
        class_weight: dict[Any, float] | str | None = None,
        tol: float = 1e-7,
        max_iter: int = 2000,
    ) -> None:
        self.C = C
        self.C_unlabeled = C_unlabeled
        self.k = k
        self.surrogate = surrogate
        self.balance = balance
        self.unlabeled_label = unlabeled_label
        self.n_stages = n_stages
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_non_negative(C_unlabeled=self.C_unlabeled)
        require_between(1, np.inf, "left", k=self.k)
        require_choice(["spline", "gaussian"], surrogate=self.surrogate)
        require_count(n_stages=self.n_stages)
        if isinstance(self.balance, str):
            require_choice(["auto", True, False], balance=self.balance)
        elif isinstance(self.balance, Mapping):
            for share in self.balance.values():
                require_positive(balance=share)
        elif self._share_is_given:
            require_between(0, 1, "neither", balance=self.balance)
        if not pd.api.types.is_scalar(self.unlabeled_label):
            raise ValueError(f"unlabeled_label must be one value; got {self.unlabeled_label!r}.")

    @property
    def _share_is_given(self) -> bool:
        return not isinstance(self.balance, str | bool | np.bool_)

    _check_targets = staticmethod(partial(column_or_1d, warn=True))

    def _given_labels(self, y: Labels) -> tuple[Labels, np.ndarray]:
        labels, known = self._read_labels(y)
        if len(pd.unique(labels)) < 2 and not known.all():
            raise ValueError(
                f"With unlabeled_label={self.unlabeled_label!r} set aside, y has fewer than "
                "two classes. If that value is a class, choose another unlabeled_label."
            )
        return labels, known

    def _learn(self, data: TrainingSet) -> Fit:
        fit = super()._learn(data)
        return fit.adding(transduction_=data.classes[self._filled_in(fit, data)])

    def _learn_classes(self, data: TrainingSet) -> Fit:
        self._check_shares(data.classes.tolist())
        # Some pair of classes gets at least this many rows, whatever the guesses.
        self._require_room(data.gram, 2 * len(data.y) // len(data.classes))
        members = np.maximum(data.y, 0)
        if len(data.classes) > 2 and (data.y == NO_CLASS).any():
            # Rows of a third class would push a pair's boundary about and upset its balance.
            members = self._filled_in(self._learn_pairs(data, data.y), data)
        return self._learn_pairs(data, members)

    def _filled_in(self, fit: Fit, data: TrainingSet) -> Labels:
        """Return the class numbers, with the fit's choice wherever there was none."""
        if (data.y != NO_CLASS).all():
            return data.y
        model = self._fitted_copy(fit, {"classes_": data.classes})
        return np.where(data.y == NO_CLASS, model._best_classes(data.gram.inputs), data.y)

    def _check_shares(self, labels: list[Any]) -> None:
        if isinstance(self.balance, Mapping):
            if set(self.balance) != set(labels):
                raise ValueError(f"balance must give a share to each of {labels}, and no other.")
        elif self._share_is_given and len(labels) > 2:
            raise ValueError(
                "With over two classes, give balance a share for each, as a dict by label."
            )

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy on the rows that have a label."""
        labels, known = self._read_labels(y)
        check_consistent_length(X, known, sample_weight)
        if not known.any():
            raise ValueError("There is nothing to score: every row of y is the unlabeled_label.")
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(accuracy_score(labels, self.predict(X)[known], sample_weight=weights))

    def _read_labels(self, y: ArrayLike) -> tuple[Labels, np.ndarray]:
        """Return the labels that are given, and a mask of the rows that have one."""
        column, marker = column_or_1d(y), self.unlabeled_label
        # Among words, NumPy or a CSV file will have turned the marker −1 into "-1" or "-1.0".
        spellings = [marker, str(marker)]
        if isinstance(marker, Real):
            spellings.append(str(float(marker)))
        if pd.isna(marker):
            spellings = ["nan"]
        marked = pd.Index(column, dtype=object).isin(spellings)
        known = ~(marked | (pd.isna(column) & pd.isna(marker)))
        labels = column[known]
        if pd.isna(labels).any():
            raise ValueError(
                "y contains NaN or None. To mean 'no label', set unlabeled_label=None."
            )
        assert_all_finite(labels, input_name="y")
        if labels.dtype == object:  # Perhaps only the marker kept these from being numbers.
            labels = pd.Series(labels).infer_objects().to_numpy()
        return labels, known

    def _require_room(self, gram: Gram, n_rows: int) -> None:
        instead = (
            "use a sample of the unlabelled rows, kernel='linear' on fewer columns, or, on the "
            f"labelled rows alone, {larger_classifiers(gram)}"
        )
        size = min(n_rows, gram.width)
        require_size(size, MAX_ROWS, method=type(self).__name__, instead=instead, matrices=4)

    def _fit_pair(self, pair: TrainingSet) -> Fit:
        (F, expansion), y = pair.gram.coordinates(), pair.y
        # With the unlabelled mean as the origin, "mean f = r" is just "b = r".
        origin = np.average(F, axis=0, weights=pair.sample_weight * (y.all() or y == 0))
        F = F - origin

        def solve(C: float) -> tuple[_Stage, bool, bool]:
            stage = self._last_stage(F, pair, C)
            margins = y * (F @ stage.solution.w + stage.solution.b)
            return stage, margins[y != 0].min() < 0.999, stage.solution.converged

        stage = solve(self.C)[0] if np.inf > self.C else without_slack(solve, F.var(axis=0).sum())
        found = stage.solution
        attributes: dict[str, Any] = {"objective_": found.objective, "n_iter_": found.n_iter}
        attributes |= {"balance_": stage.r, "C_unlabeled_": stage.C_unlabeled}
        f = expansion(found.w, float(found.b - found.w @ origin))
        return Fit(f, attributes, "" if found.converged else STOPPED_SHORT)

    def _last_stage(self, F: Matrix, pair: TrainingSet, C: float) -> _Stage:
        """Return the last stage that `balance` allows."""
        free_stages, held = self._stages(F, pair, C, None), None
        free = supervised = next(free_stages)
        if (r := self._balance_target(pair, supervised.shares)) is not None:
            *_, held = self._stages(F, pair, C, r)
            # With a rare class r is near ±1, and a constant f meets the constraint most cheaply.
            if self._share_is_given or held.shares.all():
                return held
        for stage in free_stages:
            if self.balance == "auto" and (stage.shares < supervised.shares / 10).any():
                break
            free = stage
        return free if held is None or free.shares.all() else held

    def _balance_target(self, pair: TrainingSet, guessed_shares: Vector) -> float | None:
        """Return r, the mean that f must have over the unlabelled rows, if there is one."""
        pool, counts = pair.y == 0, pair.sample_weight
        if not pool.any() or not self.balance:
            return None
        if isinstance(self.balance, Mapping):
            negative, positive = (self.balance[label] for label in pair.classes.tolist())
            return (positive - negative) / (positive + negative)
        if self._share_is_given:
            return 2 * cast(float, self.balance) - 1
        # A few unlabelled rows cannot outweigh the labels, and their shares are mostly chance.
        if counts[pool].sum() < counts[~pool].sum():
            return None
        r, guessed = float(counts @ pair.y / counts[~pool].sum()), float(guessed_shares @ [-1, 1])
        if self.balance == "auto":
            return r if abs(guessed - r) / 2 <= SHARE_TOLERANCE else None
        # A pair's pool was picked by guesses, and may hold next to nothing of one class.
        return guessed if pair.is_one_of_many and abs(guessed - r) / 2 > PAIR_SHARE_TOLERANCE else r

    def _stages(self, F: Matrix, pair: TrainingSet, C: float, r: float | None) -> Iterator[_Stage]:
        """Yield the minimum for each C* from 0 up, starting from where the last one ended."""
        pool, schedule = pair.y == 0, [0.0]
        if self.C_unlabeled and pool.any():
            schedule += list(self.C_unlabeled * 10.0 ** np.arange(1 - self.n_stages, 1))
        found = SmoothSolution(np.zeros(F.shape[1]), r or 0.0, np.inf, 0, False)
        stopping: dict[str, Any] = {"tol": self.tol, "max_iter": self.max_iter}
        for C_unlabeled in schedule:
            costs = np.where(pool, C_unlabeled, float(C)) * pair.row_weight
            loss = partial(self._loss, y=pair.y, costs=costs)
            end = minimise_smooth(F, loss, costs, found.w, found.b, fit_bias=r is None, **stopping)
            found = replace(end, n_iter=found.n_iter + end.n_iter)
            counts = np.bincount(F @ found.w + found.b > 0, pair.sample_weight * pool, minlength=2)
            yield _Stage(found, float(C_unlabeled), r, counts / (counts.sum() or 1))

    def _loss(self, f: Vector, y: Vector, costs: Vector) -> tuple[float, Vector]:
        """Return ½ΣCᵢξᵢ², and its derivative Cᵢξᵢ·dξᵢ/df at each row."""
        if self.surrogate == "spline":
            s, slope = spline(f, self.k), spline_slope(f, self.k)
        else:
            s, slope = gaussian(f), gaussian_slope(f)
        xi = np.where(y == 0, s, np.maximum(1 - y * f, 0))
        return 0.5 * float(costs @ xi**2), costs * xi * np.where(y == 0, slope, -y)
