#!/usr/bin/env bash
# Runs the manual's examples, sql/NAME.sql, each in an empty database, against expected/NAME.out.
set -euo pipefail

pg_regress=$1
shift
mkdir -p build/regress

# On a slow server, fits would report their progress.
export PGOPTIONS='-c client_min_messages=warning'

for name; do
	if ! "$pg_regress" --bindir= --outputdir=build/regress "$name" >build/regress/log 2>&1; then
		cat build/regress/log build/regress/regression.diffs
		exit 1
	fi
	echo "example $name ... ok"
done
