"""mts_segments: covering on TSSB and UTSA, steady series, shifts against PELT, and speed."""

import csv
import importlib.util
import json
import time
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from harness import Bench, report, report_speed, suite

SEED = 2029
TRIALS = 100
LONG_STEPS = 1_000_000
PENALTIES = [1.5, 2, 3, 4]  # times the log of the length
TIMED_AGAINST_PEER = slice(None, None, 9)

Case = tuple[str, np.ndarray, list[int]]


def covering(true: list[int], found: list[int], n: int) -> float:
    """The measure of van den Burg and Williams (2020). A change is a segment's first step."""
    a, b = np.r_[0, true, n], np.r_[0, found, n]
    overlap = np.maximum(0, np.minimum(a[1:, None], b[1:]) - np.maximum(a[:-1, None], b[:-1]))
    jaccard = overlap / (np.diff(a)[:, None] + np.diff(b) - overlap)
    return np.diff(a) @ jaccard.max(axis=1) / n


def changes(bench: Bench, values: np.ndarray) -> list[int]:
    query = "SELECT first - 1 FROM mts_segments(%s) WHERE segment > 1"
    return [row[0] for row in bench.sql(query, json.dumps(values.tolist()))]


def seconds_for(bench: Bench, values: np.ndarray) -> float:
    bench.sql("DROP TABLE IF EXISTS timed")
    bench.sql("CREATE TABLE timed AS SELECT %s::mts AS series", json.dumps(values.tolist()))
    return bench.sql_seconds("SELECT count(*) FROM timed, mts_segments(series)")


def annotated(bench: Bench) -> Iterator[Case]:
    for row in csv.DictReader(bench.text("segments/index.csv").splitlines()):
        values = np.array(bench.text(f"segments/{row['name']}.txt.gz").split(), float)
        yield row["name"][:4], values, [int(step) for step in row["changes"].split()]


def steady(random: np.random.Generator) -> Iterator[Case]:
    for _ in range(TRIALS):
        n = int(np.exp(random.uniform(np.log(50), np.log(8000))))
        phase = (np.arange(n) / np.exp(random.uniform(np.log(6), np.log(n / 6)))) % 1
        noise = random.normal(size=n) * random.choice([0, 0.05, 0.3, 1])
        yield "Gaussian noise", random.normal(size=n), []
        yield "heavy-tailed noise", random.standard_t(3, n), []
        yield "rare counts", random.poisson(0.3, n), []
        yield "sine", np.sin(2 * np.pi * phase) + noise, []
        yield "square wave", np.sign(phase - 0.5) + noise, []
        yield "random walk", random.normal(size=n).cumsum(), []


def shifted(random: np.random.Generator) -> Iterator[Case]:
    for trial in range(TRIALS):
        n, most = [(60, 1), (200, 3), (1000, 5), (3000, 7)][trial % 4]
        count = random.integers(most) + 2
        true = (random.dirichlet(np.full(count, 4)).cumsum()[:-1] * n).astype(int).tolist()
        segment = np.searchsorted(true, np.arange(n), "right")
        signs = random.choice([-1, 1], count)
        levels = np.cumsum(signs * random.uniform(1, 3, count))
        spreads = np.cumprod(random.uniform(2, 4, count) ** signs)
        yield "level", random.normal(size=n) + levels[segment], true
        yield "variance", random.normal(size=n) * spreads[segment], true


def report_means(title: str, scores: Iterator[tuple[str, float | list[float]]]) -> None:
    """Where each case has several scores, reports the best of their means."""
    by_kind = defaultdict(list)
    for kind, score in scores:
        by_kind[kind].append(score)
    for kind, values in by_kind.items():
        report(f"{title}, {kind}", np.mean(values, axis=0).max())


def report_covering(bench: Bench, cases: Iterator[Case]) -> None:
    scores = ((kind, covering(true, changes(bench, x), len(x))) for kind, x, true in cases)
    report_means("mts_segments, covering", scores)


@suite
def segments_accuracy(bench: Bench) -> None:
    report_covering(bench, annotated(bench))
    report_covering(bench, shifted(np.random.default_rng(SEED)))
    cases = steady(np.random.default_rng(SEED))
    report_means("share left whole", ((kind, not changes(bench, x)) for kind, x, _ in cases))


@suite
def segments_pelt(bench: Bench) -> None:
    """The peer is told which kind of shift it has, and gets the best penalty for that kind."""
    import ruptures

    class Gaussian(ruptures.base.BaseCost):
        """The cost "normal" of ruptures, from running sums, which is many times quicker."""

        model, min_size = "", 5

        def fit(self, signal: np.ndarray) -> "Gaussian":
            self.signal = signal
            self.sums, self.squares = (np.r_[0, (signal**p).cumsum()] for p in (1, 2))
            return self

        def error(self, start: int, end: int) -> float:
            n = end - start
            mean = (self.sums[end] - self.sums[start]) / n
            return n * np.log((self.squares[end] - self.squares[start]) / n - mean**2 + 1e-9)

    def coverings(kind: str, x: np.ndarray, true: list[int]) -> list[float]:
        n = len(x)
        if kind == "level":
            peer = ruptures.KernelCPD("linear", min_size=5).fit(x)
        else:
            peer = ruptures.Pelt(custom_cost=Gaussian(), min_size=5, jump=n // 150 + 1).fit(x)
        return [covering(true, peer.predict(pen=p * np.log(n))[:-1], n) for p in PENALTIES]

    cases = shifted(np.random.default_rng(SEED))
    report_means("PELT, covering", ((case[0], coverings(*case)) for case in cases))


@suite
def segments_speed(bench: Bench) -> None:
    step = np.arange(LONG_STEPS)
    wave = np.sin(step / np.where(step // 50_000 % 2, 8, 11))
    noise = np.random.default_rng(SEED).normal(size=LONG_STEPS)
    for kind, values in ("noise", noise), ("two waves in turn", wave + noise / 5):
        report(f"mts_segments, {LONG_STEPS} steps of {kind}", seconds_for(bench, values), "s")


@suite
def segments_claspy(bench: Bench) -> None:
    if importlib.util.find_spec("claspy") is None:
        print("claspy is not installed")
        return
    from claspy.segmentation import BinaryClaSPSegmentation

    sample = [values for _, values, _ in annotated(bench)][TIMED_AGAINST_PEER]
    BinaryClaSPSegmentation(n_jobs=1).fit_predict(sample[0])  # compiles it
    start = time.perf_counter()
    for values in sample:
        BinaryClaSPSegmentation(n_jobs=1).fit_predict(values)
    peer = time.perf_counter() - start
    ours = sum(seconds_for(bench, values) for values in sample)
    report_speed(f"mts_segments, {len(sample)} annotated series", ours, "claspy", peer)
