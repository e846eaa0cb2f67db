"""Scoring tables of readings: real logs beside a hand-written view, episodes, small strides."""

import os
import time

from harness import Bench, report, report_floor, suite
from suite_named import copy

ROWS = int(os.environ.get("APPLY_ROWS", "1000000"))
FLEET = "(SELECT device AS id, ts AS t, state FROM readings)"
LOUD, FAINT = 1.0, 0.15
WINDOW_STEPS = 100
PEER_TRAINING_WINDOWS = 5000


def by_hand(bench: Bench, table: str, series: str, length: str, stride: str, answer: str) -> str:
    """Stores the windows of a table with the columns id and t, with the answer as y."""
    end = "end_at" if length.isdigit() else "end_time"
    bench.sql(f"""ANALYZE {table}; SET enable_nestloop = off;
                  CREATE TEMP TABLE cut AS
                  SELECT id, w.* FROM (SELECT id, {series} AS series FROM {table} GROUP BY id) d,
                                      mts_windows(d.series, '{length}', '{stride}') w;
                  CREATE TABLE {table}_windows AS
                  SELECT r.id, r.t, w.series, r.{answer} AS y FROM cut w
                  JOIN (SELECT DISTINCT id, t, {answer} FROM {table}) r
                    ON r.id = w.id AND r.t = w.{end};
                  DROP TABLE cut; RESET enable_nestloop""")
    return f"{table}_windows"


def pairs(channels: list[str]) -> str:
    return "mts_agg(t, " + ", ".join(f"'{c}', {c}" for c in channels) + ")"


def accuracy(bench: Bench, call: str, table: str, answer: str) -> float:
    return bench.number(f"""SELECT avg((a.label = r.{answer}::text)::int) FROM {call} a
                            JOIN {table} r ON r.id::text = a.key AND r.t = a.end_time""")


@suite
def apply_occupancy(bench: Bench) -> None:
    channels = ["temperature", "humidity", "light", "co2", "ratio"]
    columns = ", ".join(f"{c} float8" for c in channels)
    for table, files in ("room", ["datatraining"]), ("later", ["datatest", "datatest2"]):
        bench.sql(f"CREATE TABLE {table} (n int, t timestamp, {columns}, occupied int)")
        for name in files:
            copy(
                bench, f"{table} FROM STDIN CSV HEADER", bench.text(f"tables/occupancy/{name}.txt")
            )
        bench.sql(f"ALTER TABLE {table} ADD id int DEFAULT 1")
        by_hand(bench, table, pairs(channels), "10 min", "1", "occupied")
    bench.sql("""SELECT mts_train('room', 'room', order_by => 't', group_by => 'id',
                                  length => '10 min', label => 'occupied');
                 SELECT mts_train('by hand', 'room_windows', label => 'y')""")
    scores = "mts_apply('room', 'later', stride => 1)"
    report("Occupancy, other days", accuracy(bench, scores, "later", "occupied"))
    view = "SELECT avg((mts_predict('by hand', series) = y::text)::int) FROM later_windows"
    report("    through a view", bench.number(view))
    bench.sql("SELECT mts_drop('room'), mts_drop('by hand')")


@suite
def apply_wisdm(bench: Bench) -> None:
    """The file has no times, so readings are spaced at 20 Hz. Every third person is held out."""
    bench.sql("CREATE TABLE file (n serial, id int, activity text, x float8, y float8, z float8)")
    content = bench.text("tables/wisdm/watch_accel.csv.gz").replace(";", "")
    copy(bench, "file (id, activity, x, y, z) FROM STDIN CSV", content)
    for table, test in ("known", "<>"), ("unseen", "="):
        bench.sql(f"""CREATE TABLE {table} AS SELECT id, activity, x, y, z,
                             timestamptz '2027-01-01Z' + (n - 1) * interval '50 ms' AS t
                      FROM file WHERE id % 3 {test} 0; ANALYZE {table}""")
        by_hand(bench, table, pairs(["x", "y", "z"]), "5 s", "5 s", "activity")
    bench.sql("""SELECT mts_train('watch', 'known', order_by => 't', group_by => 'id',
                                  length => '5 s', label => 'activity');
                 SELECT mts_train('by hand', 'known_windows', label => 'y', group_by => 'id');
                 CREATE TABLE scores AS SELECT * FROM mts_apply('watch', 'unseen');
                 CREATE TABLE episodes AS SELECT * FROM mts_episodes('watch', 'unseen');
                 CREATE TABLE smoothed AS SELECT key, s.end_time, e.label FROM scores s
                 JOIN episodes e USING (key) WHERE s.last BETWEEN e.first AND e.last""")
    report("WISDM, unseen people", accuracy(bench, "scores", "unseen", "activity"))
    view = "SELECT avg((mts_predict('by hand', series) = y)::int) FROM unseen_windows"
    report("    through a view", bench.number(view))
    report("    as episodes", accuracy(bench, "smoothed", "unseen", "activity"))
    true_runs = bench.number("SELECT count(DISTINCT (id, activity)) FROM unseen")
    raw_runs = bench.number("""SELECT count(*) FILTER (WHERE label IS DISTINCT FROM before) FROM (
        SELECT label, lag(label) OVER (PARTITION BY key ORDER BY last) AS before FROM scores) s""")
    report("Episodes for each true one", bench.number("SELECT count(*) FROM episodes") / true_runs)
    report("    without smoothing", raw_runs / true_runs)
    bench.sql("SELECT mts_drop('watch'), mts_drop('by hand')")


@suite
def apply_cmapss(bench: Bench) -> None:
    """FD001 as a narrow table. Each test engine's last window is scored."""
    for name in "train", "test":
        bench.sql(f"CREATE TABLE {name}_file (line text)")
        copy(bench, f"{name}_file FROM STDIN", bench.text(f"tables/cmapss/{name}_FD001.txt.gz"))
        bench.sql(f"""CREATE TABLE {name} AS
                      SELECT f[1]::int AS id, f[2]::int AS t, 's' || s AS sensor,
                             f[5 + s]::float8 AS reading,
                             least(max(f[2]::int) OVER (PARTITION BY f[1]) - f[2]::int, 125) AS life
                      FROM {name}_file, string_to_array(line, ' ') f, generate_series(1, 21) s;
                      ANALYZE {name}""")
    bench.sql("CREATE TABLE truth (id serial, life int)")
    copy(bench, "truth (life) FROM STDIN", bench.text("tables/cmapss/RUL_FD001.txt.gz"))
    view = by_hand(bench, "train", "mts_pivot(t, sensor, reading)", "30", "1", "life")
    bench.sql(f"""SELECT mts_train('life', 'train', order_by => 't', group_by => 'id', length => 30,
                                   sensor => 'sensor', value => 'reading', target => 'life');
                  SELECT mts_train('by hand', '{view}', target => 'y', group_by => 'id')""")
    rmse = "SELECT sqrt(avg((value - least(life, 125)) ^ 2)) FROM ({}) a JOIN truth USING (id)"
    latest = (
        "SELECT key::int AS id, value FROM mts_apply('life', 'test', stride => 1, latest => true)"
    )
    tails = """SELECT id, mts_predict_value('by hand', mts_tail(mts_pivot(t, sensor, reading), 30))
                      AS value FROM test GROUP BY id"""
    report("C-MAPSS FD001, RMSE", bench.number(rmse.format(latest)))
    report("    through a view", bench.number(rmse.format(tails)))
    bench.sql("SELECT mts_drop('life'), mts_drop('by hand')")


@suite
def apply_air_quality(bench: Bench) -> None:
    """Benzene from the PT08 sensors and the weather. The last three months are held out."""
    fields = {"benzene": 6, "s1": 4, "s2": 7, "s3": 9, "s4": 11, "s5": 12}
    fields |= {"temperature": 13, "rh": 14, "ah": 15}
    values = ", ".join(
        f"nullif(replace(f[{i}], ',', '.')::float8, -200) AS {c}" for c, i in fields.items()
    )
    bench.sql("CREATE TABLE file (line text)")
    copy(bench, "file FROM STDIN", bench.text("tables/messy/air_quality.csv.gz"))
    for table, test in ("air", "<"), ("later", ">="):
        bench.sql(f"""CREATE TABLE {table} AS SELECT * FROM (
                        SELECT to_timestamp(f[1] || f[2], 'DD/MM/YYYYHH24.MI.SS')::timestamp AS t,
                               1 AS id, {values}
                        FROM file, string_to_array(line, ';') f WHERE line ~ '^[0-9]' OFFSET 0) r
                      WHERE t {test} '2005-01-01'""")
        by_hand(bench, table, pairs(list(fields)[1:]), "6 h", "1", "benzene")
    bench.sql("""SELECT mts_train('air', 'air', order_by => 't', group_by => 'id', length => '6 h',
                                  target => 'benzene', deploy => 'always');
                 SELECT mts_train('by hand', 'air_windows', target => 'y', deploy => 'always')""")
    scores = """SELECT sqrt(avg((value - benzene) ^ 2))
                FROM mts_apply('air', 'later', stride => 1) JOIN later ON t = end_time"""
    view = "SELECT sqrt(avg((mts_predict_value('by hand', series) - y) ^ 2)) FROM later_windows"
    report("Air quality, RMSE", bench.number(scores))
    report("    through a view", bench.number(view))
    bench.sql("SELECT mts_drop('air'), mts_drop('by hand')")


def store_fleet(bench: Bench, amplitude: float) -> None:
    """100 devices at 20 Hz, stored by time. A device's state sets the period of a wave in noise."""
    bench.sql(f"""DROP TABLE IF EXISTS readings; SELECT setseed(0.1);
                  CREATE TABLE readings AS
                  SELECT device, timestamptz '2027-01-01Z' + i * interval '50 ms' AS ts, state,
                         {amplitude} * sin(i * 0.2 * state) + random() AS x,
                         random() AS y, random() AS z
                  FROM generate_series(0, {ROWS // 100 - 1}) i, generate_series(1, 100) device,
                       LATERAL (SELECT 1 + (i / 500 + device) % 3) s (state) ORDER BY i""")
    bench.sql("VACUUM ANALYZE readings")


def report_whole_job(bench: Bench) -> None:
    floor = bench.sql_seconds("SELECT count(ts), count(x + y + z) FROM readings GROUP BY device")
    train = """SELECT mts_train('m', 'readings', order_by => 'ts', group_by => 'device',
                                length => '5 s', stride => '5 s', label => 'state')"""
    start = time.perf_counter()
    bench.sql(train)
    report_floor("mts_train", time.perf_counter() - start, "the floor", floor)
    report("    accuracy", accuracy(bench, "mts_apply('m', 'readings')", FLEET, "state"))
    whole = bench.sql_seconds("SELECT count(*) FROM mts_apply('m', 'readings')")
    report_floor("mts_apply", whole, "the floor", floor)
    for what, call in (
        ("with a tenth of the stride", "mts_apply('m', 'readings', stride => '0.5 s')"),
        ("the latest windows", "mts_apply('m', 'readings', latest => true)"),
        ("mts_episodes", "mts_episodes('m', 'readings')"),
    ):
        report_floor(what, bench.sql_seconds(f"SELECT count(*) FROM {call}"), "mts_apply", whole)
    bench.sql("SELECT mts_drop('m')")


@suite
def apply_speed(bench: Bench) -> None:
    """auto spends more where labels are hard to tell apart, so both kinds are timed."""
    for amplitude in FAINT, LOUD:
        print(f"a wave of amplitude {amplitude}")
        store_fleet(bench, amplitude)
        report_whole_job(bench)


@suite
def apply_in_python(bench: Bench) -> None:
    """The same job by export. Windows are cut by a reshape, which only such even readings allow."""
    import pandas as pd
    from aeon.classification.convolution_based import MiniRocketClassifier

    store_fleet(bench, FAINT)
    start = time.perf_counter()
    path = f"{os.environ['PGHOST']}/readings.csv"
    bench.sql("COPY readings TO %s CSV HEADER", path)
    frame = pd.read_csv(path, parse_dates=["ts"], date_format="ISO8601")
    frame = frame.sort_values(["device", "ts"])
    x = frame[["x", "y", "z"]].to_numpy().reshape(-1, WINDOW_STEPS, 3).transpose(0, 2, 1).copy()
    y = frame["state"].to_numpy()[WINDOW_STEPS - 1 :: WINDOW_STEPS]
    report("export to pandas, and cut windows", time.perf_counter() - start, "s")

    MiniRocketClassifier().fit(x[:50], y[:50]).predict(x[:50])  # compiles it
    start = time.perf_counter()
    sample = slice(PEER_TRAINING_WINDOWS)
    peer = MiniRocketClassifier(random_state=0).fit(x[sample], y[sample])
    report(f"MiniRocket's fit to {len(y[sample])} windows", time.perf_counter() - start, "s")
    start = time.perf_counter()
    right = peer.score(x[-len(x) // 10 :], y[-len(x) // 10 :])
    report("its predictions, from a tenth of them", 10 * (time.perf_counter() - start), "s")
    report("    accuracy", right)


@suite
def apply_last_hour(bench: Bench) -> None:
    """Ten devices at 1 Hz, stored by time. APPLY_HOURS=2778 makes 100 million rows."""
    hours = int(os.environ.get("APPLY_HOURS", "200"))
    since = "timestamptz '2027-01-01Z'"
    bench.sql(f"""CREATE TABLE readings AS
                  SELECT device, {since} + i * interval '1 s' AS ts, state,
                         sin(i * 0.2 * state) + random() AS x, random() AS y, random() AS z
                  FROM (SELECT generate_series(36000 * (1 - {hours}), 35999) AS n) r,
                       LATERAL (SELECT floor(n / 10.0)::int, abs(n % 10)) p (i, device),
                       LATERAL (SELECT 1 + abs(i / 300 + device) % 3) s (state);
                  CREATE INDEX ON readings (ts);
                  CREATE TABLE hour AS SELECT * FROM readings WHERE ts >= {since};
                  ANALYZE readings, hour;
                  SELECT mts_train('m', 'hour', order_by => 'ts', group_by => 'device',
                                   length => '1 min', stride => '1 min', label => 'state')""")
    call = f"SELECT count(label) FROM mts_apply('m', '{{}}', since => {since})"
    assert bench.number(call.format("readings")) == bench.number(call.format("hour")) == 600
    report_floor(
        f"the last of {hours} hours",
        bench.sql_seconds(call.format("readings")),
        "that hour alone",
        bench.sql_seconds(call.format("hour")),
    )
    bench.sql("SELECT mts_drop('m')")
