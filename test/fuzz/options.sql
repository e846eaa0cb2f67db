-- Options, one on each line, with a tiny fit on whatever is accepted. The form is the method.
CREATE TABLE fuzz_rows AS
SELECT shape, i % 3 AS kind, series
FROM generate_series(1, 9) i, LATERAL (VALUES
    (0, wave(i % 3, i, 16, 2)), (1, wave(i % 3, i, 1 + i % 2, 1)), (2, wave(i % 3, i, 20 + i, 1)),
    (3, mts_reshape(wave(i % 3, i, 9, 4), '{2,2}'))) s (shape, series);

CREATE FUNCTION fuzz_options(form text, input text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    given CONSTANT jsonb := format('{%s}', replace(rtrim(input, E'\n'), E'\n', ','));
    is_regression CONSTANT boolean := hashtext(input) & 12 = 0;
    tiny jsonb;
    model bytea;
BEGIN
    SELECT jsonb_object_agg(key, value) INTO tiny
    FROM jsonb_each('{"features": 336, "shapelets": 8, "hidden": 4, "epochs": 2}')
    WHERE key IN (SELECT option FROM mts_options(form));

    -- Options may rightly ask for a long fit, which must then stop when it is told to.
    BEGIN
        PERFORM fuzz_cancel_after(300);
        IF is_regression THEN
            SELECT mts_fit_regressor(form, series, kind, coalesce(tiny, '{}') || given) INTO model
            FROM fuzz_rows WHERE shape = hashtext(input) & 3;
        ELSE
            SELECT mts_fit(form, series, kind, coalesce(tiny, '{}') || given) INTO model
            FROM fuzz_rows WHERE shape = hashtext(input) & 3;
        END IF;
        PERFORM fuzz_cancel_after(0);
        PERFORM pg_sleep(0);
    EXCEPTION WHEN OTHERS OR query_canceled THEN
        PERFORM fuzz_cancel_after(0);
        ASSERT SQLSTATE <> '22P03', 'the fit wrote a model that does not load: ' || SQLERRM;
        IF SQLERRM LIKE '%statement timeout' THEN
            RAISE program_limit_exceeded;
        END IF;
        RAISE;
    END;

    BEGIN
        PERFORM mts_describe(model), mts_explain(model, series)
        FROM (SELECT series FROM fuzz_rows WHERE shape = hashtext(input) & 3 LIMIT 1) one;
    EXCEPTION WHEN data_exception THEN
        ASSERT false, 'the model cannot answer for one of its own rows: ' || SQLERRM;
    END;
END
$$;

-- Each option with its default, and with each choice and bound that its description names.
INSERT INTO fuzz_seeds (target, form, input)
SELECT DISTINCT 'options', method, format(E'"%s":%s\n', option, value)
FROM mts_options(), LATERAL (
    SELECT default_value::text
    UNION SELECT CASE type WHEN 'integer[]' THEN format('[%s,2]', word[1]) ELSE word[1] END
    FROM regexp_matches(substring(description FROM 'It takes .*'), '"\w+"|true|false|\d[\d.e+-]*\d|\d', 'g') word
) v (value)
ORDER BY 2, 3;
