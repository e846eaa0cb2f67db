-- Equality, ordering and hashing of series.

CREATE FUNCTION @extschema@.mts_eq(a @extschema@.mts, b @extschema@.mts)
RETURNS boolean
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_eq(@extschema@.mts, @extschema@.mts)
    IS 'implements the operator =';
CREATE OPERATOR @extschema@.= (
    LEFTARG = @extschema@.mts, RIGHTARG = @extschema@.mts, FUNCTION = @extschema@.mts_eq,
    COMMUTATOR = OPERATOR(@extschema@.=), NEGATOR = OPERATOR(@extschema@.<>),
    RESTRICT = pg_catalog.eqsel, JOIN = pg_catalog.eqjoinsel, HASHES, MERGES
);
COMMENT ON OPERATOR @extschema@.= (@extschema@.mts, @extschema@.mts) IS 'equal';

CREATE FUNCTION @extschema@.mts_ne(a @extschema@.mts, b @extschema@.mts)
RETURNS boolean
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_ne(@extschema@.mts, @extschema@.mts)
    IS 'implements the operator <>';
CREATE OPERATOR @extschema@.<> (
    LEFTARG = @extschema@.mts, RIGHTARG = @extschema@.mts, FUNCTION = @extschema@.mts_ne,
    COMMUTATOR = OPERATOR(@extschema@.<>), NEGATOR = OPERATOR(@extschema@.=),
    RESTRICT = pg_catalog.neqsel, JOIN = pg_catalog.neqjoinsel
);
COMMENT ON OPERATOR @extschema@.<> (@extschema@.mts, @extschema@.mts) IS 'not equal';

CREATE FUNCTION @extschema@.mts_lt(a @extschema@.mts, b @extschema@.mts)
RETURNS boolean
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_lt(@extschema@.mts, @extschema@.mts)
    IS 'implements the operator <';
CREATE OPERATOR @extschema@.< (
    LEFTARG = @extschema@.mts, RIGHTARG = @extschema@.mts, FUNCTION = @extschema@.mts_lt,
    COMMUTATOR = OPERATOR(@extschema@.>), NEGATOR = OPERATOR(@extschema@.>=),
    RESTRICT = pg_catalog.scalarltsel, JOIN = pg_catalog.scalarltjoinsel
);
COMMENT ON OPERATOR @extschema@.< (@extschema@.mts, @extschema@.mts) IS 'less than';

CREATE FUNCTION @extschema@.mts_le(a @extschema@.mts, b @extschema@.mts)
RETURNS boolean
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_le(@extschema@.mts, @extschema@.mts)
    IS 'implements the operator <=';
CREATE OPERATOR @extschema@.<= (
    LEFTARG = @extschema@.mts, RIGHTARG = @extschema@.mts, FUNCTION = @extschema@.mts_le,
    COMMUTATOR = OPERATOR(@extschema@.>=), NEGATOR = OPERATOR(@extschema@.>),
    RESTRICT = pg_catalog.scalarlesel, JOIN = pg_catalog.scalarlejoinsel
);
COMMENT ON OPERATOR @extschema@.<= (@extschema@.mts, @extschema@.mts) IS 'less than or equal';

CREATE FUNCTION @extschema@.mts_gt(a @extschema@.mts, b @extschema@.mts)
RETURNS boolean
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_gt(@extschema@.mts, @extschema@.mts)
    IS 'implements the operator >';
CREATE OPERATOR @extschema@.> (
    LEFTARG = @extschema@.mts, RIGHTARG = @extschema@.mts, FUNCTION = @extschema@.mts_gt,
    COMMUTATOR = OPERATOR(@extschema@.<), NEGATOR = OPERATOR(@extschema@.<=),
    RESTRICT = pg_catalog.scalargtsel, JOIN = pg_catalog.scalargtjoinsel
);
COMMENT ON OPERATOR @extschema@.> (@extschema@.mts, @extschema@.mts) IS 'greater than';

CREATE FUNCTION @extschema@.mts_ge(a @extschema@.mts, b @extschema@.mts)
RETURNS boolean
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_ge(@extschema@.mts, @extschema@.mts)
    IS 'implements the operator >=';
CREATE OPERATOR @extschema@.>= (
    LEFTARG = @extschema@.mts, RIGHTARG = @extschema@.mts, FUNCTION = @extschema@.mts_ge,
    COMMUTATOR = OPERATOR(@extschema@.<=), NEGATOR = OPERATOR(@extschema@.<),
    RESTRICT = pg_catalog.scalargesel, JOIN = pg_catalog.scalargejoinsel
);
COMMENT ON OPERATOR @extschema@.>= (@extschema@.mts, @extschema@.mts) IS 'greater than or equal';

CREATE FUNCTION @extschema@.mts_cmp(a @extschema@.mts, b @extschema@.mts)
RETURNS integer
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_cmp(@extschema@.mts, @extschema@.mts)
    IS 'compares shape, length, values, axis and names, in that order';

CREATE FUNCTION @extschema@.mts_hash(series @extschema@.mts)
RETURNS integer
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_hash(@extschema@.mts) IS 'hashes a series';

CREATE FUNCTION @extschema@.mts_hash_extended(series @extschema@.mts, seed bigint)
RETURNS bigint
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_hash_extended(@extschema@.mts, bigint)
    IS 'hashes a series with a seed';

CREATE OPERATOR CLASS @extschema@.mts_ops DEFAULT FOR TYPE @extschema@.mts USING btree AS
    OPERATOR 1 @extschema@.<,
    OPERATOR 2 @extschema@.<=,
    OPERATOR 3 @extschema@.=,
    OPERATOR 4 @extschema@.>=,
    OPERATOR 5 @extschema@.>,
    FUNCTION 1 @extschema@.mts_cmp(@extschema@.mts, @extschema@.mts);
COMMENT ON OPERATOR CLASS @extschema@.mts_ops USING btree IS 'orders series';

CREATE OPERATOR CLASS @extschema@.mts_ops DEFAULT FOR TYPE @extschema@.mts USING hash AS
    OPERATOR 1 @extschema@.=,
    FUNCTION 1 @extschema@.mts_hash(@extschema@.mts),
    FUNCTION 2 @extschema@.mts_hash_extended(@extschema@.mts, bigint);
COMMENT ON OPERATOR CLASS @extschema@.mts_ops USING hash IS 'hashes series';

COMMENT ON OPERATOR FAMILY @extschema@.mts_ops USING btree IS 'orders series';
COMMENT ON OPERATOR FAMILY @extschema@.mts_ops USING hash IS 'hashes series';

