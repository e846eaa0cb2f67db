-- The plans of the aggregates that build a series.
SELECT plan(4);

CREATE TABLE log AS SELECT i % 10 AS device, i, i / 3.0::float8 AS x FROM generate_series(1, 30000) i;
ANALYZE log;
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
CREATE FUNCTION nodes(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
    RETURN concat_ws(' ', CASE WHEN plan::text ~ '"Gather' THEN 'parallel' ELSE 'serial' END,
                     CASE WHEN plan::text ~ '"Finalize"' THEN 'in shares' END);
END $$;

SELECT is(nodes('SELECT mts_agg(i, x) FROM log'), 'parallel in shares', 'workers hand over a series that fits in work_mem');
SET work_mem = '64kB';
SELECT is(nodes('SELECT mts_agg(i, x) FROM log'), 'serial', 'but not a longer one, which would take twice the memory');
SELECT is(nodes('SELECT mts_agg(i, x) FROM log WHERE i < 1000'), 'parallel in shares', 'unless a filter leaves few rows');
SET work_mem = '128kB';
SELECT is(nodes('SELECT mts_agg(i, x) FROM log GROUP BY device'), 'parallel in shares', 'groups are still shared out');
SELECT * FROM finish();
