"""Pencil problems for Chapter 14: excess risks, stability, and the perceptron's mistakes."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import product
from math import isqrt
from random import Random

from coursework.exam.problem import Part, Problem, Setter, Step
from coursework.exam.tex import Exact, decimal, decimals, num, rows, signed, vec
from coursework.exam.vectors import dot

HALF = Fraction(1, 2)


def _clip(value: Fraction) -> Fraction:
    return max(Fraction(-1), min(Fraction(1), value))


def two_excesses(rng: Random) -> Problem:
    while True:
        tenths = rng.choice([(1, 2, 3, 4), (2, 2, 3, 3), (1, 1, 3, 5), (1, 2, 2, 5)])
        p = [Fraction(t, 10) for t in rng.sample(tenths, 4)]
        eta = [Fraction(rng.choice([1, 2, 3, 4, 6, 7, 8, 9]), 10) for _ in p]
        f = sorted(Fraction(t, 2) for t in rng.sample([-4, -2, -1, 1, 2, 4], 4))
        steep = rng.choice([2, 3, 5])
        bayes = [1 if e > HALF else -1 for e in eta]
        costs = [q * abs(2 * e - 1) for q, e in zip(p, eta, strict=True)]
        by_threshold = [
            sum((costs[j] for j in range(4) if (j >= s) != (bayes[j] > 0)), Fraction())
            for s in range(5)
        ]
        own = sum(value < 0 for value in f)
        approximation, excess = min(by_threshold), by_threshold[own]
        edge = Fraction(steep, steep + 1)
        at_zero = [j + 1 for j in range(4) if 1 - edge < eta[j] < edge]
        if 0 < approximation < excess <= HALF / 2 and 0 < len(at_zero) < 4:
            break
    least = [q * min(e, 1 - e) for q, e in zip(p, eta, strict=True)]
    bayes_risk = sum(least)
    clipped = [_clip(value) for value in f]
    hinge_terms = [costs[j] * (1 - bayes[j] * clipped[j]) for j in range(4)]
    hinge = sum(hinge_terms)

    statement = (
        r"The input $x$ takes four values, with probabilities $p(x)$, and $\eta(x) = "
        r"\Pr(y = +1 \mid x)$. The class $\mathcal{F}$ holds five classifiers: for $s = 0, \dots, "
        r"4$, the one that predicts $+1$ exactly when $x > s$. A learner has returned the "
        r"function $f$ below, whose sign is one of these."
        "\n"
        + rows(
            {"x": range(1, 5), "p(x)": map(decimal, p), r"\eta(x)": map(decimal, eta), "f(x)": f}
        )
        + "\n"
        r"Write $\mathcal{R}$ for the risk, $L(f) = \mathbb{E}\,(1 - y f(x))_+$ for the hinge "
        r"risk, and $\mathcal{R}^\star$ and $L^\star$ for their least values over all functions. "
        r"Let $\bar f$ be $f$ clipped to $[-1, 1]$."
    )
    parts = [
        Part(
            r"Find the Bayes rule and $\mathcal{R}^\star$.",
            [
                Step(1, rf"The rule is the sign of $2\eta - 1$: ${vec(bayes)}$."),
                Step(
                    1,
                    r"$\mathcal{R}^\star = \sum p \min(\eta, 1 - \eta) = "
                    f"{decimals(least, ' + ')} = {decimal(bayes_risk)}$.",
                ),
            ],
        ),
        Part(
            "Split the excess risk of $f$ into an approximation error and an estimation error. "
            "Which of them could more data remove?",
            [
                Step(
                    2,
                    r"Disagreeing with the Bayes rule at an input adds $p\,|2\eta - 1|$ to the "
                    rf"risk: $({decimals(costs)})$. So for $s = 0, \dots, 4$ the excess risks are "
                    f"$({decimals(by_threshold)})$. The approximation error is the least of "
                    f"these, ${decimal(approximation)}$.",
                ),
                Step(
                    1,
                    f"Our $f$ has $s = {own}$ and the excess risk ${decimal(excess)}$. Its "
                    f"estimation error is ${decimal(excess - approximation)}$, and only this part "
                    "can be removed by more data.",
                ),
            ],
        ),
        Part(
            r"Find $L(\bar f) - L^\star$, and check Zhang's inequality, which compares it with the "
            "excess risk.",
            [
                Step(
                    2,
                    r"For $|t| \le 1$ the expected hinge loss of the value $t$ is $1 - \theta t$, "
                    r"with $\theta = 2\eta - 1$. Its excess is $|\theta| - \theta t$. Here "
                    rf"$\bar f = {vec(clipped)}$, so $L(\bar f) - L^\star = "
                    f"{decimals(hinge_terms, ' + ')} = {decimal(hinge)}$. This is at least the "
                    f"excess risk, ${decimal(excess)}$, as the inequality says.",
                )
            ],
        ),
        Part(
            r"Multiply $f$ by a constant $c > 0$, and then clip it. Show that as $c \to \infty$ "
            "the excess hinge risk tends to twice the excess risk of $f$.",
            [
                Step(1, r"No value of $f$ is 0, so the clipped function tends to the sign of $f$."),
                Step(
                    1,
                    r"For $t = \pm 1$, $|\theta| - \theta t$ is 0 where $t$ agrees with the Bayes "
                    r"rule, and $2|\theta|$ elsewhere: twice the excess probability of error. "
                    f"So the limit is ${decimal(2 * excess)}$.",
                ),
            ],
        ),
        Part(
            rf"Replace the hinge by the convex loss $\ell(z) = \max(1 - {steep}z,\ 1 - z,\ 0)$. At "
            r"which inputs is the expected loss, $\eta\,\ell(t) + (1 - \eta)\,\ell(-t)$, least at "
            "the value $t = 0$? Is this loss classification-calibrated?",
            [
                Step(
                    2,
                    rf"The expression is convex. Its slope is ${steep}(1 - \eta) - \eta$ just "
                    rf"right of 0, and $(1 - \eta) - {steep}\eta$ just left of it. So it is least "
                    rf"at 0 when ${num(1 - edge)} \le \eta \le {num(edge)}$, that is, at "
                    f"$x = {', '.join(map(str, at_zero))}$.",
                ),
                Step(
                    1,
                    r"No. There $\eta \ne \tfrac12$, yet no value of the right sign does better "
                    r"than 0. Also accept that $\ell$ is not differentiable at 0.",
                ),
            ],
        ),
    ]
    return Problem(
        "Excess risks on four inputs",
        statement,
        parts,
        minutes=24,
        given={"p": p, "eta": eta, "f": f, "steep": steep},
        answers={
            "bayes": bayes,
            "bayes_risk": bayes_risk,
            "approximation": approximation,
            "estimation": excess - approximation,
            "hinge": hinge,
            "limit": 2 * excess,
            "at_zero": at_zero,
        },
    )


def _schedule_verdict(power: Fraction) -> str:
    if power == 0:
        return "No: the second term, which bounds the generalisation gap, is constant."
    if power >= 1:
        change = "is constant" if power == 1 else "grows"
        return f"No: the first term, which bounds the approximation error, {change}."
    rate = min(power, 1 - power)
    return f"Yes: both terms tend to 0, and the slower is of order $n^{{-{rate}}}$."


def stability(rng: Random) -> Problem:
    N, C = rng.choice([3, 4]), Fraction(1, rng.choice([2, 3, 4]))
    while True:
        positive, negative = ([rng.randint(1, 7) for _ in range(N)] for _ in range(2))
        leads = [a - b for a, b in zip(positive, negative, strict=True)]
        w = [_clip(C * lead) for lead in leads]
        if all(leads) and min(map(abs, w)) < 1 < C * max(map(abs, leads)):
            break
    j = rng.randrange(N)
    after = _clip(C * (leads[j] - 2))
    change = w[j] - after
    root = rng.choice([10, 20, 50, 100])
    n, lam, bound = N * root**2, Fraction(2, N * root), Fraction(2, root)
    scale = rng.choice([2, 5, 10])
    power = Fraction(rng.choice(["0", "1/4", "1/3", "2/3", "3/4", "1", "2"]))
    general = rf"{num(Fraction(N, 2))}\lambda + 2/(n\lambda)"
    schedule = f"{scale}" + (rf"\,n^{{-{power}}}" if power else "")

    statement = (
        f"The input takes {N} values, and the kernel $k(x, x')$ is 1 if $x = x'$ and 0 "
        r"otherwise. So a function $w$ is a list of values $w(x)$, and $\|w\|^2 = \sum_x w(x)^2$. "
        r"An SVM *without a bias* minimises $\tfrac12 \|w\|^2 + C \sum_i (1 - y_i w(x_i))_+$ over "
        "$n$ examples. One sample has $n_+$ positive and $n_-$ negative examples at each input:\n"
        + rows({"x": range(1, N + 1), "n_+": positive, "n_-": negative})
    )
    parts = [
        Part(
            "Show that $w(x)$ is $C(n_{+} - n_{-})$, clipped to $[-1, 1]$. Find $w$ for "
            f"$C = {num(C)}$.",
            [
                Step(
                    2,
                    r"The objective has a separate term for each $t = w(x)$. If $|t| > 1$, "
                    r"clipping lowers $t^2$ and raises no loss, so $|t| \le 1$. The term is then "
                    r"$\tfrac12 t^2 - C(n_{+} - n_{-})\,t$ plus a constant. This parabola is least "
                    "at the point of $[-1, 1]$ nearest to $C(n_{+} - n_{-})$.",
                ),
                Step(1, f"The differences are ${vec(leads)}$, so $w = {vec(w)}$."),
            ],
        ),
        Part(
            f"One positive example at $x = {j + 1}$ is relabelled as negative, and the SVM is "
            "trained again. What is the largest change in its hinge loss at any fixed pair "
            "$(x, y)$? Compare it with the uniform stability, $2C$.",
            [
                Step(
                    2,
                    f"There the difference falls by 2, to ${leads[j] - 2}$, so $w({j + 1})$ "
                    + (f"goes from ${num(w[j])}$ to" if change else "stays at")
                    + f" ${num(after)}$. No other value changes. On $[-1, 1]$ the hinge has slope "
                    f"$-1$, so the largest change is ${num(change)}$. This "
                    + ("equals" if change == 2 * C else "is less than")
                    + f" $2C = {num(2 * C)}$.",
                )
            ],
        ),
        Part(
            r"Put $\lambda = 1/(nC)$. For i.i.d. examples, the expected excess risk is at most "
            r"$A_0(\lambda) + 2/(n\lambda)$, where $A_0(\lambda) = \min_w [L(w) + \tfrac\lambda2 "
            r"\|w\|^2] - L^\star$. Here $L$ is the hinge risk, and $L^\star$ its least value. Show "
            rf"that $A_0(\lambda) \le {num(Fraction(N, 2))}\lambda$ for every "
            rf"distribution on these inputs. For $n = {n}$, find the $\lambda$ that minimises the "
            f"resulting bound, ${general}$, and its least value.",
            [
                Step(
                    1,
                    r"Take the Bayes rule, with values $\pm 1$, as $w$. It has $L(w) = L^\star$ "
                    rf"and $\|w\|^2 = {N}$.",
                ),
                Step(
                    2,
                    rf"The derivative in $\lambda$ is ${num(Fraction(N, 2))} - 2/(n\lambda^2)$, "
                    rf"which vanishes at $\lambda = 2/\sqrt{{{N}n}} = {num(lam)}$. The two terms "
                    f"are then equal, and the bound is ${num(bound)}$.",
                ),
            ],
        ),
        Part(
            f"Now let $n$ grow, with $C = {schedule}$. Does the bound ${general}$ prove that this "
            "SVM is consistent on these inputs? Give the order of the bound if so, and the term "
            "that fails if not.",
            [
                Step(1, rf"In terms of $C$ the bound is ${num(Fraction(N, 2))}/(nC) + 2C$."),
                Step(1, _schedule_verdict(power)),
            ],
        ),
        Part(
            r"With the best $\lambda$ at each $n$, the bound gives one rate for every distribution "
            "on these inputs. Why does this not contradict the no-free-lunch theorem?",
            [
                Step(
                    1,
                    f"The number of inputs is fixed at {N}. The theorem's hard distribution, at "
                    "sample size $n$, needs so many inputs that a new one has probably not been "
                    "seen; and this bound grows with the number of inputs.",
                )
            ],
        ),
    ]
    return Problem(
        "An SVM on a few separate inputs",
        statement,
        parts,
        minutes=22,
        given={
            "positive": positive,
            "negative": negative,
            "C": C,
            "relabelled": j,
            "n": n,
            "schedule": (scale, power),
        },
        answers={
            "w": w,
            "change": change,
            "lam": lam,
            "bound": bound,
            "rate": max(0, min(power, 1 - power)),
        },
    )


def _perceptron_pass(signed_rows: list[tuple[int, int]]) -> list[tuple[int, tuple[int, int]]]:
    """Return each example's functional margin when it arrives, and w after it."""
    w, trace = (0, 0), []
    for a, b in signed_rows:
        z = dot(w, (a, b))
        w = (w[0] + a, w[1] + b) if z <= 0 else w
        trace.append((z, w))
    return trace


def perceptron_mistakes(rng: Random) -> Problem:
    v = (rng.choice([-2, -1, 1, 2]), rng.choice([-2, -1, 1, 2]))
    ahead = [(a, b) for a, b in product(range(-3, 4), repeat=2) if dot((a, b), v) > 0]
    while True:
        signed_rows = rng.sample(ahead, 5)
        along = [dot(row, v) for row in signed_rows]
        R2 = max(dot(row, row) for row in signed_rows)
        bound = Fraction(R2 * dot(v, v), min(along) ** 2)
        slope = isqrt(int(bound))
        if slope**2 == bound:
            trace = _perceptron_pass(signed_rows)
            mistakes = sum(z <= 0 for z, _ in trace)
            # Draw the bound on √T, and work back to the number of wrong labels.
            root, j = slope + rng.randint(1, 3), rng.randrange(5)
            each = 1 + Fraction(along[j], min(along))
            times = root * (root - slope) / each
            if times.denominator == 1 and times > 1 and 2 <= mistakes <= 4:
                break
    u = [Fraction(entry, min(along)) for entry in v]
    norm2, y = bound / R2, rng.sample([1, 1, 1, -1, -1, -1], 5)
    X = [(sign * a, sign * b) for sign, (a, b) in zip(y, signed_rows, strict=True)]

    statement = (
        r"A perceptron without a bias starts from $w = 0$. Whenever $y_i\, w \cdot x_i \le 0$, "
        "which counts as a mistake, it adds $y_i x_i$ to $w$. Its examples are:\n"
        + rows({"i": range(1, 6), "x_i": map(vec, X), "y_i": map(signed, y)})
        + "\n"
        r"Suppose that it makes $T$ mistakes on a sequence with $\|x_i\| \le R$. The mistake bound "
        r"says that $T \le H + R \|u\| \sqrt T$ for every $u$, where $H$ is the sum of "
        r"$(1 - y_i\, u \cdot x_i)_+$ over the sequence."
    )
    table: dict[str, Iterable[Exact | str]] = {
        "i": range(1, 6),
        r"y_i\, w \cdot x_i": [z for z, _ in trace],
        r"\text{new } w": [vec(w) for _, w in trace],
    }
    parts = [
        Part(
            "Make one pass, in order. Give the number of mistakes and the last $w$.",
            [
                Step(
                    3,
                    f"It makes {mistakes} mistakes, and ends at $w = {vec(trace[-1][1])}$. Take "
                    "off one mark for each wrong step, and follow it through.\n" + rows(table),
                )
            ],
        ),
        Part(
            f"Find the shortest multiple $u$ of $v = {vec(v)}$ that has $H = 0$. Use it to bound "
            "the mistakes in any number of passes.",
            [
                Step(
                    2,
                    rf"The values of $y_i\, v \cdot x_i$ are ${vec(along)}$, and the least is "
                    f"${min(along)}$. So the shortest multiple with $H = 0$ is $u = {vec(u)}$.",
                ),
                Step(
                    1,
                    rf"With $R^2 = {R2}$ and $\|u\|^2 = {num(norm2)}$, "
                    rf"$T \le R^2 \|u\|^2 = {num(bound)}$.",
                ),
            ],
        ),
        Part(
            f"In a long sequence of these examples, example {j + 1} comes with the wrong label "
            f"on {times} occasions, and every other label is right. Bound $T$, using the same $u$.",
            [
                Step(
                    1,
                    rf"Each wrong label has the hinge loss $1 + {num(each - 1)} = {num(each)}$, so "
                    f"$H = {num(times * each)}$.",
                ),
                Step(
                    2,
                    rf"With $s = \sqrt T$, we have $s^2 - {slope}s - {num(times * each)} \le 0$, "
                    rf"or $(s - {root})(s + {root - slope}) \le 0$. So $T \le {root**2}$.",
                ),
            ],
        ),
        Part(
            r"The proof of the bound needs $\|w\|^2 \le R^2 T$ after $T$ mistakes. Prove this.",
            [
                Step(1, r"A mistake adds $2 y_i\, w \cdot x_i + \|x_i\|^2$ to $\|w\|^2$."),
                Step(
                    1,
                    "The first term is not positive, because this is a mistake, and the second is "
                    "at most $R^2$. Sum over the mistakes, starting from $w = 0$.",
                ),
            ],
        ),
    ]
    return Problem(
        "Counting a perceptron's mistakes",
        statement,
        parts,
        minutes=20,
        given={"X": X, "y": y, "v": v, "flipped": j, "times": int(times)},
        answers={
            "mistakes": mistakes,
            "w": trace[-1][1],
            "u": u,
            "bound": bound,
            "noisy_bound": root**2,
        },
    )


PROBLEMS: list[Setter] = [two_excesses, stability, perceptron_mistakes]
