-- Files in the .ts format.
CREATE FUNCTION fuzz_ts(form text, input text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM fuzz_round_trip(series) FROM mts_parse_ts(input);
END
$$;

INSERT INTO fuzz_seeds (target, form, input)
SELECT 'ts', 'file', unnest(ARRAY[
    E'@data\n1,2,3\n',
    E'@classLabel\u00A0true\n@data\u00A0\n1,\u00A02:\u00A9\u00A0\n',
    E'# moves\n@problemName Moves\n@dimensions 2\n@classLabel true up down\n@data\n1,2,3:0,?,1:up\n3,2,1:1,NaN:down\n',
    E'\uFEFF@UNIVARIATE true\r\n@equalLength true\r\n@seriesLength 3\r\n@targetLabel true\r\n@data\r\n1e3, -2.5 ,.5:0.25\r\n',
    E'@classLabel false\n@missing true\n@data\n1,?,3:4,5,6\n:7\n',
    E'@timeStamps true\n@classLabel true up\n@data\n(2024-05-01 08:00:00,1.5),(2024-05-01 08:01:00,2.5):up\n',
    E'@timeStamps true\n@data\n(2024-05-01T08:00:00Z,1),(2024-05-01T09:00:01+01:00,?):(2024-05-02T00:00:00Z,2)\n',
    E'@timeStamps true\n@data\n(0,1),(1,2),(2,3):(2,4),(0.5,5)\n(3,1):\n'
]);
