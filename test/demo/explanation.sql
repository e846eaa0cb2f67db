-- Draws the picture in docs/pictures.md. After "make demo":
--
--   make -s psql < test/demo/explanation.sql
SELECT mts_svg(series, (SELECT mts_fit('sjs', series, label) FROM training)) FROM incoming
\g (format=unaligned tuples_only) docs/explanation.svg
