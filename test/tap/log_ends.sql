-- The ends of a log: wrong dates, which must not squash a picture, and lost rows.
SELECT plan(5);

CREATE TABLE logs AS
SELECT mts_agg(ts, sin(i / 9.0)) FILTER (WHERE i BETWEEN 1 AND 200) AS clean, mts_agg(ts, sin(i / 9.0)) AS stray,
       mts_agg(ts + (i > 100)::int * interval '1 year', sin(i / 9.0)) FILTER (WHERE i BETWEEN 1 AND 200) AS halves
FROM generate_series(0, 201) i,
LATERAL (SELECT CASE i WHEN 0 THEN '1970-01-01Z' WHEN 201 THEN '2038-01-19Z'
                ELSE timestamptz '2027-01-01Z' + i * interval '1 min' END) t (ts);

SELECT is(mts_sparkline(stray), mts_sparkline(clean) || E'\n(2 far off, not drawn)', 'a sparkline') FROM logs;
SELECT is(replace(mts_svg(stray), '202 steps (2 far off, not drawn)', '200 steps'), mts_svg(clean), 'an SVG') FROM logs;
SELECT matches(mts_svg(stray), '2 far off', 'which says what it left out') FROM logs;
SELECT doesnt_match(mts_svg(halves), 'far off', 'a long gap between many readings is drawn') FROM logs;

SELECT is(count(*), 4::bigint, 'lost rows near the end do not stand in for the last row of a window')
FROM (SELECT mts_agg(to_timestamp(i), i) AS s FROM generate_series(0, 98) i WHERE i < 88 OR i % 2 = 0) log,
     mts_windows(s, '20 s');

SELECT * FROM finish();
