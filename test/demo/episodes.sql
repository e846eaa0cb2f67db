-- Draws the picture in the README: test/server.sh psql -Xq -f test/demo/episodes.sql
\o /dev/null
\ir ../../sql/guide_activities.sql
SELECT mts_svg(mts_agg(ts, 'x', x, 'y', y),
               spans => (SELECT jsonb_agg(e) FROM mts_episodes('activity', 'readings') e WHERE key = '1'))
FROM readings WHERE device = 1 AND ts < '2027-01-01 09:02Z'
\g (format=unaligned tuples_only) docs/episodes.svg
