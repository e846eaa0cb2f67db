"""GRU-CM: accuracy with absent sensors, and speed beside PyTorch and ONNX Runtime."""

import io
from typing import TYPE_CHECKING

import cmapss
import numpy as np
from harness import UEA_6, Bench, Options, best_seconds, report, report_speed, suite

if TYPE_CHECKING:
    import torch

DSADS_SENSORS = [f"sensor{i}" for i in range(1, 46)]
DSADS_LABELS = 19
TRAINING_SETS = 16
NETWORKS = [(1, 64), (3, 128)]
BATCH_SIZE = 64
TIMED_EPOCHS = 10


def dsads_halves(bench: Bench) -> tuple[str, str]:
    """Both DSADS files joined, with named sensors: the odd rows, and the even ones."""
    if "dsads_odd" not in bench.loaded:
        first, second = bench.split("DSADS")
        for half, remainder in ("dsads_odd", 1), ("dsads_even", 0):
            bench.sql(
                f"""CREATE TABLE {half} AS
                SELECT (n + 1) / 2 AS id, mts_rename(series, %s::text[]) AS series, label
                FROM (SELECT row_number() OVER (ORDER BY file, id) AS n, series, label
                      FROM (SELECT 1 AS file, * FROM {first}
                            UNION ALL SELECT 2, * FROM {second}) files) numbered
                WHERE mod(n, 2) = {remainder}""",
                DSADS_SENSORS,
            )
            bench.loaded.add(half)
    return "dsads_odd", "dsads_even"


def thin_out(
    bench: Bench,
    table: str,
    answer: str,
    sensors: list[str],
    absent: float,
    n_sets: int | None = None,
    always: tuple[str, ...] = (),
    seed: int = 0,
) -> str:
    """A copy of a table in which each row has one of n_sets random sets of sensors, or its own."""
    random = np.random.default_rng([seed, round(100 * absent)])
    n_rows = int(bench.number(f"SELECT count(*) FROM {table}"))
    n_kept = len(sensors) - round(absent * len(sensors))
    sets = [
        [*always, *random.choice(sensors, n_kept, replace=False)] for _ in range(n_sets or n_rows)
    ]
    picks = random.integers(n_sets, size=n_rows) if n_sets else range(n_rows)
    thinned = f"{table}_less_{round(100 * absent)}_{n_sets or 0}_{seed}"
    bench.sql(
        f"""CREATE TABLE IF NOT EXISTS {thinned} AS
        SELECT id, mts_select(series, string_to_array(kept, ',')) AS series, {answer}
        FROM {table} JOIN unnest(%s::text[]) WITH ORDINALITY sets (kept, id) USING (id)""",
        [",".join(sets[pick]) for pick in picks],
    )
    return thinned


def dsads_training_rows(bench: Bench) -> str:
    return thin_out(bench, dsads_halves(bench)[0], "label", DSADS_SENSORS, 0.25, TRAINING_SETS)


def report_fine_tuning(bench: Bench, seed: int) -> None:
    """One new set of half the sensors: a tenth of the test rows tune, and the others judge."""
    rows = thin_out(bench, dsads_halves(bench)[1], "label", DSADS_SENSORS, 0.5, 1, seed=seed)
    tuning, judging = (f"(SELECT * FROM {rows} WHERE mod(id, 10) {op} 0) r" for op in ("=", "<>"))
    before = 100 * (1 - bench.score(judging))
    after = bench.number(
        f"""WITH tuned AS MATERIALIZED (
            SELECT mts_refit(model, series, label) AS model FROM fitted, {tuning})
        SELECT 100 * avg((mts_predict(model, series) <> label)::int) FROM tuned, {judging}"""
    )
    report(f"grucm DSADS, set {seed} of 50% absent, fine-tuned", after, f"%   from {before:.3g}%")


@suite
def grucm_absent_sensors_accuracy(bench: Bench) -> None:
    test = dsads_halves(bench)[1]
    for conditioning in "none", "embedding", "gnn":
        bench.fit("grucm", dsads_training_rows(bench), {"conditioning": conditioning})
        for absent in 0.1, 0.25, 0.4, 0.5:
            error = 1 - bench.score(thin_out(bench, test, "label", DSADS_SENSORS, absent))
            report(f"grucm {conditioning} DSADS, {absent:.0%} absent, error", 100 * error, "%")
    for seed in range(1, 4):
        report_fine_tuning(bench, seed)


@suite
def grucm_cmapss_accuracy(bench: Bench) -> None:
    for name in "FD001", "FD002":
        train, test = cmapss.window_tables(bench, name)
        cmapss.fit_regressor(bench, "grucm", train)
        report(f"grucm {name}, RMSE", cmapss.rmse(bench, test))
        draws = [
            thin_out(bench, test, "target", cmapss.SENSORS, 0.4, None, (*cmapss.SETTINGS,), seed)
            for seed in range(5)
        ]
        errors = [cmapss.rmse(bench, draw) for draw in draws]
        report(f"grucm {name}, 40% of the sensors absent, RMSE", float(np.mean(errors)))


@suite
def grucm_accuracy(bench: Bench) -> None:
    bench.report_accuracy("grucm", "UEA-6", UEA_6)


def peer_network(layers: int, hidden: int) -> "torch.nn.Module":
    """A plain GRU with an output network. The peer is spared the conditioning."""
    import torch

    class Network(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.gru = torch.nn.GRU(len(DSADS_SENSORS), hidden, layers, batch_first=True)
            self.dense = torch.nn.Linear(hidden, hidden)
            self.output = torch.nn.Linear(hidden, DSADS_LABELS)

        def forward(self, x: torch.Tensor) -> torch.Tensor:
            return self.output(torch.relu(self.dense(self.gru(x)[0].mean(dim=1))))

    torch.set_num_threads(1)
    return Network()


def timed_options(layers: int, hidden: int, epochs: int) -> Options:
    """The peer's network and batch, on every step of every row."""
    shape = {"layers": layers, "hidden": hidden, "stride": 1, "readout": "mean"}
    return shape | {"epochs": epochs, "batch_size": BATCH_SIZE, "validation": 0, "trim": 0}


def peer_arrays(bench: Bench, table: str) -> tuple[np.ndarray, np.ndarray]:
    x, labels = bench.arrays(table)
    x = (x - x.mean(axis=(0, 2), keepdims=True)) / x.std(axis=(0, 2), keepdims=True)
    steps_first = np.ascontiguousarray(x.transpose(0, 2, 1), dtype=np.float32)
    return steps_first, np.unique(labels, return_inverse=True)[1]


def report_training_speed(bench: Bench, table: str, layers: int, hidden: int) -> None:
    import torch

    x, y = (torch.from_numpy(array) for array in peer_arrays(bench, table))
    network = peer_network(layers, hidden)
    optimizer = torch.optim.Adam(network.parameters())

    def epoch() -> None:
        for batch in torch.randperm(len(x)).split(BATCH_SIZE):
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(network(x[batch]), y[batch]).backward()
            optimizer.step()

    options = timed_options(layers, hidden, TIMED_EPOCHS)
    ours = best_seconds(lambda: bench.fit("grucm", table, options), repeats=1) / TIMED_EPOCHS
    report_speed(f"grucm {layers}x{hidden}, an epoch", ours, "PyTorch", best_seconds(epoch))


def report_prediction_speed(bench: Bench, table: str, layers: int, hidden: int) -> None:
    import onnxruntime
    import torch

    x, _ = peer_arrays(bench, table)
    exported = io.BytesIO()
    example = (torch.from_numpy(x[:1]),)
    torch.onnx.export(
        peer_network(layers, hidden), example, exported, input_names=["x"], dynamo=False
    )
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = settings.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(exported.getvalue(), settings)
    peer = best_seconds(lambda: [session.run(None, {"x": row[None]}) for row in x])
    bench.fit("grucm", table, timed_options(layers, hidden, 1))
    ours = best_seconds(lambda: bench.score(table))
    report_speed(f"grucm {layers}x{hidden}, predict {len(x)} rows", ours, "ONNX Runtime", peer)


def default_fit_seconds(bench: Bench, threads: int) -> float:
    train = dsads_training_rows(bench)
    bench.sql(f"SET mtsmine.threads = {threads}")
    seconds = best_seconds(lambda: bench.fit("grucm", train), repeats=2)
    bench.sql("SET mtsmine.threads = 1")
    return seconds


@suite
def grucm_speed(bench: Bench) -> None:
    table = dsads_halves(bench)[0]
    for layers, hidden in NETWORKS:
        report_prediction_speed(bench, table, layers, hidden)
        report_training_speed(bench, table, layers, hidden)
    one = default_fit_seconds(bench, 1)
    report("grucm DSADS, default fit", one, "s")
    report_speed("grucm DSADS, two threads", default_fit_seconds(bench, 2), "one thread", one)
