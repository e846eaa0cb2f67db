#!/usr/bin/env bash
# Dumps this server into a newer one, that of NEW_PG_CONFIG, which must give the same answers to
# the last bit. The script calls itself on the new server, with the old one's socket.
set -euo pipefail
# shellcheck source=/dev/null
. ./support.sh

declare -A checks=(
	[series]='SELECT id, series, mts_send(series), events FROM stored ORDER BY series, id'
	[odd series]='SELECT series, mts_send(series) FROM odd ORDER BY 1'
	[hash partitions]='SELECT tableoid::regclass::text, series FROM hashed ORDER BY 2, 1'
	[versions]='SELECT name, version, live, sha256, seen, metrics FROM mts_models ORDER BY 1, 2'
	[predictions]='
		SELECT method, id, mts_predict(classifier, series), mts_predict_proba(classifier, series),
		       md5(mts_transform(classifier, series)::text), mts_predict_value(regressor, series),
		       mts_predict_proba(method, series)
		FROM models, stored ORDER BY 1, 2'
	[indexes]="SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = 'stored'::regclass ORDER BY 1"
	[lookups]='
		SET enable_seqscan = off;
		SELECT id, (SELECT count(*) FROM stored b WHERE b.series = a.series),
		       (SELECT count(*) FROM stored b WHERE b.series < a.series),
		       (SELECT count(*) FROM stored b WHERE b.events = a.events)
		FROM stored a ORDER BY 1'
)

if [ $# = 0 ]; then
	sql -o /dev/null -c 'CREATE EXTENSION mtsmine' -f pumps.sql -f upgrade.sql
	# The old server's pg_dump: that of 18.6 copies an internal column option of 15.20, pg_attver,
	# which 18.6 then refuses.
	pg_dump -Fc -f "$PGHOST/dump"
	PG_CONFIG=$NEW_PG_CONFIG exec ../server.sh "$0" "$PGHOST"
fi

old=(-h "$1")
pg_restore --exit-on-error -d postgres "$1/dump"

for what in "${!checks[@]}"; do
	before=$(sql "${old[@]}" -c "${checks[$what]}")
	expect "$what" "${before:?}" "$(sql -c "${checks[$what]}")"
done
sql -o /dev/null -c 'CREATE EXTENSION amcheck' -c "
	SELECT bt_index_check(name, heapallindexed => true)
	FROM unnest('{by_order,by_events,by_prediction}'::regclass[]) name"
echo "restored $(sql "${old[@]}" -c 'SHOW server_version') into $(sql -c 'SHOW server_version')"
