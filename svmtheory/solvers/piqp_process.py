"""One call of PIQP. Run as a script, it reads the call from stdin and writes the result to stdout.

It imports nothing from the library, so that it starts quickly.
"""

import pickle
import sys
from types import SimpleNamespace
from typing import Any

import numpy as np
import piqp


def call(solver_name: str, settings: dict[str, Any], problem: dict[str, Any]) -> SimpleNamespace:
    """Return the primal solution x, the multipliers, and the steps. Any NaN becomes 0."""
    solver = getattr(piqp, solver_name)()
    for name, value in settings.items():
        setattr(solver.settings, name, value)
    solver.setup(**problem)
    solver.solve()
    names = "x", "y", "z_u", "z_bl", "z_bu"
    parts = {name: np.nan_to_num(getattr(solver.result, name)) for name in names}
    return SimpleNamespace(**parts, steps=solver.result.info.iter)


if __name__ == "__main__":
    pickle.dump(call(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
