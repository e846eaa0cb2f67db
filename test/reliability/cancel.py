"""Measures how long a cancel can wait in each call of calls.py, and what it leaves behind.

Each call runs once to its end, on one thread, under probe.c, which finds its longest stretch
without a check for interrupts. Then it is really cancelled at a few moments, with threads on.
"""

import argparse
import os
import re
import subprocess
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from calls import SUBJECTS
from session import CANCELED, PAST_LIMIT, Session, conclude, install

ALLOWED_MS = 200
SHOWN_FRAMES = 5

# The server's own caches take in a little on paths that only an error reaches.
ALLOWED_GROWTH_BYTES = 64 * 1024

HELD = """
    SELECT sum(used_bytes) FILTER (WHERE name <> 'CacheMemoryContext'),
        count(*) FILTER (WHERE name IN ('mtsmine fit', 'mtsmine scope') OR name = 'SPI Proc'),
        count(*) FILTER (WHERE name = 'CachedPlanSource'),
        (SELECT count(*) FROM pg_ls_tmpdir())
    FROM pg_backend_memory_contexts"""


@dataclass
class Findings:
    calls: int = 0
    cancels: int = 0
    cut_short: int = 0
    stretch_ms: float = 0
    wait_ms: float = 0
    faults: list[str] = field(default_factory=list)


def describe_stack(line: str) -> str:
    """The innermost frames: ours by function and line, and the others by their symbols."""
    names = []
    for frame in line.strip().split("\t"):
        file, offset, symbol = frame.split("|")
        if "mtsmine.so" in file:
            found = subprocess.check_output(["addr2line", "-fsipe", file, offset], text=True)
            names += [f"{name} {at}" for name, at in re.findall(r"(\S+) at (\S+)", found)]
        elif symbol or not names:
            names.append(symbol or Path(file).name.partition(":")[0])
    return " < ".join(names[:SHOWN_FRAMES])


def run_whole(session: Session, call: str, seconds: float) -> tuple[float, list[str], str]:
    """The longest stretch, stacks from within it, and the SQLSTATE and message of any error."""
    session.sql("SET mtsmine.threads = 1")
    session.sql("SELECT probe_start()")

    # A timeout in the call's last moment strikes the statement after it, so one follows.
    error = session.error_of(f"SET LOCAL statement_timeout = '{seconds} s' \\; {call} \\; SELECT")
    stretch, *stacks = session.sql("SELECT probe_stop()").splitlines()
    return float(stretch), stacks, str(error or "")


def cancel_after(session: Session, call: str, ms: int) -> float:
    """The milliseconds by which the call outlasts the cancel. It repeats, so it cannot miss it."""
    start = time.perf_counter()
    endless = f"DO $$ BEGIN LOOP EXECUTE $q${call}$q$; END LOOP; END $$"
    error = session.error_of(f"SET LOCAL statement_timeout = {ms} \\; {endless}")
    if error.state not in (CANCELED, PAST_LIMIT):
        raise error
    return (time.perf_counter() - start) * 1e3 - ms


def held(session: Session) -> list[int]:
    return [int(number) for number in session.sql(HELD).split("|")]


def left_behind(session: Session, before: list[int]) -> list[str]:
    used, contexts, plans, files = held(session)
    amounts = {
        "threads": len(os.listdir(f"/proc/{session.pid}/task")) - 1,
        "memory contexts": contexts,
        "plans": plans - before[2],
        "temporary files": files,
        "bytes over the allowance": used - before[0] - ALLOWED_GROWTH_BYTES,
    }
    return [f"{amount} {what} left behind" for what, amount in amounts.items() if amount > 0]


def try_call(session: Session, call: str, args: argparse.Namespace, found: Findings) -> None:
    start = time.perf_counter()
    stretch, stacks, error = run_whole(session, call, args.seconds)
    seconds = time.perf_counter() - start
    waits, faults = [], []
    if not error or error.startswith(CANCELED):
        session.sql("SET mtsmine.threads = 2")
        for moment in range(args.cancels):
            # A version that an earlier call deployed would otherwise enter the cache in this one.
            session.sql("SELECT count(mts_describe(model)) FROM mts_models WHERE live")
            before = held(session)
            ms = 1 + int(1e3 * seconds * (moment + 0.5) / args.cancels)
            waits.append(cancel_after(session, call, ms))
            faults += left_behind(session, before)
    elif not error.startswith(PAST_LIMIT):
        faults.append(error)

    wait = max(waits, default=0)
    if not args.untimed:
        line = " ".join(call.split())
        print(f"{stretch:7.0f} {wait:7.0f} {seconds:7.2f}  {line} {error[:100]}", flush=True)
        if stretch > args.stacks_from:
            for stack, count in Counter(map(describe_stack, stacks)).most_common(3):
                print(f"{'':25}{count} of {len(stacks)}: {stack}")
        if max(stretch, wait) > ALLOWED_MS:
            faults.append(f"a cancel can wait {max(stretch, wait):.0f} ms")
    found.calls += 1
    found.cancels += len(waits)
    found.cut_short += bool(error)
    found.stretch_ms = max(found.stretch_ms, stretch)
    found.wait_ms = max(found.wait_ms, wait)
    found.faults += [f"{fault}: {call}" for fault in faults]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subjects", nargs="*", default=SUBJECTS, help=", ".join(SUBJECTS))
    parser.add_argument("--scale", type=float, default=1, help="multiplies the long axis")
    parser.add_argument("--seconds", type=float, default=60, help="the most for one call")
    parser.add_argument("--cancels", type=int, default=2, help="real cancels of each call")
    parser.add_argument("--matching", default="", metavar="REGEX", help="only such calls")
    parser.add_argument("--stacks-from", type=float, default=100, metavar="MS")
    parser.add_argument("--untimed", action="store_true", help="judge only what is left behind")
    args = parser.parse_args()

    install()
    found = Findings()
    for name in args.subjects:
        if not args.untimed:
            print(f"-- {name}: longest stretch (ms), longest wait (ms), whole call (s)", flush=True)
        with Session() as session:
            session.sql("SET max_parallel_workers_per_gather = 0")
            for call in SUBJECTS[name](session, args.scale):
                if re.search(args.matching, call):
                    try_call(session, call, args, found)

    summary = (
        f"{found.calls} calls ({found.cut_short} refused or cut short), {found.cancels} cancels"
    )
    if not args.untimed:
        summary += f"\nlongest stretch without a check: {found.stretch_ms:.0f} ms of CPU time"
        summary += f"\nlongest wait for a real cancel: {found.wait_ms:.0f} ms"
    conclude(found.faults, summary)


if __name__ == "__main__":
    main()
