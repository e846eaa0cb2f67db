"""Uneven times: windows against even ones, resampling against pandas, and stray dates."""

import os

import numpy as np
from harness import Bench, best_seconds, report, report_speed, suite

STEPS = int(os.environ.get("BENCH_STEPS", "1000000"))
EVEN = "timestamptz '2027-01-01Z' + i * interval '1 s'"
JITTERED = f"{EVEN} + (random() - 0.5) * interval '100 ms'"
STRAY = f"CASE i WHEN 1 THEN '1970-01-01Z' WHEN {STEPS} THEN '2100-01-19Z' ELSE {JITTERED} END"


def make_series(bench: Bench) -> None:
    for table, time in (("even", EVEN), ("jittered", JITTERED), ("stray", STRAY)):
        bench.sql(f"""
            CREATE TABLE {table} AS SELECT mts_agg({time}, random(), random(), random()) AS s
            FROM generate_series(1, {STEPS}) i""")


@suite
def uneven_predictions(bench: Bench, rows: int = STEPS // 200) -> None:
    """Windows of 100 steps and three channels."""
    even = 0.0
    for kind, jitter, lost in (
        ("even", 0, 0),
        ("jitter of 1% of a step", 0.01, 0),
        ("jitter of 40% of a step", 0.4, 0),
        ("10% of rows lost", 0, 0.1),
    ):
        bench.sql(f"""
            DROP TABLE IF EXISTS examples;
            CREATE TABLE examples AS
            SELECT mod(i / 100, 3)::text AS label,
                   mts_agg(to_timestamp(i + (2 * random() - 1) * {jitter}),
                           random(), random(), random()) AS series
            FROM generate_series(0, {100 * rows - 1}) i WHERE random() >= {lost}
            GROUP BY i / 100""")
        if kind == "even":
            bench.fit("rocket", "(TABLE examples LIMIT 100) few")
        seconds = best_seconds(lambda: bench.score("examples"))
        even = even or seconds
        report(f"predictions, {kind}", seconds / even, "times even's time")


@suite
def uneven_times(bench: Bench) -> None:
    import pandas as pd

    make_series(bench)
    windows = "SELECT sum(mts_length(w.series)) FROM {}, mts_windows(s, '100 s') w"
    resample = "SELECT mts_length(mts_resample(s, '{}')) FROM {}"
    even, jittered, stray = (
        bench.sql_seconds(windows.format(table)) for table in ("even", "jittered", "stray")
    )
    report("windows, jittered against even", jittered / even, "times the time")
    report("windows, with stray dates against without", stray / jittered, "times the time")

    random = np.random.default_rng(1)
    seconds = np.arange(STEPS) + random.uniform(-0.05, 0.05, STEPS)
    frame = pd.DataFrame(random.random((STEPS, 3)), index=pd.to_datetime(seconds, unit="s"))
    for step in ("1s", "10s"):
        ours = bench.sql_seconds(resample.format(step, "jittered"))
        peer = best_seconds(lambda step=step: frame.resample(step).mean().interpolate())
        report_speed(f"mts_resample to {step}", ours, "pandas", peer)
        stray = bench.sql_seconds(resample.format(step, "stray"))
        report(f"mts_resample to {step}, with stray dates", stray / ours, "times the time")
