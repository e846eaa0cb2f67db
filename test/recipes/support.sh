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

# start_copy NAME [PG_BASEBACKUP ARGUMENT...] runs a copy of the server until the script ends. Its
# files and its socket are in $PGHOST/NAME.
copies=()
start_copy() {
	local copy=$PGHOST/$1
	as_server pg_basebackup -D "$copy" --checkpoint=fast --no-sync "${@:2}"
	copies+=("$copy")
	trap stop_copies EXIT
	as_server pg_ctl start -s -w -D "$copy" -l "$copy/log" -o "-k $copy"
}

stop_copies() {
	local copy
	for copy in "${copies[@]}"; do
		as_server pg_ctl stop -s -D "$copy" -m immediate || true
	done
}
