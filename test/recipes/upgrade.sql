-- Stored series, a model of every method and task, and indexes on both series and predictions.
CREATE TABLE stored AS
SELECT row_number() OVER (ORDER BY device, end_time) AS id, series, label, mts_sce(series) AS events
FROM examples;
CREATE TABLE odd (series mts);
INSERT INTO odd VALUES
    ('[1, null, 0.1, 1e300]'), ('[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]'),
    ('{"channels": ["läuft"], "time": ["2027-03-28T02:30:00", "2027-03-28T03:30:00"], "values": [[1, 2]]}'),
    (mts_set_time('[1, 2, 3]', 0.5, 0.25));
INSERT INTO odd SELECT mts_agg(ts, vibration) FROM readings GROUP BY device;

CREATE INDEX by_order ON stored (series);
CREATE INDEX by_hash ON stored USING hash (series);
CREATE INDEX ON odd USING hash (series);
CREATE INDEX by_events ON stored (events);

CREATE TABLE hashed (series mts) PARTITION BY HASH (series);
CREATE TABLE hashed0 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE hashed1 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO hashed SELECT series FROM stored;

CREATE TABLE models AS
SELECT method, mts_fit(method, series, label) AS classifier,
       mts_fit_regressor(method, series, length(label) + id % 7 / 10.0) AS regressor
FROM stored, unnest('{auto,stem,sjs,stlfda,grucm,rocket}'::text[]) method GROUP BY method;
SELECT mts_train(method, 'examples', method, group_by => 'device', deploy => 'always') FROM models;

-- A model is too large to stand in an index's definition, so a function holds it.
SELECT format('CREATE FUNCTION state_of(series mts) RETURNS text IMMUTABLE
               RETURN mts_predict(%L::bytea, series)', classifier)
FROM models WHERE method = 'stem' \gexec
CREATE INDEX by_prediction ON stored (state_of(series));
