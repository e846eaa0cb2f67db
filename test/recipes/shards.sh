#!/usr/bin/env bash
# Fits and predicts on two shards behind postgres_fdw, and compares with one server.
set -euo pipefail
# shellcheck source=/dev/null
. ./support.sh

# expect_remote QUERY STATEMENT checks that the plan sends that statement to both shards.
expect_remote() {
	expect "the remote SQL of $1" "$2"$'\n'"$2" \
		"$(sql -c "EXPLAIN (VERBOSE) $1" | sed -n 's/^ *Remote SQL: //p')"
}

# expect_same SHARDED LOCAL
expect_same() {
	expect "$1" "$(sql -c "$2")" "$(sql -c "$1")"
}

for shard in shard1 shard2; do
	start_copy "$shard"
	sql -h "$PGHOST/$shard" -f shard.sql
done
sql -o /dev/null -v "host1=$PGHOST/shard1" -v "host2=$PGHOST/shard2" \
	-c 'CREATE EXTENSION mtsmine' -f pumps.sql -f coordinator.sql
PGOPTIONS+=' -c enable_partitionwise_aggregate=on'

for shard in shard1 shard2; do
	expect "the windows and answers on $shard" '150|150' \
		"$(sql -h "$PGHOST/$shard" -c 'SELECT (SELECT count(*) FROM windows), count(state) FROM predicted')"
done

expect_remote 'SELECT * FROM fits' \
	"SELECT device, public.mts_fit('auto'::text, series, label) FROM public.windows GROUP BY 1"
for method in auto stem sjs stlfda grucm rocket; do
	fit="SELECT device, mts_fit('$method', series, label)"
	expect_remote "$fit FROM windows GROUP BY device" \
		"SELECT device, public.mts_fit('$method'::text, series, label) FROM public.windows GROUP BY 1"
	expect_same "$fit FROM windows GROUP BY device ORDER BY 1" "$fit FROM examples GROUP BY device ORDER BY 1"
done

expect_remote "SELECT device, end_time FROM predicted WHERE state = 'rattling'" \
	"SELECT device, end_time FROM public.predicted WHERE ((state = 'rattling'))"
expect_same 'SELECT * FROM predicted ORDER BY 1, 2' \
	"SELECT device, end_time, mts_predict('pump', series) FROM examples ORDER BY 1, 2"

# One update takes a new version to every shard.
sql -o /dev/null -c "SELECT mts_save('pump', mts_fit('stem', series, upper(label))) FROM examples" \
	-c "UPDATE live_models SET model = mts_load('pump')"
expect_same 'SELECT * FROM predicted ORDER BY 1, 2' \
	"SELECT device, end_time, mts_predict('pump', series) FROM examples ORDER BY 1, 2"

# What the manual says stays on the coordinator.
expect_remote "SELECT mts_predict('pump', series) FROM windows" 'SELECT series FROM public.windows'
expect_remote "SELECT mts_fit('auto', series, label) FROM windows" 'SELECT series, label FROM public.windows'

# A regressor has no text label, so it ships only with its method in a column.
for host in "$PGHOST"{/shard1,/shard2,}; do
	sql -h "$host" -c 'ALTER TABLE windows ADD method text, ADD target float8'
done
sql -c "UPDATE windows SET method = 'stem', target = length(label)"
expect_remote 'SELECT device, mts_fit_regressor(method, series, target) FROM windows GROUP BY device' \
	'SELECT device, public.mts_fit_regressor(method, series, target) FROM public.windows GROUP BY 1'
expect_same 'SELECT device, mts_fit_regressor(method, series, target) FROM windows GROUP BY device ORDER BY 1' \
	"SELECT device, mts_fit_regressor('stem', series, length(label)) FROM examples GROUP BY device ORDER BY 1"
expect 'regressors that ship with a constant method' 0 "$(sql -c "
	EXPLAIN (VERBOSE) SELECT mts_fit_regressor('stem', series, target) FROM windows GROUP BY device" |
	grep -c 'Remote SQL.*mts_fit')"
