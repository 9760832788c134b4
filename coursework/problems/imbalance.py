"""Pencil problems for Chapter 6: ROC curves, class costs, conformal kernels and fair tests."""

from fractions import Fraction
from random import Random

from coursework.exam.problem import Part, Problem, Setter, Step
from coursework.exam.tex import decimal, linear, num, rows, signed, sqrt, vec


def operating_points(rng: Random) -> Problem:
    r, rarity = rng.randint(2, 4), rng.choice([12, 18, 30, 60])
    while True:
        y = rng.sample([1] * 4 + [-1] * 6, 10)
        called = rng.randint(3, 5)
        # Entry k is for the threshold that calls the k highest scores positive.
        hits, alarms = ([y[:k].count(label) for k in range(11)] for label in (1, -1))
        costs = [r * (4 - hit) + alarm for hit, alarm in zip(hits, alarms, strict=True)]
        best = costs.index(min(costs))
        beaten = [6 - alarms[k] for k in range(10) if y[k] > 0]
        clear = costs.count(costs[best]) == 1 and best not in (0, called, 10)
        if clear and sum(beaten) >= 15 and alarms[called] and hits[called] >= 2:
            break
    tenths = rng.sample(range(1, 13), called) + rng.sample(range(-15, 0), 10 - called)
    f = [Fraction(score, 10) for score in sorted(tenths, reverse=True)]
    tp, fp = hits[called], alarms[called]
    recall, false_rate = Fraction(tp, 4), Fraction(fp, 6)
    precision, balanced = Fraction(tp, called), (recall + 1 - false_rate) / 2
    auc, rare_precision = Fraction(sum(beaten), 24), recall / (recall + rarity * false_rate)
    corners = [(Fraction(alarms[k], 6), Fraction(hits[k], 4))
               for k in range(1, 11) if y[k - 1] > 0 and y[k : k + 1] != [1]]  # fmt: skip
    statement = (
        "An SVM gives ten held-out points these scores. With the threshold $t$, it predicts $+1$ "
        f"where $f(x) > t$.\n{rows({'f(x)': map(decimal, f), 'y': map(signed, y)})}"
    )
    parts = [
        Part("For $t = 0$, give the confusion matrix, the precision and the balanced accuracy.", [
            Step(1, f"Of the positives, it finds {tp} and misses {4 - tp}. Of the negatives, it "
                    f"calls {fp} positive and {6 - fp} negative."),
            Step(1, f"The precision is ${num(precision)}$. The recalls are ${num(recall)}$ and "
                    f"${num(1 - false_rate)}$, so the balanced accuracy is ${num(balanced)}$."),
        ]),
        Part("Sketch the ROC curve, and find the area under it.", [
            Step(2, r"From $(0, 0)$, go up $\tfrac14$ for each positive and across $\tfrac16$ for "
                    "each negative, in order of score. The rises end at "
                    + ", ".join(f"${vec(corner)}$" for corner in corners) + "."),
            Step(1, f"The positives outscore ${' + '.join(map(str, beaten))}$ negatives, of 24 "
                    f"pairs. The AUC is ${num(auc)}$."),
        ]),
        Part(f"A false negative costs {r} and a false positive costs 1. Which thresholds have the "
             "least total cost on these points? Why is that cost an optimistic estimate?", [
            Step(1, r"Calling the highest $0, 1, \dots, 10$ scores positive costs "
                    f"${vec(costs)}$. (It is enough to try the origin and the end of each rise.)"),
            Step(1, rf"The least is {costs[best]}, for ${decimal(f[best])} \le t < "
                    f"{decimal(f[best - 1])}$."),
            Step(1, "The threshold was chosen on these same points, so it has fitted their luck."),
        ]),
        Part(f"In use there are {rarity} negatives for each positive, and each class's scores are "
             "distributed as above. What are the precision at $t = 0$ and the AUC now?", [
            Step(1, f"Per 4 positives there are {4 * rarity} negatives, so we expect {tp} true "
                    f"positives and {4 * rarity * false_rate} false ones. The precision is "
                    f"${num(rare_precision)}$."),
            Step(1, "The AUC is unchanged, since both axes of the curve are rates within a class."),
        ]),
    ]  # fmt: skip
    return Problem(
        "Ten scores and a threshold", statement, parts, 18,
        given={"f": f, "y": y, "r": r, "rarity": rarity},
        answers={"confusion": [[6 - fp, fp], [4 - tp, tp]], "precision": precision,
                 "balanced": balanced, "corners": corners, "auc": auc, "costs": costs,
                 "thresholds": (f[best], f[best - 1]), "rare_precision": rare_precision},
    )  # fmt: skip


def class_costs(rng: Random) -> Problem:
    while True:
        p, q, r = (
            [rng.randint(1, 2), rng.randint(2, 4)],
            rng.sample(range(3, 16), 2),
            rng.randint(2, 5),
        )
        room = [q[0] - r * p[0], r * p[1] - q[1]]
        if min(room) > 0 and room[0] != room[1] and q[1] > p[1]:
            break
    low, high, least_C = Fraction(q[1], p[1]), Fraction(q[0], p[0]), Fraction(1, 2 * min(room))
    table = rows({"x": ["-1", "+1"], r"\text{positive points}": p, r"\text{negative points}": q})
    statement = (
        f"A training set on the line has points at only two places.\n{table}\n"
        "A false negative costs $r$ and a false positive costs 1. The SVM with class costs fits "
        r"$f(x) = wx + b$ by minimising $\tfrac12 w^2 + rC \sum_{y_i = +1} \xi_i + C \sum_{y_i = "
        r"-1} \xi_i$, where $\xi_i = (1 - y_i f(x_i))_+$."
    )
    parts = [
        Part("For which $r$ is it strictly cheapest, on these points, to predict $+1$ at $x = 1$ "
             "and $-1$ at $x = -1$?", [
            Step(1, f"At $x = 1$, predicting $+1$ costs {q[1]} and predicting $-1$ costs "
                    f"${linear((p[1], 'r'))}$. So we need $r > {num(low)}$."),
            Step(1, f"At $x = -1$ the costs are {q[0]} and ${linear((p[0], 'r'))}$. Together, "
                    f"${num(low)} < r < {num(high)}$."),
        ]),
        Part("Take $r = 1$. Prove that the SVM is $f(x) = -1$ for every $C > 0$. Can moving its "
             "threshold give the predictions of the first part?", [
            Step(1, "At a place with $p$ positives and $q > p$ negatives, the slacks add up to "
                    "$p(1 - f)_+ + q(1 + f)_+$. This has slope $-p$ below $f = -1$ and at least "
                    "$q - p > 0$ above it, so it is least at $f = -1$ alone."),
            Step(1, "So $w = 0$, $b = -1$ minimises the loss at both places, and the regulariser "
                    "too."),
            Step(1, "No. Every point has the same score, so any threshold treats them all alike."),
        ]),
        Part(f"Take $r = {r}$. Use the KKT conditions to find every $C$ for which $f(x) = x$ is "
             "optimal.", [
            Step(1, f"A misclassified point has its multiplier at its upper bound: $C$ for a "
                    f"negative and ${r}C$ for a positive. The others have $z = 1$, so theirs may "
                    "be anywhere from 0 to that bound."),
            Step(1, r"Let $S_\pm$ be the sum of $\alpha_i y_i$ at $x = \pm 1$. We need $S_+ + S_- "
                    r"= 0$ and $w = S_+ - S_- = 1$, so $S_+ = \tfrac12$ and $S_- = -\tfrac12$."),
            Step(1, rf"The bounds allow ${-q[1]}C \le S_+ \le {linear((room[1], 'C'))}$ and "
                    rf"${linear((-room[0], 'C'))} \le S_- \le {r * p[0]}C$."),
            Step(1, rf"Both hold exactly when $C \ge {num(least_C)}$."),
        ]),
        Part(f"How could you get the SVM for $r = {r}$ from software that has no class costs? What "
             "must you take care of when cross-validating it?", [
            Step(1, f"Use {r} copies of each positive point, which gives the same objective."),
            Step(1, "Copy inside each training fold. Otherwise a held-out point can have a copy "
                    "among the training points."),
        ]),
    ]  # fmt: skip
    return Problem(
        "Class costs", statement, parts, 22,
        given={"positives": p, "negatives": q, "r": r},
        answers={"low": low, "high": high, "least_C": least_C},
    )  # fmt: skip


def conformal_metric(rng: Random) -> Problem:
    a, sigma = rng.randint(1, 6), rng.choice([Fraction(1, 2), Fraction(1), Fraction(2)])
    u = rng.choice([(1, 0), (0, 1), (1, 1), (1, -1), (-1, 1), (2, 0), (0, 2)])
    length2 = u[0] ** 2 + u[1] ** 2
    c = a + length2
    across = (c / sigma) ** 2
    along, unevenness = across + 4 * length2, 1 + sigma**2 / a
    statement = (
        r"Let $k(x, x') = e^{-\|x - x'\|^2/2\sigma^2}$, and let $\tilde k(x, x') = c(x)\, c(x')\, "
        r"k(x, x')$ for a smooth, positive factor $c$. Its metric tensor has the entries "
        r"$\tilde g_{ij} = \partial^2 \tilde k / \partial x_i \partial x'_j$ at $x' = x$."
    )
    parts = [
        Part(r"Show that $\tilde k$ is a kernel. What does $c$ do to the lengths of the feature "
             "vectors, and to the angles between them?", [
            Step(1, r"If $\phi$ is a feature map of $k$, then $c(x)\,\phi(x)$ is one "
                    r"of $\tilde k$."),
            Step(1, "Each length goes from 1 to $c(x)$. As $c > 0$, no angle changes."),
        ]),
        Part(r"In one dimension, prove that $\tilde g = (c/\sigma)^2 + "
             r"(\mathrm{d}c/\mathrm{d}x)^2$.", [
            Step(1, r"Write $\partial$ and $\partial'$ for the derivatives in $x$ and $x'$. At "
                    r"$x' = x$, $k = 1$, $\partial k = \partial' k = 0$ and $\partial \partial' k "
                    r"= 1/\sigma^2$."),
            Step(1, r"The product rule gives four terms, of which two contain $\partial k$ or "
                    r"$\partial' k$ and vanish."),
            Step(1, r"The others are $c(x)\, c(x')\, \partial \partial' k$ and $\partial c(x)\, "
                    r"\partial' c(x')\, k$. Put $x' = x$."),
        ]),
        Part(r"In the plane, $\tilde g = (c/\sigma)^2 I + \nabla c\, \nabla c^\top$. Take "
             rf"$\sigma = {num(sigma)}$ and $c(x) = {a} + \|x\|^2$. At $u = {vec(u)}$, find the "
             r"eigenvalues of $\tilde g$, their directions, and the factor by which a small area "
             "is magnified.", [
            Step(1, rf"Here $c = {c}$ and $\nabla c = {vec(2 * each for each in u)}$."),
            Step(1, f"The eigenvalue is ${num(across)}$ at right angles to $u$, and "
                    f"${num(across)} + {4 * length2} = {num(along)}$ along it."),
            Step(1, rf"The magnification is $\sqrt{{\det \tilde g}} = "
                    rf"\sqrt{{{num(across)} \times {num(along)}}} = {sqrt(across * along)}$. "
                    "Accept any equal form."),
        ]),
        Part("With the same $c$, where is the stretching equal in all directions? Where is the "
             "ratio of the two eigenvalues greatest, and what is it there?", [
            Step(1, rf"With $s = \|x\|^2$, the ratio is $1 + 4\sigma^2 s/({a} + s)^2$. It is 1 "
                    r"only at the origin, where $\nabla c = 0$."),
            Step(1, rf"Its derivative has the sign of ${a} - s$, so it is greatest on the circle "
                    rf"$\|x\|^2 = {a}$, where it is ${num(unevenness)}$."),
        ]),
    ]  # fmt: skip
    return Problem(
        "The metric of a conformal kernel", statement, parts, 20,
        given={"a": a, "sigma": sigma, "u": u},
        answers={"across": across, "along": along, "circle": a, "unevenness": unevenness},
    )  # fmt: skip


def fair_comparison(rng: Random) -> Problem:
    one_in, low, high = rng.choice([(2, 1, 3), (2, 2, 4), (5, 1, 4), (3, 1, 5), (4, 1, 3)])
    mean = (high**2 + (one_in - 1) * low**2) // one_in
    C, explained = rng.choice([1, 2]), rng.random() < 0.5
    costs, least = [C * mean**power for power in range(3)], rng.randint(12, 25)
    plain = [least + rng.randint(5, 9), least, least + rng.randint(2, 4)]
    score = least if explained else least - rng.randint(4, 6)
    inverse = rng.choice([2, 4, 5, 10])
    second_C = rng.choice([k * inverse**2 // 20 for k in (4, 5, 10, 15, 25, 30, 32, 35)
                           if k * inverse**2 % 20 == 0])  # fmt: skip
    f = Fraction(second_C, inverse**2) - 1
    table = rows({"C": costs, r"\text{balanced error, in per cent}": plain})
    statement = (
        r"A conformal SVM replaces the Gaussian kernel $k$ by $c(x)\, c(x')\, k(x, x')$. A paper's "
        f"factor $c$ is {high} on one training point in {one_in}, and {low} on the rest. With "
        f"$C = {C}$ its cross-validated balanced error, the mean of the two classes' error rates, "
        f"is {score}%. The paper compares this with the plain SVM's {plain[0]}% at the same $C$. "
        "You run the plain SVM on the same folds, where differences of up to one percentage point "
        f"are noise.\n{table}"
    )
    verdict = (
        f"The plain SVM has {least}% there, so the whole gain can be put down to the larger cost."
        if explained else
        f"The plain SVM has {least}% there. So the larger cost explains {plain[0] - least} "
        f"percentage points of the gain, and the other {least - score} may be due to the factor."
    )  # fmt: skip
    parts = [
        Part(r"The SVM minimises $\tfrac12 \|w\|^2 + C \sum_i \xi_i$. Prove that a constant factor "
             "$c = s$ gives the plain SVM with cost $s^2 C$.", [
            Step(1, r"The features are $s\phi(x)$. With $w' = sw$, $f(x) = \langle w', \phi(x) "
                    r"\rangle + b$, so $(w', b)$ has the same slacks in the plain SVM."),
            Step(1, r"The objective is $s^{-2} \big[\tfrac12 \|w'\|^2 + s^2 C \sum_i \xi_i\big]$, "
                    "and a positive multiple has the same minimisers."),
        ]),
        Part("Find the paper's effective cost, which is $C$ times the mean of $c^2$ over the "
             "training points. How much of its gain can be credited to the shape of the factor, "
             "and why?", [
            Step(1, rf"The mean of $c^2$ is $({high**2} + {one_in - 1} \times {low**2})/{one_in} = "
                    f"{mean}$, so the effective cost is {C * mean}."),
            Step(2, verdict),
        ]),
        Part(f"In another fit, with $C = {second_C}$, a positive training point has "
             f"$c = {num(Fraction(1, inverse))}$ and is so isolated that its kernel values with "
             "the other points are zero. Those points hold the bias at $-1$, whatever $C$ is. Find "
             "$f$ at this point. Is it classified correctly, and from what $C$ on would it reach "
             "its margin hyperplane?", [
            Step(1, rf"There $f = \alpha c^2 - 1$, and $f = 1$ needs $\alpha = {2 * inverse**2}$. "
                    rf"So it reaches the margin hyperplane for $C \ge {2 * inverse**2}$."),
            Step(1, rf"Here the box stops it at $\alpha = C$, so $f = {num(f)}$. It is "
                    f"{'classified correctly' if f > 0 else 'misclassified'}."),
        ]),
        Part("Describe a fair test of whether the conformal SVM is the better method.", [
            Step(1, "Tune each method's own $C$, width and threshold for the same measure, inside "
                    "the training folds. Build the factor inside them too."),
            Step(1, "Score both on the same held-out data, which played no part in those choices, "
                    "and give an interval for the paired difference."),
        ]),
    ]  # fmt: skip
    return Problem(
        "Reviewing a comparison", statement, parts, 18,
        given={"factor": [high] + [low] * (one_in - 1), "C": C, "score": score,
               "plain": dict(zip(costs, plain, strict=True)), "c": Fraction(1, inverse),
               "second_C": second_C},
        answers={"effective": C * mean, "explained": explained, "f": f, "enough": 2 * inverse**2},
    )  # fmt: skip


PROBLEMS: list[Setter] = [operating_points, class_costs, conformal_metric, fair_comparison]
