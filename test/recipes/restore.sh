#!/usr/bin/env bash
# Dumps named models and restores them, as a superuser and as the database's owner.
set -euo pipefail
# shellcheck source=/dev/null
. ./support.sh

contents() {
	sql -d "$1" -c 'SELECT md5(m::text), version, live FROM mts_models m ORDER BY name, version' \
		-c "SELECT md5(string_agg(mts_predict_proba('pump', series)::text, '' ORDER BY series)) FROM examples" \
		-c 'SELECT * FROM predicted ORDER BY 1, 2'
}

create_database() {
	sql -U postgres -c "CREATE DATABASE $1 OWNER keeper" -c "\\connect $1" -c 'CREATE EXTENSION mtsmine'
}

sql -c 'CREATE ROLE keeper LOGIN'
create_database original
export PGUSER=keeper
sql -o /dev/null -d original -f pumps.sql -f - <<'SQL'
SELECT mts_train('pump', 'examples', 'stem', group_by => 'device', options => '{"refit": true}');
SELECT mts_save('pump', mts_fit('rocket', series, label)) FROM examples;
SELECT mts_rollback('pump');
CREATE MATERIALIZED VIEW predicted AS SELECT device, end_time, mts_predict('pump', series) FROM examples;
SQL
before=$(contents original)

for PGUSER in postgres keeper; do
	copy=copy_by_$PGUSER
	flags=()
	[ "$PGUSER" = postgres ] || flags=(--no-acl --no-comments)
	create_database "$copy"
	pg_dump -Fc original | pg_restore --exit-on-error "${flags[@]}" -d "$copy"

	expect "$copy" "$before" "$(contents "$copy")"
	expect "a third version in $copy, judged by the record of the first" '3|t' "$(sql -U keeper -d "$copy" -c "
		SELECT version, reason LIKE '%version 1 was trained on all held-out rows%'
		FROM mts_train('pump', 'examples', 'stem', group_by => 'device')")"
done
