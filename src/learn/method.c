/*
 * method.c
 *	  What all methods share: their common options, loading, and transforming many rows.
 */
#include "learn/method.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

#define ROWS_PER_TASK 4

const char *const scale_choices[] = {
    [SCALE_CHANNEL] = "channel", [SCALE_SHARED] = "shared", [SCALE_SERIES] = "series", NULL};
static const char *const head_choices[] = {"ridge", "svm", "knn", "trees", "blend", NULL};
static const char *const weight_choices[] = {"none", "balanced", NULL};
static const char *const preset_choices[] = {"default", "paper", NULL};

static const OptionSpec common_options[] = {
    {"seed", OPTION_INTEGER, NUMBER_VALUE(0), "Seeds every random choice.", 0, INT32_MAX},
    {NULL},
};

static const OptionSpec feature_options[] = {
    {"scale", OPTION_CHOICE, TEXT_VALUE("channel"),
     "Scales each channel over all rows, all channels by one unit, or each series by itself.",
     .choices = scale_choices},
    {"class_weight", OPTION_WEIGHTS, AUTO_VALUE,
     "Multiplies each label's probability when a classifier picks its answer; by default rare "
     "labels get the weight that is best for macro F1.",
     1e-9, 1e9, weight_choices},
    {NULL},
};

static const OptionSpec head_options[] = {
    {"head", OPTION_CHOICE, TEXT_VALUE("ridge"), "Turns features into an answer.",
     .choices = head_choices},
    {"neighbors", OPTION_INTEGER, NUMBER_VALUE(1), "How many neighbours vote in the knn head.", 1,
     MAX_NEIGHBORS},
    {NULL},
};

static const OptionSpec preset_options[] = {
    {"preset", OPTION_CHOICE, TEXT_VALUE("default"),
     "A bundle of option values; \"paper\" is the method as published.", .choices = preset_choices},
    {NULL},
};

const Method *
method_named(const Method *const *table, const char *name)
{
	while (*table != NULL && strcmp((*table)->name, name) != 0)
		table++;
	return *table;
}

static const SettingValue *
bundle_find(const Setting *bundle, const char *name)
{
	for (; bundle != NULL && bundle->name != NULL; bundle++)
		if (strcmp(bundle->name, name) == 0)
			return &bundle->value;
	return NULL;
}

const OptionSpec *
method_options(const Method *method)
{
	const OptionSpec *const lists[] = {
	    common_options,
	    method->task == NULL ? feature_options : NULL,
	    method->task == NULL && method->head == NULL ? head_options : NULL,
	    method->paper_preset != NULL ? preset_options : NULL,
	    method->options,
	};
	OptionSpec *all = NEW(OptionSpec);
	int32_t count = 0;

	for (int32_t i = 0; i < COUNT_OF(lists); i++)
		for (const OptionSpec *spec = lists[i]; spec != NULL && spec->name != NULL; spec++)
		{
			const SettingValue *own_default = bundle_find(method->defaults, spec->name);

			all = mem_resize(all, count + 2, sizeof(OptionSpec));
			all[count] = *spec;
			if (own_default != NULL)
				all[count].default_value = *own_default;
			all[++count] = (OptionSpec){NULL};
		}
	return all;
}

Settings
method_resolve_options(const Method *method, const Settings *given)
{
	const Setting *preset = NULL;
	Settings resolved = {0};

	if (method->paper_preset != NULL && settings_find(given, "preset") != NULL &&
	    strcmp(option_checked(preset_options, *option_value(given, "preset")).text, "paper") == 0)
		preset = method->paper_preset;

	for (const OptionSpec *spec = method_options(method); spec->name != NULL; spec++)
	{
		const SettingValue *value = settings_find(given, spec->name);

		if (value == NULL)
			value = bundle_find(preset, spec->name);
		settings_put(&resolved, spec->name,
		             value == NULL ? spec->default_value : option_checked(spec, *value));
	}
	return resolved;
}

Fit
fit_within(const Fit *whole, const TrainingSet *set, const Settings *options, Writer *out)
{
	Writer *unused = NEW(Writer);

	*unused = writer_start();
	return (Fit){whole->table, set,    options, whole->seed, NULL,
	             out,          unused, unused,  *set,        .is_within = true};
}

double
fit_choose_real(const Fit *fit, const char *name, double choice)
{
	if (option_is_auto(fit->options, name))
		write_setting_number(fit->chosen, name, choice);
	return option_real_or(fit->options, name, choice);
}

int32_t
fit_choose_int(const Fit *fit, const char *name, int32_t choice)
{
	return (int32_t) fit_choose_real(fit, name, choice);
}

Scaling
option_scaling(const Settings *options)
{
	Scaling scaling = SCALE_CHANNEL;

	if (settings_find(options, "scale") == NULL)
		return scaling;
	while (scaling < SCALE_SERIES && !option_equals(options, "scale", scale_choices[scaling]))
		scaling++;
	return scaling;
}

Extractor
extractor_load(const Method *const *table, const Method *method, const Schema *schema, Reader *in)
{
	Extractor extractor = {.method = method, .table = table, .schema = schema};

	method->load(&extractor, in);
	if (extractor.n_features < 1 || extractor.n_features > MAX_FEATURES)
		reader_fail(in, "its number of features is out of range");
	if (extractor.n_blocks == 0)
		extractor.blocks[extractor.n_blocks++] = (FeatureBlock){method->name, extractor.n_features};
	return extractor;
}

typedef struct TransformJob
{
	const Extractor *extractor;
	const Sample *rows;
	int32_t count;
	float *features;
	char *scratch;
	size_t scratch_size;
} TransformJob;

static void
transform_task(void *arg, int64_t task, int32_t worker)
{
	const TransformJob *job = arg;
	const Extractor *extractor = job->extractor;

	for (int64_t i = task * ROWS_PER_TASK; i < LESSER((task + 1) * ROWS_PER_TASK, job->count); i++)
		extractor->method->transform(extractor, &job->rows[i],
		                             job->scratch + worker * job->scratch_size,
		                             job->features + i * extractor->n_features);
}

void
extractor_transform_rows(const Extractor *extractor, const Sample *rows, int32_t count,
                         float *features)
{
	MemoryScope *scope = scope_enter();
	const int64_t n_tasks = ceil_div(count, ROWS_PER_TASK);
	TransformJob job = {extractor, rows, count};
	const int32_t longest = samples_longest(rows, count);

	job.features = features;
	job.scratch_size =
	    round_up((int64_t) extractor->method->scratch_size(extractor, longest), VECTOR_ALIGNMENT);
	job.scratch = mem_alloc_scratch(parallel_workers(n_tasks), job.scratch_size);
	parallel_for(NULL, n_tasks, transform_task, &job);
	scope_leave(scope);
}
