/*
 * align_channels.c
 *	  Decides which channels a training set has, and puts every row's channels in that order.
 *
 * Named rows are matched by name and the others by position.  If all named rows list the same
 * channels in one order, that is the model's order.  Otherwise it is the union in byte order.
 */
#include "dataset/assemble.h"

#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "dataset/sample.h"

static Channels
row_channels(const StoredRow *row)
{
	Channels channels = {.count = row->n_channels, .rank = row->rank};

	memcpy(channels.shape, row->shape, sizeof(channels.shape));
	return channels;
}

/* Names are numbered as they first appear, so rows agree if each has them all in that order. */
static bool
named_rows_agree(const RowStore *store)
{
	for (int32_t i = 0; i < store->n_rows; i++)
	{
		const StoredRow *row = store->rows[i];

		if (row->named && row->n_stored != store->names.count)
			return false;
		for (int32_t c = 0; row->named && c < row->n_stored; c++)
			if (row->channels[c].key != c)
				return false;
	}
	return true;
}

/* The names that have values in at least so many rows. */
static Dictionary
names_with_values(const RowStore *store, int32_t min_rows)
{
	int32_t *rows_with = NEW_ZEROS(store->names.count, int32_t);
	Dictionary names = {0};

	for (int32_t i = 0; i < store->n_rows; i++)
		for (int32_t c = 0; store->rows[i]->named && c < store->rows[i]->n_stored; c++)
			rows_with[store->rows[i]->channels[c].key]++;
	for (int32_t key = 0; key < store->names.count; key++)
		if (rows_with[key] >= min_rows)
			dictionary_add(&names, store->names.words[key]);
	return names;
}

static Channels
choose_channels(const RowStore *store, const InputRules *rules)
{
	const bool agree = named_rows_agree(store);
	Channels channels = row_channels(store->rows[0]);
	Dictionary names = store->names;
	bool one_shape = true;

	if (!agree)
	{
		/* Outside a fleet, a channel that only a few rows have is ignored, as in a prediction. */
		const bool keeps_all = rules->accepts_absent_channels || fleet_evidence(store) != NULL;

		names = names_with_values(store, keeps_all ? 1 : store->n_rows);
		names = dictionary_sorted(&names);
	}
	if (names.count > MAX_CHANNELS)
		raise_error(ERROR_LIMIT, "Check that channel names do not include an identifier.",
		            "the rows have %d different channels, above the limit of %d", names.count,
		            MAX_CHANNELS);

	for (int32_t i = 0; i < store->n_rows; i++)
	{
		const Channels own = row_channels(store->rows[i]);

		if (!agree && !store->rows[i]->named)
			raise_error(ERROR_DATA, "Name the channels of every series, with mts_rename.",
			            "some rows have no channel names, and the others differ in theirs");
		if (rules->needs_one_shape && !same_shape(&own, &channels) && own.rank + channels.rank > 2)
			raise_if_problem(problem_shape(&own, &channels));
		one_shape &= same_shape(&own, &channels);
	}
	if (names.count > 0 && names.count != channels.count)
		channels = channels_of_shape(&names.count, 1);
	else if (!one_shape)
		channels = channels_of_shape(&channels.count, 1);
	channels.names = names.words;
	return channels;
}

/* Sorts a row's channels by their keys, and drops those whose key is -1. */
static void
reorder_row(StoredRow *row, int32_t n_channels)
{
	bool ordered = row->channels[0].key >= 0;

	for (int32_t c = 1; c < row->n_stored; c++)
		ordered &= row->channels[c].key > row->channels[c - 1].key;
	if (ordered)
		return;

	MemoryScope *scope = scope_enter();
	const StoredChannel *channels = mem_copy(row->channels, row->n_stored, sizeof(StoredChannel));
	const float *values = mem_copy(stored_values(row), row->n_stored, row->length * sizeof(float));
	int32_t *sources = NEW_ZEROS(n_channels, int32_t); /* from 1 */
	const int32_t n_given = row->n_stored;

	for (int32_t c = 0; c < n_given; c++)
		if (channels[c].key >= 0)
			sources[channels[c].key] = c + 1;
		else
			row->n_stored--;
	for (int64_t key = 0, c = 0; key < n_channels; key++)
		if (sources[key] > 0)
		{
			row->channels[c] = channels[sources[key] - 1];
			memcpy(stored_values(row) + c++ * row->length,
			       values + (sources[key] - INT64_C(1)) * row->length, row->length * sizeof(float));
		}
	scope_leave(scope);
}

static void
check_row_is_complete(const StoredRow *row, const InputRules *rules, const Channels *channels)
{
	int32_t c = 0;

	if (row->n_stored == 0)
		raise_error(ERROR_DATA, "mts_describe lists the channels that the model knows.",
		            "a row has values in none of the model's %d channels", channels->count);
	if (row->n_stored == channels->count || rules->accepts_absent_channels)
		return;
	while (c < row->n_stored && row->channels[c].key == c)
		c++;
	raise_if_problem(
	    problem_absent_channel(channel_label(channels, c), row->n_channels >= channels->count &&
	                                                           row->n_stored < row->n_channels));
}

void
align_channels(RowStore *store, const InputRules *rules, const Schema *prior, Schema *schema)
{
	const Channels channels = prior != NULL ? prior->channels : choose_channels(store, rules);
	int32_t *positions = NEW_ARRAY(store->names.count, int32_t);

	for (int32_t key = 0; key < store->names.count; key++)
		positions[key] = -1;
	for (int32_t c = 0; channels.names != NULL && c < channels.count; c++)
	{
		const int32_t key = dictionary_find(&store->names, channels.names[c]);

		if (key >= 0)
			positions[key] = c;
	}

	for (int32_t i = 0; i < store->n_rows; i++)
	{
		StoredRow *row = store->rows[i];
		const bool by_name = row->named && channels.names != NULL;

		if (!by_name && row->n_channels != channels.count)
			raise_if_problem(problem_channel_count(row->n_channels, channels.count));
		if (!by_name && row->named && row->n_stored < row->n_channels)
			raise_error(
			    ERROR_DATA, "Fit afresh, or remove the names.",
			    "a row has named channels without values, but the model's channels have no names");
		for (int32_t c = 0; row->named && c < row->n_stored; c++)
			row->channels[c].key = by_name ? positions[row->channels[c].key] : c;
		reorder_row(row, channels.count);
		check_row_is_complete(row, rules, &channels);
		check_cancel();
	}
	schema->channels = channels;
}
