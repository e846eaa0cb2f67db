"""The subjects of calls.py that need no labels."""

from collections.abc import Iterator

from session import Session, jittered_series, ragged_series, scaled, store, store_waves


def wave(channels: int, steps: int) -> str:
    return f"noisy_wave({channels}, {steps}, 0.1, 0)::mts"


def anomalies(session: Session, scale: float) -> Iterator[str]:
    for tag, series in (
        ("/* long */", wave(1, scaled(5_000_000, scale, 200))),
        ("/* wide */", jittered_series(scaled(1000, min(scale, 1)), 2000)),
        ("/* ragged */", ragged_series(scaled(1_000_000, scale, 2000))),
    ):
        store(session, "one", f"SELECT {series} AS series")
        session.sql("SELECT mts_save('health', mts_fit_detector(series)) FROM one")
        yield f"SELECT {tag} mts_fit_detector(series) IS NULL FROM one"
        yield f"SELECT {tag} count(*) FROM one, mts_anomalies(series)"

        # The first is one long anomaly, and the second very many short ones.
        yield f"SELECT {tag} count(*) FROM one, mts_episodes('health', series + 9)"
        spiked = "series / (mts_scale(series) + 1)"
        yield f"SELECT {tag} count(*) FROM one, mts_anomalies('health', {spiked}, 1000000)"
        yield f"SELECT {tag} count(*) FROM one, mts_explain('health', series * 3)"
        yield f"SELECT {tag} mts_anomaly_profile('health', series * 0) IS NULL FROM one"
        session.sql("DELETE FROM mts_models")
    store_waves(session, scaled(200_000, scale, 40), 1, 32, 1)
    yield "SELECT /* of many rows */ mts_fit_detector(series) IS NULL FROM waves"


def segments(session: Session, scale: float) -> Iterator[str]:
    steps = scaled(1_000_000, scale, 2000)
    stairs = f"""(SELECT mts_agg(i, hashint4(i / 40) / 1e8 + random())
                  FROM (SELECT generate_series(1, {steps}) AS i) steps)"""
    for tag, series in (
        ("/* long */", wave(1, 5 * steps)),
        ("/* wide */", jittered_series(100, steps // 20)),
        ("/* ragged */", ragged_series(steps)),
        ("/* of many changes */", stairs),
    ):
        store(session, "one", f"SELECT {series} AS series")
        for arguments in "", ", 1000", ", length => mts_length(series) / 20":
            yield f"SELECT {tag} count(*) FROM one, mts_segments(series{arguments})"


def clusters(session: Session, scale: float) -> Iterator[str]:
    for tag, shape in (
        ("/* of many rows */", (scaled(200_000, scale, 300), 1, 32)),
        ("/* wide */", (120, scaled(4000, min(scale, 1)), 32)),
        ("/* long */", (120, 1, scaled(200_000, scale, 32))),
    ):
        store_waves(session, *shape, 4)
        for k in "NULL", 100:
            yield f"SELECT {tag} mts_fit_clusters(series, {k}) IS NULL FROM waves"
        session.sql("SELECT mts_save('kinds', mts_fit_clusters(series, 4)) FROM waves WHERE id < 9")
        yield f"SELECT {tag} mts_refit('kinds', series) IS NULL FROM waves"
        yield f"SELECT {tag} mts_train('kinds', 'waves', 'clusters') IS NULL"
        yield f"SELECT {tag} count(*) FROM (TABLE waves LIMIT 1) w, mts_explain('kinds', series)"
        session.sql("DELETE FROM mts_models")
