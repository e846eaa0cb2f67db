-- Runs a query that makes this number of tests at each SIMD level. They are skipped at a level that this CPU
-- lacks, so that a file's plan is the same everywhere.
CREATE FUNCTION at_each_level(tests integer, query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    level text;
    made bigint;
BEGIN
    PERFORM mts_length('[1]');  -- loads the library, which defines the setting
    FOREACH level IN ARRAY ARRAY['baseline', 'avx2', 'avx512'] LOOP
        BEGIN
            PERFORM set_config('mtsmine.simd', level, true);
        EXCEPTION WHEN invalid_parameter_value THEN
            RETURN NEXT skip('this CPU lacks ' || level, tests);
            CONTINUE;
        END;
        RETURN NEXT diag(level);
        RETURN QUERY EXECUTE query;
        GET DIAGNOSTICS made = ROW_COUNT;
        ASSERT made = tests, format('the query made %s tests, not %s', made, tests);
    END LOOP;
END
$$;
