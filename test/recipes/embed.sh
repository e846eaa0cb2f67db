#!/usr/bin/env bash
# Indexes embeddings with pgvector, and ranks what the index finds by the exact distance.
set -euo pipefail
# shellcheck source=/dev/null
. ./support.sh

sql -c 'CREATE EXTENSION mtsmine' -f walk_windows.sql -f embed.sql -c ANALYZE

expect 'a recall of 0.95, and a scan of the index for each query' 't
10' "$(sql -1 -c "
	SELECT count(*) >= 95 FROM queries, LATERAL (
		SELECT first FROM nearest_shapes(query)
		INTERSECT (SELECT first FROM shapes ORDER BY series <-> query LIMIT 10)) found" -c "
	SELECT pg_stat_get_xact_numscans(indexrelid) FROM pg_index WHERE indrelid = 'shapes'::regclass")"
