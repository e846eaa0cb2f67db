#!/usr/bin/env bash
# Runs the named tests of this folder, or all. They restart, dump or copy their server, so each gets
# its own.
set -euo pipefail
cd "$(dirname "$0")"

[ $# -gt 0 ] || set -- cron restore standby
for name; do
	options=
	if [ "$name" = cron ]; then
		options='-c shared_preload_libraries=pg_cron -c cron.use_background_workers=on'
	fi
	SERVER_OPTIONS=$options ../server.sh "./$name.sh"
	echo "recipe $name ... ok"
done
