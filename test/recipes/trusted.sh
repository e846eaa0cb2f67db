#!/usr/bin/env bash
# The install script runs as a superuser, so it must use nothing that was in its schema beforehand.
set -euo pipefail
# shellcheck source=/dev/null
. ./support.sh

sql -c 'CREATE ROLE keeper LOGIN' -c 'CREATE ROLE guest LOGIN' -c 'CREATE DATABASE kept OWNER keeper'
export PGUSER=keeper PGDATABASE=kept

# refusal STATEMENT... prints the SQLSTATE that ends a transaction of these statements.
refusal() {
	printf '%s;\n' BEGIN "$@" | sql -v VERBOSITY=sqlstate 2>&1 | sed 's/.*ERROR: *//' || true
}

create='CREATE EXTENSION mtsmine'
expect 'a role without CREATE on the database' 42501 "$(PGUSER=guest refusal "$create")"
expect 'a type of the same name' 42710 "$(refusal 'CREATE DOMAIN mts AS text' "$create")"
expect 'a table of the same name' 42P07 "$(refusal 'CREATE TABLE mts_models ()' "$create")"
expect 'a function of the same signature' 42723 \
	"$(refusal 'CREATE FUNCTION mts_load(name text) RETURNS bytea RETURN NULL::bytea' "$create")"
expect 'a schema whose name could end a string' 22P02 \
	"$(refusal "CREATE SCHEMA \"it's\"" "$create SCHEMA \"it's\"")"

sql -f decoys.sql
PGOPTIONS+=' -c search_path="Odd\ schema",pg_catalog' sql -c "$create"

expect 'objects of the extension that depend on a decoy' '' "$(sql -f used_decoys.sql)"

# Nor may the statements that the library runs, with the decoys first on the path.
sql -c 'SET search_path = public, "Odd schema"' -f pumps.sql
expect 'named models among the decoys' '1 2 1 2 1 t' "$(
	sql -U postgres <<-'SQL' | paste -sd ' '
		SET search_path = "Odd schema", pg_catalog;
		SELECT version FROM mts_train('pump', 'public.examples', 'stem', group_by => 'device');
		SELECT mts_save('pump', mts_load('pump'));
		SELECT mts_rollback('pump');
		SELECT mts_deploy('pump', 2);
		SELECT mts_prune('pump', 1);
		SELECT mts_svg(series, ARRAY['vibration']) IS NOT NULL FROM public.examples LIMIT 1;
	SQL
)"

expect "the owner's trigger on mts_models" 42501 "$(refusal 'CREATE TRIGGER t BEFORE UPDATE
	ON "Odd schema".mts_models FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()')"
expect "the owner's index on mts_models" 42501 "$(refusal 'CREATE INDEX ON "Odd schema".mts_models (reason)')"
expect "the owner's limit on memory" 42501 \
	"$(refusal "SELECT FROM \"Odd schema\".mts_options() LIMIT 1" "SET mtsmine.fit_memory = '1TB'" | tail -n 1)"
sql -c 'SET search_path = "Odd schema"' -c 'DROP EXTENSION mtsmine CASCADE'
