/*
 * embedding.c
 *	  The piecewise aggregate approximation of a z-normalised series.
 *
 * Each channel is cut into equally long pieces, which may share a step, and each piece gives its
 * mean times the root of its length.  Those are the coordinates of an orthogonal projection, so the
 * distance between two embeddings is never more than that between the series.
 */
#include "search/embedding.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "search/subsequences.h"

void
embedding_check_dims(int64_t dims, int32_t n_channels)
{
	if (dims < 2 || dims > MAX_EMBEDDING_DIMS)
		raise_error(ERROR_PARAMETER, "Some 16 to 32 for each channel suit most windows.",
		            "dims must be from 2 to %d, not %lld", MAX_EMBEDDING_DIMS, (long long) dims);

	/* A normalised channel's mean is 0, so a single piece would say nothing. */
	if (dims < 2 * (int64_t) n_channels)
		raise_error(ERROR_PARAMETER, "Raise dims, or pick channels with mts_select().",
		            "dims must be at least 2 for each channel, which makes %d, not %lld",
		            2 * n_channels, (long long) dims);
}

/* Places count in units of which a step has n_pieces and a piece has length, so all are whole. */
static void
embed_channel(const double *values, int64_t length, int64_t n_pieces, float *embedding)
{
	const double scale = 1 / sqrt((double) length * (double) n_pieces);

	for (int64_t piece = 0; piece < n_pieces; piece++)
	{
		const int64_t from = piece * length;
		const int64_t to = from + length;
		double sum = 0;

		for (int64_t step = from / n_pieces; step * n_pieces < to; step++)
			sum += values[step] *
			       (double) (LESSER((step + 1) * n_pieces, to) - GREATER(step * n_pieces, from));
		embedding[piece] = (float) (sum * scale);
	}
}

bool
embed_series(const Series *series, int32_t dims, float *embedding)
{
	const int32_t n_channels = series->channels.count;

	check_whole_size(series);
	if (series->length == 0)
		return false;

	double *values = NEW_ARRAY(series->length, double);

	memset(embedding, 0, dims * sizeof(float));
	for (int32_t c = 0; c < n_channels; c++)
	{
		const int32_t share = dims / n_channels + (c < dims % n_channels);

		if (!read_whole_channel(series, c, true, values))
			return false;
		embed_channel(values, series->length, LESSER(share, series->length), embedding);
		embedding += share;
	}
	return true;
}
