/*
 * screen.c
 *	  Decides which rows a fit leaves out.
 *
 * A few rows that lack one of the usual channels had a dead sensor, and cost only themselves.  If
 * many rows have unusual channels, or most rows of one label do, the differences are part of the
 * problem: the rows come from a fleet.
 */
#include "dataset/assemble.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"

typedef struct ChannelCensus
{
	bool *incomplete; /* for each row: it lacks a channel that most rows have */
	int32_t n_odd;    /* rows that are incomplete, or have a channel that most rows lack */
	bool is_fleet;
} ChannelCensus;

static ChannelCensus
take_census(const RowStore *store)
{
	ChannelCensus census = {NEW_ARRAY(store->n_rows, bool)};
	int32_t *rows_with = NEW_ZEROS(store->names.count, int32_t);
	int32_t *margins = NEW_ZEROS(store->labels.count + 1, int32_t); /* complete less incomplete */
	int32_t n_named = 0;
	int32_t n_usual = 0;

	for (int32_t i = 0; i < store->n_rows; i++)
	{
		const StoredRow *row = store->rows[i];

		n_named += row->named;
		for (int32_t c = 0; row->named && c < row->n_stored; c++)
			rows_with[row->channels[c].key]++;
		check_cancel();
	}
	for (int32_t key = 0; key < store->names.count; key++)
		n_usual += 2 * rows_with[key] > n_named;
	for (int32_t i = 0; i < store->n_rows; i++)
	{
		const StoredRow *row = store->rows[i];
		int32_t n_unusual = 0;

		for (int32_t c = 0; row->named && c < row->n_stored; c++)
			n_unusual += 2 * rows_with[row->channels[c].key] <= n_named;
		census.incomplete[i] = row->n_stored - n_unusual < (row->named ? n_usual : row->n_channels);
		census.n_odd += census.incomplete[i] || n_unusual > 0;
		margins[row->label] += census.incomplete[i] ? -1 : 1;
		check_cancel();
	}
	census.is_fleet = census.n_odd > GREATER(store->n_rows / ROWS_PER_ODD_ROW, 1);
	for (int32_t k = 0; k <= store->labels.count; k++)
		census.is_fleet |= margins[k] < 0;
	return census;
}

const char *
fleet_evidence(const RowStore *store)
{
	const ChannelCensus census = take_census(store);

	return census.is_fleet ? format_text("%d of the %d rows differ from the usual set of sensors",
	                                     census.n_odd, store->n_rows)
	                       : NULL;
}

void
skip_rows(RowStore *store, const bool *skipped, SkipReason reason)
{
	const int32_t n_rows = store->n_rows;

	store->n_rows = 0;
	for (int32_t i = 0; i < n_rows; i++)
		if (!skipped[i])
			store->rows[store->n_rows++] = store->rows[i];
	row_store_count_skipped(store, reason, n_rows - store->n_rows);
}

void
skip_incomplete_rows(RowStore *store)
{
	const ChannelCensus census = take_census(store);

	if (!census.is_fleet)
		skip_rows(store, census.incomplete, SKIP_LACKS_CHANNEL);
}

const char *
skipped_rows_text(const RowStore *store)
{
	static const char *const reasons[N_SKIP_REASONS] = {
	    [SKIP_NO_VALUES] = "no values",
	    [SKIP_HUGE_VALUE] = "a value too large for a model",
	    [SKIP_GAP] = "a gap",
	    [SKIP_FEW_READINGS] = "under half of the usual readings",
	    [SKIP_LACKS_CHANNEL] = "no values in a channel that the others have",
	};
	const char *text = NULL;

	for (SkipReason reason = 0; reason < N_SKIP_REASONS; reason++)
		if (store->skipped[reason] > 0)
			text = join_text(text, ", ",
			                 format_text("%d with %s", store->skipped[reason], reasons[reason]));
	return text;
}
