"""STLFDA on video clips, body sensors and plain series, and against TensorLy and NumPy."""

import numpy as np
from harness import UCR_18, UEA_6, Bench, Options, best_seconds, report, report_speed, suite

PAPER: Options = {"preset": "paper"}
TLFDA: Options = PAPER | {"sparsity": 0, "max_dims": 10}
LFDA: Options = TLFDA | {"flatten": True, "max_dims": 40}
CLIP_SHAPE = (32, 24, 10)
DRAWS = 20


def reshaped(bench: Bench, name: str, shape: str) -> str:
    """Makes a table (id, series, label, person) with shaped channels, and names it."""
    table = f"{name.lower()}_shaped"
    bench.sql(
        f"""CREATE TABLE IF NOT EXISTS {table} AS
            SELECT id, mts_reshape(series, %s::int[]) AS series, label, (%s::text[])[id] AS person
            FROM {bench.table(name)}""",
        shape,
        bench.text(f"series/{name}.subjects").split(),
    )
    return table


def weizmann(bench: Bench) -> str:
    return reshaped(bench, "Weizmann_ALL", "{32,24}")


def split_by(table: str, condition: str) -> tuple[str, str]:
    """The rows that meet a condition and the others, as they would follow FROM."""
    return f"{table} WHERE {condition}", f"{table} WHERE NOT ({condition})"


def six_a_class(bench: Bench, draw: int) -> tuple[str, str]:
    clips = weizmann(bench)
    classes = bench.sql(
        f"SELECT array_agg(id ORDER BY id) FROM {clips} GROUP BY label ORDER BY label"
    )
    random = np.random.default_rng(draw)
    chosen = [str(i) for (ids,) in classes for i in random.choice(ids, 6, replace=False)]
    return split_by(clips, f"id IN ({','.join(chosen)})")


def actors_left_out(bench: Bench) -> list[tuple[str, str]]:
    clips = weizmann(bench)
    actors = bench.sql(f"SELECT DISTINCT person FROM {clips} ORDER BY person")
    return [split_by(clips, f"person <> '{actor}'") for (actor,) in actors]


def mean_accuracy(bench: Bench, splits: list[tuple[str, str]], options: Options) -> float:
    scores = []
    for train, test in splits:
        bench.fit("stlfda", train, options)
        scores.append(bench.score(test))
    return float(np.mean(scores))


def arrays_of(bench: Bench, rows: str) -> tuple[np.ndarray, np.ndarray]:
    x, y = bench.arrays(f"(SELECT * FROM {rows}) chosen")
    return x.reshape(len(x), *CLIP_SHAPE), y


def raw_neighbor_accuracy(bench: Bench, train: str, test: str) -> float:
    (x, y), (x_test, y_test) = bench.arrays(train), bench.arrays(test)
    x, x_test = x.reshape(len(x), -1), x_test.reshape(len(x_test), -1)
    return float(np.mean(y[((x * x).sum(axis=1) - 2 * x_test @ x.T).argmin(axis=1)] == y_test))


@suite
def stlfda_accuracy(bench: Bench) -> None:
    draws = [six_a_class(bench, draw) for draw in range(DRAWS)]
    variants = {"default": {}, "paper": PAPER, "TLFDA": TLFDA, "LFDA": LFDA}
    for name, options in (variants | {"LFDA, 9 features": LFDA | {"max_dims": 9}}).items():
        report(f"stlfda Weizmann, 6 clips a class, {name}", mean_accuracy(bench, draws, options))
    report("stlfda Weizmann, one actor left out", mean_accuracy(bench, actors_left_out(bench), {}))

    people = reshaped(bench, "DSADS_TRAIN", "{5,9}"), reshaped(bench, "DSADS_TEST", "{5,9}")
    report("stlfda DSADS as 5x9x125, split by person", mean_accuracy(bench, [people], {}))
    report("    the nearest neighbour on raw values", raw_neighbor_accuracy(bench, *people))


@suite
def stlfda_plain_accuracy(bench: Bench) -> None:
    for group, names in ("UEA-6", UEA_6), ("UCR-18", UCR_18):
        bench.report_accuracy("stlfda", group, names)
        raw = np.mean([raw_neighbor_accuracy(bench, *bench.split(name)) for name in names])
        report("    the nearest neighbour on raw values", raw)


def tucker_seconds(clips: np.ndarray) -> float:
    from tensorly.decomposition import partial_tucker

    return best_seconds(
        lambda: partial_tucker(clips, [9, 9, 9], modes=[1, 2, 3], n_iter_max=3, tol=0)
    )


def numpy_predict_seconds(clips: np.ndarray, dims: list[int], n_stored: int) -> float:
    """A projection and search of the model's sizes; their time does not depend on the weights."""
    random = np.random.default_rng(0)
    rows, columns, steps = (
        random.random(s, np.float32) for s in zip(dims, CLIP_SHAPE, strict=True)
    )
    stored = random.random((n_stored, np.prod(dims)), np.float32)

    def predict(clip: np.ndarray) -> int:
        by_rows = (rows @ clip.reshape(len(clip), -1)).reshape(-1, *clip.shape[1:])
        offsets = stored - (columns @ by_rows @ steps.T).ravel()
        return int(np.einsum("ij,ij->i", offsets, offsets).argmin())

    narrow = clips.astype(np.float32)
    return best_seconds(lambda: [predict(clip) for clip in narrow])


def report_prediction(bench: Bench, name: str, test: str) -> None:
    ((model,),) = bench.sql("SELECT mts_describe(model) FROM fitted")
    dims, n_stored = model["options"]["dims"], model["details"]["stored_rows"]
    peer = numpy_predict_seconds(arrays_of(bench, test)[0], dims, n_stored)
    report_speed(f"stlfda {name}, predict", best_seconds(lambda: bench.score(test)), "NumPy", peer)
    fetch = bench.sql_seconds(f"SELECT count(mts_check(model, series)) FROM fitted, {test}")
    report("    of which fetching and scaling the rows", fetch, "s")


def report_fits(bench: Bench, train: str, test: str) -> None:
    clips, _ = arrays_of(bench, train)
    peer = tucker_seconds(clips)
    for name, options in ("paper", PAPER), ("default", {}):
        seconds = best_seconds(lambda options=options: bench.fit("stlfda", train, options))
        report_speed(f"stlfda {name}, {len(clips)} clips, fit", seconds, "TensorLy", peer)
        report_prediction(bench, f"{name}, {len(clips)} clips", test)


@suite
def stlfda_speed(bench: Bench) -> None:
    report_fits(bench, *six_a_class(bench, 0))
    report_fits(bench, *actors_left_out(bench)[0])


@suite
def stlfda_scale_speed(bench: Bench, n_rows: int = 100_000) -> None:
    """Time and model size as rows of 3x100 grow tenfold, within the default memory limit."""
    bench.sql(
        """CREATE TEMP TABLE waves AS
           SELECT id, mod(id, 4)::text AS label, ARRAY(
               SELECT ARRAY(SELECT sin(t * (1 + mod(id, 4)) * c / 30.0 + id) + random()
                            FROM generate_series(1, 100) t)::real[]
               FROM generate_series(1, 3) c)::mts AS series
           FROM generate_series(1, %s) id""",
        n_rows,
    )
    for count in n_rows // 10, n_rows:
        seconds = best_seconds(
            lambda count=count: bench.fit("stlfda", f"waves WHERE id <= {count}")
        )
        size = bench.number("SELECT octet_length(model) FROM fitted")
        report(f"stlfda {count} rows of 3x100, fit", seconds, f"s   model of {size / 1000:.0f} kB")
    bench.sql("DROP TABLE waves")
