"""Pencil problems for Chapter 5: chords, the metric, the limits of the width, and the radius."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations, product
from random import Random

from coursework.exam.problem import Part, Problem, Setter, Step
from coursework.exam.tex import decimal, factor, linear, matrix, num, rows, signed, sqrt, vec
from coursework.exam.vectors import dot


def three_measures(rng: Random) -> Problem:
    a = rng.randint(1, 6)
    x = rng.choice([p for p in product(range(-2, 3), repeat=2) if 0 not in p and dot(p, p) < 8])
    length2 = dot(x, x)
    same, between = a * length2 + length2**2, length2**2 - a * length2
    chord2, cosine = 2 * (same - between), Fraction(between, same)
    across, along = a + 2 * length2, a + 4 * length2
    g = [[across * (i == j) + 2 * x[i] * x[j] for j in range(2)] for i in range(2)]
    formula = linear((a, r"x \cdot x'"), (1, r"(x \cdot x')^2"))
    statement = (
        f"Take the kernel $k(x, x') = {formula}$ on the plane, and the point $u = {vec(x)}$. The "
        r"metric tensor has the entries $g_{ij}(x) = \partial^2 k / \partial x_i \partial x'_j$ at "
        r"$x' = x$, where the subscripts number coordinates. The chord distance is the straight "
        "distance in feature space."
    )
    parts = [
        Part("Find the squared chord distance, and the cosine of the angle, between $u$ and $-u$ "
             "in feature space.", [
            Step(1, f"With $k(u, u) = k(-u, -u) = {same}$ and $k(u, -u) = {between}$, "
                    rf"$\Delta^2 = {same} - 2 \times {factor(between)} + {same} = {chord2}$."),
            Step(1, rf"The cosine is $k(u, -u)/{same} = {num(cosine)}$."),
        ]),
        Part(rf"Show that $g(x) = ({a} + 2\|x\|^2)\, I + 2xx^\top$, and write out $g(u)$.", [
            Step(1, rf"First, $\partial k / \partial x_i = ({a} + 2\, x \cdot x')\, x'_i$."),
            Step(1, rf"Its derivative in $x'_j$ is $({a} + 2\, x \cdot x')\, I_{{ij}} + "
                    r"2 x_j x'_i$. Now put $x' = x$."),
            Step(1, f"So $g(u) = {matrix(g)}$."),
        ]),
        Part("In which direction is a small step from $u$ stretched most, and by what factor? By "
             "what factor is a small area at $u$ magnified?", [
            Step(1, f"The eigenvalues of $g(u)$ are {along} along $u$ and {across} at right angles "
                    "to it."),
            Step(1, f"Steps along $u$ are stretched most, by ${sqrt(along)}$."),
            Step(1, rf"With $\det g = {along * across}$, the magnification is "
                    rf"$\sqrt{{\det g}} = {sqrt(along * across)}$. Accept any equal form."),
        ]),
        Part("A path goes from $u$ to $-u$ along a semicircle about the origin. Find the length of "
             "its image. Why could you tell beforehand that it is at least the chord distance?", [
            Step(1, "The velocity is at right angles to $x$, and $\\|x\\|$ is constant, so the "
                    f"whole path is stretched by ${sqrt(across)}$."),
            Step(1, rf"The semicircle has the length ${sqrt(length2)}\,\pi$, so its image has the "
                    rf"length ${sqrt(length2 * across)}\,\pi$."),
            Step(1, "The image is a path in feature space between the two feature vectors, and the "
                    "chord is the straight line between them."),
        ]),
    ]  # fmt: skip
    return Problem(
        "Lengths and areas in feature space", statement, parts, 18,
        given={"a": a, "u": x},
        answers={"chord2": chord2, "cosine": cosine, "g": g, "stretch2": along,
                 "det": along * across, "length2_over_pi2": length2 * across},
    )  # fmt: skip


def _squared_chords(K: Sequence[Sequence[int]]) -> list[int]:
    return [K[i][i] - 2 * K[i][j] + K[j][j] for i, j in combinations(range(3), 2)]


def _triangle(rng: Random) -> tuple[list[tuple[int, ...]], list[Fraction]]:
    """Draw points labelled +, +, − that are all support vectors, and their coefficients."""
    while True:
        X = rng.sample([p for p in product(range(-2, 3), repeat=2) if any(p)], 3)
        u, v = ([p - q for p, q in zip(x, X[2], strict=True)] for x in X[:2])
        # Here w = β₁u + β₂v, and the margins ask for w·u = w·v = 2.
        det = dot(u, u) * dot(v, v) - dot(u, v) ** 2
        beta = [Fraction(2 * (dot(p, p) - dot(u, v)), det or 1) for p in (v, u)]
        beta.append(-sum(beta, Fraction(0)))
        if det and min(beta[:2]) > 0 and all(t.denominator <= 4 and abs(t) <= 5 for t in beta):
            return X, beta


def same_svm(rng: Random) -> Problem:
    s, name = rng.randint(2, 3), rng.choice("AB")
    while True:
        X, beta = _triangle(rng)
        shift, c = rng.choice([(1, 0), (0, 1), (-1, 0), (0, -1)]), rng.sample([1, 1, 2], 3)
        moved = [(p + shift[0], q + shift[1]) for p, q in X]
        K = [[dot(p, q) for q in X] for p in X]
        like = [[s * dot(p, q) for q in moved] for p in moved]
        other = [[c[i] * c[j] * K[i][j] for j in range(3)] for i in range(3)]
        ratios = set(map(Fraction, _squared_chords(other), _squared_chords(K)))
        if len(ratios) > 1 and max(max(map(max, M)) for M in (like, other)) <= 20:
            break
    other_name = "B" if name == "A" else "A"
    named = dict(sorted({name: like, other_name: other}.items()))
    new = [each / s for each in beta]
    b, new_b = (1 - dot(map(Fraction, M[0]), v) for M, v in [(K, beta), (like, new)])
    shown = r", \quad ".join(f"{key} = {matrix(M)}" for key, M in ({"K": K} | named).items())
    statement = (
        "Three kernels give three points, labelled $+1, +1, -1$, the Gram matrices"
        f"\n\n$$\n{shown}.\n$$\n\n"
        r"An SVM has the decision function $f(x) = \sum_i \beta_i k(x_i, x) + b$. With a hard "
        r"margin, its coefficients maximise $D = y^\top \beta - \tfrac12 \beta^\top K \beta$ "
        r"subject to $\sum_i \beta_i = 0$ and $y_i \beta_i \ge 0$. For $K$ the solution is "
        rf"$\beta = {vec(beta)}$, with $b = {num(b)}$."
    )
    parts = [
        Part(r"Find the squared distances in feature space, $\Delta_{12}^2, \Delta_{13}^2, "
             r"\Delta_{23}^2$, for each matrix. Which of $A$ and $B$ has distances proportional to "
             "those of $K$?", [
            Step(2, r"From $\Delta_{ij}^2 = K_{ii} - 2K_{ij} + K_{jj}$, $K$ gives "
                    f"${vec(_squared_chords(K))}$, "
                    + " and ".join(f"${key}$ gives ${vec(_squared_chords(M))}$"
                                   for key, M in named.items()) + "."),
            Step(1, f"The squared distances of ${name}$ are {s} times those of $K$."),
        ]),
        Part(r"Prove that $\beta^\top K \beta = -\tfrac12 \sum_{i,j} \beta_i \beta_j "
             r"\Delta_{ij}^2$ "
             r"whenever $\sum_i \beta_i = 0$.", [
            Step(1, r"Substitute $K_{ij} = \tfrac12 (K_{ii} + K_{jj} - \Delta_{ij}^2)$."),
            Step(1, r"The terms in $K_{ii}$ have the factor $\sum_j \beta_j = 0$, and likewise "
                    "those in $K_{jj}$."),
        ]),
        Part("Hence write down the coefficients of the hard-margin SVM for the matrix that you "
             "chose, with a reason, and find its bias.", [
            Step(1, r"By the previous part, its dual at a feasible $v$ is $y^\top v - \tfrac12 "
                    rf"\cdot {s}\, v^\top K v = D({s}v)/{s}$. The constraints are the same for $v$ "
                    rf"and ${s}v$, so the maximum is at ${s}v = \beta$."),
            Step(1, f"So its coefficients are $v = {vec(new)}$."),
            Step(1, f"Point 1 is on its margin hyperplane, so $b = 1 - ({name}v)_1 = 1 - "
                    f"{factor(1 - new_b)} = {num(new_b)}$."),
        ]),
        Part("Show that the remaining matrix gives every pair the same angle as $K$ does. Why does "
             "it not follow that it gives the same SVM?", [
            Step(1, f"${other_name}_{{ij}} = c_i c_j K_{{ij}}$ with $c = {vec(c)}$, and $c_i c_j$ "
                    "cancels in each cosine. (Computing the cosines earns the mark too.)"),
            Step(1, "The dual depends on the chord distances. Equal angles leave the lengths of "
                    "the feature vectors free, and so do not fix those distances."),
        ]),
    ]  # fmt: skip
    return Problem(
        "Three Gram matrices", statement, parts, 20,
        given={"K": K, **named, "beta": beta, "b": b},
        answers={"chords": {key: _squared_chords(M) for key, M in ({"K": K} | named).items()},
                 "name": name, "other": other_name, "ratio": s, "beta": new, "b": new_b},
    )  # fmt: skip


def extreme_widths(rng: Random) -> Problem:
    parts_small, parts_large = rng.choice([(1, 2), (1, 3), (1, 4), (2, 3)])
    size, sign = rng.choice([2, 4, 5, 10]), rng.choice([1, -1])
    small, large = parts_small * size, parts_large * size
    n, C = small + large, rng.choice([Fraction(1, 4), Fraction(1, 2), Fraction(1), Fraction(2)])
    peak = Fraction(2 * large, n)
    alpha = min(C, peak)
    shared = alpha * small / large
    b, z = sign * (shared - 1), alpha + shared - 1
    counts = {sign: small, -sign: large}
    minority, majority = ("positive", "negative")[::sign]
    width, cost = rng.choice([20, 50, 100]), rng.randint(2, 5)
    statement = (
        r"A Gaussian SVM, with $k(x, x') = e^{-\|x - x'\|^2/2\sigma^2}$, is trained on "
        f"{counts[1]} positive and {counts[-1]} negative points, all distinct and within 1 of the "
        r"origin. Its dual maximises $D = \sum_i \alpha_i - \tfrac12 \sum_{i,j} \alpha_i \alpha_j "
        r"y_i y_j K_{ij}$ subject to $\sum_i y_i \alpha_i = 0$ and $0 \le \alpha_i \le C$. Until "
        rf"the last part, $C = {num(C)}$ and $\sigma$ is so small that you may take $k = 0$ "
        "between any two different points."
    )
    D = linear((2 * small, "a"), (-Fraction(small * n, 2 * large), "a^2"))
    parts = [
        Part("By symmetry the points of a class share one multiplier. Find both multipliers, and "
             "the bias.", [
            Step(1, f"Give each {minority} point the multiplier $a$. The equality constraint gives "
                    f"each {majority} one ${num(Fraction(small, large))}a$, so $D = {D}$."),
            Step(1, f"The peak is at $a = {num(peak)}$, {'outside' if peak > C else 'inside'} the "
                    f"box. So the {minority} points have ${num(alpha)}$, and the {majority} ones "
                    f"${num(shared)}$."),
            Step(1, f"The {majority} points are free, so ${num(-sign * shared)} + b = {-sign}$ and "
                    f"$b = {num(b)}$."),
        ]),
        Part("What does it predict at a new point? How many training points does it get wrong?", [
            Step(1, f"At a new point $f = b$, so it predicts the {majority} class."),
            Step(1, f"The {majority} points have $y f = 1$, and the {minority} ones "
                    f"$y f = {num(z)}$. "
                    + ("None is wrong." if z > 0 else f"So {small} are wrong.")),
        ]),
        Part("Each point in turn is left out, and the SVM is trained on the rest. How many of the "
             "left-out points are misclassified? Would another $C$ help?", [
            Step(1, f"A left-out point is a new point, and the {majority} class is still the "
                    f"larger. So the {small} {minority} points are misclassified."),
            Step(1, "No. For every $C$ the larger class has multipliers below 1, so the bias has "
                    "that class's sign."),
        ]),
        Part(rf"Now take $\sigma = {width}$ and $C = {cost * width**2}$. By expanding the kernel, "
             "explain which simpler SVM this is close to, and give its cost.", [
            Step(1, r"To first order, $k \approx 1 - (\|x\|^2 + \|x'\|^2)/2\sigma^2 + "
                    r"x \cdot x'/\sigma^2$."),
            Step(1, r"Terms that depend on only one point, or on neither, drop out of the dual, "
                    r"because $\sum_i y_i \alpha_i = 0$. That leaves $x \cdot x'/\sigma^2$."),
            Step(1, r"Dividing a kernel by $\sigma^2$ is dividing $C$ by it. So this is close to "
                    rf"the linear SVM with cost $C/\sigma^2 = {cost}$."),
        ]),
    ]  # fmt: skip
    return Problem(
        "Very narrow and very wide kernels", statement, parts, 20,
        given={"counts": counts, "C": C, "wide": (width, cost * width**2)},
        answers={"alpha": {sign: alpha, -sign: shared}, "b": b, "z": z, "new": -sign,
                 "wrong": 0 if z > 0 else small, "left_out": small, "linear_cost": cost},
    )  # fmt: skip


def radius_and_margin(rng: Random) -> Problem:
    v = rng.choice([(1, 1), (1, -1), (1, 2), (2, 1), (2, -1), (1, -2)])
    plane = list(product(range(-5, 6), repeat=2))
    while True:
        middle, centre = (rng.choice(list(product(range(-1, 2), repeat=2))) for _ in range(2))
        half = rng.choice(plane)
        X = [tuple(m + s * d for m, d in zip(at, step, strict=True))
             for at, step in [(middle, v), (centre, half)] for s in (1, -1)]  # fmt: skip
        y, R2 = [1, -1, 1, -1], dot(half, half)
        z = [Fraction(s * (dot(v, x) - dot(v, middle)), dot(v, v))
             for x, s in zip(X, y, strict=True)]  # fmt: skip
        far2 = [(p - centre[0]) ** 2 + (q - centre[1]) ** 2 for p, q in X]
        if min(z[2:]) > 1 and max(far2[:2]) < R2 <= 25 and middle != centre:
            break
    norm2, n = Fraction(1, dot(v, v)), rng.choice([100, 200, 400])
    w, b, count = [each * norm2 for each in v], -dot(v, middle) * norm2, 4 * R2 * norm2
    statement = (
        "Take the linear kernel, a hard margin and these four points."
        f"\n{rows({'i': range(1, 5), 'x_i': map(vec, X), 'y_i': map(signed, y)})}\n"
        r"The radius–margin bound says that at most $4R^2\|w\|^2$ points are misclassified when "
        "each in turn is left out. Here $R$ is the radius of the minimum enclosing ball."
    )
    parts = [
        Part("Find the SVM for $x_1$ and $x_2$ alone, and show that it is the SVM for all four.", [
            Step(1, r"The weight vector is along $x_1 - x_2$, with $w \cdot (x_1 - x_2) = 2$. So "
                    f"$w = {vec(w)}$."),
            Step(1, f"The condition $f(x_1) = 1$ gives $b = {num(b)}$."),
            Step(1, f"The other margins are ${num(z[2])}$ and ${num(z[3])}$. Both exceed 1, so the "
                    "optimum for two constraints satisfies all four."),
        ]),
        Part("Find the centre and $R^2$ of the minimum enclosing ball, and prove that no smaller "
             "ball will do.", [
            Step(1, f"Try the ball with diameter $x_3 x_4$. Its centre is ${vec(centre)}$, and "
                    f"$R^2 = {R2}$."),
            Step(1, f"It holds $x_1$ and $x_2$, whose squared distances are {far2[0]} and "
                    f"{far2[1]}."),
            Step(1, "By the triangle inequality, a ball that holds $x_3$ and $x_4$ has a radius of "
                    "at least half their distance."),
        ]),
        Part(f"Another {n - 4} points are added, all inside the ball and with functional margins "
             "above 1. What does the bound now say of the leave-one-out error rate? Give a better "
             "bound for these data.", [
            Step(1, rf"Neither $w$ nor $R$ changes. As $4R^2\|w\|^2 = 4 \times {R2} \times "
                    f"{num(norm2)} = {num(count)}$, the rate is at most ${decimal(count / n)}$."),
            Step(1, "Leaving out a point that is not a support vector changes nothing, and it is "
                    f"classified correctly. So the rate is at most $2/{n}$."),
        ]),
        Part("A colleague chooses among kernels by the geometric margin alone. Use the kernel "
             r"$9\, x \cdot x'$ to show what is wrong, and that the bound has no such fault.", [
            Step(1, "It triples every feature vector, and so triples the margin, but the "
                    "classifier is the same."),
            Step(1, r"It triples $R$ and divides $\|w\|$ by 3, so the bound does not change."),
        ]),
    ]  # fmt: skip
    return Problem(
        "The radius–margin bound", statement, parts, 20,
        given={"X": X, "y": y, "n": n},
        answers={"w": w, "b": b, "z": z, "centre": centre, "R2": R2, "far2": far2,
                 "rate": count / n},
    )  # fmt: skip


PROBLEMS: list[Setter] = [three_measures, same_svm, extreme_widths, radius_and_margin]
