"""Eight pgbench clients predict by name while others train, cancel and deploy.

A fifth of the way in, a training backend gets SIGKILL, so the server restarts and all reconnect.
Every answer is compared with the one that was recorded when its snapshot's live version was stored.
"""

import argparse
import os
import random
import re
import signal
import subprocess
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from session import (
    CANCELED,
    METHODS,
    ConnectionLost,
    Session,
    SqlError,
    conclude,
    install,
    process_status,
    store_waves,
)

CLIENTS = 8
ROWS = 60
PAUSE_SECONDS = 0.1

# After a fit, malloc() keeps a share of the freed heap that varies by some megabytes.
ALLOWED_GROWTH_KB = {"pgbench": 2048, "psql": 16384}

# Versions repeat these few models, or each backend's cache of models would grow up to its limit.
RECIPES = [(method, seed) for method in METHODS for seed in (0, 1)]

SCHEMA = """
    ALTER TABLE waves SET LOGGED, ADD PRIMARY KEY (id) \\;
    CREATE TABLE expected (version int, id int, answer jsonb, PRIMARY KEY (version, id)) \\;
    CREATE FUNCTION train(method text, seed int) RETURNS text LANGUAGE plpgsql AS $$
    DECLARE
        stored int := (SELECT version FROM mts_train('soak', 'waves', method, deploy => 'always',
                                                     options => jsonb_build_object('seed', seed)));
        bytes bytea := (SELECT model FROM mts_models WHERE name = 'soak' AND version = stored);
    BEGIN
        INSERT INTO expected SELECT stored, id, mts_predict_proba(bytes, series) FROM waves;
        RETURN stored || '|' || md5(bytes);
    END $$"""

# A second model, which is trained once on a table of readings and then applied to it.
READINGS = """
    CREATE TABLE readings AS
    SELECT device, t, sin(t * (1 + t / 100 % 2) / 3.0) + random() AS x, (t / 100 % 2)::text AS label
    FROM generate_series(1, 2) device, generate_series(0, 399) t \\;
    SELECT mts_train('table', 'readings', 'rocket', order_by => 't', group_by => 'device',
                     length => 20, options => '{"features": 84}') \\;
    CREATE VIEW applied AS
    SELECT jsonb_agg(a ORDER BY key, first) AS windows FROM mts_apply('table', 'readings') a \\;
    CREATE TABLE first_applied AS TABLE applied"""


class Soak:
    def __init__(self) -> None:
        self.acknowledged: list[str] = []
        self.events: Counter[str] = Counter()
        self.faults: list[str] = []
        self.answers = 0
        self.predicting_seconds = 0.0

    def train(self, session: Session, timeout_ms: int = 0) -> None:
        method, seed = random.choice(RECIPES)
        try:
            call = (
                f"SET LOCAL statement_timeout = {timeout_ms} \\; SELECT train('{method}', {seed})"
            )
            self.acknowledged.append(session.sql(call))
        except SqlError as error:
            if error.state != CANCELED:
                raise
            self.events["cancels"] += 1

    def train_briefly(self, session: Session) -> None:
        self.train(session, random.randint(1, 60))

    def deploy(self, session: Session) -> None:
        version = random.choice(self.acknowledged).partition("|")[0]
        deploy = f"SELECT mts_deploy('soak', {version})"
        session.sql(random.choice([deploy, deploy, f"BEGIN \\; {deploy} \\; ROLLBACK"]))
        self.events["deployments"] += 1

    def predict(self, seconds: int) -> subprocess.CompletedProcess[str]:
        scripts = [f"--file={path}" for path in sorted(Path(__file__).parent.glob("soak_*.sql"))]
        options = [f"--client={CLIENTS}", f"--time={seconds}", f"--define=rows={ROWS}"]
        start = time.monotonic()
        run = subprocess.run(
            ["pgbench", "-n", "-M", "prepared", *options, *scripts], capture_output=True, text=True
        )
        self.predicting_seconds += time.monotonic() - start
        self.answers += int(re.search(r"actually processed: (\d+)", run.stdout)[1])
        self.faults += re.findall(r"ERROR:.*|expected one row.*", run.stderr)
        return run

    def run(self, seconds: int, meanwhile: Callable[[], None]) -> bool:
        """Returns whether every client kept its connection."""
        with ThreadPoolExecutor(4) as pool:
            clients = pool.submit(self.predict, seconds)

            def repeat(work: Callable[[Session], None]) -> bool:
                with suppress(ConnectionLost), Session() as session:
                    while not clients.done():
                        work(session)
                        time.sleep(PAUSE_SECONDS)
                    return True
                return False

            others = pool.map(repeat, [self.train, self.train_briefly, self.deploy])
            meanwhile()
            return all(list(others)) and clients.result().returncode == 0


def kill_a_trainer(after_seconds: float) -> None:
    time.sleep(after_seconds)
    endless = """'{"epochs": 10000, "hidden": 256, "validation": 0}'"""
    with Session() as victim, Session() as watcher, ThreadPoolExecutor(1) as pool:
        pool.submit(victim.sql, f"SELECT mts_train('soak', 'waves', 'grucm', options => {endless})")
        activity = f"SELECT query FROM pg_stat_activity WHERE pid = {victim.pid}"
        while not watcher.sql(activity).startswith("/* mtsmine:"):
            time.sleep(PAUSE_SECONDS)
        os.kill(victim.pid, signal.SIGKILL)


def await_restart() -> None:
    for _ in range(600):
        with suppress(ConnectionLost), Session():
            return
        time.sleep(PAUSE_SECONDS)
    raise TimeoutError("the server did not come back")


def memory_floors(seconds: float) -> dict[tuple[str, int], int]:
    """The least private memory, in kB, that each other backend holds over so long."""
    samples = defaultdict(list)
    with Session() as session:
        backends = session.sql("""
            SELECT application_name, pid FROM pg_stat_activity
            WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()""")
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        for client, pid in (line.split("|") for line in backends.split()):
            samples[client, int(pid)].append(process_status(int(pid), "RssAnon"))
        time.sleep(PAUSE_SECONDS / 3)
    return {backend: min(held) for backend, held in samples.items()}


def check_versions(soak: Soak) -> None:
    with Session() as session:
        stored = session.sql(
            "SELECT version, md5(model) FROM mts_models WHERE name = 'soak'"
        ).split()
        soak.faults += [f"lost version {lost}" for lost in set(soak.acknowledged) - set(stored)]
        if len(set(soak.acknowledged)) < len(soak.acknowledged):
            soak.faults.append("a version was given out twice")
        whole = session.sql(f"""
            SELECT count(*) = max(version), count(*) FILTER (WHERE live) = 1,
                count(*) * {ROWS} = (SELECT count(*) FROM expected)
            FROM mts_models WHERE name = 'soak' """)
        if whole != "t|t|t":
            soak.faults.append(f"without gaps, with one live, and each whole: {whole}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seconds", type=int)
    seconds = parser.parse_args().seconds
    rest = seconds - seconds // 5

    install()
    soak = Soak()
    with Session() as session:
        store_waves(session, ROWS, 3, 48, 3)
        session.sql(SCHEMA)
        session.sql(READINGS)
        soak.acknowledged += [session.sql(f"SELECT train('{m}', {seed})") for m, seed in RECIPES]

    floors = []

    def watch_memory() -> None:
        for _ in range(2):
            time.sleep(0.3 * rest)
            floors.append(memory_floors(0.15 * rest))

    if soak.run(seconds, lambda: kill_a_trainer(seconds // 5)):
        soak.faults.append("the kill went unnoticed")
    await_restart()
    if not soak.run(rest, watch_memory):
        soak.faults.append("a client lost its connection after the restart")
    check_versions(soak)

    crashes = re.findall(
        r"terminated by signal (\d+)", Path(os.environ["PGHOST"], "log").read_text()
    )
    if crashes != ["9"]:
        soak.faults.append(f"backends ended by the signals {crashes}")
    early, late = floors
    growth = {}
    for client, allowed in ALLOWED_GROWTH_KB.items():
        growth[client] = max(late[key] - early[key] for key in early if key[0] == client)
        if growth[client] > allowed:
            soak.faults.append(f"a backend of {client} grew by {growth[client]} kB")
    conclude(
        soak.faults,
        f"{soak.answers} answers checked, {soak.answers / soak.predicting_seconds:.0f} a second by "
        f"{CLIENTS} clients\n{len(soak.acknowledged)} versions, {soak.events['cancels']} cancels, "
        f"{soak.events['deployments']} deployments, 1 kill\n"
        f"in the second half, a predicting backend grew by at most {growth['pgbench']} kB and "
        f"another by {growth['psql']} kB; the largest held {max(late.values())} kB",
    )


if __name__ == "__main__":
    main()
