"""NASA's C-MAPSS engines as tables of windows, for the regression of remaining useful life."""

import io

import numpy as np
from harness import Bench, Options
from psycopg.types.json import Jsonb

WINDOW = 30
MAX_LIFE = 125
SETTINGS = [f"setting{i}" for i in range(1, 4)]
SENSORS = [f"sensor{i}" for i in range(1, 22)]


def window_tables(bench: Bench, name: str) -> tuple[str, str]:
    """Loads a set such as FD001, once, and names its training and test tables.

    Both have the columns (id, unit, series, target). Training has every window of every engine,
    and the test each engine's last one, which is shorter if the engine has run fewer cycles.
    """
    train, test = f"{name.lower()}_train", f"{name.lower()}_test"
    if train in bench.loaded:
        return train, test

    def read(part: str) -> np.ndarray:
        return np.loadtxt(io.StringIO(bench.text(f"tables/cmapss/{part}_{name}.txt.gz")))

    bench.sql("CREATE TEMP TABLE engines (unit int, series mts, life_left float8)")
    for table, rows, life_left in (train, read("train"), None), (test, read("test"), read("RUL")):
        bench.sql("TRUNCATE engines")
        for unit in range(1, int(rows[-1, 0]) + 1):
            bench.sql(
                "INSERT INTO engines VALUES (%s, mts_rename(%s::float8[]::mts, %s::text[]), %s)",
                unit,
                rows[rows[:, 0] == unit, 2:].T.tolist(),
                SETTINGS + SENSORS,
                0 if life_left is None else float(life_left[unit - 1]),
            )
        bench.sql(
            f"""CREATE TABLE {table} AS
            SELECT row_number() OVER (ORDER BY unit, last) AS id, unit,
                   mts_slice(series, greatest(last - {WINDOW - 1}, 1), last) AS series,
                   least(life_left + cycles - last, {MAX_LIFE}) AS target
            FROM engines, mts_length(series) cycles,
                 generate_series({WINDOW if life_left is None else "cycles"}, cycles) last"""
        )
        bench.sql(f"VACUUM ANALYZE {table}")
        bench.loaded.add(table)
    bench.sql("DROP TABLE engines")
    return train, test


def fit_regressor(bench: Bench, method: str, train: str, options: Options | None = None) -> None:
    """Leaves a regressor in the table "fitted"."""
    bench.sql(
        f"""TRUNCATE fitted;
        INSERT INTO fitted SELECT mts_fit_regressor(%s, series, target, %s) FROM {train}""",
        method,
        Jsonb(options or {}),
    )


def rmse(bench: Bench, test: str) -> float:
    """The error of the model in "fitted"."""
    return bench.number(
        f"SELECT sqrt(avg((mts_predict_value(model, series) - target) ^ 2)) FROM fitted, {test}"
    )
