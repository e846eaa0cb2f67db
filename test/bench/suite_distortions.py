"""What unevenly timed readings cost a classifier, in training and in scoring."""

from pathlib import Path

import numpy as np
import wisdm
from harness import UEA_6, Bench, report, suite

SUPPORT = Path(__file__).parent.parent / "tap" / "support" / "uneven.sql"

# A reading that is taken between two steps lies on the cubic through the four nearest.
DISTORT = """
    CREATE TABLE {name} AS
    SELECT label, (
        SELECT mts_pivot(ts, channel, b + u / 2 * (c - a + u * (2 * a - 5 * b + 4 * c - d
                                                   + u * (3 * (b - c) + d - a))))
        FROM uneven_times(%s, id::int, steps, array_length(v, 1)),
        LATERAL (SELECT floor(taken)::int + 1, taken - floor(taken)) place (k, u),
        LATERAL (SELECT v[channel][greatest(k - 1, 1)], v[channel][greatest(k, 1)],
                        v[channel][least(k + 1, steps)], v[channel][least(k + 2, steps)]
                ) nearest (a, b, c, d)) AS series
    FROM (SELECT id, label, series::float8[] AS v, mts_length(series)::int AS steps
          FROM {source} ORDER BY id OFFSET 0) source"""


def distorted(bench: Bench, source: str, name: str, distortion: str) -> str:
    bench.sql(
        f"DROP TABLE IF EXISTS {name};" + DISTORT.format(name=name, source=source), distortion
    )
    return name


def accuracy(bench: Bench, test: str) -> float:
    """In points. A row without a prediction is wrong."""
    right = "(mts_predict(model, series) = label) IS TRUE"
    return 100 * bench.number(f"SELECT avg(({right})::int) FROM fitted, {test}")


def report_changes(bench: Bench, group: str, splits: list[tuple[str, str]], method: str) -> None:
    bench.sql(SUPPORT.read_text())
    distortions = [name for (name,) in bench.sql("TABLE distortions")]
    clean = []
    changes: dict[str, list[float]] = {}
    for train, test in splits:
        bench.fit(method, distorted(bench, train, "train", "even"))
        clean.append(accuracy(bench, distorted(bench, test, "even_test", "even")))
        for name in distortions:
            score = accuracy(bench, distorted(bench, test, "test", name))
            changes.setdefault(f"scored with {name}", []).append(score - clean[-1])
        for name in distortions:
            bench.fit(method, distorted(bench, train, "train", name))
            score = accuracy(bench, "even_test")
            changes.setdefault(f"trained with {name}", []).append(score - clean[-1])
    report(f"{method} {group}, even", np.mean(clean), "points")
    for what, points in changes.items():
        each = " ".join(f"{change:+.1f}" for change in points)
        report(f"{method} {group}, {what}", np.mean(points), f"points more ({each})")


@suite
def distorted_uea_accuracy(bench: Bench, method: str = "rocket") -> None:
    report_changes(bench, "UEA-6", [bench.split(name) for name in UEA_6], method)


@suite
def distorted_wisdm_accuracy(bench: Bench, method: str = "rocket") -> None:
    """Every third person is held out."""
    examples = wisdm.windows(bench)
    for name, test in ("known", "<>"), ("unknown", "="):
        bench.sql(f"CREATE VIEW {name} AS SELECT * FROM {examples} WHERE mod(person, 3) {test} 0")
    report_changes(bench, "WISDM", [("known", "unknown")], method)
