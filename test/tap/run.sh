#!/usr/bin/env bash
# Runs the named pgTAP files on the current server. Each gets its own database, which has pgTAP,
# mtsmine and the functions of support/*.sql, so a test may commit and need not clean up.
set -euo pipefail
cd "$(dirname "$0")"

createdb tap_template
{
	echo 'CREATE EXTENSION pgtap; CREATE EXTENSION mtsmine;'
	cat support/*.sql
} | psql -Xq -v ON_ERROR_STOP=1 -d tap_template

status=0
for name; do
	createdb -T tap_template "$name"
	pg_prove -d "$name" "$name.sql" || status=1
done
exit $status
