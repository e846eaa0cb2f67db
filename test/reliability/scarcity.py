"""Runs the calls that use OpenBLAS, FFTW or threads in a backend whose address space is capped.

Those libraries allocate for themselves. At every cap the call must give its usual answer or an
"out of memory" error, and the usual answer once the cap is lifted.
"""

import argparse
from collections import Counter

from session import OUT_OF_MEMORY, Session, SqlError, conclude, install, store_waves

CPU_SECONDS = 10

# A call, and the megabytes with which it surely works.
CALLS = [
    ("""SELECT md5(mts_fit('rocket', series, label, '{"features": 840}')) FROM waves""", 400),
    ("""SELECT md5(mts_fit('stlfda', series, label, '{"max_dims": 3}')) FROM waves""", 400),
    ("SELECT mts_tail(series, 20000) <-> mts_tail(series, 100000) FROM one", 40),
    ("SELECT sum(distance) FROM one, mts_matrix_profile(mts_tail(series, 6000), 50)", 40),
    ("SELECT md5(mts_fit('auto', series, label)) FROM waves", 400),
    ("SELECT md5(mts_fit_clusters(series)) FROM waves", 400),
    ("SELECT md5(mts_fit_detector(mts_tail(series, 5000))) FROM one", 400),
    ("SELECT sum(score) FROM one, mts_anomalies(mts_tail(series, 5000))", 400),
    ("SELECT sum(first) FROM one, mts_segments(mts_tail(series, 5000), 3)", 40),
    ("SELECT sum(peak_frequency) FROM one, mts_stats(series)", 40),
    ("SELECT mts_hash(mts_spectrum(series)) FROM one", 40),
    # FFTW takes the most memory for a prime, and also allocates to run a plan of an odd size.
    ("SELECT mts_hash(mts_spectrum(series, 1009)) FROM one", 40),
    ("SELECT mts_hash(mts_spectrum(series, 65539)) FROM one", 60),
    ("SELECT mts_hash(mts_envelope(mts_tail(series, 59049))) FROM one", 60),
    ("SELECT mts_hash(mts_envelope(mts_tail(series, 262139))) FROM one", 120),
    ("SELECT mts_hash(mts_envelope(series)) FROM one", 60),
]


def new_backend() -> Session:
    session = Session()
    session.sql("SELECT '[1]'::mts")  # loads the library
    session.sql("SET mtsmine.threads = 2")
    return session


def outcome(call: str, more_kb: int, expected: str) -> str:
    with new_backend() as session:
        with session.capped(more_kb, CPU_SECONDS):
            try:
                capped = "answered" if session.sql(call) == expected else "a wrong answer"
            except SqlError as error:
                capped = "refused" if error.state == OUT_OF_MEMORY else str(error)
        return capped if session.sql(call) == expected else "a wrong answer afterwards"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--caps", type=int, default=100, help="how many to try for each call")
    n_caps = parser.parse_args().caps

    install()
    with Session() as session:
        store_waves(session, 100, 3, 64, 2)
        session.sql("DROP TABLE IF EXISTS one")
        session.sql("CREATE TABLE one AS SELECT noisy_wave(1, 262147, 0.1, 0)::mts AS series")

    faults, total = [], Counter()
    for call, megabytes in CALLS:
        with new_backend() as session:
            expected = session.sql(call)
        caps = [megabytes * 1024 * i // n_caps for i in range(1, n_caps + 1)]
        outcomes = [outcome(call, cap, expected) for cap in caps]
        total.update(outcomes)
        for cap, result in zip(caps, outcomes, strict=True):
            if result != "answered" and (result != "refused" or cap == caps[-1]):
                faults.append(f"{result}, with {cap} kB: {call}")
    if not total["refused"]:
        faults.append("no cap had any effect")
    conclude(
        faults, f"{total.total()} caps: {total['answered']} answers, {total['refused']} errors"
    )


if __name__ == "__main__":
    main()
