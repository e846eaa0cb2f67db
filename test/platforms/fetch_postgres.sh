#!/usr/bin/env bash
# fetch_postgres.sh VERSION FOLDER SHAREDIR
#
# Installs conda-forge's PostgreSQL and pgvector in FOLDER, ready to build extensions with the
# system's gcc. pgTAP is plain SQL, so it is copied from another server's SHAREDIR.
set -euo pipefail

version=$1
prefix=$2

if [ ! -x "$prefix/bin/pg_config" ]; then
	if ! command -v micromamba >/dev/null; then
		echo "PostgreSQL $version comes from conda-forge: install micromamba first." >&2
		exit 1
	fi
	micromamba create -y -q -p "$prefix" -c conda-forge "postgresql=$version" pgvector
fi

# This lets server.sh install into the folder.
touch "$prefix/fetched-for-tests"
cp "$3"/extension/pgtap{.control,--*.sql} "$prefix/share/extension"

# The server was built with a newer gcc, and with a C library that still had xlocale.h.
echo '#include <locale.h>' >"$prefix/include/xlocale.h"
cat >"$prefix/lib/pgxs/src/Makefile.custom" <<'MAKE'
CC = gcc
override CFLAGS := $(filter-out -Wmissing-variable-declarations,$(CFLAGS))
MAKE
