"""Pencil problems for Chapter 16: error bars, what a norm assumes, kernel PCA and the MMD."""

from fractions import Fraction
from itertools import count
from math import comb
from random import Random

from coursework.exam.problem import Part, Problem, Setter, Step
from coursework.exam.tex import factor, linear, matrix, num, sqrt, vec
from coursework.exam.vectors import dot


def error_bar(rng: Random) -> Problem:
    while True:
        x1, x2 = sorted(rng.sample(range(1, 7), 2))
        lam, new = rng.randint(1, 2), rng.randint(x1 + 1, 7)
        a, d = x1 + lam, x2 + lam
        det, k_x = a * d - x1**2, [x1, min(new, x2)]
        c = [Fraction(d * k_x[0] - x1 * k_x[1], det), Fraction(a * k_x[1] - x1 * k_x[0], det)]
        v = new - c[0] * k_x[0] - c[1] * k_x[1]
        beta = [rng.choice([-2, -1, 1, 2]) for _ in range(2)]
        y = [a * beta[0] + x1 * beta[1], x1 * beta[0] + d * beta[1]]
        miss = rng.choice([-6, -5, -4, -3, 3, 4, 5, 6])
        if det <= 16 and new != x2 and max(map(abs, y)) <= 9 and miss**2 != 4 * (v + lam):
            break
    f = dot(beta, k_x)
    left_out = [Fraction(beta[0] * det, d), Fraction(beta[1] * det, a)]
    inside = miss**2 < 4 * (v + lam)
    updated = v * lam / (v + lam)

    statement = (
        r"A Gaussian process $g$ has mean zero and the kernel $k(x, x') = \min(x, x')$. It is "
        rf"measured at $x_1 = {x1}$ and $x_2 = {x2}$, with independent normal errors of variance "
        rf"$\lambda = {lam}$, and the results are $y = {vec(y)}$. With the Gram matrix $K$, put "
        r"$G = (K + \lambda I)^{-1}$ "
        r"and $\beta = Gy$, and let $k_x$ hold the values $k(x_i, x)$. The posterior of $g(x)$ has "
        r"the mean $f(x) = \beta^\top k_x$ and the variance $v(x) = k(x, x) - k_x^\top G k_x$."
    )
    parts = [
        Part(
            r"Find $G$ and $\beta$.",
            [
                Step(
                    1,
                    rf"$K + \lambda I = {matrix([[a, x1], [x1, d]])}$, so "
                    rf"$G = \tfrac{{1}}{{{det}}} {matrix([[d, -x1], [-x1, a]])}$.",
                ),
                Step(1, rf"$\beta = {vec(beta)}$."),
            ],
        ),
        Part(
            r"The leave-one-out residual of point $i$ is $\beta_i / G_{ii}$. Find both, and check "
            "the second by fitting to the first point alone.",
            [
                Step(1, f"They are ${vec(left_out)}$."),
                Step(
                    1,
                    f"The first point alone has the coefficient $y_1/{a}$, and predicts "
                    f"${num(Fraction(x1 * y[0], a))}$ at $x_2$. The residual is "
                    f"${y[1]} - {factor(Fraction(x1 * y[0], a))} = {num(left_out[1])}$.",
                ),
            ],
        ),
        Part(
            f"Find $f({new})$ and $v({new})$. A new measurement at $x = {new}$ gives ${f + miss}$. "
            "Is it within two standard deviations of what the model predicts for it?",
            [
                Step(1, f"$k_x = {vec(k_x)}$, so $f({new}) = {f}$."),
                Step(1, f"$G k_x = {vec(c)}$, so $v({new}) = {new} - {num(new - v)} = {num(v)}$."),
                Step(
                    2,
                    rf"A measurement has the variance $v + \lambda = {num(v + lam)}$, for one "
                    f"mark. The squared residual is ${miss**2}$, against four times the variance, "
                    f"${num(4 * (v + lam))}$. So it is {'' if inside else 'not '}within them.",
                ),
            ],
        ),
        Part(
            f"Add that measurement to the data. Find the new $v({new})$, without inverting a "
            r"$3 \times 3$ matrix. Would a more surprising result have made it larger?",
            [
                Step(
                    2,
                    f"Treat the posterior as a prior, with variance $v = {num(v)}$, and apply the "
                    r"formula for one measurement: $v - v^2/(v + \lambda) = v\lambda/(v + \lambda)"
                    f" = {num(updated)}$.",
                ),
                Step(1, r"No. For a fixed kernel and $\lambda$, $v$ does not involve the targets."),
            ],
        ),
    ]
    return Problem(
        "A prediction and its error bar",
        statement,
        parts,
        minutes=20,
        given={"x": [x1, x2], "y": y, "lam": lam, "new": new, "measured": f + miss},
        answers={
            "beta": beta,
            "left_out": left_out,
            "f": f,
            "v": v,
            "inside": inside,
            "updated": updated,
        },
    )


def kernel_of_a_penalty(rng: Random) -> Problem:
    a, b = rng.choice([(1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (2, 2), (2, 3), (3, 2)])
    height, half_width, frequency = rng.randint(1, 3), rng.randint(1, 3), rng.randint(2, 6)
    near, far = rng.sample([3, 4], 2)
    ratio = Fraction(near, 5)
    room = rng.choice([m for m in range(1, 4) if m * far != height * near])
    rate, peak = Fraction(a, b), Fraction(1, 2 * a * b)
    area, slope = Fraction(2 * height**2 * half_width, 3), Fraction(2 * height**2, half_width)
    tent, least = a**2 * area + b**2 * slope, height**2 / peak
    penalty = 1 + (frequency / rate) ** 2
    budget = least + room**2 / peak
    centre, radius = ratio * height, Fraction(far * room, 5)
    integrand = linear((a**2, "w(x)^2"), (b**2, "w'(x)^2"))
    exponent = linear((-rate, "|x - x'|"))
    density = linear((a**2, ""), (b**2, r"\omega^2"))
    place = linear((1 / rate, rf"\ln \tfrac{{5}}{{{near}}}"))

    statement = (
        "An RKHS of functions on the real line has the squared norm\n\n$$\n"
        rf"\|w\|^2 = \int \big({integrand}\big)\, dx ."
        "\n$$\n\n"
        r"You may use these facts. If $\hat w$ is the Fourier transform of $w$, then $w'$ has the "
        r"transform $i\omega \hat w$, and $\int |\hat w|^2 d\omega = 2\pi \int w^2 dx$. The kernel "
        r"$k(x, x') = \int p(\omega)\, e^{i\omega (x - x')} d\omega$ has $\|w\|^2 = "
        r"\frac{1}{4\pi^2} \int |\hat w|^2 / p \ d\omega$. For $c > 0$, "
        r"$\int e^{i\omega t} / (c^2 + \omega^2)\, d\omega = \pi e^{-c|t|} / c$."
        f"\n\nA function $g$ in this space has $g(0) = {height}$ and "
        rf"$\|g\|^2 \le {num(budget)}$."
    )
    parts = [
        Part(
            rf"A tent function is ${height}$ at 0, falls linearly to 0 at $x = \pm {half_width}$, "
            "and is 0 beyond. Find its squared norm.",
            [
                Step(
                    2,
                    rf"$\int w^2 = {num(area)}$ and $\int w'^2 = {num(slope)}$, so "
                    rf"$\|w\|^2 = {num(tent)}$.",
                )
            ],
        ),
        Part(
            rf"Find $p$, and show that $k(x, x') = {num(peak)} e^{{{exponent}}}$."
            rf" How many times as heavily does the norm weight $|\hat w|^2$ at $\omega = "
            rf"{frequency}$ as at $\omega = 0$?",
            [
                Step(
                    1,
                    rf"By the first two facts, $\|w\|^2 = \frac{{1}}{{2\pi}} \int ({density})\, "
                    rf"|\hat w|^2 d\omega$. So $p(\omega) = 1/\big(2\pi ({density})\big)$.",
                ),
                Step(
                    1,
                    rf"That is $1/({2 * b**2}\pi)$ times $1/(c^2 + \omega^2)$, with "
                    f"$c = {num(rate)}$. The last fact gives the kernel.",
                ),
                Step(1, f"The ratio is $p(0)/p({frequency}) = {num(penalty)}$."),
            ],
        ),
        Part(
            f"Find the function $f$ of least norm with $f(0) = {height}$, and its squared norm. "
            "Prove that no other does better.",
            [
                Step(
                    2,
                    r"By the reproducing property and Cauchy–Schwarz, $w(0)^2 = \langle w, "
                    r"k(0, \cdot) \rangle^2 \le \|w\|^2 k(0, 0)$, with equality only for multiples "
                    r"of $k(0, \cdot)$.",
                ),
                Step(
                    1,
                    f"So $f(x) = {linear((height, 'e'))}^{{{linear((-rate, '|x|'))}}}$, and "
                    rf"$\|f\|^2 = {height**2}/k(0, 0) = {num(least)}$, less than the tent's.",
                ),
            ],
        ),
        Part(
            f"Let $x_0 = {place}$. Find the interval of possible values of $g(x_0)$. Can $g(x_0)$ "
            r"be negative? You may use that a function $r$ with $r(0) = 0$ has $r(x)^2 \le v(x) "
            r"\|r\|^2$, where $v(x) = k(x, x) - k(x, 0)^2/k(0, 0)$, and that this is attained.",
            [
                Step(
                    2,
                    r"Put $r = g - f$. Then $r(0) = 0$, so $r$ is orthogonal to $k(0, \cdot)$ and "
                    rf"to $f$. By Pythagoras, $\|r\|^2 \le {num(budget)} - {num(least)} = "
                    f"{num(budget - least)}$.",
                ),
                Step(
                    2,
                    f"The kernel at $x_0$ is ${num(ratio)}$ of its peak, so $f(x_0) = "
                    f"{num(centre)}$ and $v(x_0) = {num(peak * (1 - ratio**2))}$. Hence "
                    rf"$|r(x_0)| \le {num(radius)}$, and $g(x_0)$ lies in $[{num(centre - radius)},"
                    rf"\ {num(centre + radius)}]$. It can{'not' * (centre > radius)} be negative.",
                ),
            ],
        ),
    ]
    return Problem(
        "From a penalty to its kernel",
        statement,
        parts,
        minutes=24,
        given={
            "weights": (a**2, b**2),
            "height": height,
            "half_width": half_width,
            "frequency": frequency,
            "budget": budget,
            "place": (1 / rate, Fraction(5, near)),
        },
        answers={
            "tent": tent,
            "kernel": (peak, rate),
            "penalty": penalty,
            "least": least,
            "interval": (centre - radius, centre + radius),
        },
    )


# The three ways to split four points into two pairs, as signs.
SPLITS = [(1, 1, -1, -1), (1, -1, 1, -1), (1, -1, -1, 1)]


def components_and_means(rng: Random) -> Problem:
    while True:
        mu = rng.sample(range(2, 26, 2), 3)
        if sum(mu) % 4 == 0:
            break
    mean, split = rng.randint(1, 5), rng.randrange(3)
    level = rng.choice([5, 10, 20, 100, 200, 1000])
    centred = [
        [sum(m * s[i] * s[j] for m, s in zip(mu, SPLITS, strict=True)) // 4 for j in range(4)]
        for i in range(4)
    ]
    K = [[entry + mean for entry in row] for row in centred]
    first, mmd2 = SPLITS[mu.index(max(mu))], mu[split]
    as_large = 2 * sum(m >= mmd2 for m in mu)
    partner = SPLITS[split].index(1, 1)
    others = [i for i in range(1, 4) if i != partner]
    size = next(m for m in count(2) if comb(2 * m, m) >= 2 * level)

    statement = (
        f"Four points have the Gram matrix\n\n$$\nK = {matrix(K)} .\n$$\n\n"
        rf"Let $s_1 = {vec(SPLITS[0])}$, $s_2 = {vec(SPLITS[1])}$ and $s_3 = {vec(SPLITS[2])}$."
    )
    parts = [
        Part(
            r"Find the Gram matrix $\tilde K$ of the centred feature vectors. Each $s_j$ is an "
            "eigenvector of it: find their eigenvalues.",
            [
                Step(
                    2,
                    "Subtract from each entry the means of its row and its column, and add the "
                    f"mean of all $K$. Each of these is ${mean}$, so "
                    rf"$\tilde K = {matrix(centred)}$.",
                ),
                Step(1, f"The eigenvalues are ${vec(mu)}$."),
            ],
        ),
        Part(
            "Find each point's first kernel principal component, up to a common sign: its centred "
            "feature vector's coordinate along the direction of greatest variance. What sum of "
            "squared distances is left when the centred points are projected onto this direction?",
            [
                Step(
                    1,
                    f"The largest eigenvalue is ${max(mu)}$. The components are its root times its "
                    rf"unit eigenvector: $\pm {sqrt(max(mu))} \times \tfrac12 {vec(first)}$.",
                ),
                Step(1, f"The sum is that of the other eigenvalues, ${sum(mu) - max(mu)}$."),
            ],
        ),
        Part(
            f"Points 1 and {partner + 1} are one sample, and points {others[0] + 1} and "
            f"{others[1] + 1} another. Find the squared MMD: the squared distance between the "
            "samples' means in feature space. Find its p-value: the share of all six ways of "
            "choosing the first sample that give at least this value.",
            [
                Step(
                    2,
                    rf"The difference of the means has the coefficients $\beta = s_{split + 1}/2$. "
                    r"They sum to 0, so $\beta^\top K \beta = \beta^\top \tilde K \beta$. As "
                    rf"$\beta$ is a unit eigenvector, this is its eigenvalue, ${mmd2}$. Also "
                    "accept a direct sum.",
                ),
                Step(
                    2,
                    rf"The six assignments have $\beta = \pm s_j/2$, so each eigenvalue occurs "
                    f"twice. Of these values {as_large} are at least ${mmd2}$, counting the true "
                    f"one, so the p-value is ${num(Fraction(as_large, 6))}$.",
                ),
            ],
        ),
        Part(
            "Now let both samples have $m$ points, and use every assignment again. What is the "
            f"least $m$ for which the p-value can be at most $1/{level}$?",
            [
                Step(
                    1,
                    "Exchanging the two samples leaves the MMD unchanged, so at best two of the "
                    r"$\binom{2m}{m}$ assignments reach the true value.",
                ),
                Step(
                    1,
                    rf"We need $\binom{{2m}}{{m}} \ge {2 * level}$. It is "
                    f"{comb(2 * size - 2, size - 1)} at $m = {size - 1}$ and "
                    f"{comb(2 * size, size)} at $m = {size}$, so the least is $m = {size}$.",
                ),
            ],
        ),
    ]
    return Problem(
        "Four points without labels",
        statement,
        parts,
        minutes=20,
        given={"K": K, "sample": (0, partner), "level": Fraction(1, level)},
        answers={
            "centred": centred,
            "eigenvalues": mu,
            "component": (max(mu), first),
            "left": sum(mu) - max(mu),
            "mmd2": mmd2,
            "p": Fraction(as_large, 6),
            "size": size,
        },
    )


PROBLEMS: list[Setter] = [error_bar, kernel_of_a_penalty, components_and_means]
