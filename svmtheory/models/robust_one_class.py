"""One-class models with the mixed exponential loss, fitted by half-quadratic reweighting."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from svmtheory.arrays import Vector
from svmtheory.losses.exponential import MixedExponential
from svmtheory.models.base import KernelLike
from svmtheory.models.detector import Detector
from svmtheory.models.one_class_shapes import BALL, HYPERPLANE, ROUNDING, Region, best_levels
from svmtheory.solvers.gram import Gram
from svmtheory.solvers.majorise import Descent, majorise_minimise
from svmtheory.validation import require_choice, require_positive, require_rule_or


class _ReweightedDetector(Detector):
    """The fit of either shape with the mixed exponential loss: a programme for each round."""

    _gamma_rules: ClassVar[tuple[str, ...]] = (*Detector._gamma_rules, "wide")
    _gamma_without_gaps = 1 / 32

    def __init__(
        self,
        *,
        nu: float = 0.1,
        tau: tuple[float, float] = (1, 5),
        mix: float = 0.5,
        slack_scale: float | str = "scale",
        threshold: str = "quantile",
        kernel: KernelLike = "rbf",
        gamma: float | str = "adaptive",
        degree: int = 3,
        coef0: float = 0.0,
        tol: float = 1e-3,
        max_iter: int = 200,
    ) -> None:
        self.nu = nu
        self.tau = tau
        self.mix = mix
        self.slack_scale = slack_scale
        self.threshold = threshold
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.tol = tol
        self.max_iter = max_iter

    def _check_parameters(self) -> None:
        super()._check_parameters()
        MixedExponential(self.tau, self.mix)
        require_choice(["quantile", "model"], threshold=self.threshold)
        require_rule_or(require_positive, ["scale", "auto"], slack_scale=self.slack_scale)

    def fit(self, X: ArrayLike, y: None = None) -> Self:  # type: ignore[override]
        """Fit to points X, of which some may be outliers; y is ignored."""
        return self._fit(X, None, None)

    def _find_region(
        self, gram: Gram, caps: Vector, allowance: float
    ) -> tuple[Region, float, dict[str, Any], str]:
        plain = self._shape.fit(gram, caps, tol=self._inner_tol)
        # Points that all score the same give slack no unit, and then the plain fit stands.
        descent, u = Descent([plain], [plain.objective(caps)], "converged"), np.ones(len(gram))
        for unit in self._units_of_slack(gram, caps, plain):
            if unit > ROUNDING * abs(plain.penalty):
                loss = MixedExponential(self.tau, self.mix, unit)
                descent = self._descend(gram, caps, plain, loss)
                u = loss.derivative(descent.states[-1].slack)
            if descent.reason != "no minimiser":
                break
        region = descent.states[-1]
        level = region.level
        if self.threshold == "quantile" and self.nu < 1:
            level = sum(best_levels(region.scores, caps)) / 2 - allowance
        attributes = {"weights_": u, "slack_scale_": unit, "n_iter_": len(descent.states)}
        attributes["objective_history_"] = np.array(descent.objectives)
        attributes["objective_"] = descent.objectives[-1]
        return region, level, attributes, self._trouble(descent, u)

    def _descend(
        self, gram: Gram, caps: Vector, plain: Region, loss: MixedExponential
    ) -> Descent[Region]:
        def objective(region: Region) -> float:
            return region.objective(caps, loss)

        def majorise(region: Region) -> Vector:
            # ℓ is concave, so ℓ(ξ) ≤ constant + uξ, where u = ℓ′(the present slack).
            return loss.derivative(region.slack)

        def minimise(u: Vector, last: Region) -> Region | None:
            # The upper bounds uᵢ/(νn) must allow Σβ = 1.
            if u.mean() <= self.nu:
                return None
            return self._shape.fit(gram, u * caps, tol=self._inner_tol, start=last.beta)

        def descend(start: Region, rounds: int) -> Descent[Region]:
            return majorise_minimise(
                start, objective, majorise, minimise, tol=self.tol, max_iter=rounds
            )

        first = descend(plain, self.max_iter)
        rounds_left = self.max_iter - len(first.states)
        if first.reason == "no minimiser" or rounds_left < 1:
            return first
        # A tight cluster of outliers can hold the boundary on itself, and so keep its weight. It
        # moves the mean far less, so try a round with the weights that the mean would give.
        mean = self._shape.fit(gram, self.nu * caps, tol=self._inner_tol)
        mean = replace(mean, level=best_levels(mean.scores, caps)[1])
        jump = minimise(majorise(mean), first.states[-1])
        if jump is None or objective(jump) > first.objectives[-1] - self.tol * loss.scale:
            return first
        second = descend(jump, rounds_left)
        if second.reason == "no minimiser":
            return first
        states, objectives = first.states + second.states, first.objectives + second.objectives
        return Descent(states, objectives, second.reason)

    @property
    def _inner_tol(self) -> float:
        # The weights move like the square root of the objective's error.
        return max(self.tol**2 / 10, 1e-10)

    def _units_of_slack(self, gram: Gram, caps: Vector, plain: Region) -> list[float]:
        """Return the units to try in turn, until one leaves the fit some weight."""
        if not isinstance(self.slack_scale, str):
            return [self.slack_scale]
        ball = BALL.fit(gram, caps, tol=self._inner_tol, start=plain.beta)
        units, squared_radius, diagonal = [], abs(ball.level), gram.diagonal()
        if self.slack_scale == "scale" and np.ptp(diagonal) <= 1e-9 * diagonal[0]:
            # Then ‖a‖² = k(x, x) − Σβᵢ‖φ(xᵢ) − a‖², and a point out of reach has this much slack.
            most_slack = 2 * diagonal[0] + ball.beta @ ball.scores - squared_radius
            # ℓ < s/τ̄, so with a much smaller unit rejecting every row would lower J.
            least = MixedExponential(self.tau, self.mix).mean_rate * self.nu * squared_radius / 2
            doubling = max(most_slack / 2, least) * 2.0 ** np.arange(4)
            units = list(doubling[doubling < squared_radius])
        return [float(self._shape.per_squared_distance * s) for s in [*units, squared_radius]]

    def _trouble(self, descent: Descent[Region], u: Vector) -> str:
        return {
            "no minimiser": f"stopped after {len(descent.states)} solves and kept the last: the "
            f"mean weight fell to {u.mean():.2g}, not above nu={self.nu:g}, so the next region "
            "would be empty. Try a smaller nu or tau, or a larger slack_scale.",
            "max_iter": f"was still reweighting after max_iter={self.max_iter} rounds.",
        }.get(descent.reason, "")


class RobustSVDD(_ReweightedDetector):
    """SVDD with a bounded loss: minimise R² + (1/νn) Σ ℓ(max(0, ‖φ(xᵢ) − a‖² − R²)).

    ℓ is the `MixedExponential` loss (Zheng, Wang and Chen, 2023). The fit starts from `SVDD` and
    solves it again and again with weights uᵢ = ℓ′(ξᵢ), to a local minimum. It then tries the
    weights of a ball around the mean, and goes on from there if that is lower. If the mean weight
    falls to ν, the next ball would be a point: the fit keeps the last one and warns.

    Parameters
    ----------
    nu : float, default=0.1
        In (0, 1]. The share of the training rows to flag. Set it no lower than the share of
        outliers that you expect. On data with a gap or a hole, a tight cluster of over ν/2 of the
        rows can pass for a further mode.
    tau : (float, float), default=(1, 5)
        The loss's two rates. Larger rates forget a distant point sooner.
    mix : float, default=0.5
        The share of the first rate, in [0, 1].
    slack_scale : {"scale", "auto"} or float, default="scale"
        The unit s of slack. "auto" is the plain ball's R². Under a narrow kernel that dwarfs every
        slack, and the weights all stay near 1. So where k(x, x) is constant, "scale" lowers it
        to half the slack of a point far from all the data, but not below τ̄νR²/2. If the fit
        then runs out of weight, it starts again with twice the unit. That floor grows with the
        rates and can undo them, so tune `tau` under "auto".
    threshold : {"quantile", "model"}, default="quantile"
        "quantile" moves the boundary to flag the share `nu` of the training rows. "model" keeps
        the radius that minimises the objective, which flags more.
    gamma : {"adaptive", "wide", "variance", "scale", "auto"} or float, default="adaptive"
        "wide" is 0.03 times "scale". It sets a far cluster apart best, but sees no gap or hole.
        "adaptive" is about that wide unless the data have one, and is then as in `OneClassSVM`.
    kernel, degree, coef0
        As in `SVDD`.
    tol : float, default=1e-3
        The fit stops when no weight moves by more than this in a round.
    max_iter : int, default=200
        The most rounds of reweighting.

    Attributes
    ----------
    weights_ : ndarray of shape (n_samples,)
        uᵢ = ℓ′(ξᵢ), in (0, 1], at the fitted ball, whatever the `threshold`.
    objective_history_ : ndarray of shape (n_iter_,)
        The objective at the plain fit and after each round. It never rises.
    objective_ : float
        Its last value.
    slack_scale_ : float
        The s that was used. If it is 0, the plain fit stands.
    n_iter_ : int
        One for the plain fit, and one for each round.
    radius_, offset_, intercept_
        As in `SVDD`, for the boundary that `threshold` chose.
    support_, support_vectors_, n_support_, dual_coef_, coef_, duality_gap_, kernel_
        As in `SVDD`, for the last round.

    Examples
    --------
    >>> from svmtheory import RobustSVDD
    >>> X = [[x / 10] for x in range(-9, 10)] + [[30]]
    >>> model = RobustSVDD(kernel="linear").fit(X)
    >>> bool(abs(model.coef_[0, 0]) < 0.1), model.weights_[-1].round(2).item()
    (True, 0.0)
    """

    _shape = BALL
    _takes_gram = False


class RobustOneClassSVM(_ReweightedDetector):
    """One-class SVM with a bounded loss: descend on ½‖w‖² − ρ + (1/νn) Σ ℓ((ρ − ⟨w, φ(xᵢ)⟩)₊).

    ℓ is the `MixedExponential` loss (Zheng, Wang and Chen, 2023), and this is its hyperplane form
    (Ma, 2026), rescaled. The objective has no lower bound, so what is sought is the local minimum
    near `OneClassSVM`. If the mean weight falls to ν, the next round would send ρ to infinity: the
    fit keeps the last one and warns. With the RBF kernel it has the boundary of `RobustSVDD`.

    Parameters
    ----------
    slack_scale : {"scale", "auto"} or float, default="scale"
        The unit s of slack. Each rule gives half of what it does in `RobustSVDD`.
        The published model, with its parameter ν′, is ``slack_scale=1/ν′`` and ``nu=ν′/τ̄``, with
        ``threshold="model"``.
    nu, tau, mix, threshold, gamma, tol, max_iter
        As in `RobustSVDD`.
    kernel, degree, coef0
        As in `OneClassSVM`.

    Attributes
    ----------
    weights_, objective_history_, objective_, slack_scale_, n_iter_
        As in `RobustSVDD`.
    offset_, intercept_
        As in `OneClassSVM`, for the boundary that `threshold` chose.
    support_, support_vectors_, n_support_, dual_coef_, coef_, duality_gap_, kernel_
        As in `OneClassSVM`, for the last round.

    Examples
    --------
    >>> from svmtheory import RobustOneClassSVM
    >>> X = [[x / 10] for x in range(-9, 10)] + [[30]]
    >>> RobustOneClassSVM().fit(X).predict([[0], [5], [30]])
    array([ 1, -1, -1])
    """

    _shape = HYPERPLANE
