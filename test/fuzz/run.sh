#!/usr/bin/env bash
# Runs one of the SQL targets on the current server: run.sh TARGET SEED SECONDS
set -euo pipefail
cd "$(dirname "$0")"

psql -Xq -v ON_ERROR_STOP=1 -c 'CREATE EXTENSION mtsmine' -f ../tap/support/waves.sql -f engine.sql
if ! psql -XAt -v ON_ERROR_STOP=1 -v target="$1" -v seed="$2" -v seconds="$3" <<-'SQL'; then
	SELECT format('%s: %s inputs tried, %s accepted (seed %s)', :'target', tried, accepted, :seed)
	FROM fuzz(:'target', :seed, 1e18::bigint, :seconds);
SQL
	# The postmaster names the input of a backend that died, once it has noticed.
	sleep 1
	tail -n 30 "$PGHOST/log" >&2
	exit 1
fi
