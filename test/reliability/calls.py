"""Every call that can take long, on data that are large along each axis in turn.

A subject makes its tables, with the long axis multiplied by scale, and then yields statements.
"""

import json
from collections.abc import Callable, Iterator
from functools import partial

from session import METHODS, Session, store_waves

Subject = Callable[[Session, float], Iterator[str]]

ON_ANY_SERIES = [
    "series::text",
    "mts_send(series)",
    "series::real[]",
    "series::float8[]",
    "series = series",
    "series < series",
    "mts_hash(series)",
    "mts_channels(series)",
    "mts_select(series, 1)",
    "mts_slice(series, 2, mts_length(series))",
    "mts_slice(series, '[2027-01-01 00:00:02,)')",
    "mts_tail(series, '1000 days')",
    "mts_set_time(series, 0, 1)",
    "mts_reshape(series, ARRAY[1, (mts_shape(series))[1]])",
    "mts_resample(series, '0.7 s')",
    "mts_resample(series, '5 s')",
    "(SELECT count(*) FROM mts_stats(series))",
    "mts_spectrum(series)",
    "mts_spectrum(series, least(mts_length(series) + 2, 262139 / (mts_shape(series))[1] + 2))",
    "mts_filter(series, 0.1, 0.2, 1)",
    "mts_envelope(mts_slice(series, 1, 2000000))",
    "mts_envelope(mts_slice(series, 1, 1029000))",
    "mts_stack(series, series)",
    "mts_smooth(series, 1000)",
    "mts_smooth(series, 1000, 'median')",
    "mts_diff(series)",
    "mts_scale(series)",
    "mts_magnitude(series)",
    "series * 2 - series",
    "(SELECT mts_concat(s ORDER BY 1) FROM (VALUES (series)) v (s))",
    "mts_sce(series)",
    "mts_sparkline(series, 10000)",
    "mts_svg(series)",
    "series <-> mts_tail(series, 8)",
    "series <-> series",
    "mts_distance_profile(mts_tail(series, 8), series)",
    "mts_distance_profile(mts_tail(series, mts_length(series) / 2), series)",
    "mts_distance_profile(mts_tail(series, least(mts_length(series), 500)), series, false)",
    "(SELECT count(*) FROM mts_matches(mts_tail(series, 4), series, 100000))",
    "(SELECT count(*) FROM mts_matches(mts_tail(series, 4), series, 1000, warp => 0.5))",
    "mts_dtw(mts_tail(series, 10000000 / (mts_shape(series))[1]), mts_tail(series, 8), 0)",
    "mts_dtw(series, mts_tail(series, 100), 1)",
    "mts_embed(mts_tail(mts_select(series, 1), 10000000), 16000)",
    "(SELECT count(*) FROM mts_matrix_profile(series, 8, mts_tail(series, 10)))",
    "(SELECT count(*) FROM mts_matrix_profile(mts_tail(series, 10), 8, series))",
    "(SELECT count(*) FROM mts_windows(series, mts_length(series) / 2))",
    "(SELECT count(*) FROM mts_windows(series, '8 s', '100 s'))",
    "(SELECT mts_unnest(series) LIMIT 1)",
]

# Fits other than each method's default.
VARIANTS = [
    ("rocket", {"head": "svm"}),
    ("rocket", {"head": "knn", "scale": "series"}),
    ("rocket", {"head": "trees", "features": 840}),
    ("sjs", {"preset": "paper"}),
    ("stem", {"preset": "paper"}),
    ("stlfda", {"preset": "paper"}),
    ("stlfda", {"flatten": True}),
]

# Options at or near the top of their ranges.
LARGE_MODELS = [
    ("auto", "features", 100_000, {}),
    ("rocket", "features", 1_000_000, {}),
    ("rocket", "features", 1_000_000, {"head": "svm"}),
    ("rocket", "features", 1_000_000, {"head": "knn"}),
    ("sjs", "shapelets", 100_000, {}),
    ("stem", "features", 1_000_000, {"min_count": 0, "threshold": 0, "max_length": 64}),
    ("stlfda", "max_dims", 256, {"shifts": 99}),
    ("grucm", "hidden", 512, {"layers": 8, "embedding": 128, "batch_size": 4096, "stride": 1}),
]

# As much as the cast takes.
AS_JSONB = "mts_slice(series, 1, 2000000)::jsonb"


def scaled(size: int, scale: float, least: int = 1) -> int:
    return max(round(size * scale), least)


def store(session: Session, table: str, query: str) -> None:
    session.sql(f"DROP TABLE IF EXISTS {table}")
    session.sql(f"CREATE UNLOGGED TABLE {table} AS {query}")


def on_series(session: Session, series: str) -> Iterator[str]:
    store(session, "one", f"SELECT {series} AS series")
    for expression in ON_ANY_SERIES:
        yield f"SELECT {expression} IS NULL FROM one"


def long_series(session: Session, scale: float) -> Iterator[str]:
    wave = f"noisy_wave(1, {scaled(20_000_000, scale)}, 0.1, 0)"
    return on_series(session, f"mts_set_time({wave}::mts, timestamptz '2027-01-01', '1 s')")


def uneven_series(session: Session, scale: float) -> Iterator[str]:
    return on_series(
        session,
        f"""(SELECT mts_agg(timestamptz '2027-01-01' + (i + random() / 2) * interval '1 s',
                            random())
             FROM (SELECT generate_series(1, {scaled(10_000_000, scale)}) AS i) steps)""",
    )


def wide_series(session: Session, scale: float) -> Iterator[str]:
    channels = min(scaled(1_000_000, scale), 1_000_000)
    names = f"ARRAY(SELECT 'sensor ' || generate_series(1, {channels}))"
    named = f"mts_rename(noisy_wave({channels}, 16, 0.1, 0)::mts, {names})"
    yield from on_series(session, f"mts_set_time({named}, timestamptz '2027-01-01', '1 s')")
    yield "SELECT mts_select(series, mts_channels(series)) IS NULL FROM one"
    yield "SELECT mts_rename(series, mts_channels(series)) IS NULL FROM one"


def forms(session: Session, scale: float) -> Iterator[str]:
    wave = f"noisy_wave(1, {scaled(5_000_000, scale)}, 0.1, 0)"
    store(session, "one", f"SELECT {wave}::mts AS series")
    yield f"SELECT {AS_JSONB} IS NULL FROM one"

    # Each form is stored first, so that PostgreSQL's own conversions stay out of the figure.
    ts_file = r"E'@classLabel true a\n@data\n' || translate(series::text, '[] ', '') || ':a'"
    for form, call in (
        ("series::real[]", "form::mts"),
        ("series::real[]::integer[]", "form::mts"),
        ("series::real[]::numeric[]", "form::mts"),
        ("series::text", "form::mts"),
        (AS_JSONB, "form::mts"),
        ("mts_sce(series)::text", "form::sce"),
        (ts_file, "(SELECT count(*) FROM mts_parse_ts(form))"),
    ):
        store(session, "formed", f"SELECT {form} AS form FROM one WITH NO DATA")
        session.sql("ALTER TABLE formed ALTER form SET STORAGE external")
        session.sql(f"INSERT INTO formed SELECT {form} FROM one")
        yield f"SELECT /* from {form[:30]} */ {call} IS NULL FROM formed"
    path = f"{session.sql('SHOW data_directory')}/copied"
    session.sql(f"COPY one (series) TO '{path}' BINARY")
    yield f"COPY one (series) FROM '{path}' BINARY WHERE false"


def segments(session: Session, scale: float) -> Iterator[str]:
    steps = scaled(1_000_000, scale)
    store(session, "one", f"SELECT noisy_wave(1, {steps}, 0.1, 0)::mts AS series")
    for arguments in "", ", 1000", f", length => {steps // 20}":
        yield f"SELECT count(*) FROM one, mts_segments(series{arguments})"


def clusters(session: Session, scale: float) -> Iterator[str]:
    steps = scaled(100_000, scale, 300)
    store(session, "one", f"SELECT noisy_wave(1, {steps}, 0.1, 0)::mts AS series")
    windows = "FROM one, mts_windows(series, 32, 1) w"
    for k in "NULL", 100:
        yield f"SELECT length(mts_fit_clusters(w.series, {k})) {windows}"


def anomalies(session: Session, scale: float) -> Iterator[str]:
    for channels, steps in (1, 10_000_000), (200, 20_000):
        wave = f"noisy_wave({channels}, {scaled(steps, scale, 200)}, 0.1, 0)"
        store(session, "one", f"SELECT {wave}::mts AS series")
        yield "SELECT mts_save('health', mts_fit_detector(series)) FROM one"
        yield "SELECT mts_anomaly_profile('health', series) IS NULL FROM one"
        yield "SELECT count(*) FROM one, mts_anomalies(series)"
        yield "SELECT count(*) FROM one, mts_episodes('health', series + 1)"
    rows = f"SELECT generate_series(1, {scaled(5_000_000, scale, 2000)}) AS t, random() AS x"
    yield f"SELECT mts_train('health', '{rows}', 'detector', order_by => 't', length => 20) IS NULL"
    session.sql("DELETE FROM mts_models")


def joins(session: Session, scale: float) -> Iterator[str]:
    steps = scaled(100_000, scale**0.5)
    store(session, "one", f"SELECT noisy_wave(1, {steps}, 0.1, 0)::mts AS series")
    yield "SELECT mts_dtw(series, series, 0.3) FROM one"
    yield (
        f"SELECT count(*) FROM one, mts_slice(series, 1, {steps // 8}) part,"
        f" mts_matches(mts_tail(series, {min(steps // 10, 10_000)}), part, warp => 0.1)"
    )
    for length in 8, steps // 3:
        yield f"SELECT count(*) FROM one, mts_matrix_profile(series, {length})"
        yield f"SELECT count(*) FROM one, mts_motifs(series, {length}, 100000)"
        yield f"SELECT count(*) FROM one, mts_discords(series, {length}, 100000)"


def aggregates(session: Session, scale: float) -> Iterator[str]:
    rows = scaled(10_000_000, scale)
    store(
        session,
        "log",
        f"""SELECT i, i * 1000003::bigint % {rows} AS t, random() AS x
            FROM (SELECT generate_series(1, {rows}) AS i) steps""",
    )
    for aggregate in (
        "mts_agg(i, x, x)",
        "mts_agg(t, ARRAY[x, x])",
        "mts_agg_binned(3, t, x)",
        "mts_pivot(t / 4, t % 4, x)",
        "mts_pivot(t / 1000000, t % 1000000, x, 2)",
        "mts_score(i % 2000, t / 7 % 2000)",
        "mts_score_values(i, x)",
        "mts_score_ranking(i % 9 = 0, x)",
    ):
        yield f"SELECT {aggregate} IS NULL FROM log"
    session.sql("SET max_parallel_workers_per_gather = 1")
    yield "SELECT /* in parallel */ mts_agg(t, x) IS NULL FROM log"
    session.sql("SET max_parallel_workers_per_gather = 0")


def on_model(session: Session, method: str, options: dict[str, object]) -> Iterator[str]:
    """Few epochs, because they are all alike."""
    given = json.dumps(options | ({"epochs": 2} if method == "grucm" else {}))
    session.sql("DROP TABLE IF EXISTS fitted")
    session.sql("CREATE UNLOGGED TABLE fitted (model bytea)")
    session.sql("ALTER TABLE fitted ALTER model SET STORAGE external")
    yield f"INSERT INTO fitted SELECT mts_fit('{method}', series, label, '{given}') FROM waves"
    if session.sql("SELECT count(*) FROM fitted") == "0":
        return
    tag = f"/* {method} {options or ''} */"
    source = "fitted, (TABLE waves LIMIT 1) w"
    yield f"SELECT {tag} mts_predict_proba(model, series) IS NULL FROM {source}"
    yield f"SELECT {tag} mts_anomaly(model, series) FROM {source}"
    yield f"SELECT {tag} count(*) FROM {source}, mts_explain(model, series)"
    yield f"SELECT {tag} count(*) FROM fitted, mts_features(model)"
    yield f"SELECT {tag} mts_svg(series, model) IS NULL FROM {source}"
    if not options:
        yield f"SELECT {tag} mts_refit(model, series, label) IS NULL FROM fitted, waves"
        yield f"SELECT mts_fit_regressor('{method}', series, label, '{given}') IS NULL FROM waves"


def fits(
    shape: Callable[[float], tuple[int, ...]], session: Session, scale: float
) -> Iterator[str]:
    store_waves(session, *shape(scale))
    for method in METHODS:
        yield from on_model(session, method, {})
    for method, options in VARIANTS:
        yield from on_model(session, method, options)
    blend = '{"head": "blend", "features": 840}'
    yield f"SELECT mts_fit_regressor('rocket', series, label, '{blend}') IS NULL FROM waves"
    yield "SELECT mts_mean(series) IS NULL FROM waves"
    yield "SELECT mts_fit_features('stem', series) IS NULL FROM waves"
    small = """options => '{"features": 84}'"""
    yield f"SELECT mts_train('m', 'waves', 'rocket', {small}) IS NULL"
    yield f"SELECT mts_train('m', 'waves', 'rocket', order_by => 'id', {small}) IS NULL"
    yield f"SELECT count(*) FROM mts_cross_validate('waves', 'rocket', group_by => 'id', {small})"
    session.sql("DELETE FROM mts_models")


def large_models(session: Session, scale: float) -> Iterator[str]:
    store_waves(session, scaled(100, scale**0.5, 12), 8, 256, 4)
    for method, option, top, others in LARGE_MODELS:
        size = scaled(top, min(scale, 1), min(top // 16, 200))
        yield from on_model(session, method, {option: size} | others)


def long_predictions(session: Session, scale: float) -> Iterator[str]:
    """Small models on a series far longer than they were trained on."""
    store_waves(session, 40, 2, 64, 2)
    wave = f"noisy_wave(2, {scaled(2_000_000, scale)}, 0.2, 0)"
    store(session, "one", f"SELECT {wave}::mts AS series")
    for method in METHODS:
        session.sql(f"SELECT mts_save('{method}', mts_fit('{method}', series, label)) FROM waves")
        yield f"SELECT mts_transform('{method}', series) IS NULL FROM one"
        yield f"SELECT count(*) FROM one, mts_explain('{method}', series)"
    yield "SELECT count(*) FROM one, mts_apply('rocket', series)"
    yield "SELECT count(*) FROM one, mts_episodes('rocket', series)"


def readings(session: Session, scale: float) -> Iterator[str]:
    """Jittered readings in no order, of which few windows are taken."""
    n_rows = scaled(5_000_000, scale, 2000)
    store(
        session,
        "readings",
        f"""SELECT i % 4 AS device, i * 7919 % {n_rows} + random() AS t, i % 7 AS sensor,
                   random() AS x, (i % 2)::text AS label
            FROM generate_series(1::bigint, {n_rows}) i""",
    )
    windows = f"""'readings', 'rocket', order_by => 't', group_by => 'device', length => 20,
                  stride => {n_rows // 1000}, options => '{{"features": 84}}'"""
    folded = f"{windows}, folds => 2"
    yield f"SELECT count(*) FROM mts_cross_validate({folded}, channels => 'x')"
    yield f"SELECT count(*) FROM mts_cross_validate({folded}, sensor => 'sensor', value => 'x')"
    session.sql(f"SELECT mts_train('read', {windows}, channels => 'x', deploy => 'always')")
    yield "SELECT count(*) FROM mts_apply('read', 'readings', stride => 20)"
    yield "SELECT count(*) FROM mts_episodes('read', 'readings')"
    session.sql("DELETE FROM mts_models")


def parts(session: Session, scale: float) -> Iterator[str]:
    """Every job of mts_read_part, on a few long keys and on many short ones."""
    n_rows = scaled(3_000_000, scale, 4000)
    session.sql("SET mtsmine.pushdown = always")
    for per_key in n_rows // 2, 200:
        store(
            session,
            "readings",
            f"""SELECT i / {per_key} AS device, i % {per_key} AS t, random() AS x,
                       (i / 100 % 2)::text AS label
                FROM generate_series(0, {n_rows - 1}) i""",
        )
        tag = f"/* in parts of {per_key} rows */"
        yield f"""SELECT {tag} mts_train('parted', 'readings', 'rocket', order_by => 't',
                      group_by => 'device', length => 20, stride => 100, deploy => 'always',
                      options => '{{"features": 84}}') IS NULL"""
        yield f"SELECT {tag} count(*) FROM mts_apply('parted', 'readings', stride => 20)"
        yield f"SELECT {tag} count(*) FROM mts_episodes('parted', 'readings')"
        session.sql("DELETE FROM mts_models")
    session.sql("RESET mtsmine.pushdown")


# The shapes are rows, channels, steps and labels.
SUBJECTS: dict[str, Subject] = {
    "long_series": long_series,
    "uneven_series": uneven_series,
    "wide_series": wide_series,
    "forms": forms,
    "joins": joins,
    "anomalies": anomalies,
    "segments": segments,
    "clusters": clusters,
    "aggregates": aggregates,
    "usual_rows": partial(fits, lambda s: (scaled(3000, s, 40), 3, 100, 4)),
    "many_rows": partial(fits, lambda s: (scaled(200_000, s, 40), 1, 16, 4)),
    "many_channels": partial(fits, lambda s: (20, scaled(4000, min(s, 1)), 32, 2)),
    "many_steps": partial(fits, lambda s: (10, 1, scaled(1_000_000, s), 2)),
    "many_labels": partial(
        fits, lambda s: (scaled(5000, s, 40), 1, 32, scaled(1000, min(s, 1), 2))
    ),
    "large_models": large_models,
    "readings": readings,
    "parts": parts,
    "long_predictions": long_predictions,
}
