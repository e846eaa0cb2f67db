"""Checks that the manual cannot go stale.

Each ```sql block of a page must stand, apart from white space, in a script that is run: one under
sql/, or a recipe under test/. Each ```output block must stand in the output expected of them.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = {"sql": ["sql/*.sql", "test/*/*.sql"], "output": ["expected/*.out"]}


def squeeze(text: str) -> str:
    return " ".join(text.split())


def unindexed_functions() -> list[str]:
    """The functions that the manual speaks of, but that its index lacks."""
    scripts = "".join(p.read_text() for p in ROOT.glob("sql/extension/*.sql"))
    manual = "".join(p.read_text() for p in ROOT.glob("docs/**/*.md"))
    index = (ROOT / "docs" / "reference.md").read_text()
    defined = set(re.findall(r"^CREATE (?:FUNCTION|AGGREGATE) @extschema@\.(\w+)", scripts, re.M))
    return sorted(defined & set(re.findall(r"\w+", manual)) - set(re.findall(r"\w+", index)))


def main() -> int:
    stale = 0
    for kind, patterns in SOURCES.items():
        tested = " ".join(squeeze(p.read_text()) for g in patterns for p in sorted(ROOT.glob(g)))
        for page in [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/**/*.md"))]:
            for block in re.findall(rf"^```{kind}\n(.*?)^```", page.read_text(), re.M | re.S):
                if squeeze(block) not in tested:
                    print(f"{page.relative_to(ROOT)}: no test has this {kind} block:\n{block}")
                    stale += 1
    for name in unindexed_functions():
        print(f"docs/reference.md does not list {name}")
        stale += 1
    return 1 if stale else 0


if __name__ == "__main__":
    sys.exit(main())
