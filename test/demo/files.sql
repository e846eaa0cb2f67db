--
-- Load the two files. psql reads them, so they need not be on the server.
--
\set contents `gzip -dcf < :'train_file'`
CREATE TABLE training AS SELECT * FROM mts_parse_ts(:'contents');
\set contents `gzip -dcf < :'test_file'`
CREATE TABLE held_out AS SELECT * FROM mts_parse_ts(:'contents');
