/*
 * scalars.h
 *	  SQL values as the values and places of a series, and places as text.
 *
 * A type here is a base type: domains are resolved by argument_type().
 */
#ifndef MTS_SCALARS_H
#define MTS_SCALARS_H

#include <math.h>

#include "catalog/pg_type_d.h"
#include "fmgr.h"
#include "utils/array.h"
#include "utils/datetime.h"

#include "pg/common/compat.h"
#include "series/series.h"

/* The room that place_to_text() needs. */
#define PLACE_TEXT_SIZE (MAXDATELEN + 2)

/* A timestamp of either kind, or a date. */
extern bool is_time_type(Oid type);

/* Whether it is a string type, or a bare literal. */
extern bool is_text_type(Oid type);
extern char *text_from_datum(Datum datum, Oid type);

/* The types of values are those of numbers, and boolean. */
extern bool is_number_type(Oid type);
extern bool is_value_type(Oid type);

/*
 * Converts a numeric of up to 19 digits, or returns false.  The server's own cast prints the number
 * and parses it again, which takes ten times as long.
 */
extern bool short_numeric_to_double(Datum datum, double *value);

/* The same result as a cast to float8. */
extern double number_from_datum(Datum datum, Oid type);

/* A value for a series: NaN if it is NULL, and an error if it is infinite. */
static inline double
value_from_datum(Datum datum, bool is_null, Oid type)
{
	if (is_null)
		return NAN;

	const double value = type == FLOAT8OID   ? DatumGetFloat8(datum)
	                     : type == FLOAT4OID ? DatumGetFloat4(datum)
	                                         : number_from_datum(datum, type);

	if (isinf(value))
		refuse_infinity();
	return value;
}

typedef struct ElementType
{
	Oid type; /* InvalidOid if what was asked about is no array */
	int16 length;
	bool by_value;
	char alignment;
} ElementType;

extern ElementType element_type_of(Oid array_type);

/* Reads all elements of an array of a value type. */
extern void values_from_array(ArrayType *array, const ElementType *element, double *values);

/* The elements of an array, none of which may be NULL.  what names the array in errors. */
extern Datum *array_elements(ArrayType *array, const char *what, int *count);

/* The same for the names of channels. */
extern const char **array_names(ArrayType *array, int *count);

/* The axis that places of this type make, or an error. */
extern AxisKind axis_kind_of_type(Oid type);

/* Refuses what is not finite, and whole numbers too large for float8 to tell apart. */
extern Place place_from_datum(Datum datum, Oid type);

/* Reads a number or an ISO 8601 time, and returns which it was.  No setting has a say. */
extern AxisKind place_from_text(const char *text, Place *place);

/* The reverse.  A time with a zone is written in UTC. */
extern char *place_to_text(AxisKind kind, Place place, char text[PLACE_TEXT_SIZE]);

#endif
