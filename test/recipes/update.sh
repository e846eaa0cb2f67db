#!/usr/bin/env bash
# Takes a database from 0.1.0 to this version, as its owner, who is no superuser.
set -euo pipefail
# shellcheck source=/dev/null
. ./support.sh

sql -c 'CREATE ROLE keeper LOGIN' -c 'CREATE ROLE reader'
for database in updated fresh restored among_decoys; do
	sql -c "CREATE DATABASE $database OWNER keeper"
done
export PGUSER=keeper PGDATABASE=updated
released="CREATE EXTENSION mtsmine VERSION '0.1.0'"

sql -c "$released"
sql -U postgres -o /dev/null -f update_before.sql

# The new library on the old catalog
expect 'functions that no stored call reaches' '' "$(sql -c 'TABLE uncalled')"
expect 'calls that neither work nor ask for the update' '' "$(sql -c "
	SELECT * FROM outcomes WHERE outcome <> 'ok' AND outcome NOT LIKE '%ALTER EXTENSION mtsmine UPDATE%'")"
expect 'stored series before the update' '' "$(sql -c 'TABLE changed_series')"
pg_dump -f /dev/null

sql -c 'ALTER EXTENSION mtsmine UPDATE'

expect 'calls that fail after the update' '' "$(sql -c "SELECT * FROM outcomes WHERE outcome <> 'ok'")"
expect 'stored series' '' "$(sql -c 'TABLE changed_series')"
expect 'answers of stored models and versions' '' "$(sql -c 'TABLE changed_answers')"
expect 'functions that lost their grant' '' "$(sql -c "
	SELECT oid::regprocedure FROM released
	WHERE NOT internal AND has_function_privilege('reader', oid, 'EXECUTE WITH GRANT OPTION') IS NOT TRUE")"
use_dependents=(-c "INSERT INTO bursts VALUES (fixture_row('named', 1))" -c 'REFRESH MATERIALIZED VIEW evidence'
	-c 'SET enable_seqscan = off' -c "
	SELECT count(*), bool_and(coarse = coarsen(series)), (SELECT count(*) > 0 FROM evidence)
	FROM bursts WHERE mts_length(mts_resample(series, '2 s')) = 16")
expect 'dependent objects' '1|t|t' "$(sql "${use_dependents[@]}")"
pg_dump | sql -U postgres -o /dev/null -d restored
expect 'dependent objects after a restore' '2|t|t' "$(sql -d restored "${use_dependents[@]}")"

# The script runs as a superuser, so it must use nothing that others have put in its schema.
export PGDATABASE=among_decoys
sql -f decoys.sql -c "$released SCHEMA \"Odd schema\""
expect 'an update after which the extension would call a decoy' 'ERROR:  42723' "$(
	sql -U postgres -v VERBOSITY=sqlstate 2>&1 <<-'SQL'
		BEGIN;
		CREATE FUNCTION misled() RETURNS boolean RETURN "Odd schema".compare(1, 2);
		ALTER EXTENSION mtsmine ADD FUNCTION misled();
		ALTER EXTENSION mtsmine UPDATE;
	SQL
)"
sql -c 'ALTER EXTENSION mtsmine UPDATE'
sql -d fresh -f decoys.sql -c 'CREATE EXTENSION mtsmine SCHEMA "Odd schema"'
sql -d fresh -f catalog.sql >"$PGHOST/fresh"
sql -f catalog.sql | diff "$PGHOST/fresh" -
expect 'objects of the extension that depend on a decoy' '' "$(sql -f used_decoys.sql)"
