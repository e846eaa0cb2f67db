"""The work of the other suites at each SIMD level that the CPU has."""

from collections.abc import Callable

import psycopg
import suite_grucm
import suite_search
import suite_stlfda
from harness import UCR_18, UEA_6, Bench, Options, best_seconds, suite

LEVELS = ["avx512", "avx2"]


def report_levels(bench: Bench, what: str, work: Callable[[], object]) -> None:
    print(f"{what:<48}", end="")
    for level in LEVELS:
        try:
            bench.sql(f"SET mtsmine.simd = {level}")
        except psycopg.errors.InvalidParameterValue:
            continue
        print(f"{level:>10} {best_seconds(work, repeats=2) * 1e3:8.4g} ms", end="")
    print(flush=True)


def report_method(
    bench: Bench, method: str, what: str, splits: list[tuple[str, str]], options: Options
) -> None:
    def fit() -> None:
        bench.sql("DROP TABLE IF EXISTS models; CREATE TEMP TABLE models (n int, model bytea)")
        for n, (train, _) in enumerate(splits):
            bench.fit(method, train, options)
            bench.sql(f"INSERT INTO models SELECT {n}, model FROM fitted")

    def predict() -> None:
        for n, (_, test) in enumerate(splits):
            model = f"(SELECT model FROM models WHERE n = {n}) m"
            bench.sql(f"SELECT count(mts_predict(model, series)) FROM {model}, {test}")

    report_levels(bench, f"{method}, {what}, fit", fit)
    report_levels(bench, f"{method}, {what}, predict", predict)


def report_search(bench: Bench) -> None:
    suite_search.store(bench, "haystack", suite_search.walk(suite_search.PROFILE_POINTS))
    profile = (
        "SELECT cardinality(mts_distance_profile(n.series, h.series)) FROM needle n, haystack h"
    )
    for length in 16, 256:
        suite_search.store(bench, "needle", suite_search.walk(length, seed=1))
        report_levels(bench, f"distance profile, query of {length}", lambda: bench.sql(profile))
    suite_search.store(bench, "haystack", suite_search.walk(suite_search.JOIN_POINTS[0]))
    length = suite_search.JOIN_LENGTH
    join = f"SELECT max(distance) FROM haystack, mts_matrix_profile(series, {length})"
    report_levels(bench, "matrix profile of 16,384 points", lambda: bench.sql(join))


@suite
def simd_speed(bench: Bench) -> None:
    report_search(bench)
    for method in "auto", "rocket", "sjs":
        report_method(bench, method, "UCR-18", [bench.split(name) for name in UCR_18], {})
    report_method(bench, "stem", "UEA-6", [bench.split(name) for name in UEA_6], {})
    clips = [suite_stlfda.six_a_class(bench, 0)]
    report_method(bench, "stlfda", "60 clips, paper", clips, suite_stlfda.PAPER)
    report_method(bench, "stlfda", "60 clips", clips, {})
    table = suite_grucm.dsads_halves(bench)[0]
    for layers, hidden in suite_grucm.NETWORKS:
        options = suite_grucm.timed_options(layers, hidden, epochs=1)
        report_method(bench, "grucm", f"{layers}x{hidden}, one epoch", [(table, table)], options)
