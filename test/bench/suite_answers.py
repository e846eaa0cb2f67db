"""Rare labels, confidence on unseen groups, unfamiliar series and intervals."""

import cmapss
import numpy as np
import wisdm
from harness import AWKWARD, UCR_18, UEA_6, UNSEEN, Bench, report, suite
from suite_auto import expected_calibration_error, most_probable


def report_rare_label(bench: Bench, title: str, train: str, test: str) -> None:
    bench.fit("auto", train)
    rows = bench.sql(
        f"""SELECT (label = 'fault')::int, (mts_predict(model, series) = 'fault')::int,
                   (mts_predict_proba(model, series) ->> 'fault')::float8 FROM fitted, {test}"""
    )
    truth, said, probability = np.array(rows).T
    hits = np.cumsum(truth[np.argsort(-probability)])
    best = (2 * hits / (truth.sum() + np.arange(1, len(hits) + 1))).max()
    f1 = 2 * (truth * said).sum() / (truth.sum() + said.sum())
    report(f"{title}, F1", f1, f"  best threshold {best:.3f}, mean probability "
           f"{probability.mean():.4f} for a share of {truth.mean():.4f}")  # fmt: skip


@suite
def rare_label_accuracy(bench: Bench) -> None:
    """A faint second tone marks the fault. The test has 10,000 rows."""
    for rows, period, size in (
        (2000, 20, 0.35),
        (2000, 33, 0.35),
        (1000, 100, 0.6),
        (6000, 200, 0.5),
    ):
        bench.sql(
            f"""DROP TABLE IF EXISTS tones; SELECT setseed(0.3); CREATE TABLE tones AS
            SELECT id, label, ARRAY(
                SELECT sin(t / 3.0 + a) + {size} * (label = 'fault')::int * sin(t * 1.3 + b)
                       + 0.5 * sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random())
                FROM generate_series(1, 60) t)::mts AS series
            FROM (SELECT id, 7 * random() AS a, 7 * random() AS b,
                         CASE id % {period} WHEN 0 THEN 'fault' ELSE 'ok' END AS label
                  FROM generate_series(1, {rows + 10000}) id) s"""
        )
        title = f"a fault in {100 / period:.1f}% of {rows} rows"
        report_rare_label(bench, title, f"tones WHERE id <= {rows}", f"tones WHERE id > {rows}")
    relabelled = (
        "(SELECT series, CASE label WHEN '3' THEN 'fault' ELSE 'ok' END AS label FROM {}) e"
    )
    train, test = (relabelled.format(table) for table in bench.split("ECG5000"))
    report_rare_label(bench, "ECG5000, class 3", train, test)


def train_by_group(bench: Bench, query: str, answer: str, method: str = "auto") -> None:
    """Leaves in "fitted" a model of all rows of a query whose groups are in the column g."""
    bench.sql(
        f"""CREATE TEMP VIEW grouped AS {query};
        SELECT mts_train('grouped', 'grouped', '{method}', {answer}, group_by => 'g',
                         deploy => 'always', options => '{{"refit": true}}');
        TRUNCATE fitted; INSERT INTO fitted SELECT mts_load('grouped');
        SELECT mts_drop('grouped'); DROP VIEW grouped"""
    )


def dsads_by_person(bench: Bench) -> str:
    persons = ",".join(bench.text("series/DSADS_TRAIN.subjects").split())
    return f"SELECT *, ('{{{persons}}}'::text[])[id] AS g FROM {bench.table('DSADS_TRAIN')}"


@suite
def unseen_groups_accuracy(bench: Bench) -> None:
    windows = wisdm.windows(bench)
    rows = []
    for fold in range(3):
        query = f"SELECT *, person AS g FROM {windows} WHERE person % 3 <> {fold}"
        train_by_group(bench, query, "label => 'label'")
        rows += most_probable(bench, f"{windows} t", f"person % 3 = {fold}")
    report("WISDM, unseen people, calibration error", expected_calibration_error(rows))
    report("    accuracy", np.mean([right for _, right in rows]))

    train_by_group(bench, dsads_by_person(bench), "label => 'label'")
    rows = most_probable(bench, bench.table("DSADS_TEST"))
    report("DSADS, unseen people, calibration error", expected_calibration_error(rows))
    report("    accuracy", np.mean([right for _, right in rows]))

    for name in "FD001", "FD002":
        train, test = cmapss.window_tables(bench, name)
        train_by_group(bench, f"SELECT *, unit AS g FROM {train}", "target => 'target'")
        [(coverage, width, least)] = bench.sql(
            f"""SELECT avg((target BETWEEN low AND high)::int)::float8, avg(high - low),
                       min(mts_predict_value(model, series))
                FROM fitted, {test}, mts_predict_interval(model, series)"""
        )
        report(f"{name}, coverage of 90% intervals", coverage,
               f"  width {width:.1f}, least prediction {least:.1f}")  # fmt: skip


def alarm_shares(bench: Bench, test: str) -> list[float]:
    """Of ordinary rows, of white noise of each channel's own spread, of units 9.81 times as small,
    and of rows whose liveliest channel is stuck at its first value."""
    ordinary = bench.number(
        f"SELECT avg((mts_anomaly(model, series) > 1)::int) FROM fitted, {test}"
    )
    query = f"SELECT series::float8[] FROM {test} ORDER BY md5(id::text) LIMIT 40"
    rows = [np.atleast_2d(np.array(values, float)) for (values,) in bench.sql(query)]
    pooled = np.hstack(rows)
    mean, spread = np.nanmean(pooled, 1, keepdims=True), np.nanstd(pooled, 1, keepdims=True)
    random = np.random.default_rng(0)

    def stuck(x: np.ndarray) -> np.ndarray:
        liveliest = np.arange(len(x))[:, None] == np.argmax(np.nanstd(x, 1) / spread[:, 0])
        return np.where(liveliest, np.nan_to_num(x[:, :1]), x)

    def share(spoiled: list[np.ndarray]) -> float:
        call = "SELECT coalesce(mts_anomaly(model, %s::float8[]::mts) > 1, true)::int FROM fitted"
        return float(np.mean([bench.number(call, x.tolist()) for x in spoiled]))

    return [
        ordinary,
        share([mean + spread * random.normal(size=x.shape) for x in rows]),
        share([9.81 * x for x in rows]),
        share([stuck(x) for x in rows]),
    ]


@suite
def novelty_accuracy(bench: Bench) -> None:
    """The share of rows with mts_anomaly above 1, which does not depend on the method."""
    windows = wisdm.windows(bench)
    sets = {
        name: bench.split(name) for name in UCR_18 + UEA_6 + AWKWARD + UNSEEN + ["DSADS", "CWRU"]
    }
    sets["WISDM"] = tuple(
        f"(SELECT * FROM {windows} WHERE mod(person, 5) {side} 0) w" for side in ("<>", "=")
    )
    shares = {}
    for name, (train, test) in sets.items():
        bench.fit("stem", train, {"features": 100})
        shares[name] = alarm_shares(bench, test)
    for name, query in (
        ("DSADS", dsads_by_person(bench)),
        ("WISDM", f"SELECT *, person AS g FROM {sets['WISDM'][0]}"),
    ):
        train_by_group(bench, query, "label => 'label'", "stem")
        shares[f"{name} by person"] = alarm_shares(bench, sets[name][1])
    for column, kind in enumerate(["ordinary rows", "white noise", "wrong units", "a dead sensor"]):
        report(
            f"alarms on {kind}, mean of {len(shares)} fits",
            np.mean([s[column] for s in shares.values()]),
        )
        missed = {
            n: s[column]
            for n, s in shares.items()
            if (s[column] < 0.95 if column else s[column] > 0.02)
        }
        print("   ", ", ".join(f"{name} {share:.3f}" for name, share in missed.items()))
    report("alarms on ordinary rows, the most in a set", max(s[0] for s in shares.values()))
