"""Fails if an include points up the layers of docs/architecture.md, or from method to method."""

import re
import sys
from pathlib import Path

SOURCE = Path(__file__).parent.parent / "src"
BELOW_METHODS = ["base", "series", "learn"]
ABOVE_METHODS = ["auto", "model", "validate", "pg"]


def may_include(path: Path, header: str) -> bool:
    folder, target = path.parent.name, header.split("/")[0]
    if header == "base/vector.h":
        return "_kernels" in path.name or path.suffix == ".h"
    if not (SOURCE / header).exists():
        return folder == "pg"  # one of PostgreSQL's
    if target == folder or path == SOURCE / "model" / "table.c":
        return target != "pg" or folder == "pg"
    layers = BELOW_METHODS + (ABOVE_METHODS if folder in ABOVE_METHODS else [])
    if folder in layers:
        layers = layers[: layers.index(folder)]
    return target in layers and target != "auto"


def main() -> None:
    faults = [
        f"{path.relative_to(SOURCE.parent)} may not include {header}"
        for path in sorted(SOURCE.glob("*/*.[ch]"))
        for header in re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE)
        if not may_include(path, header)
    ]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
