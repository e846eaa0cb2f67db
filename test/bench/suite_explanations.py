"""Whether explanations point at a mark that was planted in one channel of six."""

import numpy as np
from harness import METHODS, Bench, report, suite

N_CHANNELS, N_STEPS, MARK_STEPS = 6, 100, 16
N_TRAINING, N_TEST = 200, 100

ALONG = np.linspace(0, 1, MARK_STEPS)
MARKS = {
    "bump": 3 * np.sin(np.pi * ALONG),
    "burst": 2 * np.sin(8 * np.pi * ALONG),
    "ramp": -4 * ALONG,
}


def plant(bench: Bench, mark: np.ndarray, channel: int, leeway: int, seed: int) -> None:
    """Makes "marks": waves with noise, of which every other one has the mark from step "at"."""
    random = np.random.default_rng(seed)
    bench.sql("DROP TABLE IF EXISTS marks")
    bench.sql("CREATE TABLE marks (id int, at int, label text, series mts)")
    for row in range(N_TRAINING + N_TEST):
        periods = random.uniform(5, 12, (N_CHANNELS, 1))
        x = np.sin(np.arange(N_STEPS) / periods + random.uniform(0, 7, (N_CHANNELS, 1)))
        x += random.normal(0, 0.3, x.shape)
        at = N_STEPS - MARK_STEPS - 4 - int(random.integers(leeway))
        x[channel, at : at + MARK_STEPS] += row % 2 * mark
        bench.sql(
            "INSERT INTO marks VALUES (%s, %s, %s, %s::float8[]::mts)",
            row,
            at + 1,
            "mark" if row % 2 else "ok",
            "{" + ",".join("{" + ",".join(f"{v:.3f}" for v in line) + "}" for line in x) + "}",
        )


def measure(bench: Bench, method: str, channel: int) -> tuple[float, ...]:
    """The accuracy; and, of the marks that the model finds, how often the top row names their
    channel first and overlaps them, its length, and the share of the top five rows."""
    bench.fit(method, f"marks WHERE id < {N_TRAINING}")
    [figures] = bench.sql(
        f"""SELECT avg(coalesce(hit, false)::int), avg(steps), avg(top_five),
                   avg(coalesce(top_five >= 0.5, false)::int)
            FROM fitted, marks, LATERAL (
                SELECT bool_or(rank = 1 AND channel ~ '^{channel + 1}'
                               AND first < at + {MARK_STEPS} AND last >= at) AS hit,
                       min(last - first + 1) FILTER (WHERE rank = 1) AS steps,
                       sum(share) FILTER (WHERE rank <= 5) AS top_five
                FROM mts_explain(model, series)) e
            WHERE id >= {N_TRAINING} AND label = 'mark' AND mts_predict(model, series) = label"""
    )
    return bench.score(f"marks WHERE id >= {N_TRAINING}"), *map(float, figures)


@suite
def explanation_accuracy(bench: Bench, methods: list[str] = METHODS, seed: int = 0) -> None:
    for index, (name, mark) in enumerate(MARKS.items()):
        for how, leeway in ("stays", 8), ("moves", 76):
            channel = (2 * index + leeway // 76 + seed) % N_CHANNELS
            plant(bench, mark, channel, leeway, seed)
            for method in methods:
                accuracy, hits, steps, top_five, halves = measure(bench, method, channel)
                report(
                    f"{method}, a {name} that {how}: top row on it",
                    hits,
                    f"  {steps:3.0f} steps; five rows hold {top_five:.2f}, and half in "
                    f"{halves:.2f} of answers; accuracy {accuracy:.2f}",
                )
