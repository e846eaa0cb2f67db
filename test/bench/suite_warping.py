"""Dynamic time warping against aeon's, warped searches, and an index over embeddings."""

import json
import os
import time

import numpy as np
from harness import Bench, best_seconds, report, report_speed, suite
from suite_search import store, walk

QUERY_LENGTH = 128
NEAREST = 10
CANDIDATES = 100


@suite
def dtw_speed(bench: Bench, values: int = 200_000) -> None:
    from aeon.distances import dtw_pairwise_distance

    for channels, length in (1, 128), (1, 1024), (3, 256):
        rows = walk(values)[: values - values % (channels * length)].reshape(-1, channels, length)
        bench.sql("DROP TABLE IF EXISTS rows; CREATE TABLE rows (series mts)")
        for row in rows:
            bench.sql("INSERT INTO rows VALUES (%s)", json.dumps(row.tolist()))
        ours = bench.sql_seconds(
            "SELECT sum(mts_dtw(series, %s, 0.1, false)) FROM rows", json.dumps(rows[0].tolist())
        )
        peer = best_seconds(lambda rows=rows: dtw_pairwise_distance(rows, rows[:1], window=0.1))
        report_speed(f"mts_dtw, {len(rows)} pairs of {channels} by {length}", ours, "aeon", peer)


@suite
def warped_search(bench: Bench, points: int = 1_000_000, queries: int = 10) -> None:
    """Queries that are elsewhere in a walk at another speed, with noise, and ones that are not."""
    random = np.random.default_rng(2)
    values = walk(points)
    store(bench, "haystack", values)
    search = "SELECT first - 1 FROM haystack, mts_matches(%s, series, warp => %s) ORDER BY rank"
    for speed in 1.1, 0.9:
        found = {0.0: 0, 0.1: 0}
        for first in random.integers(points - 2 * QUERY_LENGTH, size=queries):
            copy = np.interp(first + speed * np.arange(QUERY_LENGTH), np.arange(points), values)
            query = json.dumps((copy + random.normal(0, 0.2, QUERY_LENGTH)).tolist())
            for warp in found:
                found[warp] += abs(bench.sql(search, query, warp)[0][0] - first) < QUERY_LENGTH / 8
        for warp, count in found.items():
            report(f"source first, at {speed} times its speed, warp {warp}", count, f"of {queries}")

    seconds = [
        bench.sql_seconds(search, json.dumps(walk(QUERY_LENGTH, seed).tolist()), 0.1)
        for seed in range(1, queries + 1)
    ]
    report(f"warped search, {QUERY_LENGTH} in {points}, median", np.median(seconds), "s")
    report(f"warped search, {QUERY_LENGTH} in {points}, slowest", max(seconds), "s")


@suite
def embedding_index(bench: Bench, queries: int = 20) -> None:
    """The manual's recipe, on as many windows of a walk as WINDOWS in the environment says."""
    windows = int(os.environ.get("WINDOWS", 50_000))
    if not bench.sql("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"):
        print("    skipped: this server has no pgvector")
        return
    store(bench, "haystack", walk(16 * (windows - 1) + QUERY_LENGTH).round(3))
    bench.sql(
        "CREATE EXTENSION IF NOT EXISTS vector; CREATE TABLE shapes AS SELECT w.first, w.series"
        f" FROM haystack h, mts_windows(h.series, {QUERY_LENGTH}, 16) w;"
        f" SET maintenance_work_mem = '1GB'; SET hnsw.ef_search = {CANDIDATES}"
    )
    start = time.perf_counter()
    bench.sql("CREATE INDEX ON shapes USING hnsw ((mts_embed(series)::vector(32)) vector_l2_ops)")
    report(f"HNSW index of {windows} windows", time.perf_counter() - start, "s")
    bench.sql("ANALYZE shapes")

    nearest = f"SELECT first FROM {{}} ORDER BY mts_dtw(series, %s, 0) LIMIT {NEAREST}"
    indexed = nearest.format(
        "(SELECT * FROM shapes ORDER BY mts_embed(series)::vector(32) <-> mts_embed(%s)::vector"
        f" LIMIT {CANDIDATES}) candidates"
    )
    recalls, seconds = [], []
    for seed in range(1, queries + 1):
        query = json.dumps(walk(QUERY_LENGTH, seed).tolist())
        exact = set(bench.sql(nearest.format("shapes"), query))
        recalls.append(len(exact & set(bench.sql(indexed, query, query))) / NEAREST)
        seconds.append(bench.sql_seconds(indexed, query, query))
    report(f"the {NEAREST} nearest of {windows}, recall", np.mean(recalls))
    report(f"the {NEAREST} nearest of {windows}, median", np.median(seconds) * 1e3, "ms")
