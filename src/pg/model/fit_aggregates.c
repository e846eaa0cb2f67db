/*
 * fit_aggregates.c
 *	  mts_fit, mts_fit_regressor, mts_fit_features, mts_fit_detector, mts_fit_clusters and
 *	  mts_refit.
 *
 * They only collect rows; the final function fits.  It scales the rows where they lie and then
 * frees them, so the aggregates are declared as modifying their state.  Even so, a rescan of
 * hashed groups calls the final or the serial function again, so each keeps its result.
 */
#include "postgres.h"

#include <math.h>

#include "utils/builtins.h"
#include "utils/memutils.h"

#include "base/memory.h"
#include "dataset/row_sampler.h"
#include "methods/clusters/clusters.h"
#include "methods/detector/detector.h"
#include "model/table.h"
#include "pg/common/aggregate.h"
#include "pg/common/call.h"
#include "pg/common/compat.h"
#include "pg/common/host.h"
#include "pg/common/json_builder.h"
#include "pg/common/label.h"
#include "pg/model/model_cache.h"
#include "pg/model/model_datum.h"
#include "pg/model/options.h"
#include "pg/type/series_datum.h"

/* The positions of the arguments; options follow the last of these that the aggregate has. */
enum
{
	ARG_STATE,
	ARG_SOURCE,
	ARG_SERIES,
	ARG_LABEL
};

/* The arguments that must be the same in every row, as they were given. */
typedef struct FitArguments
{
	const Task *task;
	bool is_refit;
	const struct varlena *source;  /* the method's name, or the model to refit */
	const struct varlena *options; /* or NULL */
} FitArguments;

typedef struct FitState
{
	MemoryContext context;
	FitArguments arguments;
	const InputRules *rules; /* of the method; only set where rows are added */
	uint64 prior_id;         /* in the model cache, which saves comparing the bytes for each row */
	RowStore rows;
	RowSampler *sampler; /* of mts_fit_clusters, which therefore has no partial states */
	Writer model;
	bytea *result; /* once this is set, the rows are gone */
} FitState;

typedef struct FitCallSite
{
	LabelReader label;
	ModelSlot prior;
} FitCallSite;

static FitRequest
build_request(const FitArguments *arguments, const Model *prior)
{
	const Method *method = prior != NULL ? prior->extractor.method
	                                     : method_from_name(text_to_cstring(arguments->source));
	const Settings given = options_from_jsonb(method, prior != NULL ? prior->requested : NULL,
	                                          (Jsonb *) arguments->options);

	return prior != NULL ? model_refit_request(prior, &given)
	                     : (FitRequest){method, arguments->task, given};
}

static const struct varlena *
copy_value(const struct varlena *value)
{
	return value == NULL ? NULL : mem_copy(value, VARSIZE(value), 1);
}

static FitState *
create_state(FunctionCallInfo fcinfo, const FitArguments *arguments)
{
	MemoryContext parent = state_context(fcinfo);
	FitState *state = MemoryContextAllocZero(parent, sizeof(FitState));

	state->context = fit_context_create(parent);

	MemoryContext caller = MemoryContextSwitchTo(state->context);

	state->arguments =
	    (FitArguments){arguments->task, arguments->is_refit, copy_value(arguments->source),
	                   copy_value(arguments->options)};
	MemoryContextSwitchTo(caller);
	return state;
}

static bool
same_value(const struct varlena *a, const struct varlena *b)
{
	return a == b ||
	       (a != NULL && b != NULL && VARSIZE(a) == VARSIZE(b) && memcmp(a, b, VARSIZE(a)) == 0);
}

/* Otherwise the model would depend on which row came first. */
static void
check_same_arguments(const FitState *state, const FitArguments *arguments)
{
	const bool same_source = same_value(state->arguments.source, arguments->source);

	if (!same_source || !same_value(state->arguments.options, arguments->options))
		raise_error(ERROR_PARAMETER, "Pass a constant, or add the value to GROUP BY.",
		            "%s between the rows of one fit",
		            same_source           ? "the options differ"
		            : arguments->is_refit ? "the model differs"
		                                  : "the method differs");
}

static void
add_row(FunctionCallInfo fcinfo, int series_position, FitState *state, FitCallSite *site)
{
	const Supervision supervision = state->arguments.task->supervision;

	if (PG_ARGISNULL(series_position) ||
	    (supervision != SUPERVISION_NONE && PG_ARGISNULL(ARG_LABEL)))
		return;

	const char *label =
	    supervision == SUPERVISION_LABEL ? label_argument(fcinfo, ARG_LABEL, &site->label) : NULL;
	const double target =
	    supervision == SUPERVISION_TARGET ? target_argument(fcinfo, ARG_LABEL, &site->label) : 0;

	if (isnan(target))
		return;

	const Series series = PG_GETARG_SERIES(series_position);
	const TrainingRow row = training_row_for(state->rules, &series);
	MemoryContext caller = MemoryContextSwitchTo(state->context);

	if (state->sampler != NULL)
		row_sampler_add(state->sampler, row);
	else
		row_store_add(&state->rows, row, (RowTags){label, target});
	MemoryContextSwitchTo(caller);
}

static const struct varlena *
options_argument(FunctionCallInfo fcinfo, int argument)
{
	return PG_NARGS() > argument && !PG_ARGISNULL(argument)
	           ? PG_DETOAST_DATUM(PG_GETARG_DATUM(argument))
	           : NULL;
}

/* An unsupervised model needs no label, so a JSON object in the label's place is its options. */
static const struct varlena *
refit_options(FunctionCallInfo fcinfo, const Task *task, FitCallSite *site)
{
	if (task->supervision != SUPERVISION_NONE || PG_NARGS() != ARG_LABEL + 1 ||
	    PG_ARGISNULL(ARG_LABEL))
		return options_argument(fcinfo, ARG_LABEL + 1);

	const char *text = label_argument(fcinfo, ARG_LABEL, &site->label);

	return text[strspn(text, " \t\r\n")] == '{'
	           ? PG_DETOAST_DATUM(DirectFunctionCall1(jsonb_in, CStringGetDatum(text)))
	           : NULL;
}

/*
 * prior is NULL unless this is a refit, whose task is then its own.  An aggregate that is for one
 * method gives it here, and has its series in the place of the name.
 */
static Datum
accumulate(FunctionCallInfo fcinfo, const Task *task, const Method *method,
           const CachedModel *prior, const struct varlena *options)
{
	FitState *state = PG_ARGISNULL(ARG_STATE) ? NULL : (FitState *) PG_GETARG_POINTER(ARG_STATE);
	FitArguments arguments = {task, prior != NULL, .options = options};

	if (method != NULL)
		arguments.source = cstring_to_text(method->name);
	else if (prior == NULL)
		arguments.source = PG_GETARG_TEXT_P(ARG_SOURCE);
	else
		arguments.source =
		    state != NULL && state->prior_id == prior->id ? state->arguments.source : prior->bytes;

	if (state == NULL)
	{
		const FitRequest request = build_request(&arguments, prior != NULL ? prior->model : NULL);

		model_check_request(&request);
		state = create_state(fcinfo, &arguments);
		state->rules = &request.method->input;
		if (method == &clusters_method)
		{
			MemoryContext caller = MemoryContextSwitchTo(state->context);

			state->sampler = row_sampler_start(&state->rows, MAX_COUNTED_ROWS);
			MemoryContextSwitchTo(caller);
		}
	}
	check_same_arguments(state, &arguments);
	state->prior_id = prior != NULL ? prior->id : 0;
	add_row(fcinfo, method != NULL ? ARG_SOURCE : ARG_SERIES, state,
	        call_site_cache(fcinfo, sizeof(FitCallSite)));
	PG_RETURN_POINTER(state);
}

static Datum
accumulate_for_method(FunctionCallInfo fcinfo, const Task *task, int options_position)
{
	if (PG_ARGISNULL(ARG_SOURCE))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
		        errmsg("the method must not be NULL"),
		        errhint("Use 'auto' if you have no preference."));
	return accumulate(fcinfo, task, NULL, NULL, options_argument(fcinfo, options_position));
}

PG_FUNCTION_INFO_V1(mts_fit_transition);
Datum
mts_fit_transition(PG_FUNCTION_ARGS)
{
	return accumulate_for_method(fcinfo, &classification_task, ARG_LABEL + 1);
}

PG_FUNCTION_INFO_V1(mts_fit_regressor_transition);
Datum
mts_fit_regressor_transition(PG_FUNCTION_ARGS)
{
	return accumulate_for_method(fcinfo, &regression_task, ARG_LABEL + 1);
}

PG_FUNCTION_INFO_V1(mts_fit_features_transition);
Datum
mts_fit_features_transition(PG_FUNCTION_ARGS)
{
	return accumulate_for_method(fcinfo, &features_task, ARG_SERIES + 1);
}

PG_FUNCTION_INFO_V1(mts_fit_detector_transition);
Datum
mts_fit_detector_transition(PG_FUNCTION_ARGS)
{
	return accumulate(fcinfo, &detection_task, &detector_method, NULL,
	                  options_argument(fcinfo, ARG_SOURCE + 1));
}

/* The argument k becomes the option of that name, so that a refit has it too. */
PG_FUNCTION_INFO_V1(mts_fit_clusters_transition);
Datum
mts_fit_clusters_transition(PG_FUNCTION_ARGS)
{
	const int k_position = ARG_SOURCE + 1;
	const struct varlena *options = options_argument(fcinfo, k_position + 1);

	if (PG_NARGS() > k_position && !PG_ARGISNULL(k_position) &&
	    (options == NULL || JB_ROOT_IS_OBJECT((const Jsonb *) options)))
	{
		Setting k = {"k", NUMBER_VALUE((double) PG_GETARG_INT64(k_position))};
		const Datum own = JsonbPGetDatum(json_from_settings(&(Settings){1, &k}));

		options = PG_DETOAST_DATUM(
		    options == NULL ? own
		                    : DirectFunctionCall2(jsonb_concat, PointerGetDatum(options), own));
	}
	return accumulate(fcinfo, &clustering_task, &clusters_method, NULL, options);
}

PG_FUNCTION_INFO_V1(mts_refit_transition);
Datum
mts_refit_transition(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(ARG_SOURCE))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
		        errmsg("the model to refit must not be NULL"),
		        errhint("Use mts_fit where there is no model yet."));

	FitCallSite *site = call_site_cache(fcinfo, sizeof(FitCallSite));
	const CachedModel *prior = model_argument(fcinfo, ARG_SOURCE, &site->prior);

	if (PG_NARGS() <= ARG_LABEL && prior->model->task->supervision != SUPERVISION_NONE)
		raise_error(ERROR_PARAMETER, "Give each row's label or target after its series.",
		            "the model is %s, so it cannot be refitted to series alone",
		            prior->model->task->noun);
	return accumulate(fcinfo, prior->model->task, NULL, prior,
	                  refit_options(fcinfo, prior->model->task, site));
}

/* The options travel as text, since the server takes the bytes of a jsonb value on trust. */
static void
write_arguments(Writer *out, const FitArguments *arguments)
{
	Jsonb *options = (Jsonb *) arguments->options;

	write_text(out, arguments->task->name);
	write_int(out, arguments->is_refit);
	write_int(out, (int32) VARSIZE_ANY_EXHDR(arguments->source));
	write_bytes(out, VARDATA_ANY(arguments->source), VARSIZE_ANY_EXHDR(arguments->source));
	write_text(out, options != NULL ? JsonbToCString(NULL, &options->root, 0) : "");
}

static FitArguments
read_arguments(Reader *in)
{
	FitArguments arguments = {.task = task_named(read_text(in))};

	if (arguments.task == NULL)
		reader_fail(in, "its task is unknown");
	arguments.is_refit = read_int(in, 0, 1);

	const int32 size = read_int(in, 1, PG_INT32_MAX);

	arguments.source = cstring_to_text_with_len((const char *) read_bytes(in, size), size);

	const char *options = read_text(in);

	if (*options != '\0')
		arguments.options =
		    PG_DETOAST_DATUM(DirectFunctionCall1(jsonb_in, CStringGetDatum(options)));
	return arguments;
}

PG_FUNCTION_INFO_V1(mts_fit_serialize);
Datum
mts_fit_serialize(PG_FUNCTION_ARGS)
{
	FitState *state = (FitState *) PG_GETARG_POINTER(ARG_STATE);

	if (state->result != NULL)
		PG_RETURN_BYTEA_P(state->result);

	/* Outside the allowance, or the leader's own share of the rows would count twice. */
	MemoryContext caller = MemoryContextSwitchTo(MemoryContextGetParent(state->context));
	Writer out = state_writer_start();

	write_arguments(&out, &state->arguments);
	row_store_write(&state->rows, &out);
	MemoryContextSwitchTo(caller);

	state->result = state_writer_finish(&out);
	MemoryContextDelete(state->context);
	PG_RETURN_BYTEA_P(state->result);
}

PG_FUNCTION_INFO_V1(mts_fit_combine);
Datum
mts_fit_combine(PG_FUNCTION_ARGS)
{
	FitState *state = PG_ARGISNULL(ARG_STATE) ? NULL : (FitState *) PG_GETARG_POINTER(ARG_STATE);

	if (!PG_ARGISNULL(1))
	{
		Reader *in = (Reader *) PG_GETARG_POINTER(1);
		const FitArguments arguments = read_arguments(in);

		if (state == NULL)
			state = create_state(fcinfo, &arguments);
		check_same_arguments(state, &arguments);

		MemoryContext caller = MemoryContextSwitchTo(state->context);

		row_store_merge(&state->rows, in);
		MemoryContextSwitchTo(caller);
	}
	fcinfo->isnull = state == NULL;
	PG_RETURN_POINTER(state);
}

static void
fit_state(void *arg)
{
	FitState *state = arg;
	const FitRequest request =
	    build_request(&state->arguments,
	                  state->arguments.is_refit ? model_from_bytea(state->arguments.source) : NULL);

	model_check_request(&request);
	if (state->sampler != NULL)
		row_sampler_finish(state->sampler);
	state->model = writer_start();
	model_fit(&request, &state->rows, &state->model);
}

PG_FUNCTION_INFO_V1(mts_fit_final);
Datum
mts_fit_final(PG_FUNCTION_ARGS)
{
	FitState *state = (FitState *) PG_GETARG_POINTER(ARG_STATE);

	if (state->rows.n_rows + state->rows.n_skipped == 0)
		PG_RETURN_NULL();
	if (state->result != NULL)
		PG_RETURN_BYTEA_P(state->result);

	MemoryContext caller = MemoryContextSwitchTo(state->context);

	run_with_progress(fit_state, state);
	MemoryContextSwitchTo(fit_context_create(MemoryContextGetParent(state->context)));
	state->result = model_to_bytea(&state->model);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(state->context);
	PG_RETURN_BYTEA_P(state->result);
}
