-- The operator classes of mts made these families.

COMMENT ON OPERATOR FAMILY @extschema@.mts_ops USING btree IS 'orders series';
COMMENT ON OPERATOR FAMILY @extschema@.mts_ops USING hash IS 'hashes series';

