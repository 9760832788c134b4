"""Print the benchmark's tables, in Markdown."""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks import linear, live, nu, nystroem, ramp, sections
from benchmarks.data import sample, text
from svmtheory import SVC
from svmtheory.teaching.stored import TIMINGS

SECTIONS: dict[str, Callable[..., sections.Rows]] = {
    "fit": sections.fit,
    "classes": sections.classes,
    "sparse": sections.sparse,
    "predict": sections.predict,
    "path": sections.path,
    "ramp": ramp.ramp,
    "outliers": ramp.outliers,
    "nu": nu.nu,
    "linear": linear.linear,
    "nystroem": nystroem.nystroem,
    "million": nystroem.million,
    "centres": nystroem.centres,
    "live": live.live,
    "threads": sections.threads,
    "processes": sections.processes,
}
AVX2_ONLY = {
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "OPENBLAS_CORETYPE": "Haswell",
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "",
}


def print_table(rows: sections.Rows) -> list[dict]:
    """Print each row as soon as it is measured, and return them all."""
    seen: list[dict] = []
    for row in rows:
        if not seen:
            print("|", " | ".join(row), "|\n" + "|---" * len(row) + "|")
        cells = (
            f"{value:.3g}" if isinstance(value, float) else str(value) for value in row.values()
        )
        print("|", " | ".join(cells), "|", flush=True)
        seen.append(row)
    return seen


def print_mean(title: str, rows: list[dict]) -> None:
    """Print the geometric mean of the ratios, and of their limits."""
    if rows:
        means = {
            key: geometric_mean(row[key] for row in rows)
            for key in ("ratio", "limit")
            if key in rows[0]
        }
        said = ", ".join(f"{key} {mean:.3g}" for key, mean in means.items())
        print(f"\n{title}: {said}; least ratio {min(row['ratio'] for row in rows):.3g}.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "--only", nargs="+", choices=SECTIONS, default=SECTIONS, help="tables to print"
    )
    parser.add_argument(
        "--rows", nargs="+", type=int, default=[200, 2000, 20000], help="fit sizes, up to 20000"
    )
    parser.add_argument("--intelex", action="store_true", help="also fit scikit-learn-intelex")
    parser.add_argument("--no-avx512", action="store_true", help="use only AVX2, on x86")
    parser.add_argument("--store", action="store_true", help="update the tables that pages read")
    options = parser.parse_args()
    if not 200 <= min(options.rows) <= max(options.rows) <= 20000:
        parser.error("--rows must be between 200 and 20000")
    if options.no_avx512:  # The libraries read these settings as they load.
        rest = [argument for argument in sys.argv[1:] if not argument.startswith("--n")]
        command = [sys.executable, "-m", "benchmarks", *rest]
        sys.exit(subprocess.call(command, env=os.environ | AVX2_ONLY))
    for data in (sample("moons", 200), sample("moons", 3000), sample("letter", 200), text()):
        for tol in (1e-3, 1e-8):  # Compile in each precision. First calls have their own table.
            SVC(tol=tol).fit(*data)
    for name in options.only:
        section = SECTIONS[name]
        print(f"\n{section.__doc__}\n")
        if name in ("fit", "classes"):
            section = partial(section, options.rows, options.intelex)
        with threadpool_limits(1):
            rows = print_table(section())
        if options.store and (file := TIMINGS / f"{name}.csv").exists():
            pd.DataFrame(rows).to_csv(file, index=False, float_format="%.4g")
        if name == "fit":
            for size in options.rows:
                print_mean(f"{size:,} rows", [row for row in rows if row["rows"] == size])
            print_mean("From 2,000 rows up", [row for row in rows if row["rows"] >= 2000])
        elif name in ("predict", "path"):
            print_mean("All", rows)


if __name__ == "__main__":
    main()
