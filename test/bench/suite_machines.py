"""auto's boosted trees and operating regimes, on the problems that they are there for."""

import cmapss
import numpy as np
import wisdm
from harness import Bench, report, suite
from suite_readings import air_quality_windows

PUBLISHED_RMSE = {
    "Covid3Month": 0.040,
    "DailyOilGasPrices": 1.05,
    "HotwaterPredictor": 1189,
    "ChilledWaterPredictor": 835,
}
SEEDS = range(3)
PERSON_FOLDS = 3


def report_engines(bench: Bench, method: str, name: str) -> None:
    """A test engine with under half a window of cycles gets no answer, and is not counted."""
    train, test = cmapss.window_tables(bench, name)
    errors = []
    for seed in SEEDS:
        cmapss.fit_regressor(bench, method, train, {"seed": seed})
        errors.append(cmapss.rmse(bench, test))
    report(f"{method} C-MAPSS {name}, RMSE", np.mean(errors), f"  by seed {np.round(errors, 2)}")


@suite
def engines_accuracy(bench: Bench) -> None:
    report_engines(bench, "auto", "FD001")


@suite
def regimes_accuracy(bench: Bench) -> None:
    for method in "auto", "grucm":
        report_engines(bench, method, "FD002")


@suite
def people_accuracy(bench: Bench) -> None:
    windows = wisdm.windows(bench)
    scores = []
    for fold in range(PERSON_FOLDS):
        bench.fit("auto", f"{windows} WHERE mod(person, {PERSON_FOLDS}) <> {fold}")
        scores.append(bench.score(f"{windows} WHERE mod(person, {PERSON_FOLDS}) = {fold}"))
    report("auto WISDM, other people", np.mean(scores), f"  by fold {np.round(scores, 3)}")


@suite
def regression_sets_accuracy(bench: Bench) -> None:
    ratios = []
    for name, published in PUBLISHED_RMSE.items():
        train, test = (
            f"(SELECT series, label::float8 AS target FROM {table}) t"
            for table in bench.split(name)
        )
        cmapss.fit_regressor(bench, "auto", train)
        ratios.append(cmapss.rmse(bench, test) / published)
        report(f"auto {name}, RMSE over the best published", ratios[-1])
    report("    geometric mean", np.exp(np.log(ratios).mean()))


def window_statistics(bench: Bench, table: str) -> tuple[np.ndarray, np.ndarray]:
    """Each channel's mean, deviation, extremes, slope and latest value; and the targets."""
    rows = bench.sql(f"SELECT series::float8[], target FROM {table}")
    x = np.array([row[0] for row in rows], dtype=float)
    times = np.arange(x.shape[2]) - (x.shape[2] - 1) / 2
    columns = [x.mean(2), x.std(2), x.min(2), x.max(2), x @ times, x[:, :, -1]]
    return np.hstack(columns), np.array([row[1] for row in rows])


@suite
def air_quality_accuracy(bench: Bench) -> None:
    from lightgbm import LGBMRegressor

    bench.sql(
        f"""CREATE TABLE air_windows AS SELECT new, series, label AS target
            FROM ({air_quality_windows(bench)}) w WHERE label IS NOT NULL"""
    )
    train, test = "air_windows WHERE NOT new", "air_windows WHERE new"
    cmapss.fit_regressor(bench, "auto", train)
    report("auto air quality, RMSE", cmapss.rmse(bench, test))
    peer = LGBMRegressor(n_jobs=1, verbose=-1).fit(*window_statistics(bench, train))
    x, y = window_statistics(bench, test)
    report("    LightGBM on window statistics", np.sqrt(np.mean((peer.predict(x) - y) ** 2)))
