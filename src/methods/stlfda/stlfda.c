/*
 * stlfda.c
 *	  Sparse tensor local Fisher discriminant analysis (Lu and Han), as a method.
 *
 * A series is a tensor.  One matrix in each mode projects it to a small tensor in which near rows
 * of a class stay near and other classes move away.  Few entries of the matrices need be non-zero,
 * and those say which sensors, pixels and steps matter.
 *
 * plan.c reads the options, and choose.c settles those that are "auto" through validate.c.  sweep.c
 * fits one mode after another: unfold.c lays out its fibres, mode.c reduces it if it is large,
 * scatter.c sums its scatter, and discriminant.c finds its columns.  projection.c stores and
 * applies the result, describe.c puts it into words, and trace.c follows an answer back.
 */
#include "methods/stlfda/stlfda.h"

#include <string.h>

#include "base/linalg.h"
#include "base/memory.h"
#include "methods/stlfda/plan.h"
#include "methods/stlfda/projection.h"
#include "methods/stlfda/sweep.h"
#include "heads/cross_fit.h"

/* The projection is fitted to a sample within both limits. */
#define MAX_FITTED_ROWS 5000
#define MAX_FITTED_VALUES 32000000

static const char *const affinity_choices[] = {"local", "global", NULL};

static const OptionSpec options[] = {
    {"dims", OPTION_INTEGERS, AUTO_VALUE, "The projected size of each mode, with time last.", 1,
     INT32_MAX},
    {"max_dims", OPTION_INTEGER, AUTO_VALUE,
     "In place of dims: one size for all modes, which leaves smaller ones whole.", 1, MAX_DIMS},
    {"sparsity", OPTION_INTEGERS, AUTO_VALUE,
     "The non-zero weights in a column of each mode; 0 keeps all.", 0, INT32_MAX},
    {"regularization", OPTION_REAL, AUTO_VALUE,
     "The ridge on the within-class scatter, as a multiple of its mean diagonal.", 0, 1e6},
    {"shifts", OPTION_INTEGER, AUTO_VALUE,
     "How many copies of each row, shifted circularly in time, the head also learns from.", 0,
     MAX_SHIFTS},
    {"shift_range", OPTION_REAL, AUTO_VALUE,
     "The share of the length over which the shifts are spread.", 0, 1},
    {"balance", OPTION_BOOLEAN, AUTO_VALUE,
     "Gives every channel the same deviation, as channels in different units need."},
    {"normalize", OPTION_BOOLEAN, AUTO_VALUE, "Scales the projected tensor to a length of 1."},
    {"weighted", OPTION_BOOLEAN, BOOLEAN_VALUE(true),
     "Weights each column by how well it separates the classes."},
    {"affinity", OPTION_CHOICE, TEXT_VALUE("local"),
     "Measures nearness by each row's neighbourhood, or by one width for all.",
     .choices = affinity_choices},
    {"flatten", OPTION_BOOLEAN, BOOLEAN_VALUE(false),
     "Treats a series as one long vector, as plain LFDA does."},
    {"sweeps", OPTION_INTEGER, NUMBER_VALUE(2), "The most passes over the modes.", 1, 100},
    {NULL},
};

static const Setting defaults[] = {
    {"head", TEXT_VALUE("knn")},
    {"scale", TEXT_VALUE("shared")},
    {NULL},
};

static const double paper_sparsity[] = {8};

static const Setting paper_preset[] = {
    {"max_dims", NUMBER_VALUE(9)},       {"sparsity", LIST_VALUE(paper_sparsity, 1)},
    {"regularization", NUMBER_VALUE(1)}, {"shifts", NUMBER_VALUE(0)},
    {"balance", BOOLEAN_VALUE(false)},   {"normalize", BOOLEAN_VALUE(false)},
    {"weighted", BOOLEAN_VALUE(false)},  {"affinity", TEXT_VALUE("global")},
    {"sweeps", NUMBER_VALUE(3)},         {NULL},
};

static TrainingSet
fitted_rows(const Fit *fit, const TensorFormat *format)
{
	return sample_tensors(fit->set, format, MAX_FITTED_ROWS, MAX_FITTED_VALUES, fit->seed);
}

static void
fit_by_plan(Fit *fit, const void *arg)
{
	MemoryScope *scope = scope_enter();
	const ProjectionPlan *plan = arg;
	const TrainingSet rows = fitted_rows(fit, &plan->format);
	const FitInputs inputs = fit_inputs_of(&rows, plan);
	const Projection projection = fit_projection(&inputs, plan, fit->seed);

	write_projection(fit->out, &projection);
	scope_leave(scope);
	if (plan->shifts.count > 0)
		fit->head_rows = with_shifted_copies(fit->set, &plan->shifts, fit->seed);
}

/* Leaves the plan's gains in the current scope, and frees the rest of the search. */
static ProjectionPlan
settle_plan(const Fit *fit)
{
	const int32_t n_channels = fit->set->schema->channels.count;
	float *gains = NEW_ARRAY(n_channels, float);
	MemoryScope *scope = scope_enter();
	const ProjectionPlan first = plan_from_options(fit->set, fit->options);
	const TrainingSet rows = fitted_rows(fit, &first.format);

	linalg_load();

	ProjectionPlan plan = choose_plan(fit, &rows, &first);

	if (plan.format.gains != NULL)
		plan.format.gains = memcpy(gains, plan.format.gains, n_channels * sizeof(float));
	scope_leave(scope);
	return plan;
}

static void
stlfda_fit(Fit *fit)
{
	ProjectionPlan plan = settle_plan(fit);

	host_progress("fitting the projection", 0);
	fit_by_plan(fit, &plan);
	write_chosen_options(fit->chosen, &plan, fit->options);
	write_setting_number(fit->facts, "tensor_length", plan.format.length);

	/* Later sweeps change too little to change the calibration. */
	plan.sweeps = 1;
	fit->held_out = cross_fit(fit, &stlfda_method, fit_by_plan, &plan);
}

static void
stlfda_load(Extractor *self, Reader *in)
{
	Projection *projection = NEW(Projection);

	*projection = read_projection(in, &self->schema->channels);
	self->state = projection;
	self->n_features = projection_n_features(projection);
	self->n_blocks = 1;
	self->blocks[0] = (FeatureBlock){self->method->name, self->n_features, .comparable = true};
}

static size_t
stlfda_scratch_size(const Extractor *self, int32_t length)
{
	return projection_work_size(self->state) * sizeof(float);
}

static void
stlfda_transform(const Extractor *self, const Sample *sample, void *scratch, float *features)
{
	const Projection *projection = self->state;
	const float *partial =
	    project_other_modes(projection, sample, projection->format.order - 1, scratch);

	project_last_mode(projection, partial, scratch, features);
}

const Method stlfda_method = {
    .name = "stlfda",
    .input = {.needs_one_shape = true},
    .options = options,
    .defaults = defaults,
    .paper_preset = paper_preset,
    .fit = stlfda_fit,
    .load = stlfda_load,
    .scratch_size = stlfda_scratch_size,
    .transform = stlfda_transform,
    .describe_feature = stlfda_describe_feature,
    .locate = stlfda_locate,
    .trace = stlfda_trace,
};
