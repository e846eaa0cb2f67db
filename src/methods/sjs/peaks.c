/*
 * peaks.c
 *	  Finds many short dilated shapelets, at the peaks of the candidate matrix.
 *
 * Each view (plan.c) yields one bank of shapelets, an equal number from each of its sheets.  A
 * candidate's height is how much farther it lies from rival classes than from its own, in units of
 * the spread within each:
 *
 *		(mean P_A,rival - mean P_A,own) / (pooled deviation of P + MIN_DEVIATION)
 */
#include <math.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "base/random.h"
#include "methods/sjs/plan.h"
#include "methods/sjs/search.h"

#define MIN_DEVIATION 0.01

/* Equal heights are told apart by seeded noise of this size, and so not by rounding. */
#define TIE_NOISE 0.01

/* A shapelet's limit is a random quantile, between these, of its profile along its own class. */
#define MIN_LIMIT_QUANTILE 0.05
#define MAX_LIMIT_QUANTILE 0.1

/* The limit is raised by this factor, so that the windows that tie for it all fall inside. */
#define LIMIT_MARGIN 1.001f

typedef struct Picking
{
	const ShapeletSearch *search;
	const Workspace *spaces;
} Picking;

static double
height_of(const Sheet *sheet, int32_t candidate)
{
	const double n_own = sheet->counts[ROW_OWN];
	const double n_rival = sheet->counts[ROW_RIVAL];
	const double own = sheet_row(sheet, ROW_OWN)[candidate] / GREATER(1, n_own);
	const double rival = sheet_row(sheet, ROW_RIVAL)[candidate] / GREATER(1, n_rival);
	const double scatter =
	    sheet_row(sheet, ROW_SQUARES)[candidate] - n_own * own * own - n_rival * rival * rival;

	return (rival - own) /
	       (sqrt(GREATER(0, scatter) / GREATER(1, n_own + n_rival)) + MIN_DEVIATION);
}

static float
choose_limit(const Keys *keys, const Sheet *sheet, const float *excerpt, const Workspace *space,
             Random *random)
{
	const int32_t *starts = keys->starts + keys->items[sheet->source].class;
	const int32_t n_mates = starts[1] - starts[0];
	const int64_t onward = 1 + random_below(random, GREATER(1, n_mates - 1));
	const Key *mate = &keys->items[starts[0] + (sheet->source - starts[0] + onward) % n_mates];
	const int32_t count =
	    workspace_profile(space, &sheet->view, excerpt, mate->sample, MAX_SEARCHED_WINDOWS);
	const double quantile =
	    MIN_LIMIT_QUANTILE + (MAX_LIMIT_QUANTILE - MIN_LIMIT_QUANTILE) * random_uniform(random);

	return select_float(space->squares, count, (int64_t) (quantile * count)) * LIMIT_MARGIN +
	       SQUARE_RESOLUTION;
}

/*
 * The position of the highest candidate among those least used.  Taking one also uses, though less,
 * those within a quarter of a window; so they come next only in a series too short for better.
 */
static int32_t
take_peak(const Keys *keys, const Sheet *sheet, const double *heights, int32_t *uses)
{
	int32_t best = 0;

	for (int32_t i = 1; i < sheet->n_candidates; i++)
		if (uses[i] != uses[best] ? uses[i] < uses[best] : heights[i] > heights[best])
			best = i;

	const int32_t position = candidate_position(sheet, keys, best);
	const int32_t reach = view_span(&sheet->view) / 4 / sheet->view.stride;

	for (int32_t i = 0; i < sheet->n_candidates; i++)
		uses[i] += abs(candidate_position(sheet, keys, i) - position) <= reach;
	uses[best] += BANK_SIZE;
	return position;
}

static void
pick_group(void *arg, int64_t task, int32_t worker)
{
	const Picking *picking = arg;
	const ShapeletSearch *search = picking->search;
	const Keys *keys = search->keys;
	const ShapeletGroup *group = &search->shapelets.groups[task];
	Random random = random_start(search->seed, STREAM_GROUPS + task);

	for (int32_t s = 0; s < SHEETS_PER_VIEW; s++)
	{
		const Sheet *sheet = &search->matrix.sheets[task * SHEETS_PER_VIEW + s];
		const Key *source = &keys->items[sheet->source];
		double heights[BANK_SIZE] = {0};
		int32_t uses[BANK_SIZE] = {0};

		for (int32_t i = 0; i < sheet->n_candidates; i++)
			heights[i] = height_of(sheet, i) + TIE_NOISE * random_uniform(&random);
		for (int32_t member = s; member < group->count; member += SHEETS_PER_VIEW)
		{
			float *excerpt = group_excerpt(group, member);

			check_cancel();
			view_excerpt(&group->view, source->sample, take_peak(keys, sheet, heights, uses),
			             excerpt);
			group->classes[member] = source->class;
			group->limits[member] =
			    choose_limit(keys, sheet, excerpt, &picking->spaces[worker], &random);
		}
	}
}

void
search_peaks(ShapeletSearch *search)
{
	const int32_t n_views = (int32_t) ceil_div(search->max_shapelets, BANK_SIZE);
	ShapeletGroup *groups = NEW_ARRAY(n_views, ShapeletGroup);

	search->matrix = plan_peak_sheets(search, n_views);
	matrix_join(&search->matrix, search->keys, search->earlier, &search->joins);
	for (int32_t v = 0; v < n_views; v++)
		groups[v] = group_start(&search->matrix.sheets[(size_t) v * SHEETS_PER_VIEW].view,
		                        LESSER(BANK_SIZE, search->max_shapelets - v * BANK_SIZE));
	search->shapelets = (Shapelets){N_FEATURE_KINDS, n_views, groups};

	MemoryScope *scope = scope_enter();
	Picking picking = {
	    search, workspaces_for(matrix_view_size(&search->matrix), search->keys->set, n_views)};

	parallel_for("extracting shapelets", n_views, pick_group, &picking);
	scope_leave(scope);
}
