"""STEM, and the cost of finding a stored model."""

import numpy as np
from harness import UEA_6, Bench, Options, report, suite

LIBRAS_SUBSETS = {"LIBRAS1": [1, 2, 3, 4, 5], "LIBRAS2": [6, 10, 11, 12, 13]}


def libras_accuracy(bench: Bench, classes: list[int], options: Options) -> float:
    """The mean over 20 random 70/30 splits of both files' rows of these classes."""
    train, test = bench.split("Libras")
    pool = f"SELECT *, 0 AS file FROM {train} UNION ALL SELECT *, 1 FROM {test}"
    scores = []
    for split in range(20):
        rows = f"""(SELECT *, percent_rank() OVER (ORDER BY md5((id, file, {split})::text)) AS draw
                    FROM ({pool}) p WHERE label::int = ANY(ARRAY{classes})) r"""
        bench.fit("stem", f"{rows} WHERE draw < 0.7", options)
        scores.append(bench.score(f"{rows} WHERE draw >= 0.7"))
    return float(np.mean(scores))


@suite
def stem_accuracy(bench: Bench) -> None:
    for options in {}, {"preset": "paper"}:
        for name, classes in LIBRAS_SUBSETS.items():
            report(f"stem {options or ''} {name}", libras_accuracy(bench, classes, options))
        bench.report_accuracy("stem", "UEA-6", UEA_6, options)


@suite
def stem_speed(bench: Bench) -> None:
    bench.report_against_minirocket("stem", "UEA-6", UEA_6)


@suite
def model_speed(bench: Bench) -> None:
    """mts_check finds the model and scales the series, so the difference is an upper bound."""
    rows = 1_000_000
    bench.fit("stem", bench.table("DSADS_TRAIN"), {"features": 24000})
    size = bench.number("SELECT octet_length(model) FROM fitted")
    bench.sql(f"CREATE TEMP TABLE tiny AS SELECT '[1]'::mts AS s FROM generate_series(1, {rows})")
    check = bench.sql_seconds("SELECT count(mts_check(model, s)) FROM fitted, tiny")
    scan = bench.sql_seconds("SELECT count(s) FROM fitted, tiny")
    report(
        f"finding a stored model of {size / 1e6:.1f} MB", (check - scan) / rows * 1e6, "µs a row"
    )
