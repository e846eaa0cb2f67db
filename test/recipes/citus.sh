#!/usr/bin/env bash
# Trains and scores on a Citus coordinator with two workers, and compares with one server.
set -euo pipefail
# shellcheck source=/dev/null
. ./support.sh
# shellcheck source=/dev/null
. ./citus_cluster.sh

# expect_on_workers QUERY checks that the plan is one task for each shard, with nothing above.
expect_on_workers() {
	expect "the plan of $1" $'Custom Scan (Citus Adaptive)\n  Task Count: 8' \
		"$(sql -c "EXPLAIN (COSTS OFF) $1" | sed -n 1,2p)"
}

# expect_parts N QUERY checks that the plans within a call have mts_read_part on the shards N times.
expect_parts() {
	local plans
	plans=$(plans_within "$2")
	expect "the tasks of $2" "$1" "$(echo "$plans" |
		grep -c '^ *Query: SELECT public.mts_read_part(.* FROM public.readings_[0-9]* .*GROUP BY device')"
}

start_cluster 2
sql -o /dev/null -c 'CREATE EXTENSION mtsmine' -c 'SET client_min_messages = error' -f pumps.sql -c 'CREATE TABLE plain AS TABLE readings' \
	-f citus.sql

# Every worker has the version of the transaction that asks, and others see none of it until it ends.
# Only one of the transaction's connections to a worker sees the change, so it must use no other.
versions="SELECT string_agg(DISTINCT mts_version(CASE WHEN device > 0 THEN 'pump' END)::text, ',') FROM readings"
expect 'the versions through a transaction' $'2\n2\n1\n2\n2\n1\n1' "$(sql -c BEGIN \
	-c "SET LOCAL citus.multi_shard_modify_mode = sequential; SET LOCAL citus.executor_slow_start_interval = 0" \
	-c "SELECT mts_save('pump', mts_load('pump'))" -c "$versions" -c "\\! psql -XAt -c \"$versions\"" \
	-c COMMIT -c "$versions" -c "SELECT mts_deploy('pump', 2)" -c "SELECT mts_rollback('pump')" -c "$versions")"
expect 'the version after an abort' $'2\n1' \
	"$(sql -c BEGIN -c "SELECT mts_deploy('pump', 2)" -c ROLLBACK -c "$versions")"
expect 'copies of the registry, and different ones' '3|1' "$(sql -c "
	SELECT count(*), count(DISTINCT result) FROM run_command_on_placements('mts_models',
		'SELECT md5(string_agg(m::text, '','' ORDER BY version)) FROM %s m') WHERE success")"
expect 'versions pruned' 1 "$(sql -c "SELECT mts_prune('pump', 0)")"

expect_on_workers 'SELECT * FROM predicted'
predictions="SELECT device, end_time, mts_predict('pump', series) FROM (
	SELECT device, (mts_windows(series, '20 s')).*
	FROM (SELECT device, mts_agg(ts, 'vibration', vibration) AS series FROM readings GROUP BY device) d) w"
expect_as_plain "$predictions ORDER BY 1, 2"

# The workers' own parallel workers find the model too.
sql -c "CREATE TABLE stored AS SELECT * FROM windows" -o /dev/null \
	-c "SELECT create_distributed_table('stored', 'device')"
expect 'predictions in parallel' 300 "$(sql -c "SET citus.propagate_set_commands = local" -c BEGIN -c "
	SET LOCAL parallel_setup_cost = 0; SET LOCAL min_parallel_table_scan_size = 0;
	SET LOCAL parallel_leader_participation = off" -c "SELECT count(mts_predict('pump', series)) FROM stored")"

for call in "mts_apply('pump', 'readings')" "mts_episodes('pump', 'readings')" \
	"mts_apply('pump', 'readings', latest => true)" \
	"mts_apply('pump', 'readings', '2027-01-01 00:03Z', '2027-01-01 00:07Z', stride => '7 s')"; do
	expect_parts 1 "SELECT * FROM $call"
	expect_as_plain "SELECT * FROM $call ORDER BY key, end_time"
done
expect_as_plain "SELECT * FROM mts_apply('pump', 'SELECT * FROM readings WHERE device = 3') ORDER BY end_time"

# With this little memory, only a sample of the windows is fetched.
train="SELECT metrics #- '{readings,skipped_because}' FROM mts_train('m_readings', 'readings', 'stlfda', order_by => 'ts', label => 'state',
	length => '20 s', stride => 2, deploy => 'always'"
expect_parts 4 "$train, group_by => 'device')"
expect_as_plain "SET mtsmine.fit_memory = '3MB'; $train, group_by => 'device'); SELECT md5(mts_load('m_readings'))"

# The workers print keys and place zoneless times as the coordinator's session does.
zoneless="'SELECT device, date ''2027-01-01'' + device AS day, ts AT TIME ZONE ''UTC'' AS ts,
	vibration, state FROM readings'"
expect_as_plain "SET TimeZone = 'Asia/Tokyo'; SET DateStyle = German;
	SELECT deployed FROM mts_train('z_readings', $zoneless, 'stlfda', order_by => 'ts',
		group_by => 'device, day', label => 'state', length => '20 s', stride => '20 s');
	SELECT key, end_time, label, probability FROM mts_apply('z_readings', $zoneless) ORDER BY 1, 2"

# Keys that are spread over the shards are read on the coordinator.
spread="SELECT metrics #- '{readings,skipped_because}' FROM mts_train('s', 'SELECT device + 0 AS pump, ts, vibration, state FROM readings',
	'stem', order_by => 'ts', group_by => 'pump', label => 'state', length => '20 s', stride => '20 s')"
expect_parts 0 "$spread"
expect_as_plain "$spread"

expect_on_workers 'SELECT * FROM fits'
expect 'a model for each key' \
	"$(sql -c "CREATE TABLE pulled AS SELECT * FROM examples" \
		-c "SELECT device, md5(mts_fit('auto', series, label)) FROM pulled GROUP BY 1 ORDER BY 1")" \
	"$(sql -c 'SELECT device, md5(model) FROM fits ORDER BY 1')"

# A detector scores each step with its surroundings, also beyond since and until.
faulty="'SELECT device, ts, vibration + 9 * (device = 3 AND extract(minute FROM ts) = 4)::int AS vibration FROM readings'"
health="SELECT metrics, reason FROM mts_train('h_readings', 'readings', 'detector', order_by => 'ts',
	group_by => 'device', length => '20 s', deploy => 'always')"
expect_as_plain "$health; SELECT md5(mts_load('h_readings'))"
expect_parts 4 "$health"
for call in "mts_apply('h_plain', $faulty)" "mts_episodes('h_plain', $faulty)" \
	"mts_apply('h_plain', $faulty, '2027-01-01 00:05Z', '2027-01-01 00:07Z')"; do
	expect_parts 1 "SELECT * FROM $call"
	expect_as_plain "SELECT * FROM $call ORDER BY key, end_time"
done
expect 'the fault' 3 "$(sql -c "SELECT key FROM mts_episodes('h_plain', $faulty)
	WHERE label = 'anomaly' AND start_time <= '2027-01-01 00:04Z' AND end_time >= '2027-01-01 00:04:59Z'")"

# Clusters and detectors are fitted for each key on its shard, and for all keys on the coordinator.
for fit in 'mts_fit_clusters(series)' 'mts_fit_detector(series)'; do
	expect_on_workers "SELECT device, $fit FROM stored GROUP BY 1"
	for query in "SELECT device, md5($fit) FROM %s GROUP BY 1 ORDER BY 1" "SELECT md5($fit) FROM %s"; do
		expect "$query" "$(sql -c "${query/\%s/pulled}")" "$(sql -c "${query/\%s/stored}")"
	done
done
sql -o /dev/null -c "SELECT mts_deploy('modes', mts_save('modes', (SELECT mts_fit_clusters(series) FROM pulled)))"
expect_on_workers "SELECT mts_predict('modes', series) FROM stored"
expect_as_plain "SELECT device, e.* FROM (SELECT device, mts_agg(ts, 'vibration', vibration) AS series
	FROM readings GROUP BY device) d, mts_episodes('modes', series) e ORDER BY device, end_time"

# Privileges and row security hold on the workers.
sql -c 'CREATE ROLE analyst LOGIN' -c 'GRANT SELECT ON predicted, windows TO analyst'
refusal() {
	sql -U analyst -c "$1" 2>&1 | grep -o 'permission denied for table [a-z]*\(_models\)\?' || true
}
sql -c 'GRANT SELECT ON stored TO analyst'
expect 'a model without a grant' 'permission denied for table mts_models' \
	"$(refusal "SELECT mts_predict('pump', series) FROM stored")"
sql -c 'GRANT SELECT ON mts_models TO analyst'
expect 'predictions with one' 300 "$(sql -U analyst -c "SELECT count(mts_predict('pump', series)) FROM stored")"
expect 'readings without a grant' 'permission denied for table readings' \
	"$(refusal "SELECT mts_apply('pump', 'readings')")"
sql -c 'GRANT SELECT ON readings TO analyst' -c 'ALTER TABLE readings ENABLE ROW LEVEL SECURITY' \
	-c 'CREATE POLICY own ON readings USING (device = 4)' -o /dev/null
expect 'the keys under row security' 4 "$(sql -U analyst -c "SELECT DISTINCT key FROM mts_apply('pump', 'readings')")"
