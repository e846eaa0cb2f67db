SELECT count(*) AS series, count(DISTINCT label) AS labels, max(mts_shape(series)) AS shape
FROM training;
--
-- Train. A model is a bytea value, and fitting one is an aggregate.
--
CREATE TABLE models AS SELECT mts_fit(:'method', series, label) AS model FROM training;
--
-- Score the held-out series. The baseline is what guessing the commonest label would get.
--
SELECT round((score->'accuracy')::numeric, 3) AS accuracy,
       round((score->'macro_f1')::numeric, 3) AS macro_f1,
       round((score->'baseline')::numeric, 3) AS baseline
FROM (SELECT mts_score(label, mts_predict(model, series)) AS score FROM models, held_out) scored;
--
-- Take one of them, and ask for the answer, a picture and the evidence.
--
CREATE VIEW incoming AS SELECT series, label FROM held_out LIMIT 1;
SELECT label, mts_predict(model, series) AS predicted FROM models, incoming;
SELECT mts_sparkline(series) FROM incoming;
SELECT rank, description, channel, first, last, round(share::numeric, 2) AS share
FROM models, incoming, mts_explain(model, series) WHERE rank <= 3;
--
-- STEM's evidence is the easiest to read: runs of moves. In the plane of the first two channels
-- they go Left, Right, Up or Down, or are Steady.
--
SELECT (ARRAY[1, 2])[1:(mts_shape(series))[1]] AS plane FROM incoming \gset
CREATE TABLE stem AS
SELECT mts_fit('stem', mts_select(series, :'plane'), label) AS model FROM training;
SELECT rank, e.label, description, first, last
FROM stem, incoming, mts_explain(model, mts_select(series, :'plane'), merged => false) e WHERE rank <= 5;
