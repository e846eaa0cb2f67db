-- At these rates a step is no whole number of microseconds, so the stamps are rounded.
SELECT plan(4);

-- The tone is at a third of the rate, where interpolating would lose much of it.
CREATE TABLE tones AS
SELECT rate, mts_agg(timestamptz '2027-01-01' + i * interval '1 s' / rate, x) AS stamped, mts_agg(i, x) AS counted,
       mts_agg(timestamptz '2027-01-01' + i * interval '1 s' / rate, x) FILTER (WHERE i NOT BETWEEN 6000 AND 6099) AS with_gap
FROM unnest('{256,12000,25600,44100}'::float8[]) rate, generate_series(0, 11999) i,
     LATERAL (SELECT sin(2 * pi() * i / 3) + hashint4(i) / 2 ^ 40) v (x)
GROUP BY rate;

SELECT is_empty($$
    SELECT rate FROM tones, unnest(mts_filter(stamped, low => rate / 4)::float8[],
                                   mts_filter(counted, low => 0.25)::float8[]) v (by_time, by_step)
    WHERE abs(by_time - by_step) > 1e-9
$$, 'a filter sees the readings themselves');
SELECT is_empty($$
    SELECT rate FROM tones, mts_stats(stamped) WHERE abs(peak_frequency / rate - 1 / 3.0) > 1e-4
$$, 'frequencies are true');
SELECT is_empty($$
    SELECT rate FROM tones, mts_stats(mts_filter(with_gap, low => rate / 4)) WHERE rms < 0.66
$$, 'a tone keeps its strength on both sides of a gap');
SELECT is_empty($$
    SELECT rate FROM tones, mts_matches(mts_slice(stamped, 9001, 9050), stamped, 1) WHERE first <> 9001 OR distance > 1e-3
$$, 'a slice finds itself');

SELECT * FROM finish();
