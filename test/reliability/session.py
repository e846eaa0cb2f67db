"""A connection to the current server. It goes through psql, so that the tests need no driver."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

METHODS = ["auto", "rocket", "sjs", "stem", "stlfda", "grucm"]

CANCELED = "57014"
OUT_OF_MEMORY = "53200"
PAST_LIMIT = "54000"
END_MARK = "end of answer "


class SqlError(Exception):
    def __init__(self, state: str, message: str) -> None:
        super().__init__(f"{state} {message}")
        self.state = state
        self.message = message


class ConnectionLost(Exception):
    pass


class Session:
    def __init__(self) -> None:
        self.psql = subprocess.Popen(
            ["psql", "-XAtq", "-v", "SHOW_CONTEXT=never"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=os.environ | {"PGOPTIONS": "-c client_min_messages=error -c jit=off"},
        )
        try:
            self.pid = int(self.sql("SELECT pg_backend_pid()"))
        except ConnectionLost:
            self.psql.communicate()
            raise

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *error: object) -> None:
        self.psql.communicate()

    def sql(self, statement: str) -> str:
        """Runs one statement, and gives what psql prints for it."""
        lines = []
        try:
            os.write(
                self.psql.stdin.fileno(), f"{statement};\n\\echo {END_MARK}:SQLSTATE\n".encode()
            )
        except BrokenPipeError as error:
            raise ConnectionLost(statement) from error
        for line in self.psql.stdout:
            if line.startswith(END_MARK):
                state, text = line.removeprefix(END_MARK).strip(), "".join(lines).strip()
                if state != "00000":
                    raise SqlError(state, " ".join(text.partition("ERROR:")[2].split()))
                return text
            lines.append(line)
        raise ConnectionLost(f"{statement}\n{''.join(lines)}")

    def error_of(self, statement: str) -> SqlError | None:
        try:
            self.sql(statement)
        except SqlError as error:
            return error
        return None

    @contextmanager
    def capped(self, more_kb: int, cpu_seconds: int) -> Iterator[None]:
        """Lets the backend's address space grow by only so much, and kills it if it runs longer."""
        used_ns = int(Path(f"/proc/{self.pid}/schedstat").read_text().split()[0])
        space = (process_status(self.pid, "VmSize") + more_kb) * 1024
        self.set_soft_limits(f"--as={space}:", f"--cpu={used_ns // 10**9 + 1 + cpu_seconds}:")
        yield
        self.set_soft_limits("--as=unlimited:", "--cpu=unlimited:")

    def set_soft_limits(self, *limits: str) -> None:
        owner = Path(os.environ["PGHOST"]).stat()
        command = ["prlimit", f"--pid={self.pid}", *limits]
        subprocess.run(command, check=True, user=owner.st_uid, group=owner.st_gid)


def process_status(pid: int, field: str) -> int:
    """A number from the status in /proc. Sizes are in kB."""
    return int(Path(f"/proc/{pid}/status").read_text().split(f"\n{field}:")[1].split()[0])


def install() -> None:
    """Creates the extension and the functions of probe.c, from where the server can read it."""
    built = Path(__file__).parents[2] / "build/reliability/probe.so"
    probe = shutil.copy(built, os.environ["PGHOST"])
    with Session() as session:
        session.sql("CREATE EXTENSION IF NOT EXISTS mtsmine")
        for function in (
            "probe_start() RETURNS void",
            "probe_stop() RETURNS text",
            "noisy_wave(channels int, steps int, speed float8, seed int) RETURNS real[]",
        ):
            session.sql(f"CREATE OR REPLACE FUNCTION {function} LANGUAGE c STRICT AS '{probe}'")


def scaled(size: int, scale: float, least: int = 1) -> int:
    return max(round(size * scale), least)


def store(session: Session, table: str, query: str) -> None:
    session.sql(f"DROP TABLE IF EXISTS {table}")
    session.sql(f"CREATE UNLOGGED TABLE {table} AS {query}")


def jittered_series(channels: int, steps: int) -> str:
    return f"""(SELECT mts_agg(timestamptz '2027-01-01' + (i + random() / 2) * interval '1 s',
                               ARRAY(SELECT unnest(noisy_wave(1, {channels}, i, i))))
                FROM generate_series(1, {steps}) i)"""


def ragged_series(steps: int) -> str:
    """Two channels at jittered times, with a gap every 50 steps. One lacks most of its values."""
    return f"""(SELECT mts_agg(timestamptz '2027-01-01'
                                   + (i + i / 50 * 20 + random() / 2) * interval '1 s',
                               sin(i / 5.0::float8) + random(), CASE i % 3 WHEN 0 THEN random() END)
                FROM (SELECT generate_series(1, {steps}) AS i) steps)"""


def store_waves(session: Session, rows: int, channels: int, steps: int, labels: int) -> None:
    """Makes the table waves (id, label, series)."""
    store(
        session,
        "waves",
        f"""SELECT id, label,
                noisy_wave({channels}, {steps}, 0.2 + 2.0 * label / {labels}, id)::mts AS series
            FROM generate_series(1, {rows}) id, mod(id, {labels}) label""",
    )


def conclude(faults: list[str], summary: str) -> None:
    for fault in faults:
        print("FAULT", fault)
    print(summary)
    sys.exit(bool(faults))
