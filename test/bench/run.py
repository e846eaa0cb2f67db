"""Prints accuracy and speed beside the peers: run.py DATA [PATTERN...]

A pattern, such as stem_* or *_accuracy, picks suites by name.
"""

import importlib
import os
import sys
from fnmatch import fnmatch
from pathlib import Path


def main() -> None:
    if not sys.argv[1]:
        sys.exit("Name the folder of data: make bench DATA=dir (see docs/benchmarks.md)")

    # Both sides get one core. The peers read these as they are imported.
    for library in "OMP", "OPENBLAS", "MKL", "NUMBA":
        os.environ[f"{library}_NUM_THREADS"] = "1"
    harness = importlib.import_module("harness")
    for path in sorted(Path(__file__).parent.glob("suite_*.py")):
        importlib.import_module(path.stem)

    patterns = sys.argv[2:] or ["*"]
    chosen = [name for name in harness.SUITES if any(fnmatch(name, p) for p in patterns)]
    if not chosen:
        sys.exit(f"No suite matches. The suites are: {', '.join(harness.SUITES)}")
    bench = harness.Bench(Path(sys.argv[1]))
    for name in chosen:
        print(f"\n== {name}", flush=True)
        harness.SUITES[name](bench)
        bench.start_afresh()


if __name__ == "__main__":
    main()
