"""Anomaly detection: accuracy on public benchmarks, false alarms, blame, and speed."""

import functools
import importlib.util
import io
import time

import numpy as np
import pandas as pd
import psycopg
from harness import Bench, best_seconds, report, suite
from scipy.signal import lfilter

THRESHOLDS = 250


def vus_pr(scores: np.ndarray, labels: np.ndarray, window: int) -> float:
    """The volume under the precision-recall surface (Paparrizos et al., 2022).

    For each tolerance up to window, the steps within half of it from an anomaly count in part, and
    recall is scaled by the share of anomalies that were touched. The areas are then averaged.
    """
    order = np.argsort(-scores, kind="stable")
    falling = -scores[order]
    ranks = np.linspace(0, len(scores) - 1, THRESHOLDS).astype(int)
    alarms = np.searchsorted(falling, falling[ranks], side="right")
    joins = np.empty(len(scores), int)  # the first threshold at which each step is an alarm
    joins[order] = np.searchsorted(alarms, np.arange(len(scores)), side="right")

    def up_to_each(levels: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        return np.cumsum(np.bincount(levels, weights, minlength=THRESHOLDS))

    # Only the steps near an anomaly matter below, so the rest are cut out but for one in between.
    margin = window // 2 + 2
    counts = np.cumsum(np.pad(labels, (margin + 1, margin)))
    near = counts[2 * margin + 1 :] > counts[: len(labels)]
    joins, labels = joins[near], labels[near]
    firsts = np.flatnonzero(labels & ~np.r_[False, labels[:-1]])
    lasts = np.flatnonzero(labels & ~np.r_[labels[1:], False])
    exact = up_to_each(joins[labels])
    areas = []
    for tolerance in range(window + 1):
        half = tolerance // 2
        offsets = np.arange(1, half + 1)
        credit = np.zeros(len(labels) + 2 * half)
        for places in half + firsts[:, None] - offsets, half + lasts[:, None] + offsets:
            fading = np.sqrt(1 - offsets / max(tolerance, 1)) * np.ones(places.shape)
            credit += np.bincount(places.ravel(), fading.ravel(), len(credit))
        partial = up_to_each(joins, np.minimum(credit[half:][: len(labels)], 1) * ~labels)
        opens = np.r_[True, firsts[1:] - lasts[:-1] > 2 * half]
        bounds = np.c_[firsts[opens] - half, lasts[np.roll(opens, -1)] + half + 1]
        bounds = bounds.clip(0, len(labels)).ravel()
        touched = up_to_each(np.minimum.reduceat(np.r_[joins, 0], bounds)[::2]) / opens.sum()
        recall = touched * np.minimum((exact + partial) / (labels.sum() + partial / 2), 1)
        areas.append(np.sum(np.diff(recall, prepend=0) * (exact + partial) / alarms))
    return float(np.mean(areas))


def read_csv(bench: Bench, path: str, separator: str = ",") -> pd.DataFrame:
    return pd.read_csv(io.StringIO(bench.text(path)), sep=separator)


def store(bench: Bench, values: np.ndarray) -> None:
    """Leaves values, channels by steps, as the one series of the table "one"."""
    bench.sql("CREATE TABLE IF NOT EXISTS one (series mts); TRUNCATE one")
    bench.sql("ALTER TABLE one ALTER series SET STORAGE external")
    psycopg.Cursor(bench.db).execute(
        "INSERT INTO one VALUES (%b::float8[]::mts)", [values.astype(float).tolist()]
    )


def profile(bench: Bench, healthy_steps: int | None) -> np.ndarray:
    """Scores the stored series by a detector of its first steps, or else against itself."""
    model = f"(SELECT mts_fit_detector(mts_slice(series, 1, {healthy_steps})) FROM one), "
    query = (
        f"SELECT array_send(mts_anomaly_profile({model if healthy_steps else ''}series)) FROM one"
    )
    elements = np.dtype([("size", ">i4"), ("value", ">f8")])
    return np.frombuffer(bench.sql(query)[0][0], elements, offset=20)["value"].astype(float)


@suite
def anomalies_tsb(bench: Bench) -> None:
    index = read_csv(bench, "anomaly/tsb/index.csv")
    for part, rows in index.groupby("part"):
        results = []
        for row in rows.itertuples():
            values, labels = read_csv(bench, f"anomaly/tsb/{row.name}.csv.gz").to_numpy().T
            store(bench, values)
            profiles = profile(bench, row.healthy_steps), profile(bench, None)
            results.append([vus_pr(scores, labels > 0, row.vus_window) for scores in profiles])
        for how, mean in zip(("with", "without"), np.mean(results, axis=0), strict=True):
            report(f"TSB-AD {part}, VUS-PR {how} a model", mean)


@suite
def anomalies_skab(bench: Bench) -> None:
    """Fits each run's first 400 rows, and pools the rest."""
    runs = []
    for path in sorted((bench.data / "tables/skab").glob("*.csv.gz")):
        table = read_csv(bench, f"tables/skab/{path.name}", ";")
        store(bench, table.iloc[:, 1:9].to_numpy().T)
        runs.append(np.c_[profile(bench, 400) > 1, table["anomaly"] > 0][400:])
    alarms, labels = np.concatenate(runs).T
    report("SKAB, F1", 2 * np.sum(alarms & labels) / (alarms.sum() + labels.sum()))
    report("SKAB, false alarms", alarms[~labels].mean())


@suite
def anomalies_asd(bench: Bench) -> None:
    """Fits each server's healthy rows, and scores the rest. PyOD runs if it is installed."""
    healthy = 8640
    peers = {}
    if importlib.util.find_spec("pyod"):
        from pyod.models import iforest, knn, pca

        peers = {"PyOD PCA": pca.PCA, "PyOD IForest": iforest.IForest, "PyOD KNN": knn.KNN}
    results = []
    for path in sorted((bench.data / "anomaly/asd").glob("*.csv.gz")):
        table = read_csv(bench, f"anomaly/asd/{path.name}").to_numpy()
        values, labels = table[:, :-1], table[healthy:, -1] > 0
        store(bench, values.T)
        varying = values[:, values[:healthy].std(axis=0) > 1e-9]
        profiles = [profile(bench, healthy)]
        profiles += [p().fit(varying[:healthy]).decision_function(varying) for p in peers.values()]
        results.append([vus_pr(scores[healthy:], labels, 100) for scores in profiles])
    for name, mean in zip(["detector", *peers], np.mean(results, axis=0), strict=True):
        report(f"ASD, VUS-PR of {name}", mean)


def red_noise(rng: np.random.Generator, channels: int, steps: int, memory: float) -> np.ndarray:
    """Stationary noise of variance 1, whose autocorrelation at lag 1 is memory."""
    shocks = rng.normal(0, np.sqrt(1 - memory**2), (channels, steps + 500))
    return lfilter([1], [1, -memory], shocks)[:, 500:]


@suite
def anomalies_false_alarms(bench: Bench) -> None:
    rng = np.random.default_rng(1)
    for channels, steps in (1, 100_000), (10, 30_000), (100, 10_000):
        for memory in 0, 0.9, 0.98:
            store(bench, red_noise(rng, channels, steps, memory))
            share = np.mean(profile(bench, 4000)[4000:] > 1)
            report(f"false alarms, {channels} channels, autocorrelation {memory}", share)


@suite
def anomalies_slow_channels(bench: Bench) -> None:
    """False alarms after a history that lasts only a few times as long as the noise's memory."""
    rng = np.random.default_rng(3)
    for spans in 1, 3, 10:
        shares = []
        for channels in [1, 1, 3, 3, 10] * 6:
            values = red_noise(rng, channels, 9000, np.exp(-spans / 1000))[:, -4000:]
            store(bench, values)
            shares.append(np.mean(profile(bench, 1000)[1000:] > 1))
        report(f"false alarms, a history of {spans} correlation times", np.mean(shares))


@suite
def anomalies_blame(bench: Bench) -> None:
    """One fault among 50 channels that share three causes."""
    rng = np.random.default_rng(2)
    values = rng.normal(size=(50, 3)) @ red_noise(rng, 3, 33_000, 0.9) / 2
    values += red_noise(rng, 50, 33_000, 0.5)
    store(bench, values[:, :3000])
    bench.sql("INSERT INTO fitted SELECT mts_fit_detector(series) FROM one")
    right = []
    for trial in range(60):
        piece, channel = values[:, 3000 + 500 * trial :][:, :500], rng.integers(50)
        fault, size = piece[channel, 200:300], piece[channel].std()
        spike = np.eye(100)[50] * 8 * size
        noise = rng.normal(0, 3 * size, 100)
        fault[:] = [fault + spike, fault + 4 * size, fault + noise, fault[0]][trial % 4]
        store(bench, piece)
        rows = bench.sql("SELECT channel FROM fitted, one, mts_anomalies(model, series, 1)")
        right.append(rows == [(str(channel + 1),)])
    report("the right channel of 50 comes first", np.mean(right))


@suite
def anomalies_speed(bench: Bench, steps: int = 10_000_000) -> None:
    bench.sql(
        "CREATE TABLE long AS SELECT array_agg(sin(i / 40.0) + random())::mts AS series"
        " FROM generate_series(1, %s) i",
        steps,
    )
    start = time.perf_counter()
    bench.sql("INSERT INTO fitted SELECT mts_fit_detector(series) FROM long")
    report(f"detector, fit of {steps} steps", time.perf_counter() - start, "s")
    report("detector, size", bench.number("SELECT length(model) / 1e6 FROM fitted"), "MB")
    for length in steps // 10, steps // 3:
        for model in "model, ", "":
            call = f"mts_anomaly_profile({model}mts_slice(series, 1, {length}))"
            query = f"SELECT {call} IS NULL FROM fitted, long"
            seconds = best_seconds(functools.partial(bench.sql, query), 1)
            report(call, length / seconds / 1e6, "M steps/s")
