#!/usr/bin/env bash
# Predicts by name on a hot standby, and crashes a job on the primary.
set -euo pipefail
# shellcheck source=/dev/null
. ./support.sh

sql -o /dev/null -c 'CREATE EXTENSION mtsmine' -f pumps.sql \
	-c "SELECT mts_save('pump', mts_fit('stem', series, label)) FROM examples"

start_copy standby --write-recovery-conf
on_standby=(-h "$PGHOST/standby")

expect 'predictions on the standby' 't|t' "$(sql "${on_standby[@]}" -c "
	SELECT pg_is_in_recovery(), bool_and(mts_predict('pump', series) = label) FROM examples")"

# One statement that is already running must come to see a version that is replayed.
sql "${on_standby[@]}" -c "SET statement_timeout = '60 s'" -c "DO \$\$ BEGIN
	WHILE mts_version('pump') = 1 LOOP PERFORM pg_sleep(0.01); END LOOP; END \$\$" &
waiter=$!
await "SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'" "${on_standby[@]}"
sql -o /dev/null -c "SELECT mts_save('pump', mts_fit('stem', series, upper(label))) FROM examples"
wait "$waiter"
expect 'the new version on the standby' t "$(sql "${on_standby[@]}" -c "
	SELECT bool_and(mts_predict('pump', series) = upper(label)) FROM examples")"

sql -c "SELECT mts_train('pump', 'examples', 'stem', deploy => 'always'); SELECT pg_sleep(60)" &>/dev/null &
await "SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
sql -c CHECKPOINT
as_server pg_ctl restart -s -w -D "$PGHOST/data" -l "$PGHOST/log" -m immediate
expect 'versions after a crash' '2|2' "$(sql -c "SELECT count(*), mts_version('pump') FROM mts_models")"
