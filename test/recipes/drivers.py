"""Runs the examples of docs/applications.md with psycopg 3, and checks what they give."""

import json
import re
from datetime import datetime, timedelta, timezone
from pathlib import Path

import numpy as np
import pandas as pd
import psycopg

PAGE = Path(__file__).parents[2] / "docs" / "applications.md"
START = datetime(2027, 1, 1, tzinfo=timezone.utc)


class Connection:
    """Sends every parameter, and asks for every result, in one format."""

    def __init__(self, binary):
        self.binary = binary
        self.db = psycopg.connect(autocommit=True)
        self.cursor = self.db.cursor

    def execute(self, query, parameters=None):
        marked = query.replace("%s", "%b" if self.binary else "%t")
        return self.db.execute(marked, parameters, binary=self.binary)

    def value(self, query, *parameters):
        return self.execute(query, parameters).fetchone()[0]


def check_page(db):
    times = [START + timedelta(hours=1, seconds=i) for i in range(200)]
    frame = pd.DataFrame({"device": 9, "ts": times, "x": np.sin(np.arange(200)), "y": 1.0})
    names = {"db": db, "np": np, "pd": pd, "frame": frame, "since": times[0]}
    db.execute("DELETE FROM readings WHERE device = 9")
    for block in re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL):
        exec(block, names)
    assert names["label"] in ("run", "walk")
    assert names["smooth"].shape == (2, 100) and abs(names["smooth"][1, 50] - 0.88) < 1e-9
    assert set(names["answers"]["key"]) == {"9"} and set(names["answers"]["label"]) == {"run"}
    assert names["series"]["channels"] == ["x", "y"]
    assert [(tile[0], tile[2]) for tile in names["tiles"]] == [("9", "run")]


def check_parameters(db):
    one = "FROM readings WHERE device = 1"
    assert db.value(f"SELECT mts_length(mts_agg(ts, %s, x)) {one}", "x") == 2000
    assert db.value(f"SELECT mts_length(mts_agg_binned(%s, ts, x)) {one}", "10 s") == 200
    assert db.value(f"SELECT mts_length(mts_pivot(ts, 'x', x, %s)) {one}", "10 s") == 200

    run = [np.sin(np.arange(100)).tolist(), [1.0] * 100]
    assert db.value("SELECT mts_predict(%s, %s)", "activity", run) == "run"
    assert db.value("SELECT mts_predict_proba(%s, %s)", "activity", json.dumps(run))["run"] > 0.5
    try:
        db.value("SELECT mts_predict('activity', %s)", np.array(run).T.tolist())
    except psycopg.DataError as error:
        assert "transposed" in error.diag.message_hint
    else:
        raise AssertionError("a transposed array was taken")

    db.execute("CREATE TEMP TABLE copied (series mts)")
    with db.cursor().copy("COPY copied FROM STDIN") as copy:
        for value in [1.0, None, 3.0], [1.0, np.nan, 3.0], json.dumps([1, np.nan, 3]):
            copy.write_row([value])
    assert db.value("SELECT array_agg(DISTINCT series::text) FROM copied") == ["[1,null,3]"]


psycopg.connect(autocommit=True).execute(
    """CREATE EXTENSION mtsmine;
    CREATE TABLE readings AS
    SELECT device, timestamptz '2027-01-01Z' + i * interval '1 s' AS ts, 1.0::float8 AS y,
           sin(device + i * CASE i / 500 % 2 WHEN 0 THEN 1 ELSE 0.3 END) AS x,
           CASE i / 500 % 2 WHEN 0 THEN 'run' ELSE 'walk' END AS activity
    FROM generate_series(1, 5) device, generate_series(0, 1999) i;
    SELECT mts_train('activity', 'readings', 'stem', order_by => 'ts', group_by => 'device',
                     channels => 'x, y', length => '100 s', stride => '100 s', label => 'activity',
                     deploy => 'always')"""
)
for binary in False, True:
    connection = Connection(binary)
    check_page(connection)
    check_parameters(connection)
