"""Generated rows of any size: noisy walks, each with a wave whose period depends on its label."""

from typing import NamedTuple

import numpy as np
from harness import Bench

FLOAT4_OID = 700


class Shape(NamedTuple):
    rows: int
    channels: int
    steps: int
    labels: int = 4

    def __str__(self) -> str:
        return f"{self.rows:,} of {self.channels}x{self.steps:,}, {self.labels} labels"


def walks(shape: Shape) -> tuple[np.ndarray, np.ndarray]:
    """Series (rows by channels by steps) and labels."""
    random = np.random.default_rng(0)
    labels = np.arange(shape.rows) % shape.labels
    size = shape[:3]
    speed = (0.2 + 2 * labels / shape.labels)[:, None, None]
    wave = np.sin(speed * np.arange(shape.steps) + random.uniform(0, 7, (*size[:2], 1)))
    drift = random.normal(0, shape.steps**-0.5, size).cumsum(axis=2)
    return (wave + drift + random.normal(0, 0.5, size)).astype(np.float32), labels


def store_walks(bench: Bench, table: str, shape: Shape) -> tuple[np.ndarray, np.ndarray]:
    """Makes a table (id, label, numbers real[], series), through COPY's binary format."""
    series, labels = walks(shape)
    n_values = shape.channels * shape.steps
    rows = np.zeros(
        shape.rows, [("fields", ">i2"), ("head", ">i4", 10), ("cells", ">i4", (n_values, 2))]
    )
    rows["fields"] = 2
    rows["head"] = [4, 0, 28 + 8 * n_values, 2, 0, FLOAT4_OID, shape.channels, 1, shape.steps, 1]
    rows["head"][:, 1] = labels
    rows["cells"][..., 0] = 4
    rows["cells"][..., 1] = series.reshape(shape.rows, -1).view(np.int32)

    bench.sql(f"""
        DROP TABLE IF EXISTS {table};
        CREATE TABLE {table} (id serial, label int, numbers real[],
                              series mts GENERATED ALWAYS AS (numbers::mts) STORED);
        ALTER TABLE {table} ALTER numbers SET STORAGE external""")
    with bench.db.cursor().copy(f"COPY {table} (label, numbers) FROM STDIN BINARY") as stream:
        stream.write(b"PGCOPY\n\xff\r\n\0" + bytes(8) + rows.tobytes() + b"\xff\xff")
    bench.sql(f"VACUUM ANALYZE {table} (id, label)")
    return series, labels
