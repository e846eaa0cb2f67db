"""Steps past each limit of docs/limits.md, in a backend whose memory and CPU time are capped.

The refusal must come within the caps, with the right SQLSTATE, and name the limit and the figure.
"""

import argparse
import re
import time
from typing import NamedTuple

from session import PAST_LIMIT, Session, conclude, install, store_waves

BAD_DATA = "22000"
BAD_PARAMETER = "22023"
BAD_NAME = "42602"
TOO_MANY_ARGUMENTS = "54023"
OUT_OF_RANGE = "22003"

CHEAP_MB = 64
CPU_SECONDS = 2

# Time and memory for inputs that are themselves as large as the limit.
COSTLY_CPU_SECONDS = 120


class Case(NamedTuple):
    call: str
    figures: str
    state: str = PAST_LIMIT
    megabytes: int = CHEAP_MB


def stretched(steps: int) -> str:
    """A series of that length, from two readings."""
    return f"mts_resample(mts_set_time('[0,1]'::mts, 0, {steps - 1}), 1)"


def wave(channels: int, steps: int) -> str:
    return f"noisy_wave({channels}, {steps}, 1, 0)::mts"


def fit(method: str, options: str = "{}", series: str = "series") -> str:
    return f"mts_fit('{method}', {series}, label, '{options}') FROM (TABLE waves LIMIT 4) w"


def rows(count: int) -> str:
    return f"FROM (SELECT generate_series(1, {count}) AS i) numbers"


def train(columns: str, count: int, arguments: str) -> str:
    """On a query of readings at the times i, with the value x and the given columns."""
    source = f"SELECT i, random() AS x, i / 8 % 2 AS label {columns} {rows(count)}"
    return f"mts_train('m', '{source}', 'rocket', order_by => 'i', {arguments})"


KEYS = [f"key{k}" for k in range(33)]
SPANS = f"""(SELECT jsonb_agg('{{"first": 1, "last": 2}}'::jsonb) {rows(10_001)})"""
BIGGEST = 2**63 - 1

CASES = [
    # Series
    Case(stretched(100_000_001), "100000000 100000001"),
    Case(stretched(10**12), "100000000 1000000000000"),
    Case("mts_spectrum('[1,2]', 262145)", "262144 262145"),
    Case(f"mts_envelope({stretched(10_000_001)})", "10000000 10000001", megabytes=1024),
    Case(f"mts_mean({stretched(10_000_001)})", "10000000 10000001", megabytes=1024),
    Case(wave(1_000_001, 1), "1000000 1000001"),
    Case("mts_reshape('[1]', '{1,1,1,1,1}')", "4 5"),
    Case("(repeat('[', 1000000) || '1')::mts", "5"),
    Case("array_fill(1, '{1,1,1,1,1,1}')::mts", "4 5"),
    Case(f"{stretched(2_000_001)}::jsonb", "2000000", megabytes=200),
    Case(f"mts_pivot(1, i, 1) {rows(1_000_001)}", "1000000", megabytes=300),
    Case(
        f"mts_agg(i, array_fill(1.0::float8, '{{999}}')) {rows(200_000)}",
        "1000000000",
        megabytes=1500,
    ),
    Case(f"mts_pivot(i, i, 1) {rows(4000)}", "4000 16000000"),
    Case(f"mts_stack(mts_set_time({wave(20_000, 2)}, 0, 1), {stretched(5000)})", "100000000 20001"),
    Case(f"mts_spectrum({wave(1000, 4)}, 262144)", "100000000 131073"),
    Case(f"mts_agg(1{', 1' * 99})", "99", TOO_MANY_ARGUMENTS),
    # Searches and joins
    Case("mts_distance('[1,2]', '[1,2,3,4]')", "3 2", BAD_PARAMETER),
    Case(f"mts_motifs({stretched(10_000_002)}, 10000001)", "10000000 10000001", megabytes=400),
    Case(f"mts_matrix_profile({wave(1, 2_100_000)}, 8)", "2e+12 2.2e+12"),
    Case(f"mts_matrix_profile('[1,2,3]', 3, {stretched(20_000_001)})", "20000000", megabytes=800),
    Case(f"mts_matrix_profile({wave(50_001, 8)}, 3)", "50000 50001"),
    Case("mts_distance('[1,2,3]', '[1e200,2,3]', false)", "1e+200", OUT_OF_RANGE),
    Case("mts_distance('[1,2,3]', '[1e200,1e-200,3]')", "1e+200 1e-200", OUT_OF_RANGE),
    Case(f"mts_matches({wave(1, 10_001)}, {wave(1, 10_001)}, warp => 0.1)", "10000 10001"),
    Case(f"mts_matches({wave(101, 1000)}, {wave(101, 1000)}, warp => 0.1)", "100000 101000"),
    Case(f"mts_dtw('[1,2,3]', {stretched(10_000_001)})", "10000000 10000001", megabytes=400),
    Case(f"mts_dtw({wave(1, 800_000)}, {wave(1, 800_000)}, 1)", "5e+11 6.4e+11"),
    Case(f"mts_embed({stretched(10_000_001)})", "10000000 10000001", megabytes=400),
    Case("mts_embed('[1,2,3]', 16001)", "16000 16001", BAD_PARAMETER),
    # Anomalies
    Case(f"mts_anomaly_profile({wave(1001, 200)})", "1000 1001"),
    Case(f"mts_fit_detector({wave(1001, 200)})", "1000 1001"),
    Case(f"mts_fit_detector({wave(1, 99)})", "100 99", "22000"),
    # Segments
    Case(f"mts_segments({wave(101, 8)})", "100 101"),
    Case("mts_segments('[1,2,3]', 1001)", "1000 1001"),
    Case("mts_segments('[1,2,3,4,5]', length => 3)", "4 3", BAD_PARAMETER),
    Case("mts_segments('[1,2,3,4,5]', length => 6)", "5 6", BAD_PARAMETER),
    # Clusters
    Case("mts_fit_clusters(series, 101) FROM waves", "100 101", BAD_PARAMETER),
    Case("mts_fit_clusters(series, 21) FROM waves", "20 21", BAD_DATA),
    # Tables of readings
    Case(
        train("", 2_000_001, "group_by => 'x', length => 4, channels => 'i'"),
        "2000000",
        megabytes=600,
    ),
    Case(
        train(
            "".join(f", 1 AS {key}" for key in KEYS),
            9,
            f"group_by => '{','.join(KEYS)}', length => 4",
        ),
        "32 33",
    ),
    Case(train(", i AS s", 10**9, "sensor => 's', value => 'x', length => 4"), "10000"),
    Case(train("", 100, "length => 1000001"), "1000000 1000001", BAD_PARAMETER),
    Case(train("", 100, "length => 20, step => 0.00001"), "0.0002 1", BAD_PARAMETER),
    Case(
        train("", 100, "length => 4").replace("SELECT i,", "SELECT i + 1e15 AS i,"),
        "1",
        OUT_OF_RANGE,
    ),
    # Fits
    Case(f"mts_fit('stem', '[1,2,3]', 'label ' || i) {rows(100_000_000)}", "1000 1001"),
    Case(f"mts_score(i, i) {rows(100_000_000)}", "2000", megabytes=200),
    Case(fit("stem", series="'[1e291,2,3]'"), "4", BAD_DATA),
    Case(f"mts_fit_regressor('stem', '[1,2,3]', 1e291) {rows(4)}", "1e+290 1e+291", OUT_OF_RANGE),
    Case(f"mts_fit('stem', {wave(1, 100_000)}, i % 2) {rows(100_000)}", "1048576", megabytes=1200),
    Case(fit("grucm", series=wave(4097, 4)), "4096 4097"),
    Case(fit("stlfda", series=wave(1, 4_000_001)), "4000000 4000001", megabytes=400),
    Case(fit("stlfda", '{"dims": [1, 257]}', wave(1, 300)), "256 257"),
    Case(fit("stem", f'{{"scales": {[1] * 65}}}'), "64 65", BAD_PARAMETER),
    # Named models
    Case(f"mts_save(repeat('n', 1001), (SELECT {fit('stem')}))", "1000 1001", BAD_NAME),
    Case("mts_cross_validate('waves', folds => 2000000000)", "2000000000 20", "22000"),
    # Pictures
    Case("mts_sparkline('[1,2]', 10001)", "10000 10001", BAD_PARAMETER),
    Case(f"mts_svg({wave(33, 4)}, ARRAY(SELECT generate_series(1, 33)::bigint))", "32 33"),
    Case(f"mts_svg('[1,2]', spans => {SPANS})", "10000 10001"),
]

# Arguments with no limit of their own, which must cost no more than the data allow.
HARMLESS = [
    f"count(*) FROM mts_matches('[1,2,3]', '[1,2,3,4,1,2]', {BIGGEST})",
    f"count(*) FROM mts_motifs('[1,2,3,4,1,2,5,1]', 3, {BIGGEST})",
    f"count(*) FROM mts_discords('[1,2,3,4,1,2,5,1]', 3, {BIGGEST})",
    f"count(*) FROM mts_windows('[1,2,3]', {BIGGEST})",
    f"count(*) FROM mts_windows('[1,2,3]', 1, {BIGGEST})",
    f"mts_slice('[1,2,3]', -{BIGGEST}, {BIGGEST})",
    f"mts_tail('[1,2,3]', {BIGGEST})",
    f"count(*) FROM mts_matches('[1,2,3]', '[1,2,3,4,1,2]', {BIGGEST}, warp => 1)",
    f"count(*) FROM mts_anomalies({wave(1, 400)}, {BIGGEST})",
    "count(*) FROM mts_segments('[1,2,3,4,1,2]', 1000)",
    f"mts_smooth('[1,2,3]', {BIGGEST}, 'median')",
    "mts_filter('[1,2,3]', 1e-300)",
    "mts_agg_binned(1, t, 1) FROM (VALUES (0), (1e12)) v (t)",
    f"mts_predict((SELECT {fit('stem')}), '[1e30,1,2,3,4,5,6,7]')",
]


def option_cases(session: Session) -> list[Case]:
    """One past the top of every range that mts_options() states."""
    ranges = session.sql(r"""
        SELECT method, option, top[1]::numeric
        FROM mts_options(), regexp_match(description, 'It takes .* to (\d[\d.e+]*\d|\d)') top
        WHERE top IS NOT NULL""")
    return [
        Case(
            fit(method, f'{{"{option}": {float(top) + 1}}}'),
            f"{top} {float(top) + 1}",
            BAD_PARAMETER,
        )
        for method, option, top in (line.split("|") for line in ranges.splitlines())
    ]


def fault_in(session: Session, case: Case) -> str | None:
    cpu_seconds = CPU_SECONDS if case.megabytes == CHEAP_MB else COSTLY_CPU_SECONDS
    with session.capped(case.megabytes * 1024, cpu_seconds):
        error = session.error_of(f"SELECT {case.call}")
    if error is None:
        return "no error"
    shown = {float(n) for n in re.findall(r"\d+(?:\.\d+)?(?:e[+-]\d+)?", error.message)}
    if error.state != case.state or not shown >= {float(n) for n in case.figures.split()}:
        return f"expected {case.state} with {case.figures}, not {error}"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cheap", action="store_true", help="only what needs no large input")
    cheap = parser.parse_args().cheap

    install()
    faults, slowest = [], 0.0
    with Session() as session:
        store_waves(session, 20, 1, 8, 2)

        # The fits load OpenBLAS, which reserves far more address space than it uses.
        session.sql("SET mtsmine.threads = 1")
        session.sql(f"SELECT {fit('stem')}")

        cases = [case for case in CASES if case.megabytes == CHEAP_MB or not cheap]
        cases += option_cases(session)
        for case in cases:
            start = time.perf_counter()
            if fault := fault_in(session, case):
                faults.append(f"{fault}: {case.call}")
            if case.megabytes == CHEAP_MB:
                slowest = max(slowest, time.perf_counter() - start)
        for call in HARMLESS:
            with session.capped(CHEAP_MB * 1024, CPU_SECONDS):
                if error := session.error_of(f"SELECT {call}"):
                    faults.append(f"{error}: {call}")
    conclude(
        faults,
        f"{len(cases)} refusals; of those that need no large input, each came within "
        f"{CHEAP_MB} MB, and the slowest took {slowest * 1e3:.0f} ms",
    )


if __name__ == "__main__":
    main()
