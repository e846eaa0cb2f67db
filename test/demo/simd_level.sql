-- The widest level that mtsmine.simd accepts, which is the one that its default chooses.
SELECT mts_length('[]') \gset
DO $$
DECLARE
    level text;
BEGIN
    FOREACH level IN ARRAY '{avx512,avx2,baseline}'::text[] LOOP
        BEGIN
            PERFORM set_config('mtsmine.simd', level, false);
            RETURN;
        EXCEPTION WHEN invalid_parameter_value THEN
            CONTINUE;
        END;
    END LOOP;
END
$$;
SHOW mtsmine.simd;
