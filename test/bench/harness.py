"""What every benchmark uses: the data sets, the clock and the report.

A suite is a function marked with @suite in a file named suite_*.py. Suites import their peers
themselves, so that one can run without the others' peers.
"""

import gzip
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import psycopg
from psycopg.types.json import Jsonb

UCR_18 = [
    "Adiac", "Beef", "ChlorineConcentration", "Coffee", "DiatomSizeReduction", "ECGFiveDays",
    "FaceFour", "GunPoint", "Herring", "ItalyPowerDemand", "Lightning7", "MedicalImages",
    "MoteStrain", "SonyAIBORobotSurface1", "Symbols", "SyntheticControl", "Trace", "TwoLeadECG",
]  # fmt: skip
UEA_6 = ["BasicMotions", "Epilepsy", "ERing", "Libras", "NATOPS", "RacketSports"]
AWKWARD = ["PLAID", "PickupGestureWiimoteZ", "JapaneseVowels", "DodgerLoopGame", "PenDigits"]
UNSEEN = ["ArrowHead", "ECG5000", "OSULeaf"]

METHODS = ["auto", "rocket", "sjs", "stem", "stlfda", "grucm"]

Options = dict[str, Any]


class Bench:
    """A connection that uses one core, and the folder of data."""

    def __init__(self, data: Path) -> None:
        self.data = data
        self.loaded: set[str] = set()
        self.peer_seconds: dict[str, tuple[float, float, float]] = {}
        self.start_afresh()

    def connect(self) -> None:
        """Takes a new backend, which holds no memory from earlier work."""
        self.db = psycopg.connect(autocommit=True, cursor_factory=psycopg.ClientCursor)
        self.sql("CREATE EXTENSION IF NOT EXISTS mtsmine SCHEMA public")
        self.sql("SET mtsmine.threads = 1; SET max_parallel_workers_per_gather = 0; SET jit = off")
        self.sql("SET search_path = suite, public; CREATE TEMP TABLE fitted (model bytea)")

    def start_afresh(self) -> None:
        """Drops every table, so that suites need not agree on names."""
        self.connect()
        self.sql("DROP SCHEMA IF EXISTS suite CASCADE; CREATE SCHEMA suite")
        self.loaded.clear()

    def sql(self, query: str, *params: object) -> list[tuple[Any, ...]]:
        cursor = self.db.execute(query, params or None)
        return cursor.fetchall() if cursor.description else []

    def number(self, query: str, *params: object) -> float:
        return float(self.sql(query, *params)[0][0])

    def text(self, relative_path: str) -> str:
        path = self.data / relative_path
        content = path.read_bytes()
        return (gzip.decompress(content) if path.suffix == ".gz" else content).decode()

    def table(self, name: str) -> str:
        """Loads series/NAME.ts.gz, once, into a table (id, series, label), and names that."""
        table = name.lower()
        if table not in self.loaded:
            content = self.text(f"series/{name}.ts.gz")
            self.sql(f"CREATE TABLE {table} AS SELECT * FROM mts_parse_ts(%s)", content)
            self.sql(f"VACUUM ANALYZE {table}")
            self.loaded.add(table)
        return table

    def split(self, name: str) -> tuple[str, str]:
        return self.table(f"{name}_TRAIN"), self.table(f"{name}_TEST")

    def arrays(self, table: str) -> tuple[np.ndarray, np.ndarray]:
        """A table's series (rows by channels by steps) and labels, for a peer."""
        rows = self.sql(f"SELECT series::float8[], label FROM {table} ORDER BY id")
        return np.array([np.atleast_2d(r[0]) for r in rows]), np.array([r[1] for r in rows])

    def fit(self, method: str, train: str, options: Options | None = None) -> None:
        """Leaves a classifier in the table "fitted". train is anything that can follow FROM."""
        self.sql(
            "TRUNCATE fitted;"
            f"INSERT INTO fitted SELECT mts_fit(%s, series, label, %s) FROM {train}",
            method,
            Jsonb(options or {}),
        )

    def score(self, test: str) -> float:
        """The accuracy of the model in "fitted"."""
        return self.number(
            f"SELECT avg((mts_predict(model, series) = label)::int) FROM fitted, {test}"
        )

    def accuracy(self, method: str, name: str, options: Options | None = None) -> float:
        train, test = self.split(name)
        self.fit(method, train, options)
        return self.score(test)

    def report_accuracy(
        self, method: str, group: str, names: Iterable[str], options: Options | None = None
    ) -> None:
        scores = {name: self.accuracy(method, name, options) for name in names}
        report(f"{method} {options or ''} {group}, mean accuracy", np.mean(list(scores.values())))
        print("   ", ", ".join(f"{name} {score:.3f}" for name, score in scores.items()))

    def sql_seconds(self, query: str, *params: object) -> float:
        return best_seconds(lambda: self.sql(query, *params))

    def method_seconds(self, method: str, name: str) -> tuple[float, float, float]:
        """Seconds to fit, seconds to predict, and accuracy."""
        train, test = self.split(name)
        fit = best_seconds(lambda: self.fit(method, train))
        return fit, best_seconds(lambda: self.score(test)), self.score(test)

    def minirocket_seconds(self, name: str) -> tuple[float, float, float]:
        """The same for aeon's MiniRocket, the yardstick for classifiers."""
        from aeon.classification.convolution_based import MiniRocketClassifier

        if name not in self.peer_seconds:
            (x, y), (x_test, y_test) = (self.arrays(table) for table in self.split(name))
            peer = MiniRocketClassifier(random_state=0)
            fit = best_seconds(lambda: peer.fit(x, y))
            predict = best_seconds(lambda: peer.predict(x_test))
            self.peer_seconds[name] = fit, predict, peer.score(x_test, y_test)
        return self.peer_seconds[name]

    def report_against_minirocket(self, method: str, group: str, names: list[str]) -> None:
        ours = np.array([self.method_seconds(method, name) for name in names]).sum(axis=0)
        peer = np.array([self.minirocket_seconds(name) for name in names]).sum(axis=0)
        for what, columns in ("fit", [0]), ("predict", [1]), ("both", [0, 1]):
            title = f"{method} {group}, {what}"
            report_speed(title, ours[columns].sum(), "MiniRocket", peer[columns].sum())
        print(f"    accuracy {ours[2] / len(names):.3f}, MiniRocket {peer[2] / len(names):.3f}")


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The best of a few runs, after one that warms caches and compiles the peer."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def report(what: str, value: float, unit: str = "") -> None:
    print(f"{what:<64} {value:>9.4g} {unit}", flush=True)


def report_speed(what: str, seconds: float, peer: str, peer_seconds: float) -> None:
    ratio = peer_seconds / seconds
    report(what, seconds, f"s   {peer} {peer_seconds:.4g} s   {ratio:.2f} times as fast")


def report_floor(what: str, seconds: float, floor: str, floor_seconds: float) -> None:
    ratio = seconds / floor_seconds
    report(what, seconds * 1e3, f"ms {ratio:6.2f} times {floor}, {floor_seconds * 1e3:.4g} ms")


Suite = Callable[[Bench], None]
SUITES: dict[str, Suite] = {}


def suite(function: Suite) -> Suite:
    SUITES[function.__name__] = function
    return function
