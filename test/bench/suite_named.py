"""Named models: what a name costs, what validation costs, and two real logs end to end."""

from harness import Bench, best_seconds, report, suite

OCCUPANCY_CHANNELS = ["temperature", "humidity", "light", "co2"]


def copy(bench: Bench, target: str, content: str) -> None:
    with bench.db.cursor().copy(f"COPY {target}") as stream:
        stream.write(content)


def occupancy(bench: Bench) -> None:
    """Trains on the middle file, and scores the days before and after it."""
    pairs = ", ".join(f"'{channel}', {channel}" for channel in OCCUPANCY_CHANNELS)
    bench.sql("""CREATE TABLE room (n int, ts timestamp, temperature float8, humidity float8,
                                    light float8, co2 float8, ratio float8, occupied int)""")
    copy(bench, "room FROM STDIN CSV HEADER", bench.text("tables/occupancy/datatraining.txt"))
    bench.sql(f"""CREATE VIEW room_examples AS SELECT w.series, r.occupied AS label
                  FROM mts_windows((SELECT mts_agg(ts, {pairs}) FROM room), '10 min', 1) w
                  JOIN room r ON r.ts = w.end_time""")
    validated = bench.number(
        "SELECT metrics ->> 'accuracy' FROM mts_train('room', 'room_examples')"
    )
    report("Occupancy, validation", validated)

    bench.sql("TRUNCATE room")
    for name in "datatest", "datatest2":
        copy(bench, "room FROM STDIN CSV HEADER", bench.text(f"tables/occupancy/{name}.txt"))
    score = "SELECT mts_score(label, mts_predict('room', series)) ->> 'accuracy' FROM room_examples"
    report("Occupancy, held-out days", bench.number(score))
    bench.sql("DROP TABLE room CASCADE; SELECT mts_drop('room')")


def wisdm(bench: Bench) -> None:
    """The file has no times, so the readings are spaced at the watch's 20 Hz."""
    bench.sql("""CREATE TABLE watch (n serial, person int, activity text,
                                     x float8, y float8, z float8)""")
    content = bench.text("tables/wisdm/watch_accel.csv.gz").replace(";", "")
    copy(bench, "watch (person, activity, x, y, z) FROM STDIN CSV", content)
    bench.sql("""CREATE VIEW readings AS
                 SELECT *, timestamptz '2027-01-01' + n * interval '50 ms' AS ts FROM watch""")
    bench.sql("""CREATE VIEW watch_examples AS SELECT d.person, w.series, r.activity AS label
                 FROM (SELECT person, mts_agg(ts, 'x', x, 'y', y, 'z', z) AS series
                       FROM readings GROUP BY person) d
                 CROSS JOIN mts_windows(d.series, '5 s') w
                 JOIN readings r ON r.person = d.person AND r.ts = w.end_time""")
    train = "mts_train('watch', 'watch_examples', group_by => 'person')"
    report("WISDM, held-out people", bench.number(f"SELECT metrics ->> 'accuracy' FROM {train}"))


@suite
def named_accuracy(bench: Bench) -> None:
    occupancy(bench)
    wisdm(bench)


def batch_by_name(bench: Bench, rows: int) -> None:
    train = bench.table("BasicMotions_TRAIN")
    bench.fit("stem", train)
    bench.sql("SELECT mts_save('batch', model) FROM fitted")
    bench.sql(f"""CREATE TEMP TABLE batch AS
                  SELECT mts_slice(series, 1, 50) AS series
                  FROM generate_series(1, {rows}), {train} LIMIT {rows}""")
    by_value = bench.sql_seconds("SELECT count(mts_predict(model, series)) FROM fitted, batch")
    by_name = bench.sql_seconds("SELECT count(mts_predict('batch', series)) FROM batch")
    report(f"predicting {rows} rows by name, against by value", by_name / by_value, "times")


def row_by_name(bench: Bench, rows: int) -> None:
    """mts_check finds the model as mts_predict does, and is short enough not to hide that."""
    train = bench.table("DSADS_TRAIN")
    bench.fit("stem", train, {"features": 5000, "head": "knn"})
    bench.sql("SELECT mts_save('large', model) FROM fitted")
    size = bench.number("SELECT octet_length(mts_load('large'))")
    bench.sql(f"CREATE TEMP TABLE one AS SELECT series FROM {train} LIMIT 1")

    def seconds_each(call: str) -> float:
        bench.sql(f"DEALLOCATE ALL; PREPARE single AS SELECT {call} FROM one")
        return best_seconds(lambda: [bench.sql("EXECUTE single") for _ in range(rows)]) / rows

    single = seconds_each("mts_check('large', series)") - seconds_each("series IS NULL")
    batch = bench.sql_seconds(
        f"SELECT count(mts_check('large', series)) FROM one, generate_series(1, {rows})"
    )
    report(
        f"one row a statement, {size / 1e6:.1f} MB model", (single - batch / rows) * 1e6, "µs more"
    )


def train_against_fit(bench: Bench, name: str, method: str) -> None:
    table = bench.table(name)
    cut = int(bench.number(f"SELECT count(*) * 4 / 5 FROM {table}"))
    bench.sql(f"""CREATE OR REPLACE TEMP VIEW ranked AS
                  SELECT series, label, row_number() OVER (ORDER BY md5(id::text)) AS rank
                  FROM {table}""")
    bench.sql("DROP TABLE IF EXISTS mixed; CREATE TEMP TABLE mixed AS SELECT * FROM ranked")

    def bare() -> None:
        bench.fit(method, f"mixed WHERE rank <= {cut}")
        bench.score(f"mixed WHERE rank > {cut}")

    train = "SELECT mts_train(%s, 'mixed', %s, order_by => 'rank')"
    first = bench.sql_seconds(f"{train}; SELECT mts_drop(%s)", name, method, name)
    later = bench.sql_seconds(train, name, method)
    fit = best_seconds(bare)
    report(f"mts_train, {method} on {name}, against fit and score", first / fit, "times")
    report("    with a live version to compare", later / fit, "times")
    bench.sql("SELECT mts_drop(%s)", name)


@suite
def named_speed(bench: Bench) -> None:
    batch_by_name(bench, 100_000)
    row_by_name(bench, 1000)
    for name in "PenDigits_TRAIN", "DSADS_TRAIN":
        train_against_fit(bench, name, "stem")
