"""The subjects of calls.py that read a table of readings."""

from collections.abc import Iterator

from session import Session, scaled, store

BY_DEVICE = "order_by => 't', group_by => 'device'"
SMALL_MODEL = """'rocket', options => '{"features": 84}'"""


def on_readings(session: Session, tag: str, windows: str) -> Iterator[str]:
    """Trains on the first rows outside the measure, so that any one call can be chosen."""
    training = f"{SMALL_MODEL}, {windows}, deploy => 'always'"
    yield f"SELECT {tag} mts_train('trial', 'readings', {training}) IS NULL"
    session.sql(f"SELECT mts_train('read', 'TABLE readings LIMIT 1000000', {training})")
    yield f"SELECT {tag} count(*) FROM mts_apply('read', 'readings')"
    yield f"SELECT {tag} count(*) FROM mts_apply('read', 'readings', latest => true)"
    yield f"SELECT {tag} count(*) FROM mts_episodes('read', 'readings')"
    session.sql("DELETE FROM mts_models")


def readings(session: Session, scale: float) -> Iterator[str]:
    """Jittered readings in no order, sorted in the most memory that is ever used for it."""
    n_rows = scaled(5_000_000, scale, 2000)
    store(
        session,
        "readings",
        f"""SELECT i % 2 AS device, i * 7919 % {n_rows} + random() AS t, i % 7 AS sensor,
                   random() AS x, (i / 2 % 2)::text AS label
            FROM generate_series(1::bigint, {n_rows}) i""",
    )
    session.sql("SET work_mem = '256 MB'")
    windows = f"{BY_DEVICE}, length => 20, stride => {n_rows // 1000}"
    folds = f"'readings', {SMALL_MODEL}, {windows}, folds => 2"
    yield f"SELECT count(*) FROM mts_cross_validate({folds}, channels => 'x')"
    yield f"SELECT count(*) FROM mts_cross_validate({folds}, sensor => 'sensor', value => 'x')"
    every_window = f"{BY_DEVICE}, length => 20, channels => 'x'"
    for method in "'detector'", "'clusters'", f"{SMALL_MODEL}, target => 'sensor'":
        yield f"SELECT mts_train('trial', 'readings', {method}, {every_window}) IS NULL"
        session.sql("DELETE FROM mts_models")
    session.sql(
        f"SELECT mts_train('read', 'readings', {SMALL_MODEL}, {windows}, channels => 'x',"
        " deploy => 'always')"
    )
    yield "SELECT count(*) FROM mts_apply('read', 'readings', stride => 20)"
    yield "SELECT count(*) FROM mts_episodes('read', 'readings')"
    session.sql("DELETE FROM mts_models")


def many_keys(session: Session, scale: float) -> Iterator[str]:
    """A few keys have whole windows, and the others one reading each."""
    n_keys = scaled(1_900_000, min(scale, 1), 100)
    store(
        session,
        "readings",
        f"""SELECT md5(greatest(i / 400, i - 4000)::text) AS device, i % 400 AS t, random() AS x,
                   (i / 100 % 2)::text AS label
            FROM generate_series(0, {4000 + n_keys}) i""",
    )
    yield from on_readings(session, "/* of many keys */", f"{BY_DEVICE}, length => 8, step => 1")


def many_sensors(session: Session, scale: float) -> Iterator[str]:
    n_sensors = scaled(10_000, min(scale, 1), 2)
    store(
        session,
        "readings",
        f"""SELECT t + random() / 4 AS t, 'sensor ' || s AS sensor, random() AS x,
                   (t / 16 % 2)::text AS label
            FROM generate_series(0, 199) t, generate_series(1, {n_sensors}) s""",
    )
    windows = "order_by => 't', sensor => 'sensor', value => 'x', length => 8"
    yield from on_readings(session, "/* of many sensors */", windows)


def many_columns(session: Session, scale: float) -> Iterator[str]:
    columns = ", ".join(f"random() AS x{c}" for c in range(500))
    store(
        session,
        "readings",
        f"""SELECT i + random() / 2 AS t, (i / 500 % 2)::text AS label, {columns}
            FROM generate_series(0, {scaled(40_000, scale, 2000)}) i ORDER BY random()""",
    )
    session.sql("SET work_mem = '256 MB'")
    yield from on_readings(session, "/* of many columns */", "order_by => 't', length => 200")


def long_windows(session: Session, scale: float) -> Iterator[str]:
    length = scaled(100_000, min(scale, 1), 20)
    store(
        session,
        "readings",
        f"""SELECT i + random() / 2 AS t, random() AS x, (i / {length} % 2)::text AS label
            FROM generate_series(0, {40 * length}) i""",
    )
    windows = f"order_by => 't', length => {length}, stride => {length // 2}"
    yield from on_readings(session, "/* in long windows */", windows)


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
        windows = f"{BY_DEVICE}, length => 20, stride => 100"
        yield from on_readings(session, f"/* in parts of {per_key} rows */", windows)
    session.sql("RESET mtsmine.pushdown")
