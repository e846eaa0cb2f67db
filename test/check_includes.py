"""Fails if an include points up the layers of docs/architecture.md, or sideways within one."""

import re
import sys
from pathlib import Path

SOURCE = Path(__file__).parent.parent / "src"

# From the bottom up. A folder may include itself and any lower layer.
LAYERS = [
    ["base"],
    ["series"],
    ["draw", "search", "segment", "series/text", "signal"],
    ["dataset"],
    ["learn", "readings"],
    ["anomaly", "heads", "validate"],
    ["heads/*"],
    ["methods/features"],
    ["methods/*", "tasks"],
    ["model"],
    ["pg/common"],
    ["pg/type"],
    ["pg/agg", "pg/registry"],
    ["pg/model", "pg/readings"],
    ["pg/functions", "pg/pictures", "pg/table"],
]


def layer_of(folder: Path) -> int:
    for level, patterns in enumerate(LAYERS):
        if any(Path("/", folder).match(f"/{pattern}") for pattern in patterns):
            return level
    sys.exit(f"src/{folder} is in no layer")


def may_include(path: Path, header: Path) -> bool:
    if header == Path("base/vector.h"):
        return "_kernels" in path.name or path.suffix == ".h"
    if not (SOURCE / header).exists():
        return path.parts[0] == "pg"  # one of PostgreSQL's
    return header.parent == path.parent or layer_of(header.parent) < layer_of(path.parent)


def main() -> None:
    faults = [
        f"src/{path.relative_to(SOURCE)} may not include {header}"
        for path in sorted(SOURCE.rglob("*.[ch]"))
        for header in re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE)
        if not may_include(path.relative_to(SOURCE), Path(header))
    ]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
