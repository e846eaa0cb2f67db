"""rocket and auto, and every method side by side."""

import time
from functools import partial

import cmapss
import numpy as np
from harness import AWKWARD, METHODS, UCR_18, UEA_6, UNSEEN, Bench, best_seconds, report, suite
from walks import Shape, store_walks

CALIBRATION_BINS = 10
UNSEEN_SHAPES = [Shape(2000, 1, 60), Shape(600, 1, 700), Shape(800, 6, 200)]


def most_probable(bench: Bench, test: str, condition: str = "true") -> list[tuple[float, int]]:
    """For each row, the probability of the most probable label, and whether that is right."""
    return bench.sql(
        f"""SELECT best.value::float8, (best.key = label)::int FROM fitted, {test},
            LATERAL (SELECT * FROM jsonb_each(mts_predict_proba(model, series))
                     ORDER BY value DESC LIMIT 1) best WHERE {condition}"""
    )


def expected_calibration_error(rows: list[tuple[float, int]]) -> float:
    confidence, right = np.array(rows).T
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(rows))


def calibration_error(bench: Bench, method: str) -> float:
    """Pooled over UCR-18."""
    rows = []
    for name in UCR_18:
        train, test = bench.split(name)
        bench.fit(method, train)
        rows += most_probable(bench, test)
    return expected_calibration_error(rows)


def report_groups(bench: Bench, method: str) -> None:
    groups = {"UCR-18": UCR_18, "UEA-6": UEA_6, "DSADS": ["DSADS"], "awkward": AWKWARD}
    for group, names in (groups | {"unseen": UNSEEN}).items():
        bench.report_accuracy(method, group, names)
    report(f"{method} UCR-18, calibration error", calibration_error(bench, method))


@suite
def rocket_accuracy(bench: Bench) -> None:
    report_groups(bench, "rocket")


@suite
def auto_accuracy(bench: Bench) -> None:
    report_groups(bench, "auto")


@suite
def auto_regression_accuracy(bench: Bench) -> None:
    train, test = cmapss.window_tables(bench, "FD001")
    cmapss.fit_regressor(bench, "auto", train)
    report("auto C-MAPSS FD001, RMSE", cmapss.rmse(bench, test))


@suite
def rocket_speed(bench: Bench) -> None:
    bench.report_against_minirocket("rocket", "UCR-18", UCR_18)
    bench.report_against_minirocket("rocket", "UEA-6", UEA_6)


@suite
def auto_speed(bench: Bench) -> None:
    bench.report_against_minirocket("auto", "UCR-18", UCR_18)


@suite
def unseen_speed(bench: Bench) -> None:
    """The three unseen sets, and three generated ones of other shapes, split in half."""
    names = list(UNSEEN)
    for shape in UNSEEN_SHAPES:
        names.append(f"walks_{shape.channels}x{shape.steps}")
        store_walks(bench, "walks", shape)
        for part, side in ("train", "<="), ("test", ">"):
            bench.sql(f"""CREATE TABLE {names[-1]}_{part} AS SELECT id, series, label::text
                          FROM walks WHERE id {side} {shape.rows // 2}""")
            bench.loaded.add(f"{names[-1]}_{part}")
    for method in "rocket", "auto":
        bench.report_against_minirocket(method, "six unseen sets", names)
        bench.report_against_minirocket(method, "the three real ones", UNSEEN)


@suite
def auto_scale_speed(bench: Bench) -> None:
    """200,000 overlapping windows of a watch's accelerometer, with every tenth person held out."""
    bench.sql("CREATE TABLE wisdm (n serial, person int, activity text, x real, y real, z real)")
    with bench.db.cursor().copy("COPY wisdm (person, activity, x, y, z) FROM STDIN CSV") as copy:
        copy.write(bench.text("tables/wisdm/watch_accel.csv.gz").replace(";", ""))
    bench.sql(
        """CREATE TABLE wisdm_windows AS
        SELECT person, activity AS label, w.series
        FROM (SELECT person, activity, mts_agg(n, x, y, z) AS s FROM wisdm GROUP BY 1, 2) r,
             mts_windows(s, 100, 3) w"""
    )
    bench.sql("SET mtsmine.threads = 2")
    start = time.perf_counter()
    bench.fit("auto", "(SELECT * FROM wisdm_windows WHERE person %% 10 <> 0 LIMIT 200000) w")
    seconds = time.perf_counter() - start
    bench.sql("SET mtsmine.threads = 1")
    [(rows, features)] = bench.sql(
        "SELECT d -> 'rows', d -> 'features' FROM fitted, mts_describe(model) d"
    )
    report(f"auto, {rows} rows of 3x100, {features} features, two threads", seconds, "s")
    report("    accuracy on other people", bench.score("wisdm_windows WHERE person % 10 = 0"))


@suite
def methods_speed(bench: Bench) -> None:
    """Every method on the same sets: mean accuracy, and seconds summed over the sets."""
    for method in METHODS:
        for group, names in ("UCR-18", UCR_18), ("UEA-6", UEA_6):
            fit = predict = accuracy = 0.0
            for name in names:
                train, test = bench.split(name)
                fit += best_seconds(partial(bench.fit, method, train), repeats=1)
                predict += best_seconds(partial(bench.score, test), repeats=1)
                accuracy += bench.score(test) / len(names)
            report(f"{method} {group}", accuracy, f"  fit {fit:.2f} s   predict {predict:.2f} s")
