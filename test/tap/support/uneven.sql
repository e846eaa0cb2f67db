-- The ways in which real logs are unevenly timed.
CREATE VIEW distortions (distortion) AS
VALUES ('jitter'), ('rounded'), ('lost rows'), ('packets'), ('rate change'), ('interleaved');

-- A number from -1 to 1 that depends on nothing but its arguments.
CREATE FUNCTION noise(seed integer, i bigint) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN hashint8extended(i, seed) / 2 ^ 63;

-- The rows of a log that is meant to read each channel at the steps 0 to steps - 1, or 'even' for one
-- that does. A row's value should be the signal at taken, which counts steps; ts is its stamp. Lost rows
-- spare the first and the last. From the middle on, a change of rate keeps every second row.
CREATE FUNCTION uneven_times(distortion text, seed integer, steps integer, channels integer DEFAULT 2,
                             step interval DEFAULT '20 ms', start timestamptz DEFAULT '2027-01-01 00:00Z')
RETURNS TABLE (i integer, channel integer, taken float8, ts timestamptz) LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT i, channel, taken, start + step * CASE distortion
        WHEN 'rounded' THEN round(i / 0.4 + 0.01) * 0.4
        WHEN 'packets' THEN i / 8 * 8 + i % 8 * 0.01
        ELSE taken END
    FROM generate_series(0, steps - 1) i, generate_series(1, channels) channel,
    LATERAL (SELECT i + CASE distortion
        WHEN 'jitter' THEN 0.15 * noise(seed, i)
        WHEN 'interleaved' THEN 0.05 * (channel - 1)
        ELSE 0 END) t (taken)
    WHERE CASE distortion
        WHEN 'lost rows' THEN noise(seed, i) > -0.8 OR i IN (0, steps - 1)
        WHEN 'rate change' THEN i < steps / 2 OR i % 2 = 0
        ELSE true END;
END;

-- A smooth signal that does not repeat, at a position in steps.
CREATE FUNCTION smooth_signal(channel integer, taken float8) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN sin(taken / 9 + channel) + 0.6 * sin(taken / (13.7 + channel)) + 0.3 * sin(taken / 71);

-- That signal as such a log has it, in channels named 1, 2 and so on.
CREATE FUNCTION uneven_series(distortion text, seed integer, steps integer, channels integer DEFAULT 2)
RETURNS mts LANGUAGE sql STABLE PARALLEL SAFE
RETURN (SELECT mts_pivot(ts, channel, smooth_signal(channel, taken))
        FROM uneven_times(distortion, seed, steps, channels));
