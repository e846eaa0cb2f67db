"""Signal functions against SciPy and NumPy, and auto on vibrating machines."""

from collections.abc import Callable
from functools import partial

import numpy as np
from harness import Bench, best_seconds, report, report_speed, suite

RATE = 1000
SIZES = [(500, 100), (1, 1_000_000)]  # rows, steps


def store(bench: Bench, rows: int, steps: int) -> np.ndarray:
    """Fills the table "signals" with noisy sines, and returns the same values."""
    bench.sql(f"""
        DROP TABLE IF EXISTS signals;
        CREATE TABLE signals AS
        SELECT id, array_agg(3 + sin(i * 0.3) + random() ^ 2 ORDER BY i)::mts AS s
        FROM generate_series(1, {rows}) id, generate_series(1, {steps}) i GROUP BY id""")
    return np.array([row[0] for row in bench.sql("SELECT s::float8[] FROM signals ORDER BY id")])


def statistics(x: np.ndarray) -> list[float]:
    """The columns of mts_stats, less the two that refine the spectrum's peak."""
    from scipy import signal, stats

    d, rms = x - x.mean(), np.sqrt(np.mean(x * x))
    time = (np.arange(len(x)) - (len(x) - 1) / 2) / RATE
    density = signal.welch(x, nperseg=min(len(x), 16384))[1]
    return [
        x.mean(), x.std(), rms, x.min(), x.max(), np.median(x), stats.skew(x), stats.kurtosis(x),
        np.abs(x).max() / rms, d @ time / (time @ time), d[1:] @ d[:-1] / (d @ d),
        stats.entropy(density) / np.log(len(density)),
    ]  # fmt: skip


def peers(steps: int) -> dict[str, Callable[[np.ndarray], np.ndarray]]:
    """The filters are designed once, outside the peer's time."""
    from scipy import signal

    def filtered(edges: float | list[float], kind: str) -> Callable[[np.ndarray], np.ndarray]:
        return partial(signal.sosfiltfilt, signal.butter(4, edges, kind, fs=RATE, output="sos"))

    return {
        f"mts_spectrum(s, rate => {RATE})": lambda x: signal.welch(
            x, RATE, nperseg=min(steps, 256)
        )[1],
        f"mts_filter(s, NULL, 50, {RATE})": filtered(50, "lowpass"),
        f"mts_filter(s, 20, NULL, {RATE})": filtered(20, "highpass"),
        f"mts_filter(s, 20, 80, {RATE})": filtered([20, 80], "bandpass"),
        "mts_envelope(s)": lambda x: np.abs(signal.hilbert(x)),
    }


@suite
def signals_accuracy(bench: Bench) -> None:
    columns = """mean, std, rms, min, max, median, skewness, kurtosis, crest, slope,
        autocorrelation, spectral_entropy"""
    for _, steps in SIZES:
        [x] = store(bench, 1, steps)
        for call, peer in peers(steps).items():
            [(ours,)] = bench.sql(f"SELECT {call}::float8[] FROM signals")
            report(f"{call}, {steps} steps, largest difference", np.abs(ours - peer(x)).max())
        [ours] = bench.sql(f"SELECT {columns} FROM signals, mts_stats(s, {RATE})")
        difference = np.abs(np.subtract(ours, statistics(x))).max()
        report(f"mts_stats, {steps} steps, largest difference", difference)


def each_row_seconds(peer: Callable[[np.ndarray], object], rows: np.ndarray) -> float:
    return best_seconds(lambda: [peer(x) for x in rows])


@suite
def signals_speed(bench: Bench) -> None:
    """Our time includes reading the table. The peer is called once for each row, in memory."""
    for rows, steps in SIZES:
        values = store(bench, rows, steps)
        size = f"{rows} x {steps}"
        floor = bench.sql_seconds("SELECT count(s = '[0]') FROM signals")
        report(f"reading the series, the floor, {size}", floor, "s")
        for call, peer in peers(steps).items():
            ours = bench.sql_seconds(f"SELECT count({call}) FROM signals")
            report_speed(f"{call}, {size}", ours, "SciPy", each_row_seconds(peer, values))
        ours = bench.sql_seconds("SELECT count(mean) FROM signals, mts_stats(s)")
        report_speed(f"mts_stats, {size}", ours, "SciPy", each_row_seconds(statistics, values))


@suite
def vibration_accuracy(bench: Bench) -> None:
    report("auto CWRU, unseen loads, accuracy", bench.accuracy("auto", "CWRU"))
