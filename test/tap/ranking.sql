-- mts_score_ranking, against its definitions written out.
SELECT plan(10);
SELECT setseed(0.3) \gset
CREATE TABLE scored AS SELECT i, i % 9 = 0 AS fault, round(8 * random() + 3 * (i % 9 = 0)::int) AS score FROM generate_series(1, 400) i;
SELECT mts_score_ranking(fault, score) AS result FROM scored \gset
CREATE FUNCTION near(key text, expected float8, result jsonb = :'result') RETURNS text LANGUAGE sql
RETURN ok(abs((result ->> key)::float8 - expected) < 1e-12, key);

SELECT near('roc_auc', avg((sign(p.score - n.score) + 1) / 2)) FROM scored p, scored n WHERE p.fault AND NOT n.fault;
SELECT near('average_precision', avg((SELECT avg(fault::int) FROM scored WHERE score >= p.score))) FROM scored p WHERE fault;
SELECT unnest(ARRAY[near('best_f1', f1), near('threshold', cut - 0.5)]) FROM (
    SELECT cut, (mts_score(fault, score >= cut) #>> '{labels,true,f1}')::float8 AS f1
    FROM scored, generate_series(0, 11) cut GROUP BY cut ORDER BY f1 DESC LIMIT 1) best;

SELECT is(mts_score_ranking(fault, score ORDER BY i DESC), :'result', 'row order changes nothing') FROM scored;
SELECT is(mts_score_ranking(fault, score), NULL) FROM scored WHERE false;
SELECT is(mts_score_ranking(p, s), '{"rows":2,"positives":1,"average_precision":1,"roc_auc":1,"best_f1":1,"threshold":2}',
          'NULL and NaN are skipped, and infinity is ranked')
FROM (VALUES (true, 2::float8), (false, '-inf'), (NULL, 3), (false, NULL), (false, 'NaN')) v(p, s);
SELECT is(jsonb_strip_nulls(mts_score_ranking(false, 1)), '{"rows":1,"positives":0}', 'without positives nothing is defined');

SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET max_parallel_workers_per_gather = 2;
CREATE FUNCTION plan_of(query text, OUT plan text) LANGUAGE plpgsql AS $$BEGIN EXECUTE 'EXPLAIN ' || query INTO plan; END$$;
SELECT alike(plan_of('SELECT mts_score_ranking(fault, score) FROM scored'), 'Finalize%');
SELECT mts_score_ranking(fault, score) AS in_parallel FROM scored \gset
SELECT is(:'in_parallel'::jsonb, :'result', 'nor does a parallel plan');

SELECT * FROM finish();
