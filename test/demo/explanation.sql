-- Draws the picture in the README. After "make demo":
--
--   make -s psql < test/demo/explanation.sql
SELECT mts_svg(series, (SELECT mts_fit('sjs', series, label) FROM training)) FROM incoming
\g (format=unaligned tuples_only) docs/explanation.svg
