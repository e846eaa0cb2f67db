/*
 * scalars.c
 *	  Converts single values and places.
 */
#include "postgres.h"

#include "access/tupmacs.h"
#include "common/int.h"
#include "common/shortest_dec.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/json.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "pg/common/compat.h"
#include "pg/common/scalars.h"
#include "base/decimal.h"

/*
 * The short form of numeric: a header word and then digits to base 10000.  It is private to
 * numeric.c, but it is on disk, so pg_upgrade keeps it as it is.  Reading it here makes mts_agg()
 * of numeric columns three times as fast as it is with the server's cast.
 */
#define NUMERIC_FORM_MASK 0xC000
#define NUMERIC_FORM_SHORT 0x8000
#define NUMERIC_NEGATIVE 0x2000
#define NUMERIC_WEIGHT_SIGN 0x0040
#define NUMERIC_WEIGHT_MASK 0x003F
#define NUMERIC_BASE 10000
#define NUMERIC_BASE_DIGITS 4

#define DIGITS "0123456789"

bool
is_text_type(Oid type)
{
	return type == TEXTOID || type == UNKNOWNOID || type == VARCHAROID || type == BPCHAROID ||
	       type == NAMEOID;
}

char *
text_from_datum(Datum datum, Oid type)
{
	if (type == UNKNOWNOID || type == NAMEOID)
		return pstrdup(DatumGetCString(datum));
	return TextDatumGetCString(type == BPCHAROID ? DirectFunctionCall1(rtrim1, datum) : datum);
}

bool
is_time_type(Oid type)
{
	return type == TIMESTAMPTZOID || type == TIMESTAMPOID || type == DATEOID;
}

bool
is_number_type(Oid type)
{
	return type == FLOAT8OID || type == FLOAT4OID || type == INT2OID || type == INT4OID ||
	       type == INT8OID || type == NUMERICOID;
}

bool
is_value_type(Oid type)
{
	return is_number_type(type) || type == BOOLOID;
}

bool
short_numeric_to_double(Datum datum, double *value)
{
	const struct varlena *numeric = (const struct varlena *) DatumGetPointer(datum);
	uint16 header;

	if (VARATT_IS_EXTERNAL(numeric) || VARATT_IS_COMPRESSED(numeric))
		return false;

	const int n_digits = (int) (VARSIZE_ANY_EXHDR(numeric) / sizeof(uint16)) - 1;
	const char *data = VARDATA_ANY(numeric);

	memcpy(&header, data, sizeof(header));
	if ((header & NUMERIC_FORM_MASK) != NUMERIC_FORM_SHORT)
		return false;

	/* The weight is the power of the base of the first digit, in two's complement. */
	const int weight = (header & NUMERIC_WEIGHT_MASK) - (header & NUMERIC_WEIGHT_SIGN);
	int exponent = NUMERIC_BASE_DIGITS * (weight + 1 - n_digits);
	uint64 digits = 0;

	for (int d = 1; d <= n_digits; d++)
	{
		uint16 digit;
		uint64 base = NUMERIC_BASE;

		memcpy(&digit, data + d * sizeof(uint16), sizeof(digit));
		for (; d == n_digits && digit % 10 == 0 && base > 1; base /= 10, exponent++)
			digit /= 10;
		if (pg_mul_u64_overflow(digits, base, &digits) ||
		    pg_add_u64_overflow(digits, digit, &digits))
			return false;
	}
	if (!decimal_to_double(digits, exponent, value))
		return false;
	*value *= 1 - 2 * ((header & NUMERIC_NEGATIVE) != 0);
	return true;
}

double
number_from_datum(Datum datum, Oid type)
{
	double value;

	switch (type)
	{
		case FLOAT8OID:
			return DatumGetFloat8(datum);
		case FLOAT4OID:
			return DatumGetFloat4(datum);
		case INT2OID:
			return DatumGetInt16(datum);
		case INT4OID:
			return DatumGetInt32(datum);
		case INT8OID:
			return (double) DatumGetInt64(datum);
		case BOOLOID:
			return DatumGetBool(datum);
		default:
			if (short_numeric_to_double(datum, &value))
				return value;
			return DatumGetFloat8(DirectFunctionCall1(numeric_float8, datum));
	}
}

ElementType
element_type_of(Oid array_type)
{
	const Oid declared = get_element_type(array_type);
	ElementType element = {OidIsValid(declared) ? getBaseType(declared) : InvalidOid};

	if (OidIsValid(element.type))
		get_typlenbyvalalign(element.type, &element.length, &element.by_value, &element.alignment);
	return element;
}

void
values_from_array(ArrayType *array, const ElementType *element, double *values)
{
	const int count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	const bits8 *present = ARR_NULLBITMAP(array);
	const char *at = ARR_DATA_PTR(array);

	for (int i = 0; i < count; i++)
	{
		check_cancel_at(i);
		values[i] = NAN;
		if (present != NULL && att_isnull(i, present))
			continue;
		values[i] = value_from_datum(fetch_att(at, element->by_value, element->length), false,
		                             element->type);
		at = att_addlength_pointer(at, element->length, at);
		at = (const char *) att_align_nominal(at, element->alignment);
	}
}

Datum *
array_elements(ArrayType *array, const char *what, int *count)
{
	int16 length;
	bool by_value;
	char alignment;
	Datum *elements;

	if (array_contains_nulls(array))
		raise_error(ERROR_PARAMETER, "Leave out the NULL.", "%s cannot contain NULL", what);
	get_typlenbyvalalign(ARR_ELEMTYPE(array), &length, &by_value, &alignment);
	deconstruct_array(array, ARR_ELEMTYPE(array), length, by_value, alignment, &elements, NULL,
	                  count);
	return elements;
}

const char **
array_names(ArrayType *array, int *count)
{
	const Datum *elements = array_elements(array, "the names of channels", count);
	const char **names = NEW_ARRAY(*count, const char *);

	for (int n = 0; n < *count; n++)
		names[n] = TextDatumGetCString(elements[n]);
	return names;
}

AxisKind
axis_kind_of_type(Oid type)
{
	if (type == TIMESTAMPTZOID)
		return AXIS_TIMESTAMPTZ;
	if (type == TIMESTAMPOID || type == DATEOID)
		return AXIS_TIMESTAMP;
	if (!is_number_type(type))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
		        errmsg("the time of a series cannot be of type %s", format_type_be(type)),
		        errhint(type == INTERVALOID || type == TIMEOID
		                    ? "Use its seconds: extract(epoch FROM t)."
		                    : "Cast it to a timestamp, a date or a number."));
	return AXIS_NUMBER;
}

static Place
place_of_time(Timestamp time)
{
	if (TIMESTAMP_NOT_FINITE(time))
		raise_error(ERROR_TIME_OVERFLOW, "Leave out such rows with isfinite().",
		            "the time of a series cannot be infinite");
	return (Place){.time = time};
}

static Place
place_of_number(double at, bool is_exact_type)
{
	if (!isfinite(at))
		raise_error(ERROR_OUT_OF_RANGE, "Leave out such rows.",
		            "the time of a series cannot be infinite or NaN");
	if (is_exact_type && fabs(at) >= (double) MAX_EXACT_INTEGER)
		raise_error(ERROR_OUT_OF_RANGE,
		            "Subtract an offset, or convert it to a timestamp, as with "
		            "to_timestamp(t / 1e9) for nanoseconds.",
		            "a time of about %.6g is too large for float8 to tell it from its neighbours",
		            at);
	return (Place){.at = at + 0.0};
}

Place
place_from_datum(Datum datum, Oid type)
{
	if (type == TIMESTAMPTZOID || type == TIMESTAMPOID)
		return place_of_time(DatumGetTimestamp(datum));
	if (type == DATEOID)
		return place_of_time(DatumGetTimestamp(DirectFunctionCall1(date_timestamp, datum)));
	return place_of_number(number_from_datum(datum, type), type == INT8OID || type == NUMERICOID);
}

/* Only the year-first forms with a numeric zone mean the same under every setting. */
static AxisKind
time_from_text(const char *text, Place *place)
{
	const size_t n_year = strspn(text, DIGITS);
	const char *clock = text + strspn(text, DIGITS "-");
	const char *zone = clock + strspn(clock, DIGITS "T :.");
	const bool has_offset = *zone == '+' || *zone == '-';
	const char *era = has_offset ? zone + 1 + strspn(zone + 1, DIGITS ":") : zone + (*zone == 'Z');
	const char *rest = era + strspn(era, " ");

	if (n_year < 4 || text[n_year] != '-' || (*rest != '\0' && strcmp(rest, "BC") != 0))
		raise_error(ERROR_BAD_TEXT,
		            "Write a number, or a time such as 2027-01-31T08:00:00, with Z or +01:00 "
		            "after it if it has a zone.",
		            "cannot read \"%s\" as the time of a series", text);

	/* Even the meaning of Z is a setting, so it is cut out. */
	char *plain = psprintf("%.*s %s", (int) ((has_offset ? era : zone) - text), text, rest);

	*place = place_of_time(DatumGetTimestamp(
	    DirectFunctionCall3(has_offset ? timestamptz_in : timestamp_in, CStringGetDatum(plain),
	                        ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1))));
	pfree(plain);
	return era > zone ? AXIS_TIMESTAMPTZ : AXIS_TIMESTAMP;
}

AxisKind
place_from_text(const char *text, Place *place)
{
	double at;
	const char *end = scan_double(text, &at);

	if (end == text || *end != '\0')
		return time_from_text(text, place);
	*place = place_of_number(at, false);
	return AXIS_NUMBER;
}

char *
place_to_text(AxisKind kind, Place place, char text[PLACE_TEXT_SIZE])
{
	if (kind == AXIS_NUMBER)
	{
		double_to_shortest_decimal_buf(place.at, text);
		return text;
	}
	JsonEncodeDateTime(text, TimestampGetDatum(place.time), TIMESTAMPOID, NULL);
	if (kind == AXIS_TIMESTAMPTZ)
	{
		char *era = text + strcspn(text, " ");

		memmove(era + 1, era, strlen(era) + 1);
		*era = 'Z';
	}
	return text;
}
