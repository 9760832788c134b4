"""Calls of PIQP and HiGHS. Both are deaf to Ctrl-C, so a long call runs in a child process.

That process runs this file, which imports nothing from the library, so that it starts quickly.
"""

import pickle
import subprocess
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
import piqp


def call_piqp(
    solver_name: str, settings: dict[str, Any], problem: dict[str, Any]
) -> SimpleNamespace:
    """Return the primal solution x, the multipliers, and the steps. Any NaN becomes 0."""
    solver = getattr(piqp, solver_name)()
    for name, value in settings.items():
        setattr(solver.settings, name, value)
    solver.setup(**problem)
    solver.solve()
    names = "x", "y", "z_u", "z_bl", "z_bu"
    parts = {name: np.nan_to_num(getattr(solver.result, name)) for name in names}
    return SimpleNamespace(**parts, steps=solver.result.info.iter)


def call_highs(c: np.ndarray, A: np.ndarray, bounds: np.ndarray) -> float:
    """Return the least c·x for Ax = 0 within the bounds, or NaN if it is not found."""
    from scipy.optimize import linprog

    best = linprog(c, A_eq=A, b_eq=np.zeros(len(A)), bounds=bounds)
    return best.fun if best.success else np.nan


def run(call: Callable, *arguments: Any, is_long: bool) -> Any:
    """Make one of the calls above: here or, if it is long, in a process that ends with it."""
    if not is_long:
        return call(*arguments)
    request = pickle.dumps((call.__name__, arguments))
    return pickle.loads(subprocess.check_output([sys.executable, "-P", __file__], input=request))


if __name__ == "__main__":
    name, arguments = pickle.load(sys.stdin.buffer)
    pickle.dump(globals()[name](*arguments), sys.stdout.buffer)
