#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that are missing for building and running mtsmine, and
# with --tests those for testing it, or else the packages named. It creates no cluster and restarts
# none.
set -euo pipefail
cd "$(dirname "$0")/.."

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_missing() {
	local package missing=()
	for package; do
		if [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" != installed ]; then
			missing+=("$package")
		fi
	done
	[ ${#missing[@]} -gt 0 ] || return 0

	echo "Installing ${missing[*]}"
	as_root apt-get update -qq
	local plan
	plan=$(apt-get -s install --no-install-recommends "${missing[@]}")
	if grep -qE '^Inst postgresql-[0-9]+ \[' <<<"$plan" && pg_lsclusters -h | grep -q online; then
		echo "That would upgrade PostgreSQL and so restart a running cluster." >&2
		echo "When it suits you, run: apt-get install ${missing[*]}" >&2
		exit 1
	fi
	as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
		apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

install_missing gcc libc6-dev make gzip libfftw3-dev libopenblas-pthread-dev postgresql-common

# The newest server that is installed, or else the distribution's own.
major=$(find /usr/lib/postgresql -path '*/bin/postgres' 2>/dev/null | cut -d/ -f5 | sort -n |
	tail -n 1 || true)
if [ -z "$major" ]; then
	major=$(/usr/share/postgresql-common/supported-versions | tail -n 1)
	no_cluster=/etc/postgresql-common/createcluster.d/mtsmine.conf
	as_root mkdir -p "$(dirname "$no_cluster")"
	echo 'create_main_cluster = false' | as_root tee "$no_cluster" >/dev/null
	trap 'as_root rm -f "$no_cluster"' EXIT
fi
install_missing "postgresql-$major" "postgresql-server-dev-$major"

if [ "${1:-}" != --tests ]; then
	install_missing "$@"
	exit
fi

install_missing "postgresql-$major-pgtap" "postgresql-$major-cron" libcmocka-dev clang-format \
	libtap-parser-sourcehandler-pgtap-perl clang-tidy shellcheck python3 python3-psycopg \
	python3-pandas

# Debian does not package ruff.
if ! command -v ruff >/dev/null && [ ! -x build/tools/bin/ruff ]; then
	if command -v micromamba >/dev/null; then
		micromamba create -y -q -p "$PWD/build/tools" -c conda-forge ruff
	else
		install_missing python3-venv
		python3 -m venv build/tools
		build/tools/bin/pip install -q ruff
	fi
fi
