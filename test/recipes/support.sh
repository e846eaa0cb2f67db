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
