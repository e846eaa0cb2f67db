/*
 * unscale.c
 *	  The way back from a sample to a series.
 */
#include "dataset/unscale.h"

#include <float.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "dataset/sample.h"

Series
unscaled_series(const Schema *schema, const Sample *sample)
{
	const int64_t count = (int64_t) schema->channels.count * sample->length;
	double *values = NEW_ARRAY(count, double);
	Series series = series_of(values, schema->channels.count, sample->length);

	ASSERT(sample->present == NULL);
	for (int64_t at = 0; at < count; at++)
	{
		const double value =
		    unscaled_value(schema, (int32_t) (at / sample->length), sample->values[at]);

		values[at] = CLAMP(value, -DBL_MAX, DBL_MAX);
		check_cancel_at(at);
	}
	series.channels = schema->channels;
	return series;
}
