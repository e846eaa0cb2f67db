"""Every method along each axis of size, and through each form of call, on generated rows."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

import psycopg
from harness import METHODS, Bench, best_seconds, report_floor, suite
from walks import Shape, store_walks

USUAL = Shape(500, 3, 100)
SHAPES = [
    USUAL,
    USUAL._replace(rows=10, labels=2),
    USUAL._replace(rows=5000),
    Shape(50_000, 3, 100),
    Shape(200_000, 1, 16),
    USUAL._replace(channels=30),
    Shape(100, 500, 100),
    USUAL._replace(steps=1000),
    Shape(100, 1, 10_000),
    Shape(10, 1, 1_000_000, 2),
    Shape(2000, 3, 100, 2),
    Shape(2000, 3, 100, 200),
]
MOST_PREDICTED = 1000

# Beyond these, MiniRocket takes minutes.
MOST_PEER_ROWS = 2000
MOST_PEER_STEPS = 10_000


def seconds_and_megabytes(bench: Bench, work: Callable[[], object]) -> tuple[float, float]:
    """One run, or the better of two quick ones, and the most that the backend held in it."""
    status = Path(f"/proc/{bench.db.info.backend_pid}/status")
    held = []
    done = threading.Event()

    def watch() -> None:
        while not done.wait(0.005):
            held.append(int(status.read_text().split("RssAnon:")[1].split()[0]) / 1024)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        seconds = quick_seconds(work)
    finally:
        done.set()
        watcher.join()
    return seconds, max(held, default=0)


def quick_seconds(work: Callable[[], object]) -> float:
    times = []
    while len(times) < 3 and sum(times) < 0.5:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def report_method(bench: Bench, method: str, predicted: str, n_predicted: int) -> None:
    bench.connect()
    bench.sql("SET statement_timeout = '30 s'")
    try:
        fit, megabytes = seconds_and_megabytes(bench, lambda: bench.fit(method, "walks"))
        query = f"SELECT count(mts_predict(model, series)) FROM fitted, {predicted}"
        each = quick_seconds(lambda: bench.sql(query)) / n_predicted
    except psycopg.OperationalError as error:
        print(f"{method:<12}{error.diag.message_primary}", flush=True)
        return
    print(f"{method:<12}fit {fit:8.3f} s {megabytes:6.0f} MB   predict {each * 1e6:10.1f} µs a row")


@suite
def growth_speed(bench: Bench) -> None:
    from aeon.classification.convolution_based import MiniRocketClassifier

    for shape in SHAPES:
        print(f"-- {shape}", flush=True)
        x, y = store_walks(bench, "walks", shape)
        n_predicted = min(shape.rows, MOST_PREDICTED)
        for method in METHODS:
            report_method(bench, method, f"(TABLE walks LIMIT {n_predicted}) w", n_predicted)
        if shape.rows <= MOST_PEER_ROWS and shape.steps <= MOST_PEER_STEPS:
            peer = MiniRocketClassifier(random_state=0)
            peer.fit(x[:8, :, :16], y[:8]).predict(x[:1, :, :16])
            fit = quick_seconds(lambda p=peer, x=x, y=y: p.fit(x, y))
            each = quick_seconds(lambda p=peer, x=x[:n_predicted]: p.predict(x)) / n_predicted
            print(f"{'MiniRocket':<12}fit {fit:8.3f} s{'':13}predict {each * 1e6:10.1f} µs a row")


def report_forms(bench: Bench, method: str, rows: int) -> None:
    """The floor of a form is a batch by value, plus what the form costs with no prediction."""
    bench.fit(method, "walks WHERE id <= 200")
    bench.sql("SELECT mts_save('forms', model) FROM fitted")
    batch = bench.sql_seconds("SELECT count(mts_predict(model, series)) FROM fitted, walks")

    for call in "mts_predict", "mts_predict_proba", "mts_transform", "mts_check":
        seconds = bench.sql_seconds(f"SELECT count({call}('forms', series)) FROM walks")
        report_floor(f"{method}, {call} by name", seconds, "mts_predict by value", batch)
    seconds = bench.sql_seconds(
        "SELECT count(*) FROM (TABLE walks LIMIT 100) w, mts_explain('forms', series)"
    )
    report_floor(f"{method}, mts_explain", seconds * rows / 100, "mts_predict by value", batch)

    def in_statements(call: str) -> float:
        return bench.sql_seconds(f"""DO $$ DECLARE s mts; m bytea := mts_load('forms'); BEGIN
            FOR s IN SELECT series FROM walks LOOP PERFORM {call} FROM fitted; END LOOP; END $$""")

    def in_trigger(call: str) -> float:
        bench.sql(f"""
            CREATE OR REPLACE FUNCTION answer() RETURNS trigger LANGUAGE plpgsql
            AS $$ BEGIN NEW.label := {call}; RETURN NEW; END $$;
            CREATE OR REPLACE TRIGGER answer BEFORE INSERT ON arrivals
            FOR EACH ROW EXECUTE FUNCTION answer()""")
        return bench.sql_seconds("TRUNCATE arrivals; INSERT INTO arrivals SELECT series FROM walks")

    floor = batch + in_statements("s IS NULL")
    for how, model in ("name", "'forms'"), ("column", "model"), ("variable", "m"):
        seconds = in_statements(f"mts_predict({model}, s)")
        report_floor(f"{method}, a statement a row, by {how}", seconds, "floor", floor)
    seconds = in_trigger("mts_predict('forms', NEW.series)")
    report_floor(f"{method}, in a trigger", seconds, "floor", batch + in_trigger("NULL"))

    bench.sql("SET max_parallel_workers_per_gather = 1; SET min_parallel_table_scan_size = 0")
    seconds = bench.sql_seconds("SELECT count(mts_predict('forms', series)) FROM walks")
    report_floor(f"{method}, in two processes", seconds, "half a batch", batch / 2)
    bench.sql("SET max_parallel_workers_per_gather = 0; RESET min_parallel_table_scan_size")

    for call in "mts_describe('forms')", "count(*) FROM mts_features('forms')":
        seconds = best_seconds(lambda c=call: bench.sql(f"SELECT {c}"))
        floor = bench.sql_seconds("SELECT length(sha256(mts_load('forms')))")
        report_floor(f"{method}, {call}", seconds, "hashing the model", floor)


@suite
def forms_speed(bench: Bench, rows: int = 2000) -> None:
    store_walks(bench, "walks", Shape(rows, 3, 48))
    bench.sql("CREATE UNLOGGED TABLE arrivals (series mts, label text)")
    for method in METHODS:
        report_forms(bench, method, rows)
    bench.sql("SELECT mts_drop('forms')")


@suite
def fits_speed(bench: Bench) -> None:
    """The other ways to fit, beside mts_fit on the same rows."""
    store_walks(bench, "walks", USUAL)
    for method in METHODS:
        options = '{"epochs": 5}' if method == "grucm" else "{}"
        fit = f"mts_fit('{method}', series, label, '{options}')"
        floor = quick_seconds(lambda f=fit: bench.sql(f"SELECT length({f}) FROM walks"))
        bench.sql(f"TRUNCATE fitted; INSERT INTO fitted SELECT {fit} FROM walks")
        source = f"'walks', '{method}', options => '{options}'"
        queries = {
            "mts_fit_regressor": f"SELECT length({fit.replace('fit', 'fit_regressor')}) FROM walks",
            "mts_refit": "SELECT length(mts_refit(model, series, label)) FROM fitted, walks",
            "20 groups": f"SELECT length({fit}) FROM walks GROUP BY (id - 1) / 25",
            "mts_train": f"SELECT mts_train('fits', {source})",
            "mts_cross_validate": f"SELECT mts_cross_validate({source})",
        }
        for head in () if method == "grucm" else ("ridge", "svm", "knn"):
            with_head = fit.replace("{}", f'{{"head": "{head}"}}')
            queries[f"head {head}"] = f"SELECT length({with_head}) FROM walks"
        for what, query in queries.items():
            seconds = quick_seconds(lambda q=query: bench.sql(q))
            report_floor(f"{method}, {what}", seconds, "mts_fit", floor)

    bench.fit("auto", "walks")
    bench.sql("CREATE TABLE copies (model bytea)")
    report_floor(
        "mts_save, mts_deploy and mts_prune",
        bench.sql_seconds(
            "SELECT mts_save('fits', model) FROM fitted;"
            "SELECT mts_deploy('fits', mts_version('fits')), mts_prune('fits', 2)"
        ),
        "INSERT",
        bench.sql_seconds("INSERT INTO copies SELECT model FROM fitted"),
    )
    bench.sql("SELECT mts_drop('fits')")
