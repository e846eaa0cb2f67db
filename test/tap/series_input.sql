-- Packed text, soft errors, and .ts files without labels.
SELECT plan(20);

-- Packed text as docs/formats.md describes it, from the binary form of a series without listed places.
CREATE FUNCTION packed_text(series mts) RETURNS text LANGUAGE sql
RETURN (
    SELECT 'packed:' || string_agg(substr(
        '!#$%&*+-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[]^_`abcdefghijklmnopqrstuvwxyz~',
        (word / (85 ^ digit)::int8 % 85)::int + 1, 1), '' ORDER BY at, digit)
    FROM mts_send(series) sent,
        LATERAL (SELECT '\x2020'::bytea || set_byte('\x00', 0, length(sent) + 4) || sent || '\x000000' AS bytes) b,
        generate_series(0, length(bytes) - 4, 4) at, generate_series(0, 4) digit,
        LATERAL (SELECT sum(get_byte(bytes, at + i)::int8 << (8 * i))::int8 AS word FROM generate_series(0, 3) i) w
);
SELECT is(packed_text(series)::mts, series, 'packed text reads as ' || series::text)
FROM unnest(ARRAY['[]', '[[1,2,3],[4,null,6]]', '[0.1234567890123,-1e300]']::mts[]) series;
SELECT throws_ok(format('SELECT %L::mts', damaged), '22P02', NULL, 'packed text that is ' || what)
FROM packed_text('[1,2,3]') whole, LATERAL (VALUES
    (left(whole, -1), 'cut short'), (whole || '!!!!!', 'too long'), ('packed:', 'empty'),
    ('packed:~~~~~', 'out of range'), (overlay(whole PLACING ',' FROM 20), 'not in base 85')) v (damaged, what);

-- These steps take 10 MB stored, but over 250 MB as JSON.
CREATE TABLE long AS
SELECT mts_rename(mts_resample('{"time":["2027-01-01T00:00:00Z","2027-01-01T02:40:00Z"],"values":[1,1]}', '1 ms', 'infinity'),
    ARRAY[E'°\\''"']) AS series;
SELECT ok(printed ~ '^packed:' AND printed::mts = series, 'a long series prints as packed text, and comes back')
FROM long, format('%s', series) printed;

CREATE FUNCTION soft_error(input text, type text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT sql_error_code FROM pg_input_error_info(input, type));
END $$;
SELECT CASE WHEN current_setting('server_version_num')::int < 160000 THEN skip('no soft errors before version 16')
    ELSE is(soft_error(input, type), code, 'the soft error of ' || input) END
FROM (VALUES ('[1,2]', 'mts', NULL), ('[1,', 'mts', '22P02'), ('[[[[[[1]]]]]]', 'mts', '54000'),
    ('{"time":["2027-02-30"],"values":[1]}', 'mts', '22008'), ('U X', 'sce', '22P02')) v (input, type, code);

SELECT is((SELECT string_agg(series::text, ' ') FROM mts_parse_ts(file)), expected, what)
FROM (VALUES
    (E'@univariate true\n@classLabel false\n@data\n1,2:\n3,4: ', '[1,2] [3,4]', 'rows may end with a colon'),
    (E'@data\n1,2:3,4:\n5,6:7,8\n9,9::', '[[1,2],[3,4]] [[5,6],[7,8]] [[9,9],[null,null]]', 'also without tags'),
    (E'@dimensions 2\n@data\n1,2:', '[[1,2],[null,null]]', 'unless a channel is then lacking')
) v (file, expected, what);
SELECT throws_ok(format('SELECT mts_parse_ts(%L)', file), '22P02', message)
FROM (VALUES
    (E'@data\n1,2,3:1', 'line 2 of the .ts file ends with "1", which could be a label or a channel'),
    (E'% Moves\n@RELATION Moves\n@data\n1,2,up', 'the file is in the .arff format, not in .ts'),
    (E'1\t0.5\t0.25', 'the file is in the .tsv format, not in .ts')
) v (file, message);

SELECT * FROM finish();
