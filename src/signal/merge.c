/*
 * merge.c
 *	  Stacks and concatenates series on the union of their axes.
 */
#include "signal/merge.h"

#include <string.h>

#include "base/dictionary.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"
#include "series/order.h"
#include "signal/arithmetic.h"
#include "signal/signal.h"

static void
require_same_axis_kind(const Series *a, const Series *b)
{
	static const char *const names[] = {[AXIS_NONE] = "none",
	                                    [AXIS_TIMESTAMPTZ] = "timestamptz",
	                                    [AXIS_TIMESTAMP] = "timestamp",
	                                    [AXIS_NUMBER] = "numbers"};

	if (a->axis.kind != b->axis.kind)
		raise_error(ERROR_DATA, "Give them the same kind with mts_set_time().",
		            "the series have different kinds of axis: %s and %s", names[a->axis.kind],
		            names[b->axis.kind]);
}

void
signal_require_alike(const Series *a, const Series *b)
{
	const char *const *names = a->channels.names, *const *others = b->channels.names;

	signal_require_same_shape(&a->channels, &b->channels);
	require_same_axis_kind(a, b);
	for (int32_t c = 0; c < a->channels.count && (names != NULL || others != NULL); c++)
		if (names == NULL || others == NULL || strcmp(names[c], others[c]) != 0)
			raise_error(ERROR_DATA, "Choose the same channels, in one order, with mts_select().",
			            "channel %d is \"%s\" in one series and \"%s\" in another", c + 1,
			            names != NULL ? names[c] : "", others != NULL ? others[c] : "");
}

int
signal_compare_starts(const Series *a, const Series *b)
{
	const int order =
	    a->axis.kind == AXIS_NONE || a->length == 0 || b->length == 0
	        ? COMPARE(a->length > 0, b->length > 0)
	        : place_compare(a->axis.kind, axis_place(&a->axis, 0), axis_place(&b->axis, 0));

	return order != 0 ? order : series_compare(a, b);
}

/* Only the length and the axis of the result are set. */
static Series
union_of_axes(const Series *pieces, int32_t count)
{
	if (count == 1)
		return pieces[0];

	const Series a = union_of_axes(pieces, count / 2);
	const Series b = union_of_axes(pieces + count / 2, count - count / 2);
	Place *places = NEW_ARRAY(a.length + b.length, Place);
	int64_t length = 0;

	check_cancel();
	for (int64_t i = 0, j = 0; i < a.length || j < b.length; length++)
	{
		const int order = i == a.length   ? 1
		                  : j == b.length ? -1
		                                  : place_compare(a.axis.kind, axis_place(&a.axis, i),
		                                                  axis_place(&b.axis, j));

		check_cancel_at(length);
		places[length] = order <= 0 ? axis_place(&a.axis, i) : axis_place(&b.axis, j);
		i += order <= 0;
		j += order >= 0;
	}
	check_series_size(1, length);
	if (count / 2 > 1)
		mem_free((void *) a.axis.places);
	if (count - count / 2 > 1)
		mem_free((void *) b.axis.places);
	return (Series){.length = length, .axis = {a.axis.kind, places}};
}

typedef struct SoughtPlace
{
	const Axis *axis;
	Place place;
} SoughtPlace;

static bool
reaches_place(const void *arg, int64_t step)
{
	const SoughtPlace *sought = arg;

	return place_compare(sought->axis->kind, axis_place(sought->axis, step), sought->place) >= 0;
}

/*
 * Writes the readings of a piece into values, which have the steps of whole, from the step first
 * on.  If counts is not NULL, it holds how many readings each value is the mean of.
 */
static void
place_piece(const Series *piece, const Series *whole, int64_t first, double *values,
            int32_t *counts)
{
	for (int64_t step = 0, target = first, turn = 0; step < piece->length; step++, target++)
	{
		if (piece->axis.kind != AXIS_NONE)
		{
			const SoughtPlace sought = {&whole->axis, axis_place(&piece->axis, step)};

			if (!reaches_place(&sought, target))
				target = first_step_where(target, whole->length - 1, reaches_place, &sought);
		}
		for (int32_t c = 0; c < piece->channels.count; c++)
		{
			const int64_t at = c * whole->length + target;
			const double value = series_value(piece, c, step);

			check_cancel_at(turn++);
			if (!isnan(value))
				values[at] = counts == NULL || ++counts[at] == 1
				                 ? value
				                 : value_between(values[at], value, 1.0 / counts[at]);
		}
	}
}

/* A channel without a name is called by its position, and a name that is taken gets that added. */
static Channels
stacked_channels(const Channels *a, const Channels *b)
{
	Channels stacked = channels_of_shape(&(int32_t){a->count + b->count}, 1);

	if (a->names == NULL && b->names == NULL)
		return stacked;

	const char **names = NEW_ARRAY(stacked.count, const char *);
	Dictionary taken = {0};

	for (int32_t c = 0; c < stacked.count; c++)
	{
		const Channels *from = c < a->count ? a : b;

		check_cancel_at(c);
		names[c] = from->names != NULL ? from->names[c < a->count ? c : c - a->count]
		                               : format_text("%d", c + 1);
		while (dictionary_find(&taken, names[c]) >= 0)
			names[c] = format_text("%s_%d", names[c], c + 1);
		dictionary_append(&taken, names[c]);
	}
	channels_set_names(&stacked, names, stacked.count);
	return stacked;
}

Series
signal_stack(const Series *a, const Series *b)
{
	Series steps = a->axis.kind != AXIS_NONE ? *a : *b;
	double *values;

	if (a->axis.kind == AXIS_NONE || b->axis.kind == AXIS_NONE)
		signal_require_same_steps(a, b);
	else
	{
		require_same_axis_kind(a, b);
		steps = union_of_axes((Series[]){*a, *b}, 2);
		steps.axis = axis_compact(&steps.axis, steps.length);
	}

	const Series stacked =
	    signal_blank_series(&steps, stacked_channels(&a->channels, &b->channels), &values);

	place_piece(a, &stacked, 0, values, NULL);
	place_piece(b, &stacked, 0, values + a->channels.count * stacked.length, NULL);
	return stacked;
}

static int
compare_pieces(const void *arg, int32_t a, int32_t b)
{
	const Series *pieces = arg;

	return signal_compare_starts(&pieces[a], &pieces[b]);
}

Series
signal_concat(const Series *pieces, int32_t count)
{
	const bool placed = pieces[0].axis.kind != AXIS_NONE;
	Series steps = {0};
	double *values;

	for (int32_t p = 0; p < count; p++)
	{
		check_cancel();
		signal_require_alike(&pieces[0], &pieces[p]);
		steps.length += pieces[p].length;
	}

	/* A mean's last bits depend on the order of its terms, so that order is made a fixed one. */
	const int32_t *order = placed ? order_by(count, compare_pieces, pieces) : NULL;

	if (placed)
	{
		steps = union_of_axes(pieces, count);
		steps.axis = axis_compact(&steps.axis, steps.length);
	}

	const Series whole = signal_blank_series(&steps, pieces[0].channels, &values);
	int32_t *counts = placed ? NEW_ZEROS(whole.channels.count * whole.length, int32_t) : NULL;

	for (int64_t p = 0, first = 0; p < count; first += pieces[p++].length)
	{
		check_cancel();
		place_piece(&pieces[placed ? order[p] : p], &whole, placed ? 0 : first, values, counts);
	}
	return whole;
}
