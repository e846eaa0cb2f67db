/*
 * mine.c
 *	  Fits STEM: chooses the streams, and mines a tree of runs from each.
 */
#include "methods/stem/forest.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "base/parallel.h"
#include "base/random.h"

/* Mining samples about this many steps over all groups, which is ample to estimate frequencies. */
#define MAX_MINED_STEPS 2000000
#define MIN_MINED_ROWS 200
#define MAX_STREAM_STEPS 4000000
#define DELTA_SAMPLES 512

/*
 * In long rows, mining follows the runs from only some of the steps.  It keeps about this many
 * starts in each row, and in all rows together.
 */
#define MIN_ROW_STARTS 1024
#define MIN_STARTS 200000

#define DEFAULT_FEATURES 10000
#define MIN_RUNS_PER_STREAM 8
#define DEFAULT_GROUP 3

/* A scale is used only if typical series hold this many means. */
#define MIN_MEANS 4
#define MAX_DEFAULT_SCALES 11
_Static_assert(1 << (MAX_DEFAULT_SCALES - 1) == MAX_STREAM_SCALE, "the scales double from 1");

typedef struct MiningPlan
{
	TrainingSet rows;
	int32_t steps_per_row; /* the most that are mined */
	int32_t group_size;
	int32_t n_groups;
	int32_t n_mined_groups; /* evenly spaced, if there are too few features for all */
	SettingValue scales;
	int32_t n_levels;
	MiningLimits limits;
	double threshold; /* negative for the published one, which depends on the stream */
} MiningPlan;

static SettingValue
choose_scales(const Fit *fit, int32_t length)
{
	double *scales = NEW_ARRAY(MAX_DEFAULT_SCALES, double);
	int32_t count = 0;

	if (!option_is_auto(fit->options, "scales"))
		return *option_value(fit->options, "scales");
	do
		scales[count] = 1 << count;
	while (++count < MAX_DEFAULT_SCALES && MIN_MEANS << count <= length);
	return (SettingValue) LIST_VALUE(scales, count);
}

/*
 * The steps to skip after each start.  The number is even, so that the spacing of the starts is odd
 * and seldom divides a period of the series.
 */
static int32_t
skipped_starts(int32_t n_rows, int32_t length)
{
	return LESSER(length / MIN_ROW_STARTS, n_rows * length / MIN_STARTS) / 2 * 2;
}

static MiningPlan
make_plan(const Fit *fit)
{
	const Schema *schema = fit->set->schema;
	const int32_t n_channels = schema->channels.count;
	const int32_t n_features = fit_choose_int(
	    fit, "features", LESSER(DEFAULT_FEATURES, feature_budget(fit->set->n_rows, 1)));
	const int32_t length = training_set_median_length(fit->set);
	MiningPlan plan = {.scales = choose_scales(fit, length)};

	write_setting(fit->chosen, "scales", plan.scales);
	plan.group_size = fit_choose_int(
	    fit, "groups",
	    LESSER(n_channels,
	           n_channels % DEFAULT_GROUP == 1 && n_channels % 2 == 0 ? 2 : DEFAULT_GROUP));
	plan.n_groups = (int32_t) ceil_div(n_channels, plan.group_size);
	plan.n_levels = option_is_auto(fit->options, "delta")
	                    ? option_value(fit->options, "percentiles")->count
	                    : 1;

	const int32_t per_group = plan.scales.count * plan.n_levels;
	const int32_t max_streams = LESSER(MAX_STREAMS, n_features / MIN_RUNS_PER_STREAM);

	plan.n_mined_groups = CLAMP(max_streams / per_group, 1, plan.n_groups);
	plan.rows = training_set_sample(
	    fit->set, GREATER(MIN_MINED_ROWS, MAX_MINED_STEPS / plan.n_mined_groups / length),
	    fit->seed);
	plan.steps_per_row = GREATER(MAX_STREAM_STEPS / plan.rows.n_rows, 1);
	plan.limits.skipped = skipped_starts(plan.rows.n_rows, LESSER(length, plan.steps_per_row));
	plan.limits.max_length = option_int(fit->options, "max_length");
	plan.limits.min_count =
	    fit_choose_int(fit, "min_count", (int32_t) sqrt(plan.rows.n_rows)) /
	    (plan.limits.skipped + 1); /* as only that share of the starts is counted */
	plan.limits.max_runs = GREATER(1, n_features / (plan.n_mined_groups * per_group));
	plan.threshold = option_real_or(fit->options, "threshold", -1);
	return plan;
}

/* The given percentile of the size of a channel's moves, over a seeded sample of them. */
static float
typical_move(const EventStream *stream, const TrainingSet *set, int32_t channel, double percentile,
             uint64_t seed)
{
	Random random = random_start(seed, stream->scale);
	float sizes[DELTA_SAMPLES];
	int32_t count = 0;

	for (int64_t i = 0; i < DELTA_SAMPLES; i++)
	{
		const Sample *row = &set->rows[i * set->n_rows / DELTA_SAMPLES];
		const int32_t length = stream_length(stream, row->length);

		if (length > 0)
			sizes[count++] =
			    stream_move_size(stream, row, channel, (int32_t) random_below(&random, length));
	}
	if (count == 0)
		return 0;

	/*
	 * Quantised readings make many moves of exactly that size, and these count all as moves or all
	 * as none.  Put delta on the side of them that comes nearer to the percentile.
	 */
	const double wanted = percentile / 100 * count;
	const float size = select_float(sizes, count, (int64_t) LESSER(wanted, count - 1));
	int32_t n_below = 0;
	int32_t n_up_to = 0;

	for (int32_t i = 0; i < count; i++)
	{
		n_below += sizes[i] < size * (1 - TIE_MARGIN);
		n_up_to += sizes[i] < size * (1 + TIE_MARGIN);
	}
	return wanted - n_below < n_up_to - wanted ? size * (1 - 4 * TIE_MARGIN) : size;
}

/* Levels go from the least percentile up, in whatever order they were given. */
static double
percentile_at(const Fit *fit, int32_t level)
{
	const SettingValue *given = option_value(fit->options, "percentiles");

	return select_double(mem_copy(given->list, given->count, sizeof(double)), given->count, level);
}

static void
choose_deltas(const Fit *fit, const MiningPlan *plan, int32_t level, EventStream *stream)
{
	stream->coarse = level > 0;
	stream->relative = !option_is_auto(fit->options, "delta");
	for (int32_t c = 0; c < stream->n_channels; c++)
		stream->deltas[c] = stream->relative ? (float) option_real(fit->options, "delta")
		                                     : typical_move(stream, &plan->rows, c,
		                                                    percentile_at(fit, level), fit->seed);
}

/* (K - 1) / K * (|E| - 1) / |E|, for K classes; without labels K is the root of the rows. */
static double
published_threshold(const TrainingSet *set, int32_t n_events)
{
	const double k =
	    set->schema->supervision == SUPERVISION_NONE ? sqrt(set->n_rows) : set->n_classes;

	return (k - 1) / k * (n_events - 1) / n_events;
}

/* Mines the rows' events, joined end to end; a very long row gives one stretch, from anywhere. */
static RunTree
mine_stream(const MiningPlan *plan, const EventStream *stream)
{
	const TrainingSet *set = &plan->rows;
	const int32_t n_events = stream_n_events(stream);
	StreamWork work = stream_work_new(set->schema->max_length);
	int64_t size = 0;

	for (int32_t i = 0; i < set->n_rows; i++)
	{
		const int32_t count =
		    LESSER(stream_length(stream, set->rows[i].length), plan->steps_per_row);

		size += count > 0 ? count + stream->scale : 0;
	}

	uint8_t *sequence = NEW_ARRAY(size + stream->scale, uint8_t);
	uint8_t *end = sequence;

	memset(sequence, n_events, size + stream->scale);
	for (int32_t i = 0; i < set->n_rows; i++)
	{
		const int32_t length = stream_length(stream, set->rows[i].length);
		const int32_t count = LESSER(length, plan->steps_per_row);

		if (count == 0)
			continue;
		work.summed_count = 0;
		stream_events(stream, &set->rows[i], &work);
		memcpy(end, work.events + mix_bits(i) % (length - count + 1), count);
		end += count + stream->scale;
	}
	ASSERT(end == sequence + size);

	const RunTree tree =
	    run_tree_mine(sequence, (int32_t) size, stream->scale, n_events, plan->limits);

	return plan->threshold == 0
	           ? tree
	           : run_tree_prune(&tree, plan->threshold > 0 ? plan->threshold
	                                                       : published_threshold(set, n_events));
}

/* A stream with an empty tree.  Those of a group are adjacent, and within it those of a scale. */
static EventStream
plan_stream(const Fit *fit, const MiningPlan *plan, int32_t index)
{
	const int32_t per_group = plan->scales.count * plan->n_levels;
	const int64_t group = (int64_t) (index / per_group) * plan->n_groups / plan->n_mined_groups;
	EventStream stream = {.first_channel = (int32_t) group * plan->group_size,
	                      .scale = (int32_t) plan->scales.list[index % per_group / plan->n_levels]};

	stream.n_channels =
	    LESSER(plan->group_size, fit->set->schema->channels.count - stream.first_channel);
	choose_deltas(fit, plan, index % plan->n_levels, &stream);
	stream.tree = run_tree_start(stream_n_events(&stream), 1);
	return stream;
}

RunForest
mine_forest(const Fit *fit)
{
	const MiningPlan plan = make_plan(fit);
	const int32_t n_streams = plan.n_mined_groups * plan.scales.count * plan.n_levels;
	const RunForest forest = {.leaves_only = option_equals(fit->options, "runs", "leaves"),
	                          .take_roots = option_equals(fit->options, "counts", "root"),
	                          .n_streams = n_streams,
	                          .streams = NEW_ARRAY(n_streams, EventStream)};
	bool has_runs = false;

	for (int32_t s = 0; s < n_streams; s++)
	{
		host_progress("mining events", (double) s / n_streams);
		forest.streams[s] = plan_stream(fit, &plan, s);

		MemoryScope *scope = scope_enter();
		const RunTree mined = mine_stream(&plan, &forest.streams[s]);

		run_tree_copy(&forest.streams[s].tree, &mined);
		has_runs |= mined.n_nodes > 1;
		scope_leave(scope);
	}

	/*
	 * A model needs a feature.  If no run is frequent, count the event in which no channel moves.
	 */
	if (!has_runs)
	{
		RunTree *last = &forest.streams[n_streams - 1].tree;

		*last = run_tree_start(last->n_events, 2);
		run_tree_add(last, 0, last->n_events / 2, 0);
	}
	return forest;
}
