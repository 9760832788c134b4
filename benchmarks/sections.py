"""The measurements. Each function yields the rows of one table."""

import json
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn import svm
from sklearn.model_selection import GridSearchCV
from threadpoolctl import threadpool_limits

from benchmarks.data import TWO_CLASS_SETS, sample, text
from svmtheory import SVC, svc_path
from svmtheory.arrays import Matrix
from svmtheory.kernels.exponentials import Exponentials

Rows = Iterator[dict[str, Any]]
#: Ours, with the γ that scikit-learn has by default, so that both solve the same problem.
SameSVC = partial(SVC, gamma="scale")


def race(*tasks: Callable[[], Any], clock: Callable[[], float] = time.process_time) -> list[float]:
    """Return each task's best time. They take turns, up to five times or for about a second."""
    times: list[list[float]] = []
    while len(times) < 5 and np.sum(times) < 1:
        times.append([])
        for task in tasks:
            start = clock()
            task()
            times[-1].append(clock() - start)
    return np.min(times, axis=0).tolist()


def _versus(theirs: float, ours: float) -> dict[str, float]:
    return {"scikit-learn s": theirs, "ours s": ours, "ratio": theirs / ours}


def _one_pass(model: SVC, X: Matrix) -> float:
    """Return the time for rows × support vectors kernel values, if all came from the cache."""
    left, right = model.kernel_.factors(np.resize(X, (1024, X.shape[1])))
    values, rows, ones = Exponentials(left), right[:256], np.ones(256)
    seconds = race(lambda: [values.sums(rows, ones) for _ in range(10)])[0]
    return seconds / (10 * len(left) * len(rows)) * len(X) * len(model.support_)


def fit(sizes: list[int], intelex: bool) -> Rows:
    """Fit two classes, in CPU seconds."""
    yield from _fits(
        [(name, n, C) for n in sizes for name in TWO_CLASS_SETS for C in (1, 100)], intelex
    )


def classes(sizes: list[int], intelex: bool) -> Rows:
    """Fit 26 classes, in CPU seconds."""
    yield from _fits([("letter", n, 1) for n in sizes], intelex)


def _fits(cases: list[tuple[str, int, int]], intelex: bool) -> Rows:
    for name, n, C in cases:
        models = [svm.SVC(C=C), SameSVC(C=C)]
        if intelex:
            import sklearnex.svm

            models.append(sklearnex.svm.SVC(C=C, n_jobs=1))
        times = race(*(partial(model.fit, *sample(name, n)) for model in models))
        row = {"data": name, "rows": n, "C": C, **_versus(*times[:2])}
        row["limit"] = times[0] / _one_pass(models[1], sample(name, n)[0])
        row["gap"] = f"{models[1].duality_gap_:.0e}"
        yield row | ({"intelex ratio": times[0] / times[2]} if intelex else {})


def predict() -> Rows:
    """Predict 4,000 new rows after a fit to 4,000 with C = 1, in CPU seconds."""
    for name in (*TWO_CLASS_SETS, "letter"):
        X, y = sample(name, 8000)
        models = [kind().fit(X[:4000], y[:4000]) for kind in (svm.SVC, SameSVC)]
        theirs, ours = race(*(partial(model.predict, X[4000:]) for model in models))
        yield {
            "data": name,
            **_versus(theirs, ours),
            "limit": theirs / _one_pass(models[1], X[4000:]),
        }


def sparse() -> Rows:
    """Fit the SMS messages, in CPU seconds. The peak is that of a new process."""
    X, y = text()
    for kernel in ("linear", "rbf"):
        models = [kind(kernel=kernel) for kind in (svm.SVC, SameSVC)]
        times = race(*(partial(model.fit, X, y) for model in models))
        peak = _in_new_process("X, y = text()", f"SVC(kernel={kernel!r}).fit(X, y)")["peak MB"]
        size = len(pickle.dumps(models[1])) / 1e6
        yield {"kernel": kernel, **_versus(*times), "peak MB": peak, "pickle MB": size}


def path() -> Rows:
    """Fit 20 values of C from 0.01 to 100 on 2,000 rows, in CPU seconds."""
    Cs = np.geomspace(0.01, 100, 20)

    def separately(name: str) -> None:
        for C in Cs:
            svm.SVC(C=C).fit(*sample(name, 2000))

    for name in TWO_CLASS_SETS:
        times = race(
            partial(separately, name), partial(svc_path, *sample(name, 2000), Cs, gamma="scale")
        )
        yield {"data": name, **_versus(*times)}


def threads() -> Rows:
    """Our time on adult with one BLAS thread and with two allowed, in wall-clock seconds."""
    search = GridSearchCV(SVC(), {"C": [0.3, 1, 3, 10]}, cv=3, n_jobs=2, refit=False)
    tasks = {
        "fit, 5,000 rows": partial(SVC().fit, *sample("adult", 5000)),
        "grid search, n_jobs=2, 2,000 rows": partial(search.fit, *sample("adult", 2000)),
    }

    def limited(task: Callable[[], Any], limit: int) -> None:
        with threadpool_limits(limit):
            task()

    for name, task in tasks.items():
        task()  # Starts joblib's workers.
        one, two = race(*(partial(limited, task, k) for k in (1, 2)), clock=time.perf_counter)
        yield {"task": name, "one thread s": one, "two threads s": two}


def _in_new_process(setup: str, statement: str, **environment: str) -> dict[str, float]:
    script = f"""
import json, resource, sys, time
from benchmarks.data import sample, text
from svmtheory import SVC
{setup}
start = time.process_time()
{statement}
unit = 1 if sys.platform == "darwin" else 1024
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
print(json.dumps({{"CPU s": time.process_time() - start, "peak MB": round(peak)}}))
"""
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"} | environment
    # A child's peak starts from its parent's, so a small process stands in between.
    relay = [
        sys.executable,
        "-c",
        "import subprocess, sys; subprocess.run(sys.argv[1:], check=True)",
    ]
    return json.loads(
        subprocess.check_output([*relay, sys.executable, "-c", script], env=environment)
    )


def processes() -> Rows:
    """The first call and the peak memory, each in a new process, on moons."""
    setup, first_fit = "X, y = sample('moons', 300_000)", "SVC().fit(X[:200], y[:200])"
    with tempfile.TemporaryDirectory() as empty:
        for task in ("first fit ever, which compiles", "first fit of a later process"):
            yield {"task": task, **_in_new_process(setup, first_fit, NUMBA_CACHE_DIR=empty)}
        task = "first fit ever to 3,000 rows, which compiles more"
        yield {
            "task": task,
            **_in_new_process(setup, "SVC().fit(X[:3000], y[:3000])", NUMBA_CACHE_DIR=empty),
        }
    large = "SVC().fit(X[:100_000], y[:100_000]).predict(X[100_000:])"
    yield {"task": "fit 100,000 rows, then predict 200,000", **_in_new_process(setup, large)}
