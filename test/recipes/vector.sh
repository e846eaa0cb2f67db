#!/usr/bin/env bash
# Casts features to pgvector's type, indexes them, and finds nearest neighbours.
set -euo pipefail
# shellcheck source=/dev/null
. ./support.sh

sql -c 'CREATE EXTENSION mtsmine' -f pumps.sql -f vector.sql

expect "every method's features, through a vector and back" '6|t' "$(sql -c "
	WITH models AS (
		SELECT method, mts_fit(method, series, label) AS model
		FROM examples, unnest('{auto,stem,sjs,stlfda,grucm,rocket}'::text[]) method GROUP BY method)
	SELECT count(DISTINCT method), bool_and(features::vector::real[] = features)
	FROM models, examples, mts_transform(model, series) features WHERE device = 1")"

PGOPTIONS+=' -c enable_seqscan=off'
expect 'scans of the index' 1 "$(sql -c "EXPLAIN SELECT * FROM examples, most_like(series)" |
	grep -c 'Index Scan using embedded_embedding_idx')"

# The oracle computes the distances in SQL, from the arrays.
expect 'the five nearest windows of each window of a device' '30|t' "$(sql -c "
	CREATE FUNCTION distance(a real[], b real[]) RETURNS float8
	RETURN (SELECT sqrt(sum((x - y) ^ 2)) FROM unnest(a, b) pairs(x, y))" -c "
	WITH features AS MATERIALIZED (
		SELECT device, series, mts_transform(model, series) AS f FROM examples, encoder)
	SELECT count(*), bool_and(distance(indexed::real[], exact::real[]) < 1e-5)
	FROM features q,
	     LATERAL (SELECT ARRAY(SELECT distance(q.f, embedding::real[]) FROM most_like(q.series) ORDER BY 1),
	                     ARRAY(SELECT distance(q.f, f) FROM features ORDER BY 1 LIMIT 5)) d(indexed, exact)
	WHERE q.device = 1")"
