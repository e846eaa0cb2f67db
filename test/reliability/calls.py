"""Every call that can take long, on data that are large along each axis in turn.

A subject makes its tables, with the long axis multiplied by scale, and then yields statements.
"""

import json
from collections.abc import Callable, Iterator
from functools import partial

import table_calls
import unlabelled_calls
from session import METHODS, Session, jittered_series, ragged_series, scaled, store, store_waves

Subject = Callable[[Session, float], Iterator[str]]

SHIFTED = "mts_set_time(series, timestamptz '2027-01-01 00:00:00.3', '1 s')"
MANY_SPANS = """(SELECT jsonb_agg(jsonb_build_object('first', 1, 'last', i, 'label', i))
                 FROM generate_series(1, 10000) i)"""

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
    """mts_resample(series, '0.7 s', '1 day', '{"1": "held"}')""",
    """mts_resample(series, '5 s', kinds => '{"1": "counter"}')""",
    "(SELECT count(*) FROM mts_inspect(series))",
    "(SELECT count(*) FROM mts_stats(series))",
    "mts_spectrum(series)",
    "mts_spectrum(series, 3)",
    "mts_spectrum(series, least(mts_length(series) + 2, 262139 / (mts_shape(series))[1] + 2))",
    "mts_filter(series, 0.1, 0.2, 1)",
    "mts_envelope(mts_slice(series, 1, 2000000))",
    "mts_envelope(mts_slice(series, 1, 1029000))",
    "mts_envelope(mts_slice(series, 1, 9999991))",
    "mts_stack(series, series)",
    f"mts_stack(series, {SHIFTED})",
    "mts_smooth(series, 1000)",
    "mts_smooth(series, '1000 days')",
    "mts_smooth(series, 1000, 'median')",
    "mts_smooth(series, '1000 days', 'median')",
    "mts_diff(series)",
    "mts_scale(series)",
    "mts_scale(series, series)",
    "mts_magnitude(series)",
    "series * 2 - series",
    "mts_mean(mts_slice(series, 1, 10000000 / (mts_shape(series))[1]))",
    "mts_sce(series)",
    "mts_sparkline(series, 10000)",
    "mts_svg(series)",
    f"mts_svg(series, spans => {MANY_SPANS})",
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


def on_series(session: Session, series: str) -> Iterator[str]:
    store(session, "one", f"SELECT {series} AS series")
    for expression in ON_ANY_SERIES:
        yield f"SELECT {expression} IS NULL FROM one"
    either = f"CASE i WHEN 1 THEN series ELSE {SHIFTED} END"
    yield f"SELECT mts_concat({either}) IS NULL FROM one, generate_series(1, 2) i"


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


def ragged(session: Session, scale: float) -> Iterator[str]:
    return on_series(session, ragged_series(scaled(4_000_000, scale)))


def square_series(session: Session, scale: float) -> Iterator[str]:
    """Too few steps, and too few channels, for a check that counts only one of them."""
    return on_series(session, jittered_series(500, scaled(40_000, scale, 20)))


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
        "mts_agg(t, 'x', x, 'y', x)",
        "mts_agg_binned(3, t, x)",
        "mts_pivot(t / 4, t % 4, x)",
        "mts_pivot(t / 1000000, t % 1000000, x, 2)",
        "mts_score(i % 2000, t / 7 % 2000)",
        "mts_score_values(i, x)",
        "mts_score_ranking(i % 9 = 0, x)",
    ):
        yield f"SELECT {aggregate} IS NULL FROM log"
    yield "SELECT mts_pivot(0, md5(t::text), x) IS NULL FROM log WHERE t < 1000000"
    store(session, "pieces", "SELECT mts_agg(t, x) AS series FROM log GROUP BY i / 10")
    yield "SELECT mts_concat(series) IS NULL FROM pieces"
    session.sql("SET max_parallel_workers_per_gather = 1")
    yield "SELECT /* in parallel */ mts_agg(t, x) IS NULL FROM log"
    yield "SELECT /* in parallel */ mts_score_ranking(i % 9 = 0, x) IS NULL FROM log"
    yield "SELECT /* in parallel */ mts_concat(series) IS NULL FROM pieces"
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
    regressor = f"mts_fit_regressor('rocket', series, label, '{blend}')"
    yield f"SELECT mts_predict_interval({regressor}, (SELECT series FROM waves LIMIT 1)) FROM waves"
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
    store_waves(session, 10, 1000, 64, 2)
    store(session, "one", f"SELECT {jittered_series(1000, scaled(20_000, scale, 64))} AS series")
    session.sql("SELECT mts_save('rocket', mts_fit('rocket', series, label)) FROM waves")
    yield "SELECT /* wide */ mts_predict('rocket', series) FROM one"
    yield "SELECT /* wide */ count(*) FROM one, mts_apply('rocket', series)"


# The shapes are rows, channels, steps and labels.
SUBJECTS: dict[str, Subject] = {
    "long_series": long_series,
    "uneven_series": uneven_series,
    "ragged_series": ragged,
    "square_series": square_series,
    "wide_series": wide_series,
    "forms": forms,
    "joins": joins,
    "anomalies": unlabelled_calls.anomalies,
    "segments": unlabelled_calls.segments,
    "clusters": unlabelled_calls.clusters,
    "aggregates": aggregates,
    "usual_rows": partial(fits, lambda s: (scaled(3000, s, 40), 3, 100, 4)),
    "many_rows": partial(fits, lambda s: (scaled(200_000, s, 40), 1, 16, 4)),
    "many_channels": partial(fits, lambda s: (20, scaled(4000, min(s, 1)), 32, 2)),
    "many_steps": partial(fits, lambda s: (10, 1, scaled(1_000_000, s), 2)),
    "many_labels": partial(
        fits, lambda s: (scaled(5000, s, 40), 1, 32, scaled(1000, min(s, 1), 2))
    ),
    "large_models": large_models,
    "readings": table_calls.readings,
    "many_keys": table_calls.many_keys,
    "many_sensors": table_calls.many_sensors,
    "many_columns": table_calls.many_columns,
    "long_windows": table_calls.long_windows,
    "parts": table_calls.parts,
    "long_predictions": long_predictions,
}
