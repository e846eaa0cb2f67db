"""Building series from rows, against what plain SQL offers, and reading .ts files."""

import tempfile

from harness import Bench, best_seconds, report, report_speed, suite

AGG = "SELECT mts_agg(ts, 'x', x, 'y', y, 'z', z) AS s FROM readings GROUP BY device"
ARRAYS = "SELECT array_agg(ARRAY[x, y, z] ORDER BY ts) AS s FROM readings GROUP BY device"
SIGNS = " || ".join(
    f"CASE WHEN {c} - lag({c}) OVER w > 0.02 THEN '+' "
    f"WHEN {c} - lag({c}) OVER w < -0.02 THEN '-' ELSE '0' END"
    for c in "xyz"
)
EVENTS = f"""
    SELECT string_agg(event, ' ') AS s
    FROM (SELECT device, {SIGNS} AS event
        FROM readings WINDOW w AS (PARTITION BY device ORDER BY ts)) e
    GROUP BY device"""


def fill_readings(bench: Bench, devices: int, steps: int, order: str) -> None:
    """Rows lie in the table by time, as a logger writes them, or by device, as files load."""
    device, step = (
        (f"i % {devices}", f"i / {devices}")
        if order == "time"
        else (f"i / {steps}", f"i % {steps}")
    )
    bench.sql(f"""
        DROP TABLE IF EXISTS readings;
        CREATE TABLE readings AS
        SELECT {device} AS device, timestamptz '2027-01-01' + {step} * interval '1 s' AS ts,
            random() AS x, random() AS y, random() AS z
        FROM generate_series(0, {devices * steps - 1}) i""")
    bench.sql("VACUUM ANALYZE readings")


def report_building(bench: Bench, title: str) -> None:
    floor = bench.sql_seconds("SELECT count(x) FROM readings GROUP BY device")
    report(f"count(x), the floor, {title}", floor, "s")
    report_speed(
        f"mts_agg, {title}",
        bench.sql_seconds(f"SELECT sum(mts_length(s)) FROM ({AGG}) q"),
        "array_agg",
        bench.sql_seconds(f"SELECT sum(cardinality(s)) FROM ({ARRAYS}) q"),
    )
    report_speed(
        f"mts_agg and mts_sce, {title}",
        bench.sql_seconds(f"SELECT sum(octet_length(mts_sce(s, 0.02))) FROM ({AGG}) q"),
        "window functions",
        bench.sql_seconds(f"SELECT sum(octet_length(s)) FROM ({EVENTS}) q"),
    )


@suite
def series_speed(bench: Bench, devices: int = 5000, steps: int = 1000) -> None:
    for order in "time", "device":
        fill_readings(bench, devices, steps, order)
        for work_mem in "4MB", "256MB":
            bench.sql(f"SET work_mem = '{work_mem}'")
            report_building(bench, f"rows by {order}, work_mem {work_mem}")
    bench.sql("RESET work_mem; DROP TABLE readings")


@suite
def series_memory(bench: Bench, devices: int = 5000, steps: int = 1000) -> None:
    fill_readings(bench, devices, steps, "time")
    bench.sql("SET work_mem = '1GB'; SET enable_sort = off")
    plan = bench.sql(f"EXPLAIN (ANALYZE, FORMAT json) {AGG}")[0][0][0]["Plan"]
    raw_bytes = devices * steps * 4 * 8
    report(
        "mts_agg, peak memory", plan["Peak Memory Usage"] * 1024 / raw_bytes, "times the raw rows"
    )
    bench.sql("RESET work_mem; RESET enable_sort; DROP TABLE readings")


@suite
def parse_ts_speed(bench: Bench, name: str = "NATOPS_TRAIN") -> None:
    from aeon.datasets import load_from_ts_file

    contents = bench.text(f"series/{name}.ts.gz")
    bench.sql("CREATE TEMP TABLE ts_file (contents text)")
    bench.sql("ALTER TABLE ts_file ALTER contents SET STORAGE external")
    bench.sql("INSERT INTO ts_file VALUES (%s)", contents)
    with tempfile.NamedTemporaryFile("w", suffix=".ts") as file:
        file.write(contents)
        file.flush()
        report_speed(
            f"mts_parse_ts, {name}",
            bench.sql_seconds(
                "SELECT sum(mts_length(series)) FROM ts_file, mts_parse_ts(contents)"
            ),
            "aeon",
            best_seconds(lambda: load_from_ts_file(file.name)),
        )
    bench.sql("DROP TABLE ts_file")
