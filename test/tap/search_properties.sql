-- However a smooth signal is sampled, it has the same best match and the same discord.
SET client_min_messages = warning;
SELECT plan(18);

-- Each seed puts one bump elsewhere. A place is the step that the log meant to read.
CREATE TABLE readings AS
SELECT distortion, seed, t.*,
       smooth_signal(channel, taken) + 3 * exp(-least(((taken - 600 - 450 * noise(seed, -1)) / 6) ^ 2, 99)) AS value
FROM (TABLE distortions UNION ALL VALUES ('even')) d, generate_series(1, 4) seed,
     uneven_times(distortion, seed, 1200) t;
CREATE INDEX ON readings (distortion, seed, ts);
CREATE TABLE logs AS
SELECT distortion, seed, mts_pivot(ts, channel, value) AS series FROM readings GROUP BY 1, 2;
CREATE FUNCTION place(distortion text, seed integer, ts timestamptz) RETURNS integer LANGUAGE sql
RETURN (SELECT min(i) FROM readings r WHERE (r.distortion, r.seed, r.ts) = ($1, $2, $3));

-- A query is cut by time, from the even log or from the distorted one. It spans the change of rate.
CREATE TABLE queries AS
SELECT distortion, seed,
       mts_slice(series, tstzrange(start, start + interval '1.6 s')) AS query
FROM logs, LATERAL (SELECT timestamptz '2027-01-01 00:00Z' + (seed * 13 + 529.5) * interval '20 ms') s (start);
CREATE TABLE found AS
SELECT distortion, seed,
       (SELECT place(l.distortion, l.seed, start_time) FROM mts_matches(even.query, series, 1)) AS match,
       (SELECT place('even', l.seed, start_time) FROM mts_matches(own.query, even_series, 1)) AS reverse_match,
       place(distortion, seed, lower(mts_range(own.query))) AS cut_at,
       (SELECT place(l.distortion, l.seed, start_time) FROM mts_discords(l.series, '1 s', 1)) AS discord
FROM logs l JOIN queries own USING (distortion, seed)
     JOIN (SELECT seed, query FROM queries WHERE distortion = 'even') even USING (seed)
     JOIN (SELECT seed, series AS even_series FROM logs WHERE distortion = 'even') clean USING (seed);

SELECT unnest(ARRAY[
    cmp_ok(max(coalesce(abs(f.match - even.cut_at), 9999)), '<=', 2, f.distortion || ': the match of an even query'),
    cmp_ok(max(coalesce(abs(f.reverse_match - f.cut_at), 9999)), '<=', 2, f.distortion || ': a match in the even log'),
    cmp_ok(max(coalesce(abs(f.discord - even.discord), 9999)), '<', 50, f.distortion || ': the discords overlap')])
FROM found f JOIN found even USING (seed)
WHERE even.distortion = 'even' AND f.distortion <> 'even' GROUP BY f.distortion;

SELECT * FROM finish();
