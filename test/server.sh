#!/usr/bin/env bash
# Runs a command against a throw-away PostgreSQL that has this checkout's build of mtsmine.
#
#   server.sh COMMAND...              a new cluster, removed afterwards
#   server.sh --keep NAME COMMAND...  a cluster whose data stay until the next --remove
#   server.sh --remove                removes the kept clusters
#
# The server listens on a private socket only, and nothing is installed system-wide.
# SERVER_OPTIONS adds arguments for postgres, such as "-c shared_preload_libraries=pg_cron".
# INSTALLED names a folder into which mtsmine was installed or unpacked, to use instead of the build.
# COMMAND finds the server through PGHOST, PGUSER and PGDATABASE, and its log at $PGHOST/log.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)

if [ "$1" = --remove ]; then
	for link in "$root"/build/*.server; do
		if [ -L "$link" ] && [ -f "$link/data/PG_VERSION" ]; then
			rm -rf "$(readlink "$link")"
		fi
	done
	exit
fi

pg_config=${PG_CONFIG:-pg_config}
bin=$("$pg_config" --bindir)

# PostgreSQL refuses to run as root.
as_owner() {
	if [ "$(id -u)" = 0 ]; then
		(cd / && setpriv --reuid=postgres --regid=postgres --clear-groups "$@")
	else
		"$@"
	fi
}

link=
if [ "$1" = --keep ]; then
	link=$root/build/$2.server
	shift 2
fi
if [ -n "$link" ] && [ -f "$link/data/PG_VERSION" ]; then
	home=$(readlink "$link")
	if as_owner "$bin/pg_ctl" status -D "$home/data" >/dev/null; then
		echo "The server in $home is in use by another command; end that one first." >&2
		exit 1
	fi
else
	home=$(mktemp -d /tmp/mtsmine.XXXXXX)
	[ -z "$link" ] || ln -sfn "$home" "$link"
fi

finish() {
	as_owner "$bin/pg_ctl" stop -s -D "$home/data" -m fast 2>/dev/null || true
	[ -n "$link" ] || rm -rf "$home"
}
trap finish EXIT

if [ -n "${INSTALLED:-}" ]; then
	cp -RT "$INSTALLED" "$home/install"
else
	MAKEFLAGS='' make -s -C "$root" install DESTDIR="$home/install" PG_CONFIG="$pg_config" >/dev/null
fi

# Before version 18, only Debian's server can be told of a second folder of extensions. One that was
# fetched for the tests takes the files itself.
if grep -q extension_control_path "$bin/postgres"; then
	extension_paths="extension_control_path = '$home/install$("$pg_config" --sharedir):\$system'
		dynamic_library_path = '$home/install$("$pg_config" --pkglibdir):\$libdir'"
elif grep -q extension_destdir "$bin/postgres"; then
	extension_paths="extension_destdir = '$home/install'"
elif [ -f "$bin/../fetched-for-tests" ]; then
	extension_paths=
	prefix=$(dirname "$bin")
	cp -RT --remove-destination "$home/install$prefix" "$prefix"
else
	echo "The server in $bin cannot load an extension that is not installed; try make test-pg17." >&2
	exit 1
fi
[ "$(id -u)" != 0 ] || chown -R postgres: "$home"

unset "${!PG@}"
export PGHOST=$home PGUSER=postgres PGDATABASE=postgres PGCLIENTENCODING=UTF8 PATH=$bin:$PATH

if [ ! -d "$home/data" ]; then
	as_owner initdb -D "$home/data" -U postgres -A trust -E UTF8 --locale=C.UTF-8 -N >/dev/null
	cat >>"$home/data/postgresql.conf" <<-CONF
		listen_addresses = ''
		unix_socket_directories = '$home'
		fsync = off
		shared_buffers = 1GB
		max_wal_size = 4GB
		timezone = 'UTC'
		$extension_paths
	CONF
fi

if ! as_owner pg_ctl start -s -w -D "$home/data" -l "$home/log" -o "${SERVER_OPTIONS:-}"; then
	cat "$home/log" >&2
	exit 1
fi
"$@"
