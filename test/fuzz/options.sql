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

    BEGIN
        model := fuzz_briefly(format('SELECT %s(%L, series, kind, %L::jsonb) FROM fuzz_rows WHERE shape = %s',
                                     CASE WHEN is_regression THEN 'mts_fit_regressor' ELSE 'mts_fit' END,
                                     form, coalesce(tiny, '{}') || given, hashtext(input) & 3));
    EXCEPTION WHEN invalid_binary_representation THEN
        ASSERT false, 'the fit wrote a model that does not load: ' || SQLERRM;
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
