-- Windows of a random walk to index, and some of another walk to look for.
CREATE FUNCTION walk(seed integer, steps integer) RETURNS mts
RETURN (SELECT array_agg(level ORDER BY i)::mts
        FROM (SELECT i, sum(hashint8extended(i, seed) / 2 ^ 63) OVER (ORDER BY i) AS level
              FROM generate_series(1, steps) i) levels);

CREATE TABLE shapes AS SELECT first, series FROM mts_windows(walk(1, 24000), 128, 16);
CREATE TABLE queries AS SELECT series AS query FROM mts_windows(walk(2, 1280), 128);
