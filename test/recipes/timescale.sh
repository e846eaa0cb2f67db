#!/usr/bin/env bash
# Runs timescale.sql, and compares a hypertable, compressed or not, with a plain table.
set -euo pipefail
# shellcheck source=/dev/null
. ./support.sh

# chunks_read CALL counts the chunks in the plans within a call.
chunks_read() {
	plans_within "SELECT * FROM $1" |
		grep -o '\._hyper_1_[0-9]*_chunk' | sort -u | wc -l
}

expect_rollups() {
	expect 'minutes' "$(sql -c "SELECT device, mts_agg(ts, 'vibration', vibration) FROM plain
		GROUP BY 1, date_trunc('minute', ts) ORDER BY 1, min(ts)")" \
		"$(sql -c 'SELECT device, series FROM minutes ORDER BY 1, minute')"
	expect 'hours' "$(sql -c "SELECT device, mts_agg(ts, 'vibration', vibration) FROM plain GROUP BY 1 ORDER BY 1")" \
		"$(sql -c 'SELECT device, series FROM hours ORDER BY 1')"
}

preload timescaledb 'timescaledb.telemetry_level = off'
sql -o /dev/null -c 'CREATE EXTENSION timescaledb' -c 'CREATE EXTENSION mtsmine' -f pumps.sql \
	-c 'CREATE TABLE plain AS TABLE readings' -f timescale.sql
await "SELECT EXISTS (SELECT FROM mts_models WHERE name = 'pump' AND live)"

for storage in rows compressed; do
	if [ $storage = compressed ]; then
		sql -o /dev/null -c "ALTER TABLE readings SET (timescaledb.compress, timescaledb.compress_segmentby = 'device')" \
			-c "SELECT compress_chunk(chunk) FROM show_chunks('readings') chunk"
	fi
	expect_as_plain "SELECT mts_train('m_readings', 'readings', 'stem', order_by => 'ts', group_by => 'device',
		label => 'state', length => '20 s', stride => '20 s', deploy => 'always') IS NULL;
		SELECT md5(mts_load('m_readings'))"
	for call in "mts_apply('pump', 'readings')" "mts_episodes('pump', 'readings')" \
		"mts_apply('pump', 'readings', since => '2027-01-01 00:08:50Z')"; do
		expect_as_plain "SELECT * FROM $call ORDER BY key, end_time"
	done
	expect "all chunks of $storage" 10 "$(chunks_read "mts_apply('pump', 'readings')")"
	expect "the last chunks of $storage" 2 \
		"$(chunks_read "mts_apply('pump', 'readings', since => '2027-01-01 00:08:50Z')")"
done

expect_rollups

# A late reading reaches both aggregates.
for table in readings plain; do
	sql -c "INSERT INTO $table VALUES (3, '2027-01-01 00:04:00.5Z', 9, 'smooth')"
done
sql -c "CALL refresh_continuous_aggregate('minutes', NULL, NULL)" \
	-c "CALL refresh_continuous_aggregate('hours', NULL, NULL)"
expect_rollups
