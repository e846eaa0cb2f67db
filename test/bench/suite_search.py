"""Distance profiles and joins: speed against STUMPY, error against brute force, and NAB."""

import json
from collections.abc import Iterator
from functools import partial

import numpy as np
from harness import Bench, best_seconds, report, report_speed, suite
from numpy.lib.stride_tricks import sliding_window_view

PROFILE_POINTS = 1_000_000
QUERY_LENGTHS = [16, 32, 64, 128, 256, 1024, 4096]
JOIN_POINTS = [16_384, 131_072]
JOIN_LENGTH = 256
SHORT_ROWS = 100_000
NAB_LOGS = ["machine_temperature_system_failure", "ambient_temperature_system_failure"]


def store(bench: Bench, table: str, values: np.ndarray) -> None:
    bench.sql(f"DROP TABLE IF EXISTS {table}")
    bench.sql(f"CREATE TABLE {table} AS SELECT %s::mts AS series", json.dumps(values.tolist()))


def walk(points: int, seed: int = 0) -> np.ndarray:
    return np.random.default_rng(seed).normal(size=points).cumsum()


def awkward_series(points: int) -> Iterator[tuple[str, np.ndarray]]:
    noise = np.random.default_rng(1).normal(size=points)
    step = np.arange(points)
    yield "walk", walk(points)
    yield "spikes", np.where(step % 5003 == 700, 1e8, noise)
    yield "flat stretches", np.where(step // 1500 % 2 == 1, 0.1, noise)
    yield "offset of 1e9", walk(points) + 1e9
    yield "periodic", np.sin(step % 50 * (2 * np.pi / 50))


@suite
def search_speed(bench: Bench) -> None:
    import numba
    import stumpy

    numba.set_num_threads(1)
    values = walk(PROFILE_POINTS)
    store(bench, "haystack", values)
    for length in QUERY_LENGTHS:
        query = walk(length, seed=1)
        store(bench, "needle", query)
        ours = bench.sql_seconds(
            "SELECT cardinality(mts_distance_profile(n.series, h.series)) FROM needle n, haystack h"
        )
        peer = best_seconds(partial(stumpy.mass, query, values))
        report_speed(f"distance profile, {length} in {len(values)}", ours, "mass", peer)

    for points in JOIN_POINTS:
        values = walk(points)
        store(bench, "haystack", values)
        ours = join_seconds(bench, znorm=True)
        peer = best_seconds(partial(stumpy.stump, values, JOIN_LENGTH), repeats=1)
        report_speed(f"matrix profile, {points} points", ours, "stump", peer)


def join_seconds(bench: Bench, znorm: bool) -> float:
    return bench.sql_seconds(
        "SELECT max(distance), max(neighbor)"
        " FROM haystack, mts_matrix_profile(series, %s, znorm => %s)",
        JOIN_LENGTH,
        znorm,
    )


@suite
def search_kinds_speed(bench: Bench) -> None:
    """Awkward data, several channels and many short rows, which need no peer to be judged."""
    points = JOIN_POINTS[0]
    for kind, values in [*awkward_series(points), ("3 channels", walk(3 * points).reshape(3, -1))]:
        store(bench, "haystack", values)
        cells = values.size * points / 2
        for znorm in True, False:
            report(f"join, {kind}, znorm {znorm}", cells / join_seconds(bench, znorm), "cells/s")

    store(bench, "haystack", walk(SHORT_ROWS + 127))
    bench.sql(
        "CREATE TABLE short AS SELECT w.series FROM haystack h, mts_windows(h.series, 128, 1) w"
    )
    for length in 32, 128:
        query = json.dumps(walk(length, seed=1).tolist())
        seconds = bench.sql_seconds("SELECT 1 FROM short ORDER BY series <-> %s LIMIT 5", query)
        report(f"ORDER BY <->, {length} in rows of 128", seconds / SHORT_ROWS * 1e6, "us a row")


def matches_seconds(bench: Bench, length: int, znorm: bool = True) -> float:
    return bench.sql_seconds(
        "SELECT count(*) FROM haystack, mts_matches(mts_slice(series, 1, %s), series, 3, %s)",
        length,
        znorm,
    )


@suite
def search_values_speed(bench: Bench, points: int = PROFILE_POINTS) -> None:
    """A long query in values that leave most distances uncertain, against the same in noise."""
    noise = np.random.default_rng(1).random(points)
    step = np.arange(points)
    length = points // 116
    store(bench, "haystack", noise)
    in_noise = {znorm: matches_seconds(bench, length, znorm) for znorm in (True, False)}
    for kind, values in (
        ("counter", step),
        ("overloads", np.where(step % 30011 == 20000, 9.9e37, noise)),
        ("loud sine", 1e4 * np.sin(step * (2 * np.pi / 50))),
        ("decays over 87 decades", np.exp(-(step % 20000) / 100) * (1 + noise)),
    ):
        store(bench, "haystack", values)
        for znorm, baseline in in_noise.items():
            ratio = matches_seconds(bench, length, znorm) / baseline
            report(f"matches, {kind}, znorm {znorm}", ratio, "times the time in noise")


@suite
def search_uneven_speed(bench: Bench, points: int = PROFILE_POINTS) -> None:
    """Searches and joins of unevenly timed readings, against the same of even ones."""
    even: dict[str, float] = {}
    for kind, jitter, lost in (
        ("even", 0, 0),
        ("jitter of 1% of a step", 0.01, 0),
        ("jitter of 40% of a step", 0.4, 0),
        ("10% of rows lost", 0, 0.1),
    ):
        bench.sql("DROP TABLE IF EXISTS haystack; SELECT setseed(0.1)")
        bench.sql(
            "CREATE TABLE haystack AS SELECT mts_agg(to_timestamp(i + (2 * random() - 1) * %s),"
            " sin(i / 7.0::float8) + random() / 10) AS series"
            " FROM generate_series(1, %s) i WHERE random() >= %s",
            jitter,
            points,
            lost,
        )
        discords = bench.sql_seconds(
            "SELECT count(*) FROM haystack, mts_discords(mts_slice(series, 1, %s), '200 s')",
            int(points * (1 - lost)) // 25,
        )
        for call, seconds in ("matches", matches_seconds(bench, 256)), ("discords", discords):
            report(f"{call}, {kind}", seconds / even.setdefault(call, seconds), "times even's time")


@suite
def search_small_speed(bench: Bench, rows: int = 200) -> None:
    """Many small searches, where the cost of a call counts."""
    import stumpy

    for points, length in (16, 4), (500, 50):
        values = walk(points)
        store(bench, "haystack", values)
        many = f"FROM (SELECT series FROM haystack, generate_series(1, {rows}) OFFSET 0) many"
        join = best_seconds(partial(stumpy.stump, values, length))
        search = best_seconds(partial(stumpy.match, values[:length], values, max_matches=3))
        for call, peer_name, peer in (
            (f"mts_matrix_profile(series, {length})", "stump", join),
            (f"mts_motifs(series, {length})", "stump", join),
            (f"mts_discords(series, {length})", "stump", join),
            (f"mts_matches(mts_slice(series, 1, {length}), series)", "match", search),
        ):
            ours = bench.sql_seconds(f"SELECT count(*) {many}, {call}") / rows
            report_speed(f"{call.split('(')[0]}, {points} points", ours, peer_name, peer)


def unfold(values: np.ndarray, length: int, znorm: bool) -> np.ndarray:
    windows = sliding_window_view(values, length)
    if not znorm:
        return windows
    centred = windows - windows[:, :1]
    centred -= centred.mean(axis=1, keepdims=True)
    deviations = centred.std(axis=1, keepdims=True)
    return centred / np.where(deviations > 0, deviations, 1)


def worst_errors(bench: Bench, values: np.ndarray, length: int, znorm: bool) -> tuple[float, float]:
    """Of a whole distance profile, and of a sample of the rows of a self-join."""
    windows = unfold(values, length, znorm)
    ours = bench.sql(
        "SELECT mts_distance_profile(mts_slice(series, 801, %s), series, %s) FROM haystack",
        800 + length,
        znorm,
    )[0][0]
    profile_error = np.abs(ours - np.linalg.norm(windows - windows[800], axis=1)).max()
    joined = bench.sql(
        "SELECT distance FROM haystack, mts_matrix_profile(series, %s, znorm => %s)", length, znorm
    )
    join_error = 0.0
    for row in range(0, len(windows), 37 + length // 2):
        distances = np.linalg.norm(windows - windows[row], axis=1)
        distances[np.abs(np.arange(len(windows)) - row) <= np.ceil(length / 4)] = np.inf
        join_error = max(join_error, abs(joined[row][0] - distances.min()))
    return profile_error, join_error


@suite
def search_accuracy(bench: Bench) -> None:
    for kind, values in awkward_series(7000):
        store(bench, "haystack", values)
        for znorm in True, False:
            errors = [worst_errors(bench, values, length, znorm) for length in (16, 256, 2048)]
            for what, error in zip(("profile", "join"), np.max(errors, axis=0), strict=True):
                report(f"{what}, {kind}, znorm {znorm}, worst error", error)


@suite
def anomaly_accuracy(bench: Bench) -> None:
    labels = json.loads(bench.text("tables/nab/combined_windows.json"))
    for log, step in zip(NAB_LOGS, ("5 min", "1 h"), strict=True):
        bench.sql("DROP TABLE IF EXISTS nab; CREATE TABLE nab (ts timestamp, value float8)")
        with bench.db.cursor().copy("COPY nab FROM STDIN (FORMAT csv, HEADER)") as copy:
            copy.write(bench.text(f"tables/nab/{log}.csv"))
        anomalies = next(spans for path, spans in labels.items() if path.endswith(f"{log}.csv"))
        discords = bench.sql(
            "SELECT start_time::timestamp::text, end_time::timestamp::text"
            " FROM (SELECT mts_agg_binned(%s::interval, ts, value) AS series FROM nab) log,"
            " mts_discords(series, '1 day', %s)",
            step,
            len(anomalies),
        )
        found = sum(any(s <= end and start <= e for s, e in discords) for start, end in anomalies)
        report(f"{log}, found", found, f"of {len(anomalies)} by as many discords")
