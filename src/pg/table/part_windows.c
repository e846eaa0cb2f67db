/*
 * part_windows.c
 *	  The parts first list their windows, from which the sample is drawn here as on one server.
 *
 * For each label, the sample holds the windows up to some priority.  So that priority is all that
 * the parts need to know to send just the chosen ones in a second pass.
 */
#include "postgres.h"

#include "base/memory.h"
#include "pg/table/part_windows.h"

/* A job on one part. */
typedef struct PartCutting
{
	const TableRecipe *recipe;
	Dictionary labels; /* of the whole table */
	bool needs_answer;
	const SampleThresholds *thresholds;
	ReadingScan *scan;
	Writer windows;
} PartCutting;

typedef struct Gathering
{
	const ReadingPlan *plan;
	ReadingCounts counts;
	WindowVisitor visit;
	void *arg;
} Gathering;

static void
start_cutting(const SourceRelation *part, Reader *in, PartCutting *cutting)
{
	*cutting = (PartCutting){recipe_read(in), .windows = writer_start()};

	ScanColumns columns = columns_of_recipe(part, cutting->recipe);
	const char *answer = read_optional_text(in);

	read_words(in, &cutting->labels, CurrentMemoryContext);
	cutting->needs_answer = answer != NULL;
	if (answer != NULL)
		*(read_int(in, 0, 1) ? &columns.label : &columns.target) =
		    relation_column(part, answer, NULL);
	if (columns.label == NULL && cutting->labels.count > 0)
		reader_fail(in, "labels without their column");
	cutting->scan = scan_readings(part, &columns, -INFINITY, INFINITY);
	cutting->scan->table.layout.channels = cutting->recipe->channels;
}

/* The column of labels or of targets, or NULL. */
static const FormData_pg_attribute *
answer_column(const ReadingPlan *plan)
{
	const ScanColumns *columns = &plan->distributed->columns;

	return columns->label != NULL ? columns->label : columns->target;
}

static Writer
cutting_arguments(const ReadingPlan *plan)
{
	const FormData_pg_attribute *answer = answer_column(plan);
	Writer out = writer_start();

	recipe_write(&out, &plan->recipe);
	write_optional_text(&out, answer != NULL ? NameStr(answer->attname) : NULL);
	write_words(&out, plan->scan->labels.words, plan->scan->labels.count);
	if (answer != NULL)
		write_int(&out, answer == plan->distributed->columns.label);
	return out;
}

/* A label gets its number in the whole table, or none if it was added after the census. */
static CutWindow
with_shared_answer(const PartCutting *cutting, CutWindow window)
{
	const Dictionary *own = &cutting->scan->labels;

	if (own->count == 0 || isnan(window.answer))
		return window;

	const int32 label = dictionary_find(&cutting->labels, own->words[(int32) window.answer]);

	window.answer = label >= 0 ? (double) label : NAN;
	return window;
}

static void
write_window(Writer *out, CutWindow window)
{
	const uint8 fault = (uint8) window.fault;

	WRITE_FIELD(out, window.number);
	WRITE_FIELD(out, window.answer);
	WRITE_FIELD(out, fault);
}

static CutWindow
read_window(const ReadingPlan *plan, Reader *in)
{
	const TableRecipe *recipe = &plan->recipe;
	CutWindow window = {0};

	READ_FIELD(in, window.number);
	READ_FIELD(in, window.answer);

	const uint8 fault = *read_bytes(in, 1);
	const double start = (double) window.number * recipe->stride;

	if (fault >= N_WINDOW_FAULTS ||
	    !(position_is_usable(recipe->axis_kind, start, recipe->step) ||
	      position_is_usable(recipe->axis_kind, start + recipe->length, recipe->step)))
		reader_fail(in, "a window is out of range");
	if (plan->distributed->columns.label != NULL
	        ? window.answer < 0 || window.answer >= plan->scan->labels.count
	        : isinf(window.answer))
		reader_fail(in, "the label or target of a window is out of range");
	window.fault = (WindowFault) fault;
	window.start = place_of_position(recipe->axis_kind, start);
	return window;
}

static void
list_batch(void *arg, const WindowBatch *batch)
{
	PartCutting *cutting = arg;

	write_optional_text(&cutting->windows, batch->key);
	write_int(&cutting->windows, batch->key_number);
	write_int(&cutting->windows, batch->count);
	for (int32 w = 0; w < batch->count; w++)
		write_window(&cutting->windows, with_shared_answer(cutting, batch->windows[w]));
	parts_check_reply_size(cutting->windows.size);
}

void
part_list_windows(const SourceRelation *part, Reader *arguments, Writer *reply)
{
	PartCutting cutting;

	start_cutting(part, arguments, &cutting);
	scan_cut(cutting.scan, cutting.recipe, (WindowRange){0}, list_batch, &cutting);
	write_counts(reply, &cutting.scan->counts);
	write_bytes(reply, cutting.windows.data, cutting.windows.size);
}

static void
visit_listed(void *arg, Reader *reply)
{
	Gathering *gathering = arg;
	const int32 keys_before = (int32) gathering->counts.keys;

	read_counts(reply, &gathering->counts);
	while (reply->at < reply->size)
	{
		WindowBatch batch = {.key = read_optional_text(reply), .stretch.values = ""};

		batch.key_number = keys_before + read_int(reply, 0, MAX_KEYS);
		batch.count = read_count(reply, 1, PG_INT32_MAX, sizeof(int64) + sizeof(double));

		CutWindow *windows = NEW_ARRAY(batch.count, CutWindow);

		for (int32 w = 0; w < batch.count; w++)
			windows[w] = read_window(gathering->plan, reply);
		batch.windows = windows;
		gathering->visit(gathering->arg, &batch);
		mem_free(windows);
	}
}

static void
send_chosen(void *arg, const WindowBatch *batch)
{
	PartCutting *cutting = arg;
	const uint64 group = key_hash(batch->key);
	double *values = NEW_ARRAY(batch->window_steps, double);

	for (int32 w = 0; w < batch->count; w++)
	{
		const CutWindow window = with_shared_answer(cutting, batch->windows[w]);

		if (window.fault != WINDOW_SOUND || (cutting->needs_answer && isnan(window.answer)) ||
		    !sample_thresholds_admit(cutting->thresholds, &window, group))
			continue;

		MemoryScope *scope = scope_enter();
		const Series series = batch_window(batch, w);

		WRITE_FIELD(&cutting->windows, group);
		write_window(&cutting->windows, window);
		for (int32 c = 0; c < series.channels.count; c++)
		{
			series_read(&series, c, values);
			write_bytes(&cutting->windows, values, series.length * sizeof(double));
		}
		scope_leave(scope);
		parts_check_reply_size(cutting->windows.size);
	}
}

void
part_fetch_windows(const SourceRelation *part, Reader *arguments, Writer *reply)
{
	PartCutting cutting;

	start_cutting(part, arguments, &cutting);
	cutting.thresholds = sample_thresholds_read(arguments, cutting.labels.count);
	scan_cut(cutting.scan, cutting.recipe, (WindowRange){0}, send_chosen, &cutting);
	*reply = cutting.windows;
}

static void
offer_fetched(void *arg, Reader *reply)
{
	const Gathering *gathering = arg;
	const TableRecipe *recipe = &gathering->plan->recipe;
	const bool needs_answer = answer_column(gathering->plan) != NULL;
	const int64 length = recipe_window_steps(recipe);
	const int64 n_values = length * recipe->channels.count;
	double *values = NEW_ARRAY(n_values, double);

	while (reply->at < reply->size)
	{
		uint64 group;

		READ_FIELD(reply, group);

		const CutWindow window = read_window(gathering->plan, reply);
		const WindowBatch batch = {.stretch = {recipe->channels, length, false, values, length},
		                           .window_steps = length,
		                           .count = 1,
		                           .windows = &window};

		if (window.fault != WINDOW_SOUND || (needs_answer && isnan(window.answer)))
			reader_fail(reply, "a window was not asked for");
		memcpy(values, read_bytes(reply, n_values * sizeof(double)), n_values * sizeof(double));
		for (int64 i = 0; i < n_values; i++)
			if (isinf(values[i]))
				reader_fail(reply, "a value is infinite");
		window_sample_offer(gathering->arg, &batch, 0, group);
	}
}

void
parts_sample_windows(const ReadingPlan *plan, WindowSample **sample, WindowVisitor visit, void *arg)
{
	WindowSample *with_values = *sample;
	TableRecipe without_channels = plan->recipe;
	Gathering gathering = {plan, .visit = visit, .arg = arg};
	Writer arguments = cutting_arguments(plan);

	without_channels.channels = (Channels){0};
	*sample = window_sample_like(with_values, &without_channels);
	parts_run(plan->distributed->query, PART_LIST_WINDOWS, &arguments, visit_listed, &gathering);
	plan->scan->counts = gathering.counts;
	sample_thresholds_write(*sample, &arguments);

	const int32 n_chosen = window_sample_count(*sample);

	*sample = gathering.arg = with_values;
	if (n_chosen == 0)
		return;
	parts_run(plan->distributed->query, PART_FETCH_WINDOWS, &arguments, offer_fetched, &gathering);
	if (window_sample_count(with_values) == 0)
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
		        errmsg("the readings of %s were removed while they were read",
		               plan->scan->relation->short_name),
		        errhint("Try again."));
}
