"""Pencil problems for Chapter 1: risk, uniform bounds, shattering and the margin bound."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from math import ceil
from random import Random

from coursework.exam.problem import Part, Problem, Setter, Step
from coursework.exam.tex import decimal, decimals, factor, linear, rows, signed, vec
from coursework.exam.vectors import dot


def _labels(values: Sequence[int]) -> str:
    return "(" + ", ".join("{+}" if value > 0 else "{-}" for value in values) + ")"


def _tenths(rng: Random, parts: int) -> list[Fraction]:
    """Split 1 into positive multiples of a tenth."""
    cuts = [0, *sorted(rng.sample(range(1, 10), parts - 1)), 10]
    return [Fraction(cuts[i + 1] - cuts[i], 10) for i in range(parts)]


def thresholds(rng: Random) -> Problem:
    rules = [[1 if x >= t else -1 for x in range(1, 5)] for t in range(1, 6)]
    reaches_bayes = rng.random() < 0.4
    while True:
        p = _tenths(rng, 4)
        eta = [Fraction(rng.choice([1, 2, 3, 4, 6, 7, 8, 9]), 10) for _ in p]
        sample = [
            (x, 1 if rng.random() < eta[x - 1] else -1) for x in rng.choices(range(1, 5), p, k=10)
        ]
        bayes = [1 if e > Fraction(1, 2) else -1 for e in eta]
        *risks, bayes_risk = (
            dot(p, (1 - e if f > 0 else e for e, f in zip(eta, rule, strict=True)))
            for rule in [*rules, bayes]
        )
        mistakes = [sum(rule[x - 1] != y for x, y in sample) for rule in rules]
        chosen, best = mistakes.index(min(mistakes)), risks.index(min(risks))
        error = Fraction(mistakes[chosen], 10)
        no_ties = mistakes.count(mistakes[chosen]) == risks.count(risks[best]) == 1
        if no_ties and error < risks[chosen] and (bayes in rules) == reaches_bayes:
            break
    counts = {y: [sample.count((x, y)) for x in range(1, 5)] for y in (1, -1)}

    def risk_sum(rule: list[int]) -> str:
        return " + ".join(
            rf"{decimal(q)} \times {decimal(1 - e if f > 0 else e)}"
            for q, e, f in zip(p, eta, rule, strict=True)
        )

    table = rows(
        {
            "x": range(1, 5),
            r"\Pr(x)": map(decimal, p),
            r"\eta(x)": map(decimal, eta),
            r"\text{positive examples}": counts[1],
            r"\text{negative examples}": counts[-1],
        }
    )
    statement = (
        r"An input $x$ is 1, 2, 3 or 4, and $\eta(x) = \Pr(y = +1 \mid x)$. The table gives the "
        f"distribution, and the counts in an i.i.d. sample of ten examples.\n{table}\n"
        r"The hypothesis class is $\mathcal{F} = \{f_1, \dots, f_5\}$, where $f_t$ predicts $+1$ "
        r"if $x \ge t$ and $-1$ otherwise."
    )
    limit = (
        f"This is the Bayes risk, because the Bayes rule is $f_{best + 1}$, which is in the class."
        if reaches_bayes
        else "This is above the Bayes risk. The Bayes rule is not in the class, and more data "
        "cannot make up for that."
    )
    parts = [
        Part("Find the Bayes rule and the Bayes risk.", [
            Step(1, rf"Predict $+1$ where $\eta > \tfrac12$. This gives ${_labels(bayes)}$."),
            Step(1, f"Its risk is ${risk_sum(bayes)} = {decimal(bayes_risk)}$."),
        ]),
        Part(r"Which member of $\mathcal{F}$ does empirical risk minimisation (ERM) choose? Find "
             "its training error, its risk and its generalisation gap.", [
            Step(1, rf"On the sample, $f_1, \dots, f_5$ make ${vec(mistakes)}$ mistakes."),
            Step(1, f"ERM chooses $f_{chosen + 1}$, with training error ${decimal(error)}$."),
            Step(1, f"Its risk is ${risk_sum(rules[chosen])} = {decimal(risks[chosen])}$, so the "
                    f"gap is ${decimal(risks[chosen] - error)}$."),
        ]),
        Part("As the sample grows, to what number does the risk of ERM's choice tend, in "
             "probability? Give a reason, and say whether it is the Bayes risk.", [
            Step(1, "The class is finite, so all its training errors converge to the risks "
                    "together (uniform convergence). ERM's risk tends to the least in the class."),
            Step(1, rf"The risks of $f_1, \dots, f_5$ are ${decimals(risks)}$, so the limit is "
                    rf"${decimal(risks[best])}$. (From $f_t$ to $f_{{t+1}}$ the risk changes by "
                    r"$\Pr(t)\,(2\eta(t) - 1)$, which saves work.)"),
            Step(1, limit),
        ]),
        Part("Prove that, averaged over all samples of a given size, the training error of ERM's "
             r"choice is at most the least risk in $\mathcal{F}$.", [
            Step(1, r"Let $f^\star$ have the least risk in the class. On every sample, ERM's "
                    r"$\hat f$ has $\hat{\mathcal{R}}(\hat f) \le \hat{\mathcal{R}}(f^\star)$."),
            Step(1, r"As $f^\star$ does not depend on the sample, "
                    r"$\mathbb{E}\, \hat{\mathcal{R}}(f^\star) = \mathcal{R}(f^\star)$. Take "
                    "expectations in the inequality."),
        ]),
    ]  # fmt: skip
    return Problem(
        "Risk and training error",
        statement,
        parts,
        18,
        given={"p": p, "eta": eta, "counts": counts},
        answers={
            "bayes": bayes,
            "bayes_risk": bayes_risk,
            "mistakes": mistakes,
            "t": chosen + 1,
            "error": error,
            "risks": risks,
            "gap": risks[chosen] - error,
            "limit": risks[best],
            "reaches_bayes": reaches_bayes,
        },
    )


def three_classes(rng: Random) -> Problem:
    # With ln 2 = 0.7, a class has the penalty root * unit, if root² = log₂(N / its share of δ).
    n, unit = rng.choice([(3500, Fraction(1, 100)), (875, Fraction(1, 50))])
    confidence, chosen = rng.randint(4, 6), rng.randrange(2)
    while True:
        roots = sorted(rng.sample(range(4, 13), 3))
        step = Fraction(1, 100 if n == 3500 else 25)  # Each error is a whole number of mistakes.
        errors = sorted((step * k for k in rng.sample(range(int(1 / step) // 3), 3)), reverse=True)
        bounds = [error + root * unit for error, root in zip(errors, roots, strict=True)]
        ratios = [(roots[2] - roots[j]) * unit / (errors[j] - errors[2]) for j in (0, 1)]
        ratio = max(ratios)
        clear = bounds[chosen] < min(bounds[1 - chosen], bounds[2])
        if clear and ratio.denominator <= 2 and ratio <= 4 and (n * ratio**2).denominator == 1:
            break
    bits = [root**2 - confidence - j for j, root in enumerate(roots, 1)]
    table = rows(
        {
            "j": [1, 2, 3],
            "N_j": [f"2^{{{b}}}" for b in bits],
            r"\text{least training error}": map(decimal, errors),
        }
    )
    statement = (
        r"Hoeffding's inequality says that a classifier $f$, fixed before $n$ i.i.d. examples are "
        r"drawn, has $\Pr\big(\mathcal{R}(f) > \hat{\mathcal{R}}(f) + t\big) \le e^{-2nt^2}$ for "
        r"$t > 0$. Here $\mathcal{R}$ is the risk and $\hat{\mathcal{R}}$ the training error. "
        r"Three classes $\mathcal{F}_1 \subset \mathcal{F}_2 \subset \mathcal{F}_3$ are fixed "
        rf"in advance, and $\mathcal{{F}}_j$ has $N_j$ members. A sample of $n = {n}$ examples "
        f"gives these results.\n{table}"
    )
    penalties = [root * unit for root in roots]
    beats = " and ".join(
        rf"${decimal(penalties[2] - penalties[j])}/s < {decimal(errors[j] - errors[2])}$"
        for j in (0, 1)
    )
    parts = [
        Part(r"Prove that, with probability at least $1 - \delta$, for all $j$ and all "
             "$f \\in \\mathcal{F}_j$ at once,\n\n$$\n"
             r"\mathcal{R}(f) \le \hat{\mathcal{R}}(f) + \sqrt{\frac{\ln(2^j N_j/\delta)}{2n}} ."
             "\n$$", [
            Step(1, r"With $t$ equal to the square root, one member of $\mathcal{F}_j$ breaks its "
                    r"bound with probability at most $e^{-2nt^2} = \delta/(2^j N_j)$."),
            Step(1, r"By the union bound, some member does with probability at most $\delta/2^j$."),
            Step(1, "A second union bound, over the classes, gives "
                    r"$\delta/2 + \delta/4 + \delta/8 < \delta$."),
        ]),
        Part(rf"Take $\delta = 2^{{-{confidence}}}$, and $\ln 2 = 0.7$ from here on. Find the best "
             "bound in each class. Which class does structural risk minimisation (SRM) choose?", [
            Step(1, rf"The three values of $\log_2(2^j N_j/\delta)$ are "
                    rf"${vec(root**2 for root in roots)}$, and $0.7/(2n) = {decimal(unit)}^2$."),
            Step(1, f"So the square roots are ${decimals(penalties)}$."),
            Step(1, f"The bounds are ${decimals(bounds)}$. SRM takes the smallest, in "
                    rf"$\mathcal{{F}}_{chosen + 1}$."),
        ]),
        Part("Suppose that the three training errors stayed the same as $n$ grew. Beyond what $n$ "
             r"would SRM choose $\mathcal{F}_3$?", [
            Step(1, f"With $n = {n} s^2$, each square root is divided by $s$. The third class "
                    f"beats both others when {beats}."),
            Step(1, f"That is $s > {decimal(ratio)}$, or $n > {n * ratio**2}$."),
        ]),
        Part('A colleague says: "In the end we use only one classifier, so we may put $N_j = 1$." '
             "What is wrong? On what data would Hoeffding's inequality apply to it directly?", [
            Step(1, "The classifier was chosen by looking at the sample, which favours one that "
                    "was lucky on it. The inequality needs a classifier fixed beforehand."),
            Step(1, "It applies on a fresh i.i.d. test set that played no part in any choice."),
        ]),
    ]  # fmt: skip
    return Problem(
        "Choosing among three classes",
        statement,
        parts,
        18,
        given={"n": n, "bits": bits, "errors": errors, "delta": Fraction(1, 2**confidence)},
        answers={"bounds": bounds, "chosen": chosen + 1, "n": n * ratio**2},
    )


def _dependent_points(rng: Random) -> tuple[list[tuple[int, int]], list[int]]:
    """Draw four points, the first three not in a row, and the u with u₄ = 1 that links them."""
    grid = [(a, b) for a in range(-2, 4) for b in range(-2, 4)]
    u = list(rng.choice([(-1, 1, -1), (1, 1, -3), (-2, 2, -1), (1, 2, -4), (1, -2, 0), (2, -3, 0)]))
    rng.shuffle(u)
    while True:
        a, b, c = rng.sample(grid, 3)
        x, y = (-(u[0] * a[k] + u[1] * b[k] + u[2] * c[k]) for k in (0, 1))
        if (x, y) in grid and (b[0] - a[0]) * (c[1] - a[1]) != (b[1] - a[1]) * (c[0] - a[0]):
            return [a, b, c, (x, y)], [*u, 1]


def four_points(rng: Random) -> Problem:
    feature, powers = rng.choice([("pq", (1, 1)), ("p^2", (2, 0)), ("q^2", (0, 2))])
    shattered = rng.random() < 0.5
    while True:
        points, u = _dependent_points(rng)
        extra = [p ** powers[0] * q ** powers[1] for p, q in points]
        total = dot(u, extra)
        if (total != 0) == shattered:
            break
    impossible = [y for y in product([1, -1], repeat=4) if abs(dot(u, y)) == sum(map(abs, u))]
    count = 16 - len(impossible)
    rademacher = (count + Fraction(len(impossible), 2)) / 16
    listed = ", ".join(f"$x_{i} = {vec(x)}$" for i, x in enumerate(points, 1))
    equations = ", ".join(
        f"${linear(*((c, f'u_{i}') for i, c in enumerate(row, 1)))} = 0$"
        for row in [*zip(*points, strict=True), [1] * 4]
    )
    weighted = " + ".join(rf"{factor(a)} \times {factor(g)}" for a, g in zip(u, extra, strict=True))
    statement = (
        f"Four points in the plane are {listed}. A line gives them the labelling $y$ if some "
        r"$f(x) = w \cdot x + b$ has $y_i f(x_i) > 0$ for all $i$."
    )
    verdict = (
        r"It is not zero, so $c$ can be chosen to give $\sum_i u_i f(x_i)$ any value, and $w$ and "
        "$b$ then supply any four values with that sum. The points are shattered, and the VC "
        "dimension is at least 4."
        if shattered
        else r"So $\sum_i u_i f(x_i) = 0$ still, the same labellings are impossible, and the "
        "points are not shattered. This puts no upper bound on the VC dimension: another set of "
        "four may be shattered."
    )
    parts = [
        Part(r"Find $u_1, u_2, u_3$ such that, with $u_4 = 1$, $\sum_i u_i x_i = 0$ and "
             r"$\sum_i u_i = 0$.", [
            Step(1, f"The equations are {equations}."),
            Step(1, f"Their solution is $u = {vec(u)}$."),
        ]),
        Part(r"Show that every line has $\sum_i u_i f(x_i) = 0$. Assuming that any four values "
             "with this property are those of some $f$, list the labellings that no line gives.", [
            Step(1, r"$\sum_i u_i f(x_i) = w \cdot \sum_i u_i x_i + b \sum_i u_i = 0$."),
            Step(1, "A labelling is impossible if it gives all the non-zero terms of the sum one "
                    "sign. If it gives them both signs, their sizes can be chosen to cancel."),
            Step(1, "The impossible ones are "
                    + ", ".join(f"${_labels(y)}$" for y in impossible)
                    + f". The other {count} are possible."),
        ]),
        Part("Let $V$ be the set of labellings that lines do give. Find its Rademacher complexity, "
             r"$\mathbb{E}_s \max_{v \in V} \tfrac14 \sum_i s_i v_i$, where the $s_i$ are "
             "independent fair signs.", [
            Step(1, f"The {count} outcomes in $V$ score 1. Each of the other {len(impossible)} "
                    r"can be matched in three places, and scores $(3 - 1)/4 = \tfrac12$."),
            Step(1, f"The mean is $({count} + {len(impossible) // 2})/16 = {rademacher}$."),
        ]),
        Part(rf"Write $x = (p, q)$. Does the larger class $f(x) = w \cdot x + b + c\,{feature}$, "
             "with $c$ any real number, shatter these points? Does your answer settle whether "
             "its VC dimension is at least 4?", [
            Step(1, f"The new feature takes the values ${vec(extra)}$. Weighted by $u$, their sum "
                    f"is ${weighted} = {total}$."),
            Step(2, verdict + " (One mark for each of the two conclusions.)"),
        ]),
    ]  # fmt: skip
    return Problem(
        "The labellings of four points",
        statement,
        parts,
        20,
        given={"points": points, "powers": powers},
        answers={
            "u": u,
            "impossible": impossible,
            "rademacher": rademacher,
            "shattered": shattered,
        },
    )


def rescaled_classifier(rng: Random) -> Problem:
    scales, best = [Fraction(1, 2), Fraction(1), Fraction(2)], rng.randrange(3)
    while True:
        root, radius = rng.choice([50, 100, 200]), rng.randint(3, 5)
        w = [Fraction(rng.choice([-1, 1]) * size, 5) for size in rng.sample([3, 4], 2)]
        disc = [x for x in product(range(-4, 5), repeat=2) if x[0] ** 2 + x[1] ** 2 <= radius**2]
        points, shares = rng.sample(disc, 4), _tenths(rng, 4)
        f = [w[0] * p + w[1] * q for p, q in points]
        y = [(1 if value > 0 else -1) * (1 if rng.random() < 0.85 else -1) for value in f]
        z = [label * value for label, value in zip(y, f, strict=True)]
        error = sum((share for share, m in zip(shares, z, strict=True) if m < 0), Fraction(0))
        if 0 in z or abs(sum(y)) == 4 or error > Fraction(1, 10) or all(abs(m) >= 1 for m in z):
            continue
        clipped = [[min(Fraction(1), max(Fraction(0), 1 - t * m)) for m in z] for t in scales]
        losses = [dot(shares, row) for row in clipped]
        levels = [ceil(t * radius) for t in scales]
        sums = [loss + Fraction(2 * j, root) for loss, j in zip(losses, levels, strict=True)]
        # A lead of 0.02 is more than the bound's last term can reverse.
        if sums[best] + Fraction(1, 50) <= sorted(sums)[1] and sums[best] < Fraction(1, 2):
            break
    table = rows(
        {"x": map(vec, points), "y": map(signed, y), r"\text{share}": map(decimal, shares)}
    )
    statement = (
        rf"Every possible input has $\|x\| \le R = {radius}$. An i.i.d. sample of $n = {root}^2$ "
        f"examples consists of copies of these four, in the shares given.\n{table}\n"
        r"For $f(x) = w \cdot x$, let $z_i = y_i f(x_i)$, and let $j \ge 1$ be $R\|w\|$ rounded up "
        "to a whole number. The margin bound says that, with high probability, for all $w$ at "
        "once, the risk is at most\n\n$$\n"
        r"B(w) = \frac1n \sum_i \ell_{\text{clip}}(z_i) + \frac{2j}{\sqrt n}, \qquad "
        r"\ell_{\text{clip}}(z) = \min\big(1, \max(0, 1 - z)\big),"
        f"\n$$\n\nplus a confidence term, which you may ignore. Take $w = ({decimals(w)})$."
    )

    def working(k: int, name: str) -> str:
        return (
            f"For ${name}$ the clipped losses are ${decimals(clipped[k])}$, with mean "
            f"${decimal(losses[k])}$ over the sample. With $j = {levels[k]}$, $B({name}) = "
            f"{decimal(losses[k])} + {decimal(sums[k] - losses[k])} = {decimal(sums[k])}$."
        )

    names = ["w/2", "w", "2w"]
    parts = [
        Part("Find the four functional margins, the training error and $B(w)$.", [
            Step(1, f"The margins are ${decimals(z)}$. The training error is ${decimal(error)}$."),
            Step(2, r"The norm is $\|w\| = 1$. " + working(1, "w")),
        ]),
        Part("Find $B(w/2)$ and $B(2w)$. What is the best guarantee that these three numbers give "
             "on the risk of $f$, and why does it apply to $f$?", [
            Step(1, working(0, "w/2")),
            Step(1, working(2, "2w")),
            Step(1, "The three vectors make the same predictions, so they have the same risk. It "
                    f"is at most $B({names[best]}) = {decimal(sums[best])}$, plus the confidence "
                    "term. The bound holds for all vectors at once, so we may take the least."),
        ]),
        Part(r"What does each term of $B(tw)$ do as $t \to \infty$? Which part of the SVM's "
             "objective does each term suggest?", [
            Step(1, "Positive margins pass 1 and mistakes keep the loss 1, so the first term falls "
                    f"to the training error, ${decimal(error)}$. The second grows without limit."),
            Step(1, "The first suggests the hinge loss, a convex upper bound on the clipped loss. "
                    r"The second suggests the regulariser $\tfrac12 \|w\|^2$."),
        ]),
        Part('A colleague divides every input by 10, "to make $R$ smaller and the bound better". '
             "Can this improve the best bound? Explain.", [
            Step(1, r"The vector $10w$ gives the new inputs the margins that $w$ gave the old."),
            Step(1, r"It also has the same $R\|w\|$. The same bounds are on offer, so no."),
        ]),
    ]  # fmt: skip
    return Problem(
        "The margin bound",
        statement,
        parts,
        18,
        given={"points": points, "y": y, "shares": shares, "w": w, "radius": radius, "n": root**2},
        answers={"z": z, "error": error, "losses": losses, "sums": sums, "best": scales[best]},
    )


PROBLEMS: list[Setter] = [thresholds, three_classes, four_points, rescaled_classifier]
