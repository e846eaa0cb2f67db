"""Tables of readings: accuracy against a hand-written view, the cost of reading, and memory.

READINGS_ROWS in the environment sets the size of the generated tables.
"""

import json
import os
import re
import time
from pathlib import Path

import psycopg
from harness import Bench, best_seconds, report, suite
from suite_named import copy

ROWS = int(os.environ.get("READINGS_ROWS", "10000000"))
START = "timestamptz '2027-01-01Z'"
WINDOWS = "order_by => 'ts', group_by => 'device', label => 'activity'"


def compare(bench: Bench, title: str, table: str, arguments: str, view: str, score: str) -> None:
    """Trains both ways, and scores both models on the same windows: those of a view of new rows."""
    bench.sql(f"CREATE VIEW by_hand AS {view}")
    target = "target => 'label', " if "target" in arguments else ""
    bench.sql(f"CREATE TABLE old AS SELECT * FROM {table} WHERE NOT new; ALTER TABLE old DROP new")
    bench.sql(f"SELECT mts_train('direct', 'old', {arguments})")
    metrics = bench.sql("SELECT metrics FROM mts_models WHERE name = 'direct'")[0][0]
    split = "group_by => 'key'" if metrics["split"] == "group" else "order_by => 'place'"
    bench.sql(f"SELECT mts_train('view', 'SELECT * FROM by_hand WHERE NOT new', {target}{split})")
    for name in "direct", "view":
        query = f"SELECT {score} FROM by_hand, mts_load('{name}', 1) model WHERE new"
        report(f"{title}, {name}", bench.number(query))
    print("   ", json.dumps(metrics["readings"], ensure_ascii=False))
    bench.sql("DROP VIEW by_hand; DROP TABLE old; DELETE FROM mts_models")


ACCURACY = "avg((mts_predict(model, series) = label::text)::int)"
RMSE = "sqrt(avg((mts_predict_value(model, series) - label) ^ 2))"


def wide_view(table: str, key: str, channels: list[str], label: str, windows: str) -> str:
    pairs = ", ".join(f"'{channel}', {channel}" for channel in channels)
    return f"""SELECT d.key, d.new, w.end_time AS place, w.series, r.{label} AS label
               FROM (SELECT {key} AS key, new, mts_agg(ts, {pairs}) AS series
                     FROM {table} GROUP BY 1, 2) d
               CROSS JOIN mts_windows(d.series, {windows}) w
               JOIN {table} r ON {key} = d.key AND r.ts = w.end_time"""


def occupancy(bench: Bench) -> None:
    channels = ["temperature", "humidity", "light", "co2", "ratio"]
    bench.sql(f"""CREATE TABLE room (n int, ts timestamp, {" float8, ".join(channels)} float8,
                                     occupied int)""")
    for name in "datatraining", "datatest", "datatest2":
        copy(bench, "room FROM STDIN CSV HEADER", bench.text(f"tables/occupancy/{name}.txt"))
    bench.sql("""CREATE TABLE rooms AS
                 SELECT *, ts NOT BETWEEN '2015-02-04 17:00' AND '2015-02-11' AS new FROM room""")
    arguments = "order_by => 'ts', label => 'occupied', length => '10 min'"
    view = wide_view("rooms", "0::int", channels, "occupied", "'10 min', 1")
    compare(bench, "Occupancy, accuracy", "rooms", arguments, view, ACCURACY)


def wisdm(bench: Bench) -> None:
    bench.sql("""CREATE TABLE watch (n serial, person int, activity text,
                                     x float8, y float8, z float8)""")
    content = bench.text("tables/wisdm/watch_accel.csv.gz").replace(";", "")
    copy(bench, "watch (person, activity, x, y, z) FROM STDIN CSV", content)
    bench.sql(f"""CREATE TABLE watches AS
                  SELECT *, {START} + n * interval '50 ms' AS ts,
                         person % 4 = 0 AS new FROM watch""")
    arguments = "order_by => 'ts', group_by => 'person', label => 'activity', length => '5 s'"
    view = wide_view("watches", "person", ["x", "y", "z"], "activity", "'5 s'")
    compare(bench, "WISDM, accuracy", "watches", arguments, view, ACCURACY)


def engines(bench: Bench) -> None:
    lines = [line.split() for line in bench.text("tables/cmapss/train_FD001.txt.gz").splitlines()]
    content = "".join(f"{f[0]},{f[1]},s{c},{f[c]}\n" for f in lines for c in range(2, len(f)))
    bench.sql("CREATE TABLE engine (unit int, cycle int, sensor text, value float8)")
    copy(bench, "engine FROM STDIN CSV", content)
    bench.sql("""CREATE TABLE engines AS
                 SELECT *, least(max(cycle) OVER (PARTITION BY unit) - cycle, 125) AS rul,
                        unit % 4 = 0 AS new FROM engine""")
    arguments = """order_by => 'cycle', group_by => 'unit', target => 'rul', length => 30,
                   sensor => 'sensor', value => 'value'"""
    view = """SELECT d.unit AS key, d.new, w.series, r.rul AS label
              FROM (SELECT unit, new, mts_pivot(cycle, sensor, value) AS series
                    FROM engines GROUP BY 1, 2) d
              CROSS JOIN mts_windows(d.series, 30, 3) w
              JOIN engines r ON (r.unit, r.cycle, r.sensor) = (d.unit, w.end_at, 's2')"""
    compare(bench, "C-MAPSS, RMSE", "engines", arguments, view, RMSE)


def air_quality_windows(bench: Bench) -> str:
    """Loads the table "airs", and gives the query for its windows."""
    columns = ["co", "s1", "nmhc", "benzene", "s2", "nox", "s3", "no2", "s4", "s5", "t", "rh", "ah"]
    channels = ["s1", "s2", "s3", "s4", "s5", "t", "rh", "ah"]
    bench.sql(
        f"CREATE TABLE air (day text, hour text, {' text, '.join(columns)} text, a text, b text)"
    )
    copy(
        bench,
        "air FROM STDIN CSV HEADER DELIMITER ';'",
        bench.text("tables/messy/air_quality.csv.gz"),
    )
    numbers = ", ".join(
        f"nullif(replace({c}, ',', '.')::float8, -200) AS {c}" for c in [*channels, "benzene"]
    )
    bench.sql(f"""CREATE TABLE airs AS SELECT ts, {numbers}, ts >= '2005-01-01' AS new FROM air,
                  to_timestamp(day || hour, 'DD/MM/YYYYHH24.MI.SS') ts WHERE day IS NOT NULL""")
    return wide_view("airs", "0::int", channels, "benzene", "'6 h', 1")


def air_quality(bench: Bench) -> None:
    arguments = "order_by => 'ts', target => 'benzene', length => '6 h'"
    view = air_quality_windows(bench)
    compare(bench, "Air quality, RMSE", "airs", arguments, view, RMSE)


@suite
def readings_accuracy(bench: Bench) -> None:
    for data_set in occupancy, wisdm, engines, air_quality:
        data_set(bench)


def make_wide(bench: Bench, devices: int, order: str, jitter: float = 0) -> None:
    """Three channels at 20 Hz."""
    device, tick = {
        "time": (f"i % {devices}", f"i / {devices}"),
        "device": (f"i / {ROWS // devices}", f"i % {ROWS // devices}"),
        "chance": (f"i * 1000003 % {ROWS} % {devices}", f"i * 1000003 % {ROWS} / {devices}"),
    }[order]
    bench.sql(f"""DROP TABLE IF EXISTS readings; CREATE UNLOGGED TABLE readings AS
        SELECT ({device})::int AS device,
               {START} + ({tick} + {jitter} * random()) * interval '50 ms' AS ts,
               sin({tick} * (1 + {tick} / 1000 % 2))::real AS x, random()::real AS y,
               random()::real AS z, (ARRAY['walk', 'run'])[1 + {tick} / 1000 % 2] AS activity,
               'same'::text AS site
        FROM (SELECT generate_series(0::bigint, {ROWS - 1}) AS i) numbers""")
    bench.sql("VACUUM readings")


def make_narrow(bench: Bench) -> None:
    """Ten devices of 200 sensors, each read about once a second at a time of its own."""
    bench.sql(f"""DROP TABLE IF EXISTS readings; CREATE UNLOGGED TABLE readings AS
        SELECT (i % 10)::int AS device,
               {START} + (i / 2000.0 + 0.2 * random()) * interval '1 s' AS ts,
               's' || i / 10 % 200 AS sensor, random()::real AS x, 'same'::text AS site
        FROM (SELECT generate_series(0::bigint, {ROWS - 1}) AS i) numbers""")
    bench.sql("VACUUM readings")


def time_reading(bench: Bench, title: str, columns: str, arguments: str) -> None:
    """With a single label, training stops when the windows have been read, cut and sampled."""

    def read() -> None:
        try:
            bench.sql(f"""SELECT mts_train('m', 'readings', order_by => 'ts', group_by => 'device',
                                           label => 'site', {arguments})""")
        except psycopg.DataError as error:
            assert 'have the label "same"' in str(error), error

    counts = ", ".join(f"count({column})" for column in f"ts site {columns}".split())
    floor = bench.sql_seconds(f"SELECT {counts} FROM readings GROUP BY device")
    report(
        f"reading {ROWS} rows {title}, against counting them", best_seconds(read) / floor, "times"
    )


@suite
def readings_speed(bench: Bench) -> None:
    for order in "time", "device":
        make_wide(bench, 100, order)
        time_reading(bench, f"stored by {order}", "x y z", "length => '5 s'")


@suite
def readings_awkward(bench: Bench) -> None:
    for title, devices, order, jitter in (
        ("in no order", 100, "chance", 0),
        ("with jitter", 100, "time", 0.9),
        ("of many devices", ROWS // 100, "time", 0),
    ):
        make_wide(bench, devices, order, jitter)
        time_reading(bench, title, "x y z", "length => '1 s'")
    make_narrow(bench)
    time_reading(
        bench, "of 200 sensors", "sensor x", "length => 30, sensor => 'sensor', value => 'x'"
    )


def peak_megabytes(bench: Bench) -> float:
    """Less the shared buffers that the backend has touched."""
    status = Path(f"/proc/{bench.db.info.backend_pid}/status").read_text()
    peak, shared = (
        int(re.findall(rf"{name}:\s*(\d+)", status)[0]) for name in ("VmHWM", "RssShmem")
    )
    return (peak - shared) / 1024


@suite
def readings_memory(bench: Bench) -> None:
    """Training fails if its temporary files outgrow the table."""
    for title, devices, stride in ("100 devices", 100, "NULL"), ("one device, stride 1", 1, "1"):
        make_wide(bench, devices, "time")
        bench.connect()
        size = int(bench.number("SELECT pg_relation_size('readings')"))
        bench.sql(f"SET temp_file_limit = {size // 1024}")
        start = time.perf_counter()
        metrics = bench.sql(f"""SELECT metrics FROM mts_train('m', 'readings', {WINDOWS},
                                length => '5 s', stride => {stride}, deploy => 'never')""")[0][0]
        report(f"training on {ROWS} rows of {title}", time.perf_counter() - start, "s")
        report("    peak memory", peak_megabytes(bench), "MB")
        print("    {windows_used} of {windows} windows".format(**metrics["readings"]))
