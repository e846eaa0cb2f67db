"""Fails if two files of src define a struct of one name, or if a comment's line is mangled."""

import re
import sys
from collections import defaultdict
from pathlib import Path

SOURCE = Path(__file__).parent.parent / "src"


def main() -> None:
    definers: dict[str, list[str]] = defaultdict(list)
    faults = []
    for path in sorted(SOURCE.rglob("*.[ch]")):
        text, name = path.read_text(), f"src/{path.relative_to(SOURCE)}"
        for struct in re.findall(r"^(?:typedef )?struct (\w+)\n\{", text, re.MULTILINE):
            definers[struct].append(name)

        # clang-format drops the space when it wraps a line of a file's opening comment.
        faults += [f"{name}: {line}" for line in re.findall(r"^ \*[\w(].*", text, re.MULTILINE)]
    faults += [f"struct {s} is in {' and '.join(n)}" for s, n in definers.items() if len(n) > 1]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
