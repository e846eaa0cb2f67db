/*
 * bands_input.c
 *	  Reads spans as jsonb_agg() gives them from the rows of any function that returns some.
 *
 * Times and numbers on the axis are preferred to steps, since they stay right in a slice.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/float.h"
#include "utils/timestamp.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "pg/pictures/bands.h"
#include "pg/type/span.h"

#define MAX_BANDS 10000

#define SPAN_HINT                                                                                  \
	"Give jsonb_agg() of rows with first and last, or if the series has such an axis, start_time " \
	"and end_time, or start_at and end_at."

/* A string without its quotes, or any other value as JSON; NULL if it is absent or null. */
static char *
field_text(JsonbContainer *object, const char *key)
{
	JsonbValue *value = getKeyJsonValueFromContainer(object, key, (int) strlen(key), NULL);

	if (value == NULL || value->type == jbvNull)
		return NULL;
	if (value->type == jbvString)
		return pnstrdup(value->val.string.val, value->val.string.len);
	return JsonbToCString(NULL, &JsonbValueToJsonb(value)->root, 0);
}

/* How many steps lie before a place; with or_at, also those at it. */
static int64
steps_before(const Series *series, bool by_axis, char *place, bool or_at)
{
	const bool by_time = by_axis && axis_is_time(series->axis.kind);
	const Datum bound = by_time
	                        ? DirectFunctionCall3(timestamptz_in, CStringGetDatum(place),
	                                              ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1))
	                        : DirectFunctionCall1(float8in, CStringGetDatum(place));
	int64 low = 0, high = series->length;

	while (low < high)
	{
		const int64 step = (low + high) / 2;
		Datum values[2] = {0, Float8GetDatum((double) step + 1)};
		bool nulls[2];

		if (by_axis)
			place_columns(series, step, values, nulls);

		const int order =
		    by_time ? COMPARE(DatumGetTimestampTz(values[0]), DatumGetTimestampTz(bound))
		            : float8_cmp_internal(DatumGetFloat8(values[1]), DatumGetFloat8(bound));

		if (order < 0 || (order == 0 && or_at))
			low = step + 1;
		else
			high = step;
	}
	return low;
}

static bool
has_field(JsonbContainer *object, const char *key)
{
	return getKeyJsonValueFromContainer(object, key, (int) strlen(key), NULL) != NULL;
}

static void
add_band(Bands *bands, JsonbContainer *object, const Series *series, int32 number)
{
	static const char *const label_keys[] = {"label", "state", "rank"};
	const bool timed = axis_is_time(series->axis.kind);
	const char *start_key = timed ? "start_time" : "start_at";
	const char *end_key = timed ? "end_time" : "end_at";

	if (object == NULL || !JsonContainerIsObject(object))
		raise_error(ERROR_PARAMETER, SPAN_HINT, "span %d is not a JSON object", number);

	const bool by_axis = series->axis.kind != AXIS_NONE && field_text(object, start_key) != NULL;

	if (!by_axis)
	{
		start_key = "first";
		end_key = "last";
	}
	if (!has_field(object, start_key) || !has_field(object, end_key))
		raise_error(ERROR_PARAMETER, SPAN_HINT, "span %d lacks \"%s\" or \"%s\"", number, start_key,
		            end_key);

	char *start = field_text(object, start_key);
	char *end = field_text(object, end_key);

	/* Such are the rows of mts_explain that concern no place. */
	if (start == NULL || end == NULL)
		return;

	SpanBand band = {steps_before(series, by_axis, start, false),
	                 steps_before(series, by_axis, end, true) - 1};

	for (int i = 0; i < COUNT_OF(label_keys) && band.label == NULL; i++)
		band.label = field_text(object, label_keys[i]);
	if (band.first <= band.last)
		bands->items[bands->count++] = band;
}

Bands
bands_from_jsonb(Jsonb *spans, const Series *series)
{
	const int32 count = JB_ROOT_IS_OBJECT(spans) ? 1 : (int32) JB_ROOT_COUNT(spans);

	if (count > MAX_BANDS)
		raise_error(ERROR_LIMIT, "Mark the spans of a slice of the series.",
		            "a picture marks at most %d spans, but %d were given", MAX_BANDS, count);

	Bands bands = {palloc(count * sizeof(SpanBand))};

	for (int32 i = 0; i < count; i++)
	{
		JsonbContainer *object = &spans->root;

		check_cancel();
		if (!JB_ROOT_IS_OBJECT(spans))
		{
			const JsonbValue *element = getIthJsonbValueFromContainer(&spans->root, i);

			object = element->type == jbvBinary ? element->val.binary.data : NULL;
		}
		add_band(&bands, object, series, i + 1);
	}
	return bands;
}
