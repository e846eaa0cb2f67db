#!/usr/bin/env bash
# run.sh VERSION RELEASED WAY...
#
# Installs mtsmine into a temporary folder from the package, the archive or a git URL, removes the
# source that it came from, runs the opening example, and updates the released version.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=/dev/null
. test/recipes/support.sh

version=$1
released=$2
shift 2
major=$("$PG_CONFIG" --version | grep -oE '[0-9]+' | head -n 1)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# build SOURCE DESTDIR
build() {
	MAKEFLAGS='' make -s -j"$(nproc)" -C "$1" install DESTDIR="$2"
	rm -rf "$1"
}

from_package() {
	local package=(build/deb/postgresql-"$major"-mtsmine_"$version"-*.deb)
	expect "the package's dependencies" "libc6 libfftw3-double3 libopenblas0-pthread postgresql-$major" \
		"$(dpkg-deb -f "${package[0]}" Depends | tr , '\n' | awk '{print $1}' | sort | paste -sd ' ')"
	dpkg-deb -x "${package[0]}" "$1"
}

from_archive() {
	tar -xzf "build/mtsmine-$version.tar.gz" -C "$work"
	expect 'the versions in META.json' "$version $version" "$(python3 -c '
import json, sys
meta = json.load(sys.stdin)
print(meta["version"], meta["provides"]["mtsmine"]["version"])' <"$work/mtsmine-$version/META.json")"
	build "$work/mtsmine-$version" "$1"
}

from_git() {
	git -c advice.detachedHead=false clone -q "file://$PWD" "$work/clone"
	build "$work/clone" "$1"
}

for way; do
	"from_$way" "$work/$way"
	found=$(cd "$work" && INSTALLED=$work/$way "$OLDPWD/test/server.sh" \
		psql -XAtq -v ON_ERROR_STOP=1 -c '\o /dev/null' -f "$OLDPWD/test/install/opening.sql" -c '\o' \
		-c '\connect postgres' -c "CREATE EXTENSION mtsmine VERSION '$released'" \
		-c 'ALTER EXTENSION mtsmine UPDATE' \
		-c "SELECT extversion FROM pg_extension WHERE extname = 'mtsmine'")
	expect 'the version after an update' "$version" "$found"
	echo "install from $way ... ok"
done
