/*
 * arithmetic.c
 *	  Operators, scaling and magnitudes, and the rules by which two series are matched up.
 */
#include "signal/arithmetic.h"

#include "base/dictionary.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "signal/stats.h"

void
signal_require_same_shape(const Channels *a, const Channels *b)
{
	if (!same_shape(a, b))
		raise_error(ERROR_DATA, "Choose the same channels of both with mts_select().",
		            "the series have different numbers of channels: %s and %s", shape_text(a),
		            shape_text(b));
}

static double
elapsed_at(const Series *series, int64_t step)
{
	const Axis *axis = &series->axis;

	return place_distance(axis->kind, axis_place(axis, 0), axis_place(axis, step));
}

/* The series may start anywhere, but must then keep within half a step of each other. */
void
signal_require_same_steps(const Series *a, const Series *b)
{
	const char *hint = "Bring them to the same steps with mts_resample() and mts_slice().";
	const AxisKind kind = a->axis.kind;

	if (a->length != b->length)
		raise_error(ERROR_DATA, hint, "the series have different lengths: %lld and %lld steps",
		            (long long) a->length, (long long) b->length);
	if (kind == AXIS_NONE || b->axis.kind == AXIS_NONE || a->length < 2)
		return;
	if (axis_is_time(kind) != axis_is_time(b->axis.kind))
		raise_error(ERROR_DATA, "Give them the same axis with mts_set_time().",
		            "one series has an axis of times, and the other of numbers");

	const int64_t last = a->length - 1;
	const double unit = axis_is_time(kind) ? 1e6 : 1;
	const double tolerance = fmin(rhythm_of(a, NO_HINTS).step, rhythm_of(b, NO_HINTS).step) / 2;

	/* Two even axes are furthest apart at their ends. */
	for (int64_t step = a->axis.places == NULL && b->axis.places == NULL ? last : 1; step <= last;
	     step++)
	{
		check_cancel_at(step);
		if (fabs(elapsed_at(a, step) - elapsed_at(b, step)) > tolerance)
			raise_error(ERROR_DATA, hint,
			            "the series are spaced differently: step %lld lies %g and %g%s after the "
			            "first",
			            (long long) step + 1, elapsed_at(a, step) / unit,
			            elapsed_at(b, step) / unit, axis_is_time(kind) ? " s" : "");
	}
}

/* For each channel of a, that of b: by name if b has all of a's names, and else by position. */
static int32_t *
match_channels(const Channels *a, const Channels *b)
{
	int32_t *positions = NEW_ARRAY(a->count, int32_t);
	int32_t n_found = 0, misplaced = -1;

	if (a->names != NULL && b->names != NULL)
	{
		Dictionary names = {0};

		for (int32_t c = 0; c < b->count; c++)
		{
			check_cancel_at(c);
			dictionary_append(&names, b->names[c]);
		}
		for (int32_t c = 0; c < a->count; c++)
		{
			check_cancel_at(c);
			positions[c] = dictionary_find(&names, a->names[c]);
			n_found += positions[c] >= 0;
			misplaced = positions[c] >= 0 && positions[c] != c ? c : misplaced;
		}
	}
	if (n_found == a->count)
		return positions;
	signal_require_same_shape(a, b);
	if (misplaced >= 0)
		raise_error(ERROR_DATA, "Choose the same channels of both with mts_select().",
		            "the series have different channels, and \"%s\" is number %d in one but %d in "
		            "the other",
		            a->names[misplaced], misplaced + 1, positions[misplaced] + 1);
	for (int32_t c = 0; c < a->count; c++)
		positions[c] = c;
	return positions;
}

static inline double
checked_result(double result)
{
	if (isinf(result))
		signal_check_overflow(&result, 1);
	return result;
}

static inline double
operate(double a, Operation operation, double b)
{
	switch (operation)
	{
		case OPERATION_ADD:
			return checked_result(a + b);
		case OPERATION_SUBTRACT:
			return checked_result(a - b);
		case OPERATION_MULTIPLY:
			return checked_result(a * b);
		case OPERATION_DIVIDE:
			break;
	}
	return b == 0 ? NAN : checked_result(a / b);
}

Series
signal_combine(const Series *a, Operation operation, const Series *b)
{
	signal_require_same_shape(&a->channels, &b->channels);
	signal_require_same_steps(a, b);

	const int32_t *positions = match_channels(&a->channels, &b->channels);
	double *values;
	const Series result =
	    signal_blank_series(a->axis.kind != AXIS_NONE ? a : b,
	                        a->channels.names != NULL ? a->channels : b->channels, &values);

	for (int64_t c = 0, at = 0; c < a->channels.count; c++)
		for (int64_t step = 0; step < a->length; step++, at++)
		{
			check_cancel_at(at);
			values[at] = operate(series_value(a, (int32_t) c, step), operation,
			                     series_value(b, positions[c], step));
		}
	return result;
}

Series
signal_combine_number(const Series *series, Operation operation, double number, bool number_first)
{
	double *values;
	const Series result = signal_blank_series(series, series->channels, &values);

	if (isinf(number))
		refuse_infinity();
	for (int64_t c = 0, at = 0; c < series->channels.count; c++)
		for (int64_t step = 0; step < series->length; step++, at++)
		{
			const double value = series_value(series, (int32_t) c, step);

			check_cancel_at(at);
			values[at] = number_first ? operate(number, operation, value)
			                          : operate(value, operation, number);
		}
	return result;
}

Series
signal_scale(const Series *series, const Series *reference)
{
	const int32_t *positions = match_channels(&series->channels, &reference->channels);
	double *values;
	const Series scaled = signal_blank_series(series, series->channels, &values);

	for (int32_t c = 0; c < series->channels.count; c++, values += series->length)
	{
		MemoryScope *scope = scope_enter();
		const ScaledMoments m = signal_moments(reference, positions[c]);
		const double deviation = sqrt(m.variance);

		for (int64_t step = 0; step < series->length; step++)
		{
			const double value = series_value(series, c, step);

			check_cancel_at(step);
			values[step] = checked_result(deviation > 0 ? (m.gain * value - m.mean) / deviation
			                                            : value - m.mean / m.gain);
		}
		scope_leave(scope);
		check_cancel();
	}
	return scaled;
}

Series
signal_magnitude(const Series *series)
{
	static const char *const name[] = {"magnitude"};
	Channels one = channels_of_shape(NULL, 0);
	double *lengths;

	if (series->channels.names != NULL)
		channels_set_names(&one, name, 1);

	const Series magnitude = signal_blank_series(series, one, &lengths);

	for (int32_t c = 0; c < series->channels.count; c++)
	{
		MemoryScope *scope = scope_enter();
		const double *values = signal_bridged_values(series, c);

		for (int64_t step = 0; step < series->length; step++)
		{
			check_cancel_at(step);
			lengths[step] = checked_result(signal_hypot(c > 0 ? lengths[step] : 0, values[step]));
		}
		scope_leave(scope);
		check_cancel();
	}
	return magnitude;
}
