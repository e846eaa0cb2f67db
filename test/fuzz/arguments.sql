-- Arguments in JSON: the kinds of channels, and the spans of a picture.
CREATE FUNCTION fuzz_arguments(form text, input text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    plain CONSTANT mts := '{"channels": ["x", "y"], "values": [[354,8,80,null,100,3], [7,9,1,4,4,5]]}';
    numbered CONSTANT mts := mts_set_time(plain, 0, 1);
BEGIN
    CASE form
    WHEN 'kinds' THEN
        PERFORM fuzz_round_trip(mts_resample(numbered, 2, kinds => input::jsonb));
    WHEN 'spans' THEN
        ASSERT xml_is_well_formed_document(mts_svg(
            CASE hashtext(input) & 3 WHEN 0 THEN plain WHEN 1 THEN numbered
                                     ELSE mts_set_time(plain, timestamptz '2027-01-01Z', interval '1 s') END,
            spans => input::jsonb)), 'the picture is not XML';
    END CASE;
END
$$;

INSERT INTO fuzz_seeds (target, form, input)
SELECT 'arguments', 'kinds', unnest(ARRAY[
    '{"1": "angle", "2": "counter"}', '{"*": "held", "y": "linear"}', '{"x": "counter", "2": "held"}', '{}'])
UNION ALL
SELECT 'arguments', 'spans', unnest(ARRAY[
    '{"first": 2, "last": 4}',
    '[{"first": 1, "last": 2, "state": 1, "score": 0.5}, {"first": 3, "last": 6, "state": 2, "score": null}]',
    '[{"first": null, "last": null}, {"first": -1e30, "last": 1e31, "label": "</text>&\u00e4\u0001\uffff"}]',
    '[{"first": 2, "last": 2, "channel": "x", "description": "x is frozen"}]',
    '[{"start_time": "2027-01-01 00:00:01.5Z", "end_time": "2027-01-01T01:00:04+01:00", "label": "up"}]']);
