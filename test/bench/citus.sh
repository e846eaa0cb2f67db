#!/usr/bin/env bash
# Prints the bytes that reach a Citus coordinator and the time of each call, with and without pushdown.
#
#   test/server.sh test/bench/citus.sh WORKERS [ROWS_PER_DEVICE]
#
# Each worker gets one connection, and so one core. The bytes are counted by ss, from iproute2.
set -euo pipefail
cd "$(dirname "$0")/../recipes"
# shellcheck source=/dev/null
. ./support.sh
# shellcheck source=/dev/null
. ./citus_cluster.sh

start_cluster "$1"
sql -o /dev/null -v "rows=${2:-20000}" <<'SQL'
CREATE EXTENSION mtsmine;
CREATE TABLE readings (device integer, ts timestamptz, x float8, y float8, z float8, state text);
SELECT create_distributed_table('readings', 'device'), create_reference_table('mts_models');
INSERT INTO readings
SELECT device, timestamptz '2027-01-01Z' + i * interval '1 s', sin(i * pace), cos(i * pace + device),
       sin(i::float8 * i), CASE WHEN pace > 1 THEN 'rattling' ELSE 'smooth' END
FROM generate_series(1, 64) device, generate_series(0, :rows - 1) i,
     LATERAL (SELECT 0.3 + (i / 2000 + device) % 2) p (pace);
VACUUM ANALYZE readings;
CREATE VIEW windows AS
SELECT device, (mts_windows(series, '100 s')).*
FROM (SELECT device, mts_agg(ts, 'x', x, 'y', y, 'z', z) AS series FROM readings GROUP BY device) d;
SQL

# measure WHAT PUSHDOWN QUERY
measure() {
	printf '%-28s pushdown %-5s' "$1" "$2"
	sql <<-SQL | paste -s
		SET mtsmine.pushdown = $2;
		SET mtsmine.threads = 1;
		SET mtsmine.fit_memory = '${FIT_MEMORY:-1GB}';
		SET citus.max_adaptive_executor_pool_size = 1;
		SELECT pg_backend_pid() AS pid \\gset
		\\setenv BACKEND :pid
		\\o /dev/null
		\\timing on
		$3;
		\\timing off
		\\! ss -HOtinp | grep "pid=\$BACKEND," | grep -o 'bytes_received:[0-9]*' | awk -F: '{n += \$2} END {printf "%.2f MB\\n", n / 1e6}'
	SQL
}

train="SELECT mts_train('pump', 'readings', 'stlfda', order_by => 'ts', group_by => 'device', label => 'state',
	length => '100 s', deploy => 'always')"
for pushdown in off auto; do
	measure 'mts_train' $pushdown "$train"
	FIT_MEMORY=16MB measure 'mts_train, in 16 MB' $pushdown "$train"
	measure 'mts_apply' $pushdown "SELECT * FROM mts_apply('pump', 'readings')"
	measure 'mts_episodes' $pushdown "SELECT * FROM mts_episodes('pump', 'readings')"
done
measure 'mts_predict by name' auto "SELECT device, end_time, mts_predict('pump', series) FROM windows"
measure 'mts_fit for each key' auto "SELECT w.device, mts_fit('stlfda', series, state)
	FROM windows w JOIN readings r ON r.device = w.device AND r.ts = w.end_time GROUP BY 1"
