/*
 * fit.c
 *	  From rows to bytes: training set, method, features, head.
 */
#include "model/model.h"

#include "base/memory.h"
#include "base/text.h"
#include "dataset/assemble.h"
#include "model/format.h"
#include "model/table.h"

FitRequest
model_refit_request(const Model *prior, const Settings *given)
{
	FitRequest request = {prior->extractor.method, prior->schema.task, prior->given, prior};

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

	if (request->task == TASK_REGRESSION && method->decide == NULL &&
	    option_equals(&options, "head", svm_head.name))
	{
		if (settings_find(&request->given, "head") != NULL)
			raise_error(ERROR_UNSUPPORTED, "Set the option \"head\" to \"ridge\" or \"knn\".",
			            "the svm head cannot do regression");
		settings_put(&options, "head", (SettingValue) TEXT_VALUE(ridge_head.name));
	}
	return options;
}

void
model_check_request(const FitRequest *request)
{
	const Method *method = request->method;
	const Settings options = resolve_options(request, method);
	const Model *prior = model_built_on(request);

	if (request->task == TASK_FEATURES && !method->unsupervised)
	{
		const char *able = NULL;

		for (const Method *const *other = method_table; *other != NULL; other++)
			if ((*other)->unsupervised)
				able = join_text(able, ", ", (*other)->name);
		raise_error(ERROR_UNSUPPORTED, format_text("These methods need no labels: %s.", able),
		            "method \"%s\" needs labels or a target", method->name);
	}
	if (prior != NULL && option_scaling(&options) != prior->schema.scaling)
		raise_error(ERROR_PARAMETER, "Fit afresh to change it.",
		            "a refit of \"%s\" keeps the model's option \"scale\"", method->name);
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

static Settings
settings_written(const Writer *written)
{
	Reader in = reader_of(written);

	return read_settings(&in);
}

void
model_fit(const FitRequest *request, RowStore *rows, Writer *out)
{
	const Model *prior = model_built_on(request);
	const Method *method = request->method;
	Settings options = resolve_options(request, method);

	/* A method that can hand its rows on is also given those that lack channels. */
	InputRules taker = method->input;

	taker.accepts_absent_channels |= method->delegate != NULL;

	const TrainingSet set = assemble_training_set(
	    rows, &taker, request->task, option_scaling(&options),
	    prior != NULL ? &prior->schema : NULL, method->refit == REFIT_FINE_TUNE);
	Writer method_bytes = writer_start();
	Writer head_bytes = writer_start();
	Writer resolved = writer_start();
	Writer facts = writer_start();
	const char *delegate = method->delegate != NULL ? method->delegate(&set, &facts) : NULL;

	if (delegate != NULL)
	{
		method = method_named(method_table, delegate);
		options = resolve_options(request, method);
	}
	write_settings(&resolved, &options);

	Model model = {
	    .requested = request->prior != NULL ? request->prior->requested : request->method,
	    .n_rows = set.n_rows,
	    .schema = *set.schema,
	    .given = canonical_given(&request->given, &options),
	};
	Fit fit = {method_table,
	           &set,
	           &options,
	           option_int(&options, "seed"),
	           prior != NULL ? &prior->extractor : NULL,
	           &method_bytes,
	           &resolved,
	           &facts,
	           set};

	method->fit(&fit);

	Reader in = reader_of(&method_bytes);

	model.extractor = extractor_load(method_table, method, set.schema, &in);
	if (model_needs_head(method, request->task))
	{
		model.head_type = head_named(option_value(&options, "head")->text);
		model.head_type->fit(&fit, &model.extractor, &head_bytes);
	}
	model.options = settings_written(&resolved);
	model.facts = settings_written(&facts);
	model_write(&model, &method_bytes, &head_bytes, out);
}
