"""Every function that needs no model, beside the nearest thing that PostgreSQL does with real[]."""

import os
from collections.abc import Callable

from harness import Bench, best_seconds, report_floor, suite
from walks import Shape, store_walks

SHAPES = [Shape(100_000, 1, 16), Shape(5000, 3, 128), Shape(20, 500, 200), Shape(2, 1, 1_000_000)]

COPIED = "numbers[:]"
WIDENED = "numbers::float8[]"
HALF = "numbers[:][:{half}]"

# An expression on one stored row, and its floor.
EXPRESSIONS = [
    ("mts_length(series)", "array_length(numbers, 2)"),
    ("mts_shape(series)", "array_dims(numbers)"),
    ("mts_channels(timed)", "array_dims(numbers)"),
    ("mts_range(timed)", "array_dims(numbers)"),
    ("mts_last_timestamp(uneven)", "array_dims(numbers)"),
    ("mts_select(series, 1)", "numbers[1:1]"),
    ("mts_select(timed, 'c1')", "numbers[1:1]"),
    ("mts_slice(series, 1, {half})", HALF),
    ("mts_slice(uneven, '[2027-01-01, 2027-01-01 00:00:08)')", "numbers[:][:8]"),
    ("mts_tail(series, 8)", "numbers[:][:8]"),
    ("mts_tail(uneven, '8 s')", "numbers[:][:8]"),
    ("mts_rename(timed, '{{}}')", COPIED),
    ("mts_reshape(series, '{{1,{channels}}}')", COPIED),
    ("mts_set_time(series, 0, 1)", COPIED),
    ("mts_resample(timed, '2 s')", WIDENED),
    ("mts_resample(uneven, '1 s')", WIDENED),
    ("mts_sce(series)", WIDENED),
    ("mts_sparkline(series)", WIDENED),
    ("mts_svg(mts_select(series, 1))", "numbers[1:1]::text"),
    ("series::real[]", COPIED),
    ("series::float8[]", WIDENED),
    ("numbers::mts", WIDENED),
    ("series::jsonb", "to_jsonb(numbers)"),
    ("document::mts", "document::text"),
    ("series = series", "numbers = numbers"),
    ("series < series", "numbers < numbers"),
    ("mts_hash(series)", "hash_array(numbers)"),
    ("series <-> (SELECT mts_tail(series, 12) FROM stored LIMIT 1)", WIDENED),
    ("mts_distance_profile((SELECT mts_tail(series, 12) FROM stored LIMIT 1), series)", WIDENED),
]

# A set of rows from one stored row, and its floor.
ROW_SETS = [
    ("mts_unnest(timed)", "unnest(numbers)"),
    ("mts_windows(timed, 8)", "unnest(numbers[:][:{eighth}])"),
    ("mts_windows(uneven, '8 s', 1)", "unnest(numbers)"),
    ("mts_matches((SELECT mts_tail(series, 8) FROM stored LIMIT 1), series)", "unnest(numbers)"),
]

# Arithmetic on stored rows, and its floor. The last three are aggregates over all rows.
ARITHMETIC = [
    ("count(mts_diff(timed))", f"count({WIDENED})"),
    ("count(mts_smooth(series, 5))", f"count({WIDENED})"),
    ("count(mts_smooth(series, 5, 'median'))", f"count({WIDENED})"),
    ("count(mts_scale(series))", f"count({WIDENED})"),
    ("count(mts_magnitude(series))", f"count({WIDENED})"),
    ("count(mts_stack(series, series))", f"count({WIDENED})"),
    ("count(series + series)", f"count({WIDENED})"),
    ("sum((SELECT count(*) FROM mts_inspect(uneven)))", f"count({WIDENED})"),
    ("mts_mean(series) IS NULL", f"count({WIDENED})"),
    ("mts_concat(series ORDER BY id) IS NULL", "array_agg(numbers ORDER BY id) IS NULL"),
    ("mts_score_ranking(label = 0, id) IS NULL", "array_agg(label ORDER BY id) IS NULL"),
]

# An aggregate over the rows of one device, and its floor.
WIDE_AGGREGATES = [
    ("mts_agg(ts, x, y)", "array_agg(ARRAY[x, y])"),
    ("mts_agg(ts, ARRAY[x, y])", "array_agg(ARRAY[x, y])"),
    ("mts_agg_binned('4 s', ts, x, y)", "array_agg(ARRAY[x, y])"),
]


def store_forms(bench: Bench, shape: Shape) -> None:
    """Adds each series with names and an even axis, with an uneven axis, and as jsonb."""
    store_walks(bench, "walks", shape)
    bench.sql(f"""
        DROP TABLE IF EXISTS stored;
        CREATE TABLE stored (LIKE walks INCLUDING STORAGE, timed mts, uneven mts, document jsonb);
        ALTER TABLE stored ALTER document SET STORAGE external;
        INSERT INTO stored
        SELECT walks.*, mts_set_time(mts_rename(series, names), timestamptz '2027-01-01', '1 s'),
            jsonb_build_object('time', times, 'values', series::jsonb)::mts, series::jsonb
        FROM walks,
            (SELECT array_agg('c' || i) AS names FROM generate_series(1, {shape.channels}) i) n,
            (SELECT jsonb_agg(timestamp '2027-01-01' + (i + random() / 4) * interval '1 s') AS times
             FROM generate_series(0, {shape.steps - 1}) i) t""")
    bench.sql("VACUUM stored")


def compare(bench: Bench, cases: list[tuple[str, str]], query: Callable[[str], str]) -> None:
    floors = {floor: bench.sql_seconds(query(floor)) for floor in {floor for _, floor in cases}}
    for ours, floor in cases:
        report_floor(ours[:60], bench.sql_seconds(query(ours)), floor, floors[floor])


def compare_copy(bench: Bench, form: str) -> None:
    path = f"{os.environ['PGHOST']}/copied"

    def seconds(column: str) -> tuple[float, float]:
        out = bench.sql_seconds(f"COPY walks ({column}) TO '{path}' (FORMAT {form})")
        load = f"TRUNCATE copied; COPY copied ({column}) FROM '{path}' (FORMAT {form})"
        return out, bench.sql_seconds(load)

    bench.sql("""
        DROP TABLE IF EXISTS copied; CREATE UNLOGGED TABLE copied (LIKE walks INCLUDING STORAGE);
        ALTER TABLE copied ALTER id DROP NOT NULL;
        ALTER TABLE walks ALTER series DROP EXPRESSION IF EXISTS""")
    for way, ours, floor in zip(("TO", "FROM"), seconds("series"), seconds("numbers"), strict=True):
        report_floor(f"COPY {way}, {form}", ours, "real[]", floor)


@suite
def functions_speed(bench: Bench) -> None:
    for shape in SHAPES:
        print(f"-- {shape}")
        store_forms(bench, shape)
        sizes = {"half": shape.steps // 2, "eighth": shape.steps // 8, "channels": shape.channels}
        compare(bench, EXPRESSIONS, lambda e, s=sizes: f"SELECT count({e}) FROM stored".format(**s))
        compare(bench, ROW_SETS, lambda r, s=sizes: f"SELECT count(*) FROM stored, {r}".format(**s))
        for form in "text", "binary":
            compare_copy(bench, form)


@suite
def arithmetic_speed(bench: Bench) -> None:
    for shape in SHAPES:
        print(f"-- {shape}")
        store_forms(bench, shape)
        compare(bench, ARITHMETIC, lambda e: f"SELECT {e} FROM stored")


def fill_log(bench: Bench, devices: int, rows: int, sensors: int = 2) -> None:
    """Each row can be read as a wide one (ts, x, y) or as a narrow one (moment, sensor, x)."""
    bench.sql(f"""
        DROP TABLE IF EXISTS log;
        CREATE TABLE log AS
        SELECT i % {devices} AS device, start + i / {devices} * interval '1 s' AS ts,
            start + i / {devices} / {sensors} * interval '1 s' AS moment,
            'sensor ' || i / {devices} % {sensors} AS sensor, random() AS x, random() AS y
        FROM generate_series(0, {rows - 1}) i, CAST('2027-01-01' AS timestamptz) start""")
    bench.sql("VACUUM ANALYZE log")


@suite
def aggregates_speed(bench: Bench, rows: int = 1_000_000) -> None:
    def grouped(aggregate: str) -> str:
        return f"SELECT count(a) FROM (SELECT {aggregate} AS a FROM log GROUP BY device) g"

    for devices in 1, 1000, 62_500:
        print(f"-- {rows:,} rows of {devices:,} devices")
        fill_log(bench, devices, rows)
        compare(bench, WIDE_AGGREGATES, grouped)
        bench.sql("SET max_parallel_workers_per_gather = 1")
        compare(bench, [("/* parallel */ mts_agg(ts, x, y)", "array_agg(ARRAY[x, y])")], grouped)
        bench.sql("SET max_parallel_workers_per_gather = 0")
    for sensors in 2, 500, 10_000:
        print(f"-- {rows:,} rows of {sensors:,} sensors")
        fill_log(bench, 2, rows, sensors)
        pivots = ["mts_pivot(moment, sensor, x)", "mts_pivot(moment, sensor, x, '4 s')"]
        compare(bench, [(pivot, "array_agg(sensor), array_agg(x)") for pivot in pivots], grouped)
    for frame in 16, 256:
        print(f"-- {rows // 50:,} frames of {frame} rows")
        fill_log(bench, 1, rows // 50)
        window = f"OVER (ORDER BY ts ROWS {frame - 1} PRECEDING)"
        compare(
            bench,
            WIDE_AGGREGATES,
            lambda a, w=window: f"SELECT count(a) FROM (SELECT {a} {w} AS a FROM log) w",
        )
    for labels in 2, 200:
        print(f"-- {rows:,} answers with {labels} labels")
        bench.sql(f"""
            DROP TABLE IF EXISTS answers;
            CREATE TABLE answers AS
            SELECT (i % {labels})::text AS label, (i / 3 % {labels})::text AS predicted,
                random() AS target, random() AS value
            FROM generate_series(1, {rows}) i""")
        bench.sql("VACUUM ANALYZE answers")
        report_floor(
            "mts_score",
            best_seconds(lambda: bench.sql("SELECT mts_score(label, predicted) FROM answers")),
            "count(*) by both",
            bench.sql_seconds(
                "SELECT count(*) FROM (SELECT count(*) FROM answers GROUP BY label, predicted) c"
            ),
        )
    compare(
        bench,
        [("mts_score_values(target, value)", "regr_r2(target, value)")],
        lambda a: f"SELECT {a} FROM answers",
    )
