#!/usr/bin/env bash
# Runs the named tests of this folder, or all that need only one version of PostgreSQL. They restart,
# dump or copy their server, so each gets its own.
set -euo pipefail
cd "$(dirname "$0")"

extensions=$("${PG_CONFIG:-pg_config}" --sharedir)/extension
declare -A needs=([cron]=pg_cron [cube]=cube [embed]=vector [vector]=vector [citus]=citus [timescale]=timescaledb)
declare -A options=([cron]='-c shared_preload_libraries=pg_cron')

[ $# -gt 0 ] || set -- blas citus cron cube drivers embed restore shards standby timescale trusted update vector
for name; do
	if [ -n "${needs[$name]:-}" ] && [ ! -f "$extensions/${needs[$name]}.control" ]; then
		echo "recipe $name ... SKIPPED: the extension \"${needs[$name]}\" is not in $extensions"
		continue
	fi
	SERVER_OPTIONS=${options[$name]:-} ../server.sh "./$name.sh"
	echo "recipe $name ... ok"
done
