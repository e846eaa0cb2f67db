"""WISDM's watch accelerometer, as readings and as windows."""

from harness import Bench


def readings(bench: Bench) -> str:
    """Loads (person, ts, activity, x, y, z) once. The file has no times; they are at 20 Hz."""
    if "wisdm_readings" not in bench.loaded:
        bench.sql(
            "CREATE TEMP TABLE raw (n serial, person int, activity text, x real, y real, z real)"
        )
        with bench.db.cursor().copy("COPY raw (person, activity, x, y, z) FROM STDIN CSV") as copy:
            copy.write(bench.text("tables/wisdm/watch_accel.csv.gz").replace(";", ""))
        bench.sql(
            """CREATE TABLE wisdm_readings AS
            SELECT person, timestamptz '2027-01-01' + n * interval '50 ms' AS ts, activity, x, y, z
            FROM raw; DROP TABLE raw"""
        )
        bench.loaded.add("wisdm_readings")
    return "wisdm_readings"


def windows(bench: Bench) -> str:
    """Windows of 5 s with one activity each, as (id, person, series, label)."""
    if "wisdm_examples" not in bench.loaded:
        bench.sql(
            f"""CREATE TABLE wisdm_examples AS
            SELECT row_number() OVER (ORDER BY start_time) AS id, person, w.series,
                   activity AS label
            FROM (SELECT person, activity, mts_agg(ts, x, y, z) AS s FROM {readings(bench)}
                  GROUP BY 1, 2) r, mts_windows(s, 100) w"""
        )
        bench.loaded.add("wisdm_examples")
    return "wisdm_examples"
