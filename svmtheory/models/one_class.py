"""The one-class SVM and support vector data description."""

from typing import Any

from svmtheory.arrays import Vector
from svmtheory.models.base import KernelLike
from svmtheory.models.detector import Detector
from svmtheory.models.one_class_shapes import BALL, HYPERPLANE, Region, best_levels
from svmtheory.solvers.dual import MAX_ITER
from svmtheory.solvers.gram import Gram


class _HingeDetector(Detector):
    """The fit of either shape with the hinge loss: one quadratic programme."""

    _takes_no_limit = True

    def __init__(
        self,
        *,
        nu: float = 0.1,
        kernel: KernelLike = "rbf",
        gamma: float | str = "adaptive",
        degree: int = 3,
        coef0: float = 0.0,
        tol: float = 1e-3,
        max_iter: int = MAX_ITER,
    ) -> None:
        self.nu = nu
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.tol = tol
        self.max_iter = max_iter

    def _find_region(
        self, gram: Gram, caps: Vector, allowance: float
    ) -> tuple[Region, float, dict[str, Any], str]:
        # scikit-learn's tol applies to scores that are νn times ours.
        tol = self.tol / max(self.nu * len(gram), 1)
        region = self._shape.fit(gram, caps, tol=tol, max_iter=self._max_steps)
        level = sum(best_levels(region.scores, caps)) / 2 if self.nu < 1 else region.level
        # Free support vectors are on the boundary, though the solver leaves them either side of it.
        free = (region.beta > 0) & (region.beta < 0.999 * caps)
        level = region.scores[free].min(initial=level) - allowance
        attributes = {"objective_": region.objective(caps), "n_iter_": region.solution.n_iter}
        return region, level, attributes, ""


class OneClassSVM(_HingeDetector):
    """One-class SVM: minimise ½‖w‖² − ρ + (1/νn) Σ max(0, ρ − ⟨w, φ(xᵢ)⟩).

    It separates the points from the origin of feature space (Schölkopf et al., 2001). Points
    that surround the origin, as centred data do under the linear kernel, give w = 0: the model
    then warns, keeps no support vectors and flags nothing. Use `SVDD` there.

    Parameters
    ----------
    nu : float, default=0.1
        In (0, 1]. At most this share of the training rows falls outside, and at least this
        share are support vectors.
    gamma : {"adaptive", "variance", "scale", "auto"} or float, default="adaptive"
        For the RBF kernel, "adaptive" is the largest γ at which at most 1.7ν of the rows are
        support vectors: up to "variance", or 2 to 4 times that if the data have gaps. That share
        bounds the false alarms on new rows; a narrower kernel makes nearly every row a support
        vector, outliers too. Where no γ gives so few, the boundary is moved out to keep that bound.
        The search takes about five extra fits. The other rules are as in `SVC`.
    kernel, degree, coef0, tol, max_iter
        As in `SVC`.

    Attributes
    ----------
    support_, support_vectors_, n_support_, duality_gap_, n_iter_, fit_status_, shape_fit_, kernel_
        As in `SVC`.
    dual_coef_ : ndarray of shape (1, n_SV)
        The multipliers times νn, as in scikit-learn: they lie in (0, 1] and sum to νn.
    coef_ : ndarray of shape (1, n_features)
        νn·w, for the linear kernel only.
    offset_ : float
        νn·ρ. If no support vector is free, the middle of the interval of optimal values.
    intercept_ : ndarray of shape (1,)
        −`offset_`.
    objective_ : float
        The primal objective.

    Examples
    --------
    >>> from svmtheory import OneClassSVM
    >>> model = OneClassSVM(nu=0.1, gamma=0.1).fit([[0], [1], [2], [3]])
    >>> model.predict([[1.5], [3], [9]])
    array([ 1,  1, -1])
    """

    _shape = HYPERPLANE


class SVDD(_HingeDetector):
    """Support vector data description: minimise R² + (1/νn) Σ max(0, ‖φ(xᵢ) − a‖² − R²).

    It draws a small ball around most of the points (Tax and Duin, 2004), and its decision
    function is R² − ‖φ(x) − a‖². With the RBF kernel it has the boundary of `OneClassSVM`.

    Parameters
    ----------
    nu : float, default=0.1
        In (0, 1]. At most this share of the training rows falls outside, and at least this
        share are support vectors. At 1 the ball shrinks to the mean.
    gamma
        As in `OneClassSVM`.
    kernel, degree, coef0, tol, max_iter
        As in `SVC`, but without "precomputed": the distance to a new point needs its k(x, x).

    Attributes
    ----------
    support_, support_vectors_, n_support_, duality_gap_, n_iter_, fit_status_, shape_fit_, kernel_
        As in `SVC`.
    dual_coef_ : ndarray of shape (1, n_SV)
        The multipliers, which sum to 1: the centre is a = Σαᵢφ(xᵢ).
    coef_ : ndarray of shape (1, n_features)
        The centre a, for the linear kernel only.
    radius_ : float
        R. If no support vector is free, R² is the middle of the interval of optimal values.
    offset_ : float
        −R².
    intercept_ : ndarray of shape (1,)
        R² − ‖a‖².
    objective_ : float
        The primal objective.

    Examples
    --------
    >>> from svmtheory import SVDD
    >>> model = SVDD(kernel="linear").fit([[0], [1], [10]])
    >>> model.coef_.round(3), round(model.radius_, 3), model.predict([[10], [11]])
    (array([[5.]]), 5.0, array([ 1, -1]))
    """

    _shape = BALL
    _takes_gram = False  # A new point's k(x, x) is not among its values against the training set.
