\echo Use "CREATE EXTENSION mtsmine" to load this file. \quit

-- The extension is trusted: any role that may create in the database runs this script as a
-- superuser, in a schema that it may have filled.  So every name is qualified, every call matches
-- its function's types exactly, and nothing is replaced or taken over if it exists already.

