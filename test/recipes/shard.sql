CREATE EXTENSION mtsmine;

CREATE TABLE windows (device integer, end_time timestamptz, series mts, label text);

CREATE TABLE live_model AS SELECT NULL::bytea AS model;

CREATE VIEW predicted AS
SELECT device, end_time, mts_predict(model, series) AS state FROM windows, live_model;
