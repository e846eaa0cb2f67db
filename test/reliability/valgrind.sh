#!/usr/bin/env bash
# Restarts the current server under Valgrind, runs a command, and fails if Valgrind found an error.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
reports=$PGHOST/valgrind

as_owner() {
	(cd / && setpriv --reuid="$(stat -c %u "$PGHOST")" --regid="$(stat -c %g "$PGHOST")" \
		--keep-groups "$@")
}

as_owner mkdir "$reports"
cp "$here/valgrind.supp" "$here/../../build/reliability/probe.so" "$PGHOST"

# Valgrind runs one thread at a time, and without fair scheduling one that waits starves the rest.
cat >"$PGHOST/postgres" <<-SCRIPT
	#!/bin/sh
	exec valgrind --quiet --fair-sched=yes --leak-check=no --num-callers=24 \\
		--suppressions='$PGHOST/valgrind.supp' --log-file='$reports/%p' '$(command -v postgres)' "\$@"
SCRIPT
chmod +x "$PGHOST/postgres"
as_owner pg_ctl restart -s -w -t 300 -D "$PGHOST/data" -l "$PGHOST/log" -p "$PGHOST/postgres" \
	-o "-c shared_buffers=64MB -c autovacuum=off -c jit=off ${SERVER_OPTIONS:-}"

# An error made on purpose shows that one would be noticed.
culprit=$(psql -XAtq -c "CREATE FUNCTION pg_temp.read_past_block() RETURNS int LANGUAGE c
	AS '$PGHOST/probe.so'" -c 'SELECT pg_backend_pid() FROM pg_temp.read_past_block()')
if ! grep -q 'Invalid read' "$reports/$culprit"; then
	echo 'Valgrind missed a read past the end of a block.' >&2
	exit 1
fi
rm "$reports/$culprit"

status=0
"$@" || status=$?
as_owner pg_ctl stop -s -w -t 300 -D "$PGHOST/data" -m fast

processes=("$reports"/*)
if grep -h . "${processes[@]}"; then
	echo 'Valgrind found the errors above.' >&2
	exit 1
fi
echo "Valgrind found no error in ${#processes[@]} processes."
exit $status
