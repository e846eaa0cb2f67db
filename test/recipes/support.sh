# shellcheck shell=bash
# What the tests of this folder share.

export PGOPTIONS='-c client_min_messages=warning'

sql() {
	psql -XqAt -v ON_ERROR_STOP=1 "$@"
}

# Runs a program as the owner of the server's files.
as_server() {
	if [ "$(id -u)" = 0 ]; then (cd / && runuser -u postgres -- "$@"); else "$@"; fi
}

# expect WHAT EXPECTED ACTUAL
expect() {
	if [ "$2" != "$3" ]; then
		printf '%s: expected\n%s\nbut got\n%s\n' "$1" "$2" "$3" >&2
		exit 1
	fi
}

# expect_as_plain QUERY compares it with the same on "plain", a copy of the table "readings".
expect_as_plain() {
	local query=${1// readings/ plain} plain
	query=${query//_readings/_plain}
	plain=$(sql -c "${query//\'readings/\'plain}")
	[ -n "$plain" ] || expect "$1" 'some rows' ''
	expect "$1" "$plain" "$(sql -c "$1")"
}

# plans_within QUERY prints its plan, and those of the queries that its functions run.
plans_within() {
	sql -o /dev/null -c "LOAD 'auto_explain'" -c "
		SET auto_explain.log_min_duration = 0; SET auto_explain.log_nested_statements = on;
		SET auto_explain.log_verbose = on; SET auto_explain.log_level = warning" -c "$1" 2>&1
}

# await QUERY [PSQL ARGUMENT...] waits until the query gives true.
await() {
	for _ in $(seq 600); do
		[ "$(sql -c "$@")" != t ] || return 0
		sleep 0.1
	done
	echo "Timed out waiting for: $1" >&2
	tail "$PGHOST/log" >&2
	exit 1
}

# preload LIBRARY SETTING... restarts the server with a library and more settings.
preload() {
	printf '%s\n' "shared_preload_libraries = '$1'" "${@:2}" >>"$PGHOST/data/postgresql.conf"
	as_server pg_ctl restart -s -w -D "$PGHOST/data" -l "$PGHOST/log"
}

# start_copy NAME [PG_BASEBACKUP ARGUMENT...] runs a copy of the server until the script ends. Its
# files and its socket are in $PGHOST/NAME. COPY_OPTIONS adds arguments for postgres.
copies=()
start_copy() {
	local copy=$PGHOST/$1
	as_server pg_basebackup -D "$copy" --checkpoint=fast --no-sync "${@:2}"
	copies+=("$copy")
	trap stop_copies EXIT
	as_server pg_ctl start -s -w -D "$copy" -l "$copy/log" -o "-k $copy ${COPY_OPTIONS:-}"
}

stop_copies() {
	local copy
	for copy in "${copies[@]}"; do
		as_server pg_ctl stop -s -D "$copy" -m immediate || true
	done
}
