/*
 * row_transfer.c
 *	  Sends the rows of a store from one process of a parallel plan to another.
 *
 * The bytes may have been forged, so each row is checked for all that a fit relies on.
 */
#include "dataset/row_store.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

static void
write_dictionary(Writer *out, const Dictionary *dictionary)
{
	write_int(out, dictionary->count);
	for (int32_t i = 0; i < dictionary->count; i++)
		write_text(out, dictionary->words[i]);
}

/* The number that each word of another store has in this one. */
typedef struct Renumbering
{
	int32_t count;
	int32_t *numbers;
} Renumbering;

static Renumbering
merge_dictionary(Dictionary *dictionary, Reader *in)
{
	Renumbering result = {read_count(in, 0, INT32_MAX, sizeof(int32_t))};

	result.numbers = NEW_ZEROS(result.count + 1, int32_t);
	for (int32_t i = 0; i < result.count; i++)
		result.numbers[i] = dictionary_add(dictionary, read_text(in));
	return result;
}

void
row_store_write(const RowStore *store, Writer *out)
{
	write_dictionary(out, &store->labels);
	write_dictionary(out, &store->names);
	write_ints(out, store->skipped, N_SKIP_REASONS);
	writer_reserve(out, store->total_size);
	for (int32_t i = 0; i < store->n_rows; i++)
	{
		const StoredRow *row = store->rows[i];

		check_cancel();
		write_bytes(out, row, stored_row_size(row->n_stored, row->length));
	}
}

static bool
is_flag(const bool *flag)
{
	return *(const uint8_t *) flag <= 1;
}

static bool
header_is_sound(const StoredRow *row, int32_t n_labels)
{
	int64_t n_channels = 1;

	for (int32_t mode = 0; mode < MAX_CHANNEL_RANK; mode++)
	{
		if (mode < row->rank ? row->shape[mode] < 1 : row->shape[mode] != 0)
			return false;
		n_channels *= GREATER(row->shape[mode], 1);
		if (n_channels > MAX_CHANNELS)
			return false;
	}
	return row->rank >= 1 && row->rank <= MAX_CHANNEL_RANK && row->n_channels == n_channels &&
	       row->n_stored >= 1 && row->n_stored <= n_channels && row->length >= 1 &&
	       row->length * n_channels <= MAX_SERIES_VALUES && row->axis_kind <= AXIS_NUMBER &&
	       is_flag(&row->named) && is_flag(&row->as_read) && row->step >= 0 &&
	       fabs(row->target) <= MAX_RAW_VALUE && row->label >= 0 &&
	       row->label < GREATER(n_labels, 1);
}

/* Whether store_channel() could have made this. */
static bool
channel_is_sound(const StoredChannel *channel, const float *values, int32_t length, bool as_read)
{
	bool sound = fabs(channel->origin) <= MAX_RAW_VALUE && channel->unit >= 0 &&
	             channel->unit <= 2 * MAX_RAW_VALUE && channel->extent <= 2 &&
	             channel->n_readings >= 1 && channel->n_readings <= MAX_SERIES_VALUES;

	for (int32_t step = 0; step < length; step++)
		sound &= fabsf(values[step]) <= channel->extent || (as_read && isnan(values[step]));
	return sound;
}

/* Renumbers a row's channels.  last_rows has, for each name, the last row that had it. */
static bool
adopt_channels(StoredRow *row, const Renumbering *names, const StoredRow **last_rows)
{
	for (int64_t c = 0; c < row->n_stored; c++)
	{
		StoredChannel *channel = &row->channels[c];
		const int32_t least = row->named || c == 0 ? 0 : channel[-1].key + 1;

		if (channel->key < least || channel->key >= (row->named ? names->count : row->n_channels) ||
		    !channel_is_sound(channel, stored_values(row) + c * row->length, row->length,
		                      row->as_read))
			return false;
		check_cancel();
		if (!row->named)
			continue;
		channel->key = names->numbers[channel->key];
		if (last_rows[channel->key] == row)
			return false;
		last_rows[channel->key] = row;
	}
	return true;
}

/* Labels are numbered as they first occur. */
void
row_store_merge(RowStore *store, Reader *in)
{
	const Renumbering labels = merge_dictionary(&store->labels, in);
	const Renumbering names = merge_dictionary(&store->names, in);
	const StoredRow **last_rows = NEW_ZEROS(store->names.count, const StoredRow *);
	int32_t n_labels_met = 0;

	for (SkipReason reason = 0; reason < N_SKIP_REASONS; reason++)
		row_store_count_skipped(store, reason, read_int(in, 0, INT32_MAX));
	while (in->at < in->size)
	{
		Reader ahead = *in;
		StoredRow header;

		memcpy(&header, read_bytes(&ahead, sizeof(header)), sizeof(header));
		if (!header_is_sound(&header, labels.count) || header.label > n_labels_met)
			reader_fail(in, "a training row is malformed");
		n_labels_met += header.label == n_labels_met;

		const size_t size = stored_row_size(header.n_stored, header.length);
		const uint8_t *bytes = read_bytes(in, size);
		StoredRow *row = row_store_append(store, size);

		mem_copy_to(row, bytes, size);
		row->label = labels.numbers[row->label];
		if (!adopt_channels(row, &names, last_rows))
			reader_fail(in, "a training row's channels are malformed");
	}
	if (n_labels_met < labels.count)
		reader_fail(in, "a label has no training row");
	mem_free(last_rows);
}
