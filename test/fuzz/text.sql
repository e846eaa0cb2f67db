-- The text forms: series, events, lengths along an axis, and places on one.

-- What one reader accepts is JSON, and the other reads the same, unless a number is beyond numeric.
CREATE FUNCTION fuzz_agree(input text, other_type regtype, series mts) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    ASSERT CASE other_type WHEN 'jsonb'::regtype THEN input::jsonb::mts ELSE input::mts END = series,
        'text and jsonb give different series';
EXCEPTION WHEN data_exception THEN
    ASSERT SQLERRM = 'value overflows numeric format', 'only one reader accepts it: ' || SQLERRM;
END
$$;

CREATE FUNCTION fuzz_text(form text, input text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    plain CONSTANT mts := '[1,3,2,5,4,6,1,2]';
    series mts;
    events sce;
BEGIN
    CASE form
    WHEN 'mts' THEN
        series := input::mts;
        PERFORM fuzz_round_trip(series);
        -- The text form also takes NaN and an array's braces, which are not JSON.
        IF input !~* 'nan|^\s*\{[^"]*$' THEN
            PERFORM fuzz_agree(input, 'jsonb', series);
        END IF;
    WHEN 'jsonb' THEN
        series := input::jsonb::mts;
        PERFORM fuzz_round_trip(series);
        PERFORM fuzz_agree(input::jsonb::text, 'text', series);
    WHEN 'sce' THEN
        events := input::sce;
        ASSERT events::text::sce::text = events::text, 'the text form gives other events';
    WHEN 'length' THEN
        series := CASE hashtext(input) & 3
            WHEN 0 THEN plain
            WHEN 1 THEN mts_set_time(plain, 0, 0.5)
            ELSE mts_set_time(plain, timestamptz '2027-01-01', interval '1 s') END;
        CASE (hashtext(input) >> 2) & 3
        WHEN 0 THEN PERFORM fuzz_round_trip(mts_tail(series, input));
        WHEN 1 THEN PERFORM mts_windows(series, input, input, 'end', input);
        WHEN 2 THEN PERFORM mts_matrix_profile(series, input);
        ELSE PERFORM fuzz_round_trip(mts_resample(mts_slice(series, 2, 2), input, input));
        END CASE;
    WHEN 'axis' THEN
        PERFORM fuzz_round_trip(mts_set_time(plain, split_part(input, '|', 1), split_part(input, '|', 2)));
    END CASE;
END
$$;

INSERT INTO fuzz_seeds (target, form, input)
SELECT 'text', form, input FROM unnest('{mts,jsonb}'::text[]) form, unnest(ARRAY[
    '[1,2.5,null,-3e-2]',
    '[[],[]]',
    '[[[1,2],[3,4]],[[5,6],[7,0.1]]]',
    ' [ [ 0 , 255 ] ,	[ -300 , 1.0E+2 ] ] ',
    '{"channels":["x","l\u00e4uft \"y\""],"values":[[1,2],[3,null]]}',
    '{"time":[0,0.1,0.2],"values":[1,2,3]}',
    '{"time":[-5,1,1e9],"values":[[1,2,3]],"channels":["a"]}',
    '{"time":[7],"values":[1]}',
    '{"time":["2027-01-01T08:00:00Z","2027-01-01T09:00:01.5+01:00"],"values":[1,2]}',
    '{"time":["2027-01-01 08:00","2027-01-02","2027-03-01T00:00:00.000001"],"values":[1,2,3]}'
]) input
UNION ALL
SELECT 'text', 'sce', unnest(ARRAY['U D S', 'lu RD s  LD', '+-0 000 --+', ''])
UNION ALL
SELECT 'text', 'mts', unnest(ARRAY['[[1,NaN],[-0,2]]', '{{1,2.5},{NULL,4}}'])
UNION ALL
SELECT 'text', 'length', unnest(ARRAY['3', '5 s', '2.5', '1 min 2 s', '00:00:04', 'PT3S', '1 day', '2000 ms'])
UNION ALL
SELECT 'text', 'axis', unnest(ARRAY['0|0.1', '-5.5|2', '2027-01-01 08:00:00+01|20 ms', '2027-01-01|1 day']);
