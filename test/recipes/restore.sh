#!/usr/bin/env bash
# A database's owner, who is no superuser, creates the extension, trains, dumps and restores. Then a
# superuser dumps and restores.
set -euo pipefail
# shellcheck source=/dev/null
. ./support.sh

contents() {
	sql -d "$1" -c 'SELECT md5(m::text), version, live FROM mts_models m ORDER BY name, version' \
		-c "SELECT md5(string_agg(mts_predict_proba('pump', series)::text, '' ORDER BY series)) FROM examples" \
		-c 'SELECT * FROM predicted ORDER BY 1, 2'
}

sql -c 'CREATE ROLE keeper LOGIN' -c 'CREATE ROLE reader' -c 'CREATE DATABASE original OWNER keeper'
export PGUSER=keeper
sql -o /dev/null -d original -c 'CREATE EXTENSION mtsmine' -f pumps.sql -f - <<'SQL'
SELECT mts_train('pump', 'examples', 'stem', group_by => 'device', options => '{"refit": true}');
SELECT mts_save('pump', mts_fit('rocket', series, label)) FROM examples;
SELECT mts_rollback('pump');
CREATE MATERIALIZED VIEW predicted AS SELECT device, end_time, mts_predict('pump', series) FROM examples;
SQL
before=$(contents original)

# restore COPY [PG_RESTORE ARGUMENT...]
restore() {
	sql -U postgres -c "CREATE DATABASE $1 OWNER keeper"
	pg_dump -Fc original | pg_restore --exit-on-error -d "$@"

	expect "$1" "$before" "$(contents "$1")"
	expect "a third version in $1, judged by the record of the first" '3|t' "$(sql -U keeper -d "$1" -c "
		SELECT version, reason LIKE '%version 1 was trained on all held-out rows%'
		FROM mts_train('pump', 'examples', 'stem', group_by => 'device')")"
}

restore by_owner

# Grants on mts_models are made as pg_database_owner, and only a superuser can replay them.
sql -d original -c 'GRANT SELECT ON mts_models TO reader'
restore by_owner_without_grants --no-acl
PGUSER=postgres restore by_superuser
expect 'the grant' t "$(sql -d by_superuser -c "SELECT has_table_privilege('reader', 'mts_models', 'SELECT')")"

# A CHECK that names a model runs before mts_models is filled, unless it is NOT VALID.
check="ALTER TABLE bursts ADD CONSTRAINT scorable CHECK (mts_check('pump', series) IS NULL)"
sql -d original -c 'REVOKE SELECT ON mts_models FROM reader' -c 'CREATE SCHEMA app' \
	-c 'CREATE TABLE app.bursts AS SELECT series FROM examples' -c 'SET search_path = app, public' -c "$check"
pg_dump -Fc -f "$PGHOST/dump" original
sql -U postgres -c 'CREATE DATABASE by_sections OWNER keeper'
pg_restore --exit-on-error -d by_sections --section=pre-data "$PGHOST/dump"
sql -d by_sections -c 'ALTER TABLE app.bursts DROP CONSTRAINT scorable'
pg_restore --exit-on-error -d by_sections --section=data --section=post-data "$PGHOST/dump"
sql -d by_sections -c 'SET search_path = app, public' -c "$check NOT VALID"

sql -U postgres -c 'CREATE DATABASE not_valid OWNER keeper'
pg_dump -Fc by_sections | pg_restore --exit-on-error -d not_valid
expect 'the rows under a CHECK' 300 "$(sql -d not_valid -c 'SELECT count(*) FROM app.bursts')"
