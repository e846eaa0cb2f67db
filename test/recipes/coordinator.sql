CREATE EXTENSION postgres_fdw;
CREATE SERVER shard1 FOREIGN DATA WRAPPER postgres_fdw
    OPTIONS (host :'host1', dbname :'DBNAME', extensions 'mtsmine', async_capable 'true',
             fdw_tuple_cost '100');
CREATE SERVER shard2 FOREIGN DATA WRAPPER postgres_fdw
    OPTIONS (host :'host2', dbname :'DBNAME', extensions 'mtsmine', async_capable 'true',
             fdw_tuple_cost '100');
CREATE USER MAPPING FOR CURRENT_USER SERVER shard1;
CREATE USER MAPPING FOR CURRENT_USER SERVER shard2;

CREATE TABLE windows (device integer, end_time timestamptz, series mts, label text)
    PARTITION BY RANGE (device);
CREATE FOREIGN TABLE windows1 PARTITION OF windows FOR VALUES FROM (MINVALUE) TO (6)
    SERVER shard1 OPTIONS (table_name 'windows');
CREATE FOREIGN TABLE windows2 PARTITION OF windows FOR VALUES FROM (6) TO (MAXVALUE)
    SERVER shard2 OPTIONS (table_name 'windows');

INSERT INTO windows SELECT device, end_time, series, label FROM examples;
ANALYZE windows;

SET enable_partitionwise_aggregate = on;

CREATE VIEW fits AS
SELECT device, mts_fit('auto', series, label) AS model FROM windows GROUP BY device;

CREATE TABLE device_models AS SELECT * FROM fits;

CREATE TABLE live_models (model bytea);
CREATE FOREIGN TABLE live_model1 () INHERITS (live_models)
    SERVER shard1 OPTIONS (table_name 'live_model');
CREATE FOREIGN TABLE live_model2 () INHERITS (live_models)
    SERVER shard2 OPTIONS (table_name 'live_model');

CREATE TABLE predicted (device integer, end_time timestamptz, state text)
    PARTITION BY RANGE (device);
CREATE FOREIGN TABLE predicted1 PARTITION OF predicted FOR VALUES FROM (MINVALUE) TO (6)
    SERVER shard1 OPTIONS (table_name 'predicted');
CREATE FOREIGN TABLE predicted2 PARTITION OF predicted FOR VALUES FROM (6) TO (MAXVALUE)
    SERVER shard2 OPTIONS (table_name 'predicted');

SELECT mts_train('pump', 'windows', group_by => 'device');
UPDATE live_models SET model = mts_load('pump');

SELECT device, end_time FROM predicted WHERE state = 'rattling';
