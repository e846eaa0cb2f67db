/*
 * plan.c
 *	  Decides which views of which key series the search for peaks will join.
 *
 * Nobody knows beforehand whether classes differ in level or in shape, nor over how many steps, so
 * the views are a spread of all of these.  The first n are the same however many follow, and do not
 * depend on the rows but for their length, so that a refit meets the views of its earlier fit.
 */
#include "methods/sjs/search.h"

#include <math.h>

#include "base/parallel.h"
#include "base/random.h"

#define DIFFERENCED_SHARE 0.3
#define NORMALISED_SHARE 0.55

/*
 * Multiples of these, the inverse powers of the plastic number, cover the unit square evenly
 * however few are taken.  One coordinate picks what a view compares, and the other its dilation.
 */
#define KIND_STRIDE 0.7548776662466927
#define DILATION_STRIDE 0.5698402909980532

/*
 * Two windows that are much closer together than their dilation are nearly equal, so a long series
 * is read at a stride.  It is at most an eighth of the dilation and leaves thousands of windows,
 * since a coarser one misses brief, rare shapes.
 */
#define MIN_STRIDES_PER_TAP 8
#define MIN_STRIDED_WINDOWS 4096

static const int32_t lengths[] = {7, 9, 11};

/* Channels are dealt from a shuffled deck, so that each has its turn before any has a second. */
typedef struct ChannelDeck
{
	int32_t *channels;
	int32_t count;
	int32_t n_dealt;
} ChannelDeck;

static void
deal_channels(ChannelDeck *deck, int32_t at_most, Random *random, ShapeletView *view)
{
	view->n_channels = 1 + (int32_t) random_below(random, LESSER(at_most, deck->count));
	if (deck->n_dealt + view->n_channels > deck->count)
	{
		random_shuffle(random, deck->channels, deck->count);
		deck->n_dealt = 0;
	}
	for (int32_t c = 0; c < view->n_channels; c++)
	{
		const int32_t channel = deck->channels[deck->n_dealt++];
		int32_t at = c;

		for (; at > 0 && view->channels[at - 1] > channel; at--)
			view->channels[at] = view->channels[at - 1];
		view->channels[at] = channel;
	}
}

/* A view without channels, for series of about scale steps.  Dilations spread geometrically. */
static ShapeletView
plan_view(int32_t index, int32_t scale, int32_t given_length, Random *random)
{
	const double kind = fmod(0.5 + index * KIND_STRIDE, 1);
	const double size = fmod(0.5 + index * DILATION_STRIDE, 1);
	const int32_t drawn_length = lengths[random_below(random, COUNT_OF(lengths))];
	ShapeletView view = {.differenced = scale > 1 && kind < DIFFERENCED_SHARE};
	const int32_t room = LESSER(scale, MAX_WINDOW_SPAN) - view.differenced;
	const double within_kind =
	    kind < DIFFERENCED_SHARE ? kind / DIFFERENCED_SHARE : (1 - kind) / (1 - DIFFERENCED_SHARE);

	/* By default a window covers at most two thirds of a short series, so that it can slide. */
	view.length = given_length > 0 ? given_length : CLAMP(scale * 2 / 3, MIN_LENGTH, drawn_length);
	view.length = LESSER(view.length, LESSER(room, MAX_VIEW_LENGTH));
	view.normalised = view.length > 1 && within_kind < NORMALISED_SHARE;
	view.dilation = (int32_t) pow(GREATER(1, room - 1.0) / GREATER(1, view.length - 1), size);
	view.stride =
	    GREATER(1, LESSER(view.dilation / MIN_STRIDES_PER_TAP, scale / MIN_STRIDED_WINDOWS));
	view.dilation -= view.dilation % view.stride;
	return view;
}

/*
 * Shares the blocks out evenly among the keys.  In a refit a block stays with its key, unless that
 * is gone or would have more than its share.
 */
static void
deal_sources(const ShapeletSearch *search, const CandidateMatrix *matrix)
{
	const CandidateMatrix *earlier = search->earlier;
	const int32_t n_keys = search->keys->count;
	const int32_t share = (int32_t) ceil_div(matrix->n_blocks, n_keys);
	Random random = random_start(search->seed, STREAM_SOURCES);
	int32_t *order = random_permutation(&random, n_keys);
	int32_t *loads = NEW_ZEROS(n_keys, int32_t);

	for (int32_t i = 0; earlier != NULL && i < LESSER(earlier->n_blocks, matrix->n_blocks); i++)
	{
		const int32_t key =
		    key_with(search->keys, earlier->fingerprints[earlier->blocks[i].source]);

		check_cancel();
		if (key >= 0 && loads[key] < share)
		{
			matrix->blocks[i].earlier = &earlier->blocks[i];
			matrix->blocks[i].source = key;
			loads[key]++;
		}
	}

	/* In round r, each key with at most r blocks gets another. */
	for (int32_t i = 0, turn = 0; i < matrix->n_blocks; i++)
	{
		if (matrix->blocks[i].earlier != NULL)
			continue;
		while (loads[order[turn % n_keys]] > turn / n_keys)
			turn++;
		matrix->blocks[i].source = order[turn % n_keys];
		loads[matrix->blocks[i].source]++;
		if (++turn % n_keys == 0)
			random_shuffle(&random, order, n_keys);
	}
}

CandidateMatrix
plan_peak_blocks(const ShapeletSearch *search, int32_t n_views)
{
	const KeySet *keys = search->keys;
	const int32_t n_channels = keys->set->schema->channels.count;
	const CandidateMatrix matrix =
	    matrix_start(EXTRACT_PEAKS, keys, search->typical_length, n_views * BLOCKS_PER_VIEW);
	Random random = random_start(search->seed, STREAM_VIEWS);
	ChannelDeck deck = {random_permutation(&random, n_channels), n_channels};
	MatrixBlock *block = matrix.blocks;

	deal_sources(search, &matrix);
	for (int32_t v = 0; v < n_views; v++)
	{
		ShapeletView view = plan_view(v, matrix.scale, search->length, &random);

		deal_channels(&deck, search->max_channels, &random, &view);
		for (int32_t i = 0; i < BLOCKS_PER_VIEW; i++, block++)
		{
			const int32_t n_positions =
			    view_positions(&view, keys->items[block->source].sample->length);

			block->view = view;
			block->n_candidates = LESSER(BANK_SIZE, n_positions);
			block->phase = (int32_t) random_below(&random, n_positions);
			block->rival_shift = (int32_t) random_below(&random, GREATER(1, matrix.n_classes - 1));
		}
	}
	return matrix;
}
