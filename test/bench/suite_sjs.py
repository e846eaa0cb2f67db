"""SJS: accuracy, speed against MiniRocket, growth with the rows, and what a refit saves."""

import numpy as np
from harness import AWKWARD, UCR_18, UEA_6, Bench, Options, report, suite
from psycopg.types.json import Jsonb

REFIT_SETS = ["Adiac", "ChlorineConcentration", "Herring", "MedicalImages", "Trace", "Epilepsy"]

# Ten rows in eleven, so that the whole table is a tenth more.
EARLIER_ROWS = "WHERE mod(id, 11) <> 0"


def refit_query(train: str) -> str:
    return f"SELECT mts_refit(model, series, label) AS model FROM earlier, {train}"


def fit_earlier(bench: Bench, train: str, rows: str, options: Options | None = None) -> None:
    """Leaves a model of some rows in the table "earlier"."""
    bench.fit("sjs", f"{train} {rows}", options)
    bench.sql("DROP TABLE IF EXISTS earlier; CREATE TEMP TABLE earlier AS TABLE fitted")


def cells_joined(bench: Bench) -> float:
    return bench.number("SELECT mts_describe(model) -> 'details' ->> 'cells_joined' FROM fitted")


@suite
def sjs_accuracy(bench: Bench) -> None:
    bench.report_accuracy("sjs", "UCR-18", UCR_18)
    bench.report_accuracy("sjs", "UEA-6", UEA_6)
    bench.report_accuracy("sjs", "DSADS", ["DSADS"])
    bench.report_accuracy("sjs", "awkward", AWKWARD)


@suite
def sjs_paper_accuracy(bench: Bench) -> None:
    bench.report_accuracy("sjs", "UCR-18", UCR_18, {"preset": "paper"})


@suite
def sjs_refit_accuracy(bench: Bench) -> None:
    rows = []
    for name in REFIT_SETS:
        train, test = bench.split(name)
        bench.fit("sjs", train)
        fresh = bench.score(test), cells_joined(bench)
        fit_earlier(bench, train, EARLIER_ROWS)
        bench.sql(f"TRUNCATE fitted; INSERT INTO fitted {refit_query(train)}")
        rows.append((fresh[0], bench.score(test), cells_joined(bench) / fresh[1]))
    fresh_scores, refit_scores, shares = np.array(rows).T
    report("sjs fresh fit, mean accuracy", fresh_scores.mean())
    report("sjs refit after 10% more rows, mean accuracy", refit_scores.mean())
    report("sjs refit, share of a fresh fit's cells, mean", shares.mean())
    report("sjs refit, share of a fresh fit's cells, worst", shares.max())


@suite
def sjs_speed(bench: Bench) -> None:
    bench.report_against_minirocket("sjs", "UCR-18", UCR_18)
    bench.report_against_minirocket("sjs", "DSADS", ["DSADS"])


@suite
def sjs_rows_speed(bench: Bench) -> None:
    for name in "ChlorineConcentration_TEST", "PenDigits_TRAIN":
        table = bench.table(name)
        query = f"SELECT length(mts_fit('sjs', series, label)) FROM {table}"
        tenth = bench.sql_seconds(f"{query} WHERE id % 10 = 0")
        report(f"sjs {name}, ten times the rows", bench.sql_seconds(query) / tenth, "times as long")


@suite
def sjs_refit_speed(bench: Bench) -> None:
    """A refit to the model's own rows does all that a fit does but join, so it is the zero.

    Every fit is a refit, so that all pay alike for being handed a model. The fresh one starts from
    a model with another seed, whose joins are of no use. The head is the cheapest.
    """
    options = Jsonb({"head": "knn", "seed": 0})
    starts = [("", {}), (EARLIER_ROWS, {}), ("", {"seed": 1})]
    seconds = np.zeros(len(starts))
    for name in REFIT_SETS:
        train, _ = bench.split(name)
        query = f"SELECT length(mts_refit(model, series, label, %s)) FROM earlier, {train}"
        for i, (rows, earlier_options) in enumerate(starts):
            fit_earlier(bench, train, rows, earlier_options)
            seconds[i] += bench.sql_seconds(query, options)
    no_joins, refit, fresh = seconds
    report("sjs fresh fit, joins", fresh - no_joins, "s")
    report("sjs refit after 10% more rows, joins", refit - no_joins, "s")
    report("sjs refit, share of a fresh fit's join time", (refit - no_joins) / (fresh - no_joins))
