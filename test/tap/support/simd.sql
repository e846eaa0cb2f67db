-- The values of mtsmine.simd that this CPU accepts.
CREATE FUNCTION simd_levels() RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    level text;
BEGIN
    PERFORM mts_length('[1]');  -- loads the library, which defines the setting
    FOREACH level IN ARRAY ARRAY['baseline', 'avx2', 'avx512'] LOOP
        BEGIN
            PERFORM set_config('mtsmine.simd', level, true);
            RETURN NEXT level;
        EXCEPTION WHEN invalid_parameter_value THEN
            NULL;
        END;
    END LOOP;
    RESET mtsmine.simd;
END
$$;
