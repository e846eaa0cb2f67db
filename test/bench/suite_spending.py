"""What auto spends on thousands of rows. These suites also run on the release before."""

import wisdm
from harness import Bench, best_seconds, report, suite
from walks import Shape, store_walks

EXPLAINED_ROWS = 1000


def report_costs(bench: Bench, title: str, train: str, test: str) -> None:
    fit = best_seconds(lambda: bench.fit("auto", train), repeats=1)
    features = bench.number("SELECT mts_describe(model) ->> 'features' FROM fitted")
    report(f"{title}, fit", fit, f"s   {features:.0f} features")
    report(f"{title}, predict", best_seconds(lambda: bench.score(test), repeats=1), "s")


@suite
def auto_spending_speed(bench: Bench) -> None:
    report_costs(bench, "CWRU", *bench.split("CWRU"))
    windows = wisdm.windows(bench)
    report_costs(bench, "WISDM", windows, windows)
    query = f"""SELECT count(*)
        FROM fitted, (TABLE {windows} LIMIT {EXPLAINED_ROWS}) w, mts_explain(model, series)"""
    report("WISDM, mts_explain", bench.sql_seconds(query) / EXPLAINED_ROWS * 1e3, "ms a row")


@suite
def auto_spending_growth_speed(bench: Bench, sizes: tuple[int, ...] = (5000, 50000)) -> None:
    for rows in sizes:
        shape = Shape(rows, 3, 100)
        store_walks(bench, "walks", shape)
        labelled = "(SELECT series, label::text FROM walks) w"
        report_costs(bench, str(shape), labelled, labelled)
