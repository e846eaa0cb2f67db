"""mts_fit_clusters: the adjusted Rand index, finding k, speed against KASBA, and many rows."""

import importlib.util
import json
import time

import numpy as np
from harness import UCR_18, UEA_6, Bench, report, report_speed, suite

UCR_19 = [name for name in UCR_18 if name != "ChlorineConcentration"] + ["ArrowHead", "OSULeaf"]
TIMED_AGAINST_PEER = UCR_19[2::3]
SEED = 2030
TRIALS = 100
MANY_ROWS = 250_000, 500_000, 1_000_000

SHAPES = [
    lambda t: np.sin(4 * np.pi * t),
    lambda t: np.sin(24 * np.pi * t),
    lambda t: np.sin(20 * np.pi * t * t),
    lambda t: np.sign(np.sin(6 * np.pi * t)),
    lambda t: 2 * t - 1,
    lambda t: 2 * (5 * t % 1) - 1,
    lambda t: 4 * abs(t - 0.5) - 1,
    lambda t: np.where(t > 0.5, -1, 1),
    lambda t: 2 * np.exp(-(((t - 0.5) / 0.06) ** 2)),
    lambda t: 2 * np.exp(-4 * t) * np.cos(14 * np.pi * t),
]


def pooled(bench: Bench, name: str) -> str:
    train, test = bench.split(name)
    return f"(SELECT * FROM {train} UNION ALL SELECT * FROM {test}) pooled"


def cluster(bench: Bench, rows: str, k: int | None, scale: str) -> list[tuple[str, str]]:
    """Fits, and returns each row's label and cluster."""
    return bench.sql(
        f"""WITH m AS MATERIALIZED (SELECT mts_fit_clusters(series, %s, %s) AS model FROM {rows})
        SELECT label, mts_predict(model, series) FROM m, {rows}""",
        k,
        json.dumps({"scale": scale}),
    )


def count_labels(bench: Bench, rows: str) -> int:
    return int(bench.number(f"SELECT count(DISTINCT label) FROM {rows}"))


@suite
def clusters_accuracy(bench: Bench) -> None:
    from sklearn.metrics import adjusted_rand_score

    for group, names, scale in ("UCR-19", UCR_19, "series"), ("UEA-6", UEA_6, "channel"):
        sets = [pooled(bench, name) for name in names]
        for given in True, False:
            results = (
                cluster(bench, s, count_labels(bench, s) if given else None, scale) for s in sets
            )
            mean = np.mean([adjusted_rand_score(*zip(*pairs, strict=True)) for pairs in results])
            report(f"adjusted Rand index, {group}, k {'given' if given else 'found'}", mean)


@suite
def clusters_count(bench: Bench) -> None:
    """Each member has its own gain, shift and noise."""
    random = np.random.default_rng(SEED)
    right = 0
    for _ in range(TRIALS):
        k = random.integers(2, 9)
        steps = np.linspace(0, 1, random.choice([64, 128, 256]), endpoint=False)
        size, noise = random.choice([10, 30, 100]), random.choice([0.05, 0.15, 0.3])
        shift = random.choice([0, 0.03, 0.08])
        rows = [
            SHAPES[shape](steps + random.uniform(-shift, shift)) * random.uniform(0.8, 1.2)
            + noise * random.normal(size=len(steps))
            for shape in random.permutation(len(SHAPES))[:k]
            for _ in range(int(size * random.uniform(0.6, 1.6)))
        ]
        right += k == bench.number(
            "SELECT mts_describe(mts_fit_clusters(s::mts)) #>> '{options,k}'"
            " FROM unnest(%s::text[]) s",
            [json.dumps(row.round(3).tolist()) for row in rows],
        )
    report("share in which k is found, for 2 to 8 shapes", right / TRIALS)


@suite
def clusters_kasba(bench: Bench) -> None:
    """Both sides fit, and give every row its cluster."""
    if importlib.util.find_spec("aeon") is None:
        print("aeon is not installed")
        return
    from aeon.clustering import KASBA

    KASBA(2).fit(np.random.default_rng(SEED).normal(size=(10, 1, 20)))  # compiles it
    ours = peer = 0.0
    for name in TIMED_AGAINST_PEER:
        rows = pooled(bench, name)
        k, values = count_labels(bench, rows), bench.arrays(rows)[0]
        values = (values - values.mean(axis=2, keepdims=True)) / values.std(axis=2, keepdims=True)
        cluster(bench, rows, k, "series")
        start = time.perf_counter()
        cluster(bench, rows, k, "series")
        middle = time.perf_counter()
        KASBA(k, random_state=SEED).fit_predict(values)
        ours, peer = ours + middle - start, peer + time.perf_counter() - middle
    report_speed(f"clustering {len(TIMED_AGAINST_PEER)} sets of UCR-19", ours, "KASBA", peer)


@suite
def clusters_growth(bench: Bench) -> None:
    """Windows of 128 steps, under the default mtsmine.fit_memory."""
    bench.sql(
        """CREATE TABLE long AS
        SELECT array_agg(sin(t / (2.0::float8 + t / 10000 %% 4)) + random() / 2 ORDER BY t)::mts
        AS series FROM generate_series(1, %s) t""",
        max(MANY_ROWS) + 127,
    )
    for count in MANY_ROWS:
        start = time.perf_counter()
        bench.sql(
            f"""SELECT length(mts_fit_clusters(w.series))
            FROM long, mts_windows(mts_slice(long.series, 1, {count + 127}), 128, 1) w"""
        )
        report(f"mts_fit_clusters, {count} windows", time.perf_counter() - start, "s")
