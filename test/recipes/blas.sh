#!/usr/bin/env bash
# A fit gives the same bytes beside another extension's BLAS, and with Red Hat's names for OpenBLAS.
set -euo pipefail
# shellcheck source=/dev/null
. ./support.sh

read -ra server_flags <<<"$(pg_config --cppflags)"
compile=(cc -shared -fPIC "${server_flags[@]}" -I"$(pg_config --includedir-server)" other_blas.c)
"${compile[@]}" -DOWN_BLAS -o "$PGHOST/own.so"
"${compile[@]}" -lopenblas -o "$PGHOST/shared.so"

sql -c 'CREATE EXTENSION mtsmine' -f pumps.sql \
	-c "CREATE FUNCTION raise_threads() RETURNS integer LANGUAGE C AS '$PGHOST/shared.so'"
fit="SELECT md5(mts_fit('stlfda', series, label)), md5(mts_fit('rocket', series, label)) FROM examples"
alone=$(sql -c "$fit")

expect 'a fit beside another BLAS' "$alone" "$(sql -c "LOAD '$PGHOST/own.so'" -c "$fit")"
raise='SELECT raise_threads()'
expect 'fits that share OpenBLAS, and its threads after each' "$alone 1 $alone 1" \
	"$(sql -c "$raise" -c "$fit" -c "$raise" -c "$fit" -c "$raise" | tail -n +2 | paste -sd ' ')"

mkdir "$PGHOST/lib64"
ln -s "$(cc -print-file-name=libopenblas.so.0)" "$PGHOST/lib64/libopenblasp.so.0"
ln -s "$PGHOST/own.so" "$PGHOST/lib64/libopenblas.so.0"
as_server env LD_LIBRARY_PATH="$PGHOST/lib64" pg_ctl restart -s -w -D "$PGHOST/data" -l "$PGHOST/log"
expect "a fit with Red Hat's names" "$alone" "$(sql -c "$fit")"
