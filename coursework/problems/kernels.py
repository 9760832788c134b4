"""Pencil problems for Chapter 3: the kernel trick, positive definiteness, the RKHS and SVR."""

from fractions import Fraction
from itertools import product
from random import Random

from coursework.exam.problem import Part, Problem, Setter, Step
from coursework.exam.tex import factor, linear, matrix, num, rows, signed, sqrt, vec
from coursework.exam.vectors import dot


def quadratic_svm(rng: Random) -> Problem:
    r, changes = rng.randint(1, 3), rng.random() < 0.5

    def k(a: tuple[int, ...], b: tuple[int, ...]) -> int:
        return (r + dot(a, b)) ** 2

    while True:
        x1, x2, x3 = rng.sample(list(product(range(-1, 3), repeat=2)), 3)
        d2, y3 = k(x1, x1) - 2 * k(x1, x2) + k(x2, x2), rng.choice([1, -1])
        t = Fraction(2, d2)
        b = 1 - t * (k(x1, x1) - k(x1, x2))
        f3 = t * (k(x1, x3) - k(x2, x3)) + b
        if t.denominator <= 12 and 0 < y3 * f3 != 1 and (y3 * f3 < 1) == changes:
            break
    K = [[k(a, c) for c in (x1, x2)] for a in (x1, x2)]
    first, second = (linear((r, ""), (x[0], "p"), (x[1], "q")) for x in (x1, x2))
    statement = (
        rf"Take the kernel $k(x, x') = ({r} + x \cdot x')^2$ on the plane, with a positive point "
        rf"$x_1 = {vec(x1)}$ and a negative point $x_2 = {vec(x2)}$. The SVM's dual maximises "
        r"$D = y^\top \beta - \tfrac12 \beta^\top K \beta$ subject to $\sum_i \beta_i = 0$ and "
        r"$0 \le y_i \beta_i \le C$, where $K$ is the Gram matrix. The classifier is "
        r"$f(x) = \sum_i \beta_i k(x_i, x) + b$. Until the last part, take a hard margin, "
        r"$C = \infty$."
    )
    verdict = (
        "That is below 1, so the old solution breaks the new constraint, although it classifies "
        "$x_3$ correctly. The classifier changes."
        if changes
        else r"That is above 1, so the KKT conditions hold with $\beta_3 = 0$. Nothing changes."
    )
    parts = [
        Part(r"Write $x = (p, q)$. Find a feature map $\phi$ with six coordinates for $k$.", [
            Step(1, f"Expanding, $k = {r * r} + {2 * r}pp' + {2 * r}qq' + p^2 p'^2 + 2pq\\,p'q' "
                    "+ q^2 q'^2$."),
            Step(1, rf"So $\phi(x) = ({r},\ {sqrt(2 * r)}\,p,\ {sqrt(2 * r)}\,q,\ p^2,\ "
                    r"\sqrt2\,pq,\ q^2)$."),
        ]),
        Part(r"Without using $\phi$, find $\beta$, $b$ and $f$.", [
            Step(1, f"The Gram matrix is $K = {matrix(K)}$."),
            Step(1, rf"With $\beta = (t, -t)$, $D = 2t - \tfrac12 \cdot {d2}\,t^2$, which is "
                    f"greatest at $t = {num(t)}$."),
            Step(1, f"The condition $f(x_1) = 1$ gives $b = 1 - {num(t)} \\times "
                    f"{factor(K[0][0] - K[0][1])} = {num(b)}$."),
            Step(1, "So $f(x) = "
                    + linear((t, rf"\big[({first})^2 - ({second})^2\big]"), (b, "")) + "$."),
        ]),
        Part(f"A third point $x_3 = {vec(x3)}$, with label ${signed(y3)}$, joins the training set. "
             "Decide, without solving again, whether the classifier changes.", [
            Step(1, f"Its kernel values with $x_1$ and $x_2$ are {k(x1, x3)} and {k(x2, x3)}, so "
                    f"its functional margin is $y_3 f(x_3) = {num(y3 * f3)}$."),
            Step(1, verdict),
        ]),
        Part("Return to two points. For which finite $C$ is the solution still that of the hard "
             "margin? What would the answer be for the kernel $4k$?", [
            Step(1, rf"The peak of $D$ must lie in the box: $C \ge {num(t)}$."),
            Step(1, r"With $4k$ the quadratic term of $D$ is four times as large, so the peak is "
                    rf"at $t/4$, and we need $C \ge {num(t / 4)}$."),
        ]),
    ]  # fmt: skip
    return Problem(
        "An SVM with a quadratic kernel", statement, parts, 18,
        given={"r": r, "points": [x1, x2, x3], "y3": y3},
        answers={"K": K, "t": t, "b": b, "z3": y3 * f3, "changes": changes, "C": [t, t / 4],
                 "squared_weights": [r * r, 2 * r, 2 * r, 1, 2, 1]},
    )  # fmt: skip


def _quadratic_candidate(rng: Random) -> tuple[Part, tuple[int, int], bool]:
    is_kernel, r = rng.random() < 0.5, rng.randint(1, 4)
    c = rng.randint(1, 2 * r - 1) if is_kernel else 2 * r + rng.randint(1, 3)
    expanded = linear((1, "(xx')^2"), (2 * r - c, "xx'"), (r * r, ""))
    reason = (
        "It is a kernel. The constant 1, the linear kernel $xx'$ and its square are kernels, and "
        "so is a sum of their positive multiples. (A feature map earns the mark too.)"
        if is_kernel
        else "It is not a kernel. At the points $1$ and $-1$, $v = (1, -1)$ gives "
        rf"$v^\top K v = 2k(1, 1) - 2k(1, -1) = {4 * (2 * r - c)}$."
    )
    formula = linear((1, f"(xx' + {r})^2"), (-c, "xx'"))
    steps = [Step(1, f"Expanding, $k = {expanded}$."), Step(1, reason)]
    return Part(rf"Is $k(x, x') = {formula}$ a kernel on $\mathbb{{R}}$?", steps), (r, c), is_kernel


def _exponential_candidate(rng: Random) -> tuple[Part, tuple[int, int], bool]:
    a, b = rng.choice([(1, -1), (1, -2), (2, -1), (-1, -2), (2, 1)])
    if rng.random() < 0.5:
        a, b = b, a
    exponent = linear((a, "(x + x')^2"), (b, "(x - x')^2"))
    rescaling = f", where $c(x) = 2^{{{linear((a + b, 'x^2'))}}}$" if a + b else ""
    middle = "2^{" + linear((2 * (a - b), "xx'")) + "}"
    rewritten = rf"c(x)\, {middle}\, c(x')" if a + b else middle
    steps = [
        Step(1, f"Expanding the exponent, $k = {rewritten}${rescaling}."),
        Step(2, rf"It is a kernel. As ${2 * (a - b)} \ln 2 > 0$, ${middle}$ is the exponential of "
                "a positive multiple of the linear kernel."
                + " Multiplying a kernel by $c(x)\\, c(x')$ leaves a kernel." * (a + b != 0)),
    ] if a > b else [
        Step(1, f"At the points $1$ and $-1$, $K$ has $2^{{{4 * a}}}$ on the diagonal and "
                f"$2^{{{4 * b}}}$ off it."),
        Step(2, rf"It is not a kernel: $v = (1, -1)$ gives $v^\top K v = 2\,(2^{{{4 * a}}} - "
                f"2^{{{4 * b}}}) < 0$. Any other correct counter-example will do."),
    ]  # fmt: skip
    question = rf"Is $k(x, x') = 2^{{{exponent}}}$ a kernel on $\mathbb{{R}}$?"
    return Part(question, steps), (a, b), a > b


def _table_candidate(rng: Random) -> tuple[Part, list[list[int]], bool]:
    """Draw a positive K = L diag(1, d2, d3) Lᵀ in which no two points alone give the verdict."""
    d3 = rng.choice([-1, 1])
    while True:
        a, b, c, d2 = rng.randint(1, 2), rng.randint(1, 3), rng.randint(-2, 2), rng.randint(1, 3)
        k22, k23, k33 = a * a + d2, a * b + d2 * c, b * b + d2 * c * c + d3
        if c and k23 > 0 and b * b < k33 < 16 and k23 * k23 < k22 * k33:
            break
    K = [[1, a, b], [a, k22, k23], [b, k23, k33]]
    first = f"({linear((1, 'v_1'), (a, 'v_2'), (b, 'v_3'))})^2"
    second = f"({linear((1, 'v_2'), (c, 'v_3'))})^2"
    rest = linear((1, first), (d2, "v_2^2"), (2 * d2 * c, "v_2 v_3"), (d2 * c * c + d3, "v_3^2"))
    reason = (
        "It is a kernel, since this sum of squares is never negative."
        if d3 > 0
        else f"It is not a kernel: $v = {vec([a * c - b, -c, 1])}$ makes both brackets zero, "
        "and gives $-1$. Positive entries are not enough."
    )
    part = Part(f"On a set of three objects, a similarity has the values $K = {matrix(K)}$. "
                "Is it a kernel?", [
        Step(1, rf"Completing the square in $v_1$, $v^\top K v = {rest}$."),
        Step(1, f"Then in $v_2$, it is ${linear((1, first), (d2, second), (d3, 'v_3^2'))}$. (The "
                f"leading principal minors, ${vec([1, d2, d2 * d3])}$, earn both marks too.)"),
        Step(1, reason),
    ])  # fmt: skip
    return part, K, d3 > 0


def kernel_or_not(rng: Random) -> Problem:
    drawn = [_quadratic_candidate(rng), _table_candidate(rng), _exponential_candidate(rng)]
    a, m = rng.randint(1, 4), rng.choice([-3, -2, -1, 1, 2, 3])
    least = a * m * m
    formula = linear((a, ""), (a * m, "(x + x')"), (1, r"s\,xx'"))
    factors = "".join(f"({linear((1, ''), (m, name))})" for name in ("x", "x'"))
    last = Part(rf"Find every real $s$ for which $k(x, x') = {formula}$ is a kernel on "
                r"$\mathbb{R}$.", [
        Step(1, f"Completing the square, $k = {linear((a, factors))} + (s - {least})\\,xx'$."),
        Step(1, rf"If $s \ge {least}$, this is a sum of non-negative multiples of two kernels, "
                "each with one feature."),
        Step(1, f"If $s < {least}$, then $k(x, x) = (s - {least})\\,x^2 < 0$ at "
                rf"$x = {num(Fraction(-1, m))}$. So it is a kernel exactly when $s \ge {least}$."),
    ])  # fmt: skip
    statement = (
        r"A symmetric function $k$ is a kernel if every Gram matrix $K$ has $v^\top K v \ge 0$ for "
        "all $v$. Prove each answer; a bare yes or no earns nothing. You may use the closure "
        "properties of kernels, if you say which."
    )
    return Problem(
        "Decide whether this is a kernel", statement, [*(each[0] for each in drawn), last], 22,
        given={"quadratic": drawn[0][1], "K": drawn[1][1], "exponential": drawn[2][1],
               "family": (a, a * m)},
        answers={"verdicts": [each[2] for each in drawn], "least": least},
    )  # fmt: skip


def least_norm(rng: Random) -> Problem:
    base, gap = rng.choice([(2, 1), (2, 2), (3, 1)])
    x1, far, side = rng.randint(-2, 3), base**gap, rng.randrange(2)
    x = [x1, x1 + gap]
    beta = [far * size for size in rng.sample([-2, -1, 1, 2], 2)]
    y = [beta[0] + beta[1] // far, beta[0] // far + beta[1]]
    norm2 = dot(beta, y)
    x3 = x[side] + (1 if side else -1)
    k3 = [Fraction(1, base ** abs(x3 - each)) for each in x]
    w3 = beta[0] * k3[0] + beta[1] * k3[1]
    rest2, jump = 1 - Fraction(1, base**2), (base**2 - 1) * rng.choice([-1, 1])
    if base == 3:
        jump //= rng.choice([1, 2])
    extra = jump**2 / rest2
    statement = (
        rf"The kernel $k(x, x') = {base}^{{-|x - x'|}}$ on $\mathbb{{R}}$ is positive definite. "
        r"Let $\mathcal{H}$ be its RKHS, and $\phi(x) = k(x, \cdot)$. We look for the "
        rf"$w \in \mathcal{{H}}$ of least norm with $w({x[0]}) = {y[0]}$ and $w({x[1]}) = {y[1]}$."
    )
    span = rf"$\phi({x[0]})$ and $\phi({x[1]})$"
    one, two = (
        linear((p, r"\beta_1"), (q, r"\beta_2"))
        for p, q in [(Fraction(1), Fraction(1, far)), (Fraction(1, far), Fraction(1))]
    )
    parts = [
        Part(f"State the reproducing property, and prove that $w$ is a combination of {span}.", [
            Step(1, r"$\langle u, \phi(x) \rangle = u(x)$ for all "
                    r"$u \in \mathcal{H}$ and all $x$."),
            Step(1, r"Write $w = w_\parallel + w_\perp$, with $w_\perp$ orthogonal to both. Then "
                    r"$w_\perp$ is zero at both points, so $w_\parallel$ has the required values."),
            Step(1, r"As $\|w\|^2 = \|w_\parallel\|^2 + \|w_\perp\|^2$ is least, $w_\perp = 0$."),
        ]),
        Part(rf"Find the two coefficients, $\|w\|^2$ and $w({x3})$.", [
            Step(1, rf"The equations ${one} = {y[0]}$ and ${two} = {y[1]}$ give "
                    rf"$\beta = {vec(beta)}$."),
            Step(1, rf"$\|w\|^2 = \beta^\top K \beta = \beta \cdot {vec(y)} = {norm2}$."),
            Step(1, rf"$w({x3}) = \beta \cdot {vec(k3)} = {num(w3)}$."),
        ]),
        Part(rf"Let $u = \phi({x3}) - \tfrac1{base} \phi({x[side]})$. Show that $u$ is orthogonal "
             rf"to {span}, and find $\|u\|^2$.", [
            Step(1, f"The inner products are the values $u({x[0]})$ and $u({x[1]})$. From either "
                    f"point, the distance to ${x3}$ is one more than that to ${x[side]}$, so the "
                    "two terms of $u$ cancel."),
            Step(1, rf"$\|u\|^2 = 1 - \tfrac2{{{base**2}}} + \tfrac1{{{base**2}}} = "
                    f"{num(rest2)}$."),
        ]),
        Part(f"We now also require the value ${num(w3 + jump)}$ at ${x3}$. Find the new least "
             r"squared norm, without solving a $3 \times 3$ system.", [
            Step(1, "As in the first part, the solution is in the span of the three feature "
                    "vectors. It has the same first two values as $w$, so it is $w + tu$."),
            Step(1, rf"Now $u({x3}) = {num(rest2)}$, and the value must change by ${jump}$, so "
                    f"$t = {num(jump / rest2)}$."),
            Step(1, rf"By Pythagoras the squared norm is $\|w\|^2 + t^2 \|u\|^2 = {norm2} + "
                    f"{num(extra)} = {num(norm2 + extra)}$."),
        ]),
    ]  # fmt: skip
    return Problem(
        "The function of least norm", statement, parts, 22,
        given={"base": base, "x": [*x, x3], "y": [*y, w3 + jump], "side": side},
        answers={"beta": beta, "norm2": norm2, "w3": w3, "u2": rest2, "t": jump / rest2,
                 "new_norm2": norm2 + extra},
    )  # fmt: skip


def regression(rng: Random) -> Problem:
    C, epsilon, b = rng.randint(2, 4), rng.randint(1, 2), rng.randint(-2, 3)
    while True:
        x = sorted(rng.sample(range(-3, 4), 5))
        sizes = rng.sample([0, rng.randint(1, C - 1), rng.randint(1, C - 1), C, C], 5)
        beta = [size * rng.choice([-1, 1]) for size in sizes]
        w = dot(beta, x)
        if sum(beta) == 0 and 0 < abs(w) <= 2:
            break
    slack = [rng.randint(1, 3) if size == C else 0 for size in sizes]
    r = [
        (epsilon + s) * (v // abs(v)) if v else rng.randint(1 - epsilon, epsilon - 1)
        for v, s in zip(beta, slack, strict=True)
    ]
    y = [w * p + b + residual for p, residual in zip(x, r, strict=True)]
    inside, (i, j) = sizes.index(0), (l for l in range(5) if 0 < sizes[l] < C)
    outside = [l for l in range(5) if sizes[l] == C]
    moved, unit = rng.choice(outside), rng.choice([2, 5, 10])
    edge = y[moved] - slack[moved] * beta[moved] // C
    objective = Fraction(w * w, 2) + C * sum(slack)
    names = [rf"\beta_{l + 1}" for l in range(5)]
    total, moment = (
        linear((c[i], names[i]), (c[j], names[j]), (sum(c[l] * beta[l] for l in outside), ""))
        for c in ([1] * 5, x)
    )
    statement = (
        r"Support vector regression (SVR) fits $f(x) = wx + b$ by minimising $P = \tfrac12 w^2 + "
        r"C \sum_i (|r_i| - \varepsilon)_+$, where $r_i = y_i - f(x_i)$ and $(t)_+ = \max(0, t)$. "
        rf"Take $C = {C}$, $\varepsilon = {epsilon}$ and these data."
        f"\n{rows({'i': range(1, 6), 'x_i': x, 'y_i': y})}\n"
        f"Somebody proposes $f(x) = {linear((w, 'x'), (b, ''))}$."
    )
    parts = [
        Part("Find its residuals and its value of $P$.", [
            Step(1, f"The residuals are ${vec(r)}$."),
            Step(1, f"The losses are ${vec(slack)}$, so $P = {num(Fraction(w * w, 2))} + "
                    rf"{C} \times {sum(slack)} = {num(objective)}$."),
        ]),
        Part(r"The dual rests on $C(|r| - \varepsilon)_+ = \max_{|\beta| \le C} (\beta r - "
             r"\varepsilon |\beta|)$. Which $\beta$ attain this maximum, for each real $r$?", [
            Step(1, r"With $\beta$ of the sign of $r$, the bracket is "
                    r"$|\beta|(|r| - \varepsilon)$. "
                    r"So $\beta = 0$ if $|r| < \varepsilon$, $\beta = C$ if $r > \varepsilon$, and "
                    r"$\beta = -C$ if $r < -\varepsilon$."),
            Step(1, r"If $r = \varepsilon$, any $\beta \in [0, C]$ does. If $r = -\varepsilon$, "
                    r"any $\beta \in [-C, 0]$."),
        ]),
        Part(r"A fit is optimal if some $\beta_i$ attain these maxima and have "
             r"$\sum_i \beta_i = 0$ "
             r"and $\sum_i \beta_i x_i = w$. Show that the proposal is optimal.", [
            Step(1, f"Inside the tube, ${names[inside]} = 0$. Outside it, "
                    + " and ".join(f"${names[l]} = {beta[l]}$" for l in outside) + "."),
            Step(1, f"The two conditions become ${total} = 0$ and ${moment} = {w}$."),
            Step(1, f"So ${names[i]} = {beta[i]}$ and ${names[j]} = {beta[j]}$. Each has the sign "
                    "of its residual and is within $C$ of zero, as the edge of the tube requires."),
        ]),
        Part(rf"For which values of $y_{moved + 1}$ do the same $f$ and $\beta$ stay optimal?", [
            Step(1, f"${names[moved]} = {beta[moved]}$ attains its maximum while the point is on "
                    f"or {'above' if beta[moved] > 0 else 'below'} the tube's edge: "
                    rf"$y_{moved + 1} \{'ge' if beta[moved] > 0 else 'le'} {edge}$."),
        ]),
        Part(rf"All the original targets are multiplied by {unit}. Give a $C$ and an $\varepsilon$ "
             f"for which the fit is ${unit}f$, with a reason.", [
            Step(1, rf"With $\varepsilon = {unit * epsilon}$, scaling $f$ multiplies the losses by "
                    f"{unit} but the regulariser by {unit**2}."),
            Step(1, f"So take $C = {unit * C}$, which multiplies the whole of $P$ by {unit**2}."),
        ]),
    ]  # fmt: skip
    return Problem(
        "Support vector regression", statement, parts, 18,
        given={"x": x, "y": y, "C": C, "epsilon": epsilon, "w": w, "b": b, "moved": moved,
               "unit": unit},
        answers={"r": r, "P": objective, "beta": beta, "edge": edge,
                 "rescaled": {"C": unit * C, "epsilon": unit * epsilon}},
    )  # fmt: skip


PROBLEMS: list[Setter] = [quadratic_svm, kernel_or_not, least_norm, regression]
