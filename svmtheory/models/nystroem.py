"""A kernel SVM for millions of rows, whose function is an expansion over a few centres."""

import copy
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.metrics import accuracy_score
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from svmtheory.arrays import Indices, Labels, Matrix, Vector
from svmtheory.kernels import Kernel
from svmtheory.models.base import KernelLike
from svmtheory.models.classifier import KernelClassifier
from svmtheory.models.fitting import Fit, TrainingSet, joint_report
from svmtheory.models.progress import PassLog
from svmtheory.models.sampling import census, draw_centres, draw_sample
from svmtheory.solvers.block_newton import Progress, solve_blocks
from svmtheory.solvers.blocks import Block, Rows, is_dask, slices, whole_rows
from svmtheory.solvers.expansion import Expansion
from svmtheory.solvers.hard_margin import squared_spread, without_slack
from svmtheory.solvers.nystroem import NystroemFeatures
from svmtheory.validation import (
    read_targets,
    require_count,
    require_size,
    row_weights,
)

MAX_CENTRES = 5_000
#: The sample has so many rows for each centre, or `SAMPLE_ROWS` if that is more.
ROWS_PER_CENTRE, SAMPLE_ROWS = 20, 10_000
UNSCALED = (
    "lost the features of small spread to rounding, beside those of large spread. Scale the "
    "features (StandardScaler), or use LinearSVC."
)


class NystroemSVC(KernelClassifier):
    """SVM on m centres: minimise ½‖f‖² + C Σ (1 − yᵢf(xᵢ))₊² over f = Σβⱼk(zⱼ, ·) + b.

    The centres zⱼ are training rows drawn at random, and ‖f‖² = βᵀk(Z, Z)β. This is a linear SVM
    with the squared hinge on Nyström's features, but the n × m features are never held: each
    Newton step is a sum over blocks of rows. The time is linear in n. With over two classes, each
    is fitted against the rest.

    X may be a memory-mapped or single-precision array, which is converted a block at a time. It
    may also be a Dask array, as may y and `sample_weight`. The sums then run where the chunks
    are, and `predict` and `decision_function` return Dask arrays. Each pass computes X again, so
    call ``X.persist()`` first if it fits in the cluster's memory.

    Parameters
    ----------
    n_components : int, default=500
        The number of centres, up to 5,000. They are distinct, and each class has some. Any that
        the others span, to within rounding, is left out.
    C, kernel, gamma, degree, coef0, class_weight
        As in `SVC`, without "precomputed". A rule for `gamma` is applied to a sample of about
        max(10,000, 20m) rows. The sample also gives the centres, and Newton's starting point.
    tol : float, default=1e-3
        The relative duality gap at which to stop.
    max_iter : int, default=1000
        The most Newton steps for each class.
    random_state : int, RandomState or None, default=0
        Draws the sample and the centres, which do not depend on how X is chunked.
    verbose : bool, default=False
        Whether to write the objective and the gap to standard error after each pass over the
        rows and, unless X is a Dask array, the share of a pass that is done every few seconds.

    Attributes
    ----------
    classes_, kernel_
        As in `SVC`. A linear kernel is measured from a point among the centres.
    components_ : ndarray or sparse matrix of shape (n_centres, n_features)
        The centres.
    component_indices_ : ndarray of shape (n_centres,)
        Their row numbers in X.
    dual_coef_ : ndarray of shape (1, n_centres) or (n_classes, n_centres)
        The coefficients β.
    intercept_ : ndarray of shape (1,) or (n_classes,)
    objective_, duality_gap_, n_iter_
        The sum of the classes' objectives, their largest gap, and the most Newton steps that one
        took on all the rows. The gap is for these centres: more of them can lower the objective.

    Examples
    --------
    >>> from svmtheory import NystroemSVC
    >>> from svmtheory.datasets import moons
    >>> model = NystroemSVC(n_components=20).fit(*moons(10_000))
    >>> model.components_.shape, round(model.score(*moons(seed=1)), 2)
    ((20, 2), 1.0)
    """

    _takes_gram = False

    def __init__(
        self,
        *,
        n_components: int = 500,
        C: float = 1.0,
        kernel: KernelLike = "rbf",
        gamma: float | str = "variance",
        degree: int = 3,
        coef0: float = 0.0,
        class_weight: dict[Any, float] | str | None = None,
        tol: float = 1e-3,
        max_iter: int = 1000,
        random_state: int | np.random.RandomState | None = 0,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_count(n_components=self.n_components)
        if not isinstance(self.verbose, bool | np.bool_):
            require_count(0, verbose=self.verbose)

    def _fit(self, X: Any, y: ArrayLike | None, sample_weight: ArrayLike | None) -> Self:
        self._check_parameters()
        self._forget()
        rng = check_random_state(self.random_state)
        rows, columns = self._read_rows(X, y, sample_weight)
        n_rows = columns["shape_fit_"][0]
        log = PassLog(type(self).__name__, n_rows, self.verbose)
        require_size(
            min(self.n_components, n_rows),
            MAX_CENTRES,
            method="NystroemSVC, with a row for each centre,",
            instead="lower n_components",
            matrices=8,
        )
        classes = census(rows)
        # Refuse bad labels now: a sample with every value of a continuous y would be all the rows.
        # Each is given twice, since scikit-learn warns of labels that are mostly unique.
        counted = row_weights(classes.weight, len(classes)) > 0
        self._encode(classes.index.to_numpy().repeat(2), counted.repeat(2))

        size = max(ROWS_PER_CENTRE * self.n_components, SAMPLE_ROWS)
        sample, numbers = draw_sample(rows, classes, size, rng.randint(2**31 - 1))
        data, facts = self._start(sample.X, sample.y, sample.weight)
        features, doubt = self._features(data, numbers, rng)
        rows = rows.then(partial(_numbered, facts["classes_"], facts["class_weight_"]))
        rows = rows if is_dask(X) else rows.then(log.visit)  # A worker's lines would be lost.
        fits = self._minimise(rows, features, data, len(numbers) / classes.counted.sum(), log)
        theta = fits[0].theta if len(fits) == 1 else np.column_stack([fit.theta for fit in fits])
        fit = Fit(features.expansion(theta), joint_report(fits), doubt)
        return self._finish(fit, data, facts | columns)

    def _minimise(
        self,
        rows: Rows,
        features: NystroemFeatures,
        sample: TrainingSet,
        share: float,
        log: PassLog,
    ) -> list[Progress]:
        """Fit each class against the rest: on the sample, if its `share` is small, then on all."""
        starts = {c: np.zeros(len(features)) for c in sample.against_the_rest}
        solve = partial(solve_blocks, features=features, tol=self.tol, max_iter=self.max_iter)

        def report(fits: list[Progress]) -> None:
            log.end_pass(*itemgetter("objective_", "duality_gap_")(joint_report(fits)))

        def solve_at(C: float) -> tuple[list[Progress], bool, bool]:
            if share < 0.5:
                # At the full cost of the rows that it stands for, a sample would be overfitted.
                few = Rows([Block(sample.gram.points, sample.y, sample.row_weight)])
                starts.update(_thetas(solve(few, C=C * share**0.5, starts=starts, tol=0.1)))
            fits = solve(rows, C=C, starts=starts, report=report)
            starts.update(_thetas(fits))
            has_slack = any(fit.slack > self.tol for fit in fits.values())
            is_trusted = all(fit.certificate.gap <= self.tol for fit in fits.values())
            return list(fits.values()), has_slack, is_trusted

        if np.isinf(self.C):
            return without_slack(solve_at, squared_spread(sample.gram))
        return solve_at(self.C)[0]

    def _read_rows(self, X: Any, y: Any, weight: Any) -> tuple[Rows, dict[str, Any]]:
        """Return the rows, which are checked as they are visited, and the attributes of X."""
        reader, kernel = copy.copy(self), self._given_kernel(X)
        if is_dask(X):
            X = whole_rows(X)
            y = y if is_dask(y) else self._read_targets(y, len(X))
            weight = weight if weight is None or is_dask(weight) else row_weights(weight, len(X))
            rows = Rows.of_dask(X, y, weight)
        else:
            X = X if _is_matrix(X) else reader._read_points(X, kernel, reset=True)
            n = X.shape[0]
            rows = Rows([Block(X, self._read_targets(y, n), row_weights(weight, n))])
        names = {name: value for name, value in vars(reader).items() if name.endswith("_in_")}
        checked = rows.then(partial(_checked, copy.copy(self), kernel))
        return checked, names | {"shape_fit_": X.shape}

    def _features(
        self, sample: TrainingSet, numbers: Indices, rng: np.random.RandomState
    ) -> tuple[NystroemFeatures, str]:
        """Draw the centres. Return their features, and any reason to doubt them."""
        counted, kernel = np.flatnonzero(sample.row_weight), sample.gram.kernel
        assert kernel is not None
        points, y = sample.gram.points, sample.y
        drawn = counted[draw_centres(points[counted], y[counted], self.n_components, rng)]
        features = NystroemFeatures.spanning(kernel, points[drawn], numbers[drawn])
        # A weight of 1/σ, on a direction of spread σ, costs 1/2σ² and can save at most ΣCᵢ.
        is_missed = features.unseen_spread(points[drawn]) > 0.5 / sample.costs(self.C).sum()
        return features, UNSCALED if is_missed else ""

    def _name_parts(self, function: Expansion) -> dict[str, Any]:
        names = {"support_": "component_indices_", "support_vectors_": "components_"}
        return {names.get(name, name): part for name, part in function.attributes().items()}

    def decision_function(self, X: ArrayLike) -> Matrix:
        """Return f(x), as a Dask array if X is one.

        With two classes it has shape (n_samples,) and is positive for ``classes_[1]``. With more
        it has shape (n_samples, n_classes), and the largest wins.
        """
        return self._by_blocks(KernelClassifier.decision_function, X)

    def predict(self, X: ArrayLike) -> Labels:
        """Return the class of each row of X, with shape (n_samples,), as a Dask array if X is."""
        return self._by_blocks(KernelClassifier.predict, X)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy. Of Dask arrays, only the labels and the weights are gathered."""
        truth, predicted, weight = (
            np.asarray(column) if is_dask(column) else column
            for column in (y, self.predict(X), sample_weight)
        )
        return accuracy_score(truth, predicted, sample_weight=weight)

    def _by_blocks(self, method: Callable[[Any, Any], np.ndarray], X: Any) -> Any:
        check_is_fitted(self)
        if is_dask(X):
            X = whole_rows(X)
            like = method(self, np.zeros((1, X.shape[1])))
            # The result is computed later, and by then this model may have been fitted again.
            of_chunk = partial(copy.copy(self)._by_blocks, method)
            shape = {"drop_axis": 1} if like.ndim == 1 else {"chunks": (X.chunks[0], like.shape[1])}
            return X.map_blocks(of_chunk, meta=like[:0], **shape)
        if _is_matrix(X):
            return np.concatenate([method(self, X[rows]) for rows in slices(X)])
        return method(self, X)


def _is_matrix(X: Any) -> bool:
    """Whether X can be cut into blocks as it is, before any check or conversion."""
    return isinstance(X, np.ndarray) and X.ndim == 2 and X.size > 0 and X.dtype.kind in "biuf"


def _checked(reader: NystroemSVC, kernel: Kernel | None, block: Block) -> Block:
    X = copy.copy(reader)._read_points(block.X, kernel, reset=True)
    n = X.shape[0]
    weight = row_weights(block.weight, n) if block.weight.any() else np.zeros(n)
    y = read_targets(block.y)
    y = y.astype(np.float32) if y.dtype == np.float16 else y  # pandas has no such index.
    return Block(X, y, weight, block.start)


def _numbered(classes: Labels, class_weight: Vector, block: Block) -> Block:
    """Replace labels with class numbers, and weigh the classes. Any other label has no weight."""
    numbers = pd.Index(classes).get_indexer(block.y)
    return block._replace(y=numbers, weight=block.weight * np.append(class_weight, 0.0)[numbers])


def _thetas(fits: dict[int, Progress]) -> dict[int, Vector]:
    return {c: fit.theta for c, fit in fits.items()}
