/*
 * fit.c
 *	  From rows to bytes: training set, method, features, head, calibration.
 */
#include "model/model.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/text.h"
#include "dataset/assemble.h"
#include "model/choose_regimes.h"
#include "dataset/unscale.h"
#include "model/format.h"
#include "model/table.h"

/* A fit that leaves out this share of its rows says so.  mts_describe counts any number. */
#define NOTICED_SHARE 0.05

FitRequest
model_refit_request(const Model *prior, const Settings *given)
{
	FitRequest request = {prior->extractor.method, prior->task, prior->given, prior,
	                      .recipe = prior->recipe};

	for (int32_t i = 0; i < given->count; i++)
		settings_put(&request.given, given->items[i].name, given->items[i].value);
	return request;
}

/* The earlier model, if this fit builds on more than its options. */
static const Model *
model_built_on(const FitRequest *request)
{
	return request->method->refit != REFIT_AFRESH ? request->prior : NULL;
}

/* A preset may name the SVM, which cannot regress; ridge is its counterpart there. */
static Settings
resolve_options(const FitRequest *request, const Method *method)
{
	Settings options = method_resolve_options(method, &request->given);

	if (request->task->supervision == SUPERVISION_TARGET && method->head == NULL &&
	    option_equals(&options, "head", svm_head.name))
	{
		if (settings_find(&request->given, "head") != NULL)
			raise_error(ERROR_UNSUPPORTED, "Set the option \"head\" to \"ridge\" or \"knn\".",
			            "the svm head cannot do regression");
		settings_put(&options, "head", (SettingValue) TEXT_VALUE(ridge_head.name));
	}
	return options;
}

static bool
wants_regimes(const Settings *options)
{
	return settings_find(options, "regimes") != NULL && option_bool(options, "regimes");
}

void
model_check_request(const FitRequest *request)
{
	const Method *method = request->method;
	const Settings options = resolve_options(request, method);
	const Model *prior = model_built_on(request);

	if (method->task != NULL && !method_suits_task(method, request->task))
		raise_error(ERROR_UNSUPPORTED, format_text("Use mts_fit_%s.", method->name),
		            "method \"%s\" cannot make %s", method->name, request->task->noun);
	if (!method_suits_task(method, request->task))
	{
		const char *able = NULL;

		for (const Method *const *other = method_table; *other != NULL; other++)
			if (method_suits_task(*other, request->task))
				able = join_text(able, ", ", (*other)->name);
		raise_error(ERROR_UNSUPPORTED, format_text("These methods need no labels: %s.", able),
		            "method \"%s\" needs labels or a target", method->name);
	}
	if (prior != NULL && option_scaling(&options) != prior->schema.scaling)
		raise_error(ERROR_PARAMETER, "Fit afresh to change it.",
		            "a refit of \"%s\" keeps the model's option \"scale\"", method->name);
	if (prior != NULL && prior->schema.regimes != NULL && !wants_regimes(&options))
		raise_error(ERROR_PARAMETER, "Fit afresh to do without them.",
		            "a refit of \"%s\" keeps the model's regimes", method->name);
}

/* Those of the given options that the method has, in its own order and form. */
static Settings
canonical_given(const Settings *given, const Settings *resolved)
{
	Settings canonical = {0};

	for (int32_t i = 0; i < resolved->count; i++)
		if (settings_find(given, resolved->items[i].name) != NULL)
			settings_put(&canonical, resolved->items[i].name, resolved->items[i].value);
	return canonical;
}

/* The method that takes these rows.  One that has a fleet_method hands a fleet's rows to that. */
static const Method *
choose_method(const FitRequest *request, const RowStore *rows, Writer *facts)
{
	const Method *method = request->method;
	const char *evidence = method->fleet_method != NULL ? fleet_evidence(rows) : NULL;

	if (evidence == NULL)
		return method;

	const Method *taker = method_named(method_table, method->fleet_method);
	const Settings options = resolve_options(request, taker);
	const char *ignored = NULL;

	for (int32_t i = 0; i < request->given.count; i++)
		if (settings_find(&options, request->given.items[i].name) == NULL)
			ignored = join_text(ignored, ", ", format_text("\"%s\"", request->given.items[i].name));
	if (ignored != NULL && !request->quiet)
		host_notice(format_text("%s does the fit, because %s; it has no option %s", taker->name,
		                        evidence, ignored));
	write_setting(facts, "choice",
	              (SettingValue) TEXT_VALUE(format_text("%s, because %s", taker->name, evidence)));
	return taker;
}

void
model_notice_skipped(int32_t n_skipped, int32_t n_given, const char *because)
{
	if (n_skipped >= NOTICED_SHARE * n_given)
		host_notice(format_text("the fit left out %d of %d rows: %s", n_skipped, n_given, because));
}

static void
report_skipped_rows(const FitRequest *request, const RowStore *rows, Writer *facts)
{
	const int32_t n_given = rows->n_rows + rows->n_unsampled + rows->n_skipped;

	if (rows->n_skipped == 0)
		return;
	write_setting_number(facts, "skipped_rows", rows->n_skipped);
	write_setting(facts, "skipped_because", (SettingValue) TEXT_VALUE(skipped_rows_text(rows)));
	if (!request->quiet && !request->caller_reports_skipped)
		model_notice_skipped(rows->n_skipped, n_given, skipped_rows_text(rows));
}

static void
fit_head(Fit *fit, const Extractor *extractor, Writer *out)
{
	const HeldOut from_method = fit->held_out;
	const HeadType *own = extractor->method->head;
	const HeadType *head = own != NULL ? own : head_named(option_value(fit->options, "head")->text);

	write_text(out, head->name);
	head->fit(fit, extractor, out);
	if (from_method.count > 0)
		fit->held_out = from_method;
}

/* A refit by an aggregate knows no order of its rows, and keeps what the earlier model knew. */
static void
write_durations(const FitRequest *request, const Schema *schema, Writer *out)
{
	const Durations *timed = request->durations;
	const Model *prior = request->prior;

	if (timed == NULL && (prior == NULL || prior->durations == NULL))
		return;
	for (int32_t k = 0; k < schema->n_labels; k++)
	{
		const int32_t known = timed != NULL ? dictionary_find(timed->labels, schema->labels[k])
		                                    : schema_label_index(&prior->schema, schema->labels[k]);

		write_double(out,
		             known < 0 ? 0 : (timed != NULL ? timed->lengths : prior->durations)[known]);
	}
}

/* A fit that builds on a model keeps its regimes, or its lack of them, as it keeps its scale. */
static void
settle_regimes(const Settings *options, const Model *prior, TrainingSet *set, Writer *out)
{
	const Regimes *regimes = prior != NULL ? prior->schema.regimes
	                         : wants_regimes(options)
	                             ? choose_regimes(set, option_int(options, "seed"))
	                             : NULL;

	if (regimes == NULL)
		return;

	Schema *schema = mem_copy(set->schema, 1, sizeof(Schema));

	schema->regimes = regimes;
	set->schema = schema;
	for (int32_t i = 0; i < set->n_rows; i++)
		regimes_scale(regimes, &set->rows[i], (float *) set->rows[i].values);
	regimes_write(regimes, out);
}

/* The earlier model has channels and a scale of its own, so it is given the rows as series. */
static const double *
scores_by_prior(const Model *prior, const HeldOut *held_out)
{
	const int32_t n_labels = prior->schema.n_labels;
	double *scores = NEW_ARRAY((size_t) held_out->count * n_labels, double);

	for (int64_t i = 0; i < held_out->count; i++)
	{
		MemoryScope *scope = scope_enter();
		const Series series =
		    unscaled_series(held_out->set.schema, &held_out->set.rows[held_out->rows[i]]);
		const Answer answer = model_answer(prior, &series);

		for (int32_t k = 0; k < n_labels; k++)
			scores[i * n_labels + k] = answer.problem.message == NULL ? answer.scores[k] : NAN;
		scope_leave(scope);
		check_cancel();
	}
	return scores;
}

/* The schema of the rows, with the labels of the classes that the method has found, if it has. */
static const Schema *
schema_after_fit(const FitRequest *request, const Fit *fit, Writer *calibration)
{
	const Model *prior = request->prior;

	if (request->task->invent_labels == NULL)
		return fit->set->schema;

	Schema *schema = mem_copy(fit->set->schema, 1, sizeof(Schema));

	ASSERT(prior == NULL || prior->task == request->task);
	schema->n_labels = fit->held_out.set.n_classes;
	schema->labels = request->task->invent_labels(
	    fit, prior != NULL ? prior->calibration : NULL,
	    prior != NULL ? scores_by_prior(prior, &fit->held_out) : NULL, calibration);
	return schema;
}

static void
write_identity(const FitRequest *request, const Method *method, int32_t n_rows, Writer *out)
{
	write_text(out, (request->prior != NULL ? request->prior->requested : request->method)->name);
	write_text(out, method->name);
	write_text(out, request->task->name);
	write_int(out, n_rows);
}

void
model_fit(const FitRequest *request, RowStore *rows, Writer *out)
{
	Writer *sections = sections_start();
	const Model *prior = model_built_on(request);
	const Method *method = choose_method(request, rows, &sections[SECTION_FACTS]);
	const Model *tuned = method->refit == REFIT_FINE_TUNE ? prior : NULL;
	const Settings options = resolve_options(request, method);
	const Settings given = canonical_given(&request->given, &options);
	TrainingSet set = assemble_training_set(rows, &method->input, request->task->supervision,
	                                        option_scaling(&options),
	                                        prior != NULL ? &prior->schema : NULL, tuned != NULL);

	settle_regimes(&options, prior, &set, &sections[SECTION_REGIMES]);

	Fit fit = {.table = method_table,
	           .set = &set,
	           .options = &options,
	           .seed = option_int(&options, "seed"),
	           .prior = prior != NULL ? &prior->extractor : NULL,
	           .out = &sections[SECTION_FEATURES],
	           .chosen = &sections[SECTION_OPTIONS],
	           .facts = &sections[SECTION_FACTS],
	           .head_rows = set};

	write_identity(request, method, set.n_rows + rows->n_unsampled, &sections[SECTION_IDENTITY]);
	write_doubles(&sections[SECTION_COVERAGE], set.schema->coverages, set.schema->channels.count);
	write_settings(&sections[SECTION_GIVEN], &given);
	write_settings(fit.chosen, &options);
	report_skipped_rows(request, rows, fit.facts);
	method->fit(&fit);

	const Schema *schema = schema_after_fit(request, &fit, &sections[SECTION_CALIBRATION]);
	Reader in = reader_of(fit.out);
	const Extractor extractor = extractor_load(method_table, method, schema, &in);

	write_schema(&sections[SECTION_SCHEMA], schema);
	if (request->task->calibrate != NULL)
	{
		fit_head(&fit, &extractor, &sections[SECTION_HEAD]);
		request->task->calibrate(&fit, tuned != NULL ? tuned->calibration : NULL,
		                         &sections[SECTION_CALIBRATION]);
	}

	/* The rows of a fine-tuning alone would make all that the model learned before seem strange. */
	if (method->anomaly == NULL && (tuned == NULL || tuned->novelty != NULL))
		novelty_fit(&set, tuned != NULL ? tuned->novelty : NULL, fit.seed,
		            &sections[SECTION_NOVELTY]);
	if (request->recipe != NULL)
		recipe_write(&sections[SECTION_RECIPE], request->recipe);
	write_durations(request, schema, &sections[SECTION_DURATIONS]);
	sections_write(sections, out);
}
