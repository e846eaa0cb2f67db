/*
 * peaks.c
 *	  Finds many short dilated shapelets, at the peaks of the candidate matrix.
 *
 * Each view (plan.c) yields one bank of shapelets, an equal number from each of its blocks.  A
 * candidate's score is how much farther it lies from rival classes than from its own, in units of
 * the spread within each:
 *
 *		(mean P_A,rival - mean P_A,own) / (pooled deviation of P + MIN_DEVIATION)
 */
#include <math.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "base/random.h"
#include "methods/sjs/search.h"

#define MIN_DEVIATION 0.01

/* Seeded noise of this size breaks ties between scores, so that rounding does not. */
#define TIE_NOISE 0.01

/* A shapelet's limit is a random quantile, between these, of its profile along its own class. */
#define MIN_LIMIT_QUANTILE 0.05
#define MAX_LIMIT_QUANTILE 0.1

/* The limit is raised by this factor, so that the windows that tie for it all fall inside. */
#define LIMIT_MARGIN 1.001f

typedef struct PeakJob
{
	const ShapeletSearch *search;
	const ScanWorkspace *spaces;
} PeakJob;

static double
candidate_score(const MatrixBlock *block, int32_t candidate)
{
	const double n_own = block->counts[ROW_OWN];
	const double n_rival = block->counts[ROW_RIVAL];
	const double own = block_row(block, ROW_OWN)[candidate] / GREATER(1, n_own);
	const double rival = block_row(block, ROW_RIVAL)[candidate] / GREATER(1, n_rival);
	const double scatter =
	    block_row(block, ROW_SQUARES)[candidate] - n_own * own * own - n_rival * rival * rival;

	return (rival - own) /
	       (sqrt(GREATER(0, scatter) / GREATER(1, n_own + n_rival)) + MIN_DEVIATION);
}

static float
choose_limit(const KeySet *keys, const MatrixBlock *block, const float *excerpt,
             const ScanWorkspace *space, Random *random)
{
	const int32_t *starts = keys->starts + keys->items[block->source].class;
	const int32_t n_classmates = starts[1] - starts[0];
	const int64_t onward = 1 + random_below(random, GREATER(1, n_classmates - 1));
	const KeySeries *classmate =
	    &keys->items[starts[0] + (block->source - starts[0] + onward) % n_classmates];
	const int32_t count =
	    workspace_profile(space, &block->view, excerpt, classmate->sample, MAX_SEARCHED_WINDOWS);
	const double quantile =
	    MIN_LIMIT_QUANTILE + (MAX_LIMIT_QUANTILE - MIN_LIMIT_QUANTILE) * random_uniform(random);

	return select_float(space->squares, count, (int64_t) (quantile * count)) * LIMIT_MARGIN +
	       SQUARE_RESOLUTION;
}

/*
 * Non-maximum suppression: returns the position of the best candidate among those with the least
 * penalty in uses.  That candidate gets a large penalty, and those within a quarter of a window a
 * small one, so they are taken only once the others have run out.
 */
static int32_t
take_peak(const KeySet *keys, const MatrixBlock *block, const double *scores, int32_t *uses)
{
	int32_t best = 0;

	for (int32_t i = 1; i < block->n_candidates; i++)
		if (uses[i] != uses[best] ? uses[i] < uses[best] : scores[i] > scores[best])
			best = i;

	const int32_t position = candidate_position(block, keys, best);
	const int32_t exclusion = view_span(&block->view) / 4 / block->view.stride;

	for (int32_t i = 0; i < block->n_candidates; i++)
		uses[i] += abs(candidate_position(block, keys, i) - position) <= exclusion;
	uses[best] += BANK_SIZE;
	return position;
}

static void
pick_group(void *arg, int64_t task, int32_t worker)
{
	const PeakJob *job = arg;
	const ShapeletSearch *search = job->search;
	const KeySet *keys = search->keys;
	const ShapeletGroup *group = &search->shapelets.groups[task];
	Random random = random_start(search->seed, STREAM_GROUPS + task);

	for (int32_t s = 0; s < BLOCKS_PER_VIEW; s++)
	{
		const MatrixBlock *block = &search->matrix.blocks[task * BLOCKS_PER_VIEW + s];
		const KeySeries *source = &keys->items[block->source];
		double scores[BANK_SIZE] = {0};
		int32_t uses[BANK_SIZE] = {0};

		ASSERT(block->n_candidates <= BANK_SIZE);
		for (int32_t i = 0; i < block->n_candidates; i++)
			scores[i] = candidate_score(block, i) + TIE_NOISE * random_uniform(&random);
		for (int32_t member = s; member < group->count; member += BLOCKS_PER_VIEW)
		{
			float *excerpt = group_excerpt(group, member);

			check_cancel();
			view_excerpt(&group->view, source->sample, take_peak(keys, block, scores, uses),
			             excerpt);
			group->classes[member] = source->class;
			group->limits[member] =
			    choose_limit(keys, block, excerpt, &job->spaces[worker], &random);
		}
	}
}

void
search_peaks(ShapeletSearch *search)
{
	const int32_t n_views = (int32_t) ceil_div(search->max_shapelets, BANK_SIZE);
	ShapeletGroup *groups = NEW_ARRAY(n_views, ShapeletGroup);

	search->matrix = plan_peak_blocks(search, n_views);
	matrix_join(&search->matrix, search->keys, search->earlier, &search->joins);
	for (int32_t v = 0; v < n_views; v++)
		groups[v] = group_start(&search->matrix.blocks[(size_t) v * BLOCKS_PER_VIEW].view,
		                        LESSER(BANK_SIZE, search->max_shapelets - v * BANK_SIZE));
	search->shapelets = (Shapelets){N_FEATURE_KINDS, n_views, groups};

	MemoryScope *scope = scope_enter();
	PeakJob job = {search,
	               workspaces_for(matrix_view_size(&search->matrix), search->keys->set, n_views)};

	parallel_for("extracting shapelets", n_views, pick_group, &job);
	scope_leave(scope);
}
