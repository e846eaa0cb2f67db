"""Checks that the manual cannot go stale.

Each ```sql block of a page must stand, apart from white space, in a script that is run: one under
sql/, or a recipe under test/. Each ```output block must stand in the output expected of them.
Each link within the project must lead to a file, and to a heading if it names one.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = {"sql": ["sql/*.sql", "test/*/*.sql"], "output": ["expected/*.out"]}


def squeeze(text: str) -> str:
    return " ".join(text.split())


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> Iterator[str]:
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"the link to {path}#{anchor} leads nowhere"


def blocks(page: Path, kind: str) -> list[str]:
    return re.findall(rf"^```{kind}\n(.*?)^```", page.read_text(), re.M | re.S)


def stale_blocks(page: Path, tested: dict[str, str]) -> Iterator[str]:
    for kind, text in tested.items():
        for block in blocks(page, kind):
            if squeeze(block) not in text:
                yield f"no test has this {kind} block:\n{block}"


def unfinished_blocks(page: Path) -> Iterator[str]:
    for block in blocks(page, "sql"):
        if not re.search(r";$|\\g", block.splitlines()[-1]):
            yield f"psql would wait for the end of this block:\n{block}"


def main() -> int:
    tested = {
        kind: " ".join(squeeze(p.read_text()) for g in patterns for p in sorted(ROOT.glob(g)))
        for kind, patterns in SOURCES.items()
    }
    faults = [
        f"{page.relative_to(ROOT)}: {fault}"
        for page in [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/**/*.md"))]
        for fault in (*stale_blocks(page, tested), *unfinished_blocks(page), *broken_links(page))
    ]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
