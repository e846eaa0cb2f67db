#!/usr/bin/env bash
# Indexes embeddings as cubes, and finds every window within a distance.
set -euo pipefail
# shellcheck source=/dev/null
. ./support.sh

sql -c 'CREATE EXTENSION mtsmine' -f walk_windows.sql -f cube.sql -c ANALYZE

expect 'scans of the index' 1 "$(sql -c "EXPLAIN SELECT * FROM queries, shapes_within(query, 6)" |
	grep -c 'Index Scan.* shapes_cube_idx')"

expect 'the same windows as a full scan, and some' 't|t' "$(sql -c "
	SELECT bool_and(indexed = exact), sum(cardinality(exact)) > 10
	FROM queries,
	     LATERAL (SELECT ARRAY(SELECT first FROM shapes_within(query, 6) ORDER BY 1),
	                     ARRAY(SELECT first FROM shapes WHERE series <-> query <= 6 ORDER BY 1)) f(indexed, exact)")"
