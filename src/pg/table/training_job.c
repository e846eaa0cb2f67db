/*
 * training_job.c
 *	  Checks the arguments of mts_train or mts_cross_validate, and reads their source.
 */
#include "postgres.h"

#include "executor/spi.h"
#include "utils/builtins.h"

#include "base/memory.h"
#include "base/text.h"
#include "model/table.h"
#include "pg/common/call.h"
#include "pg/common/compat.h"
#include "pg/model/options.h"
#include "pg/table/training_job.h"
#include "pg/table/window_source.h"
#include "validate/split.h"

/* As in the definitions of both functions. */
#define DEFAULT_LABEL "label"

static const char *
optional_text(FunctionCallInfo fcinfo, int argument)
{
	return PG_ARGISNULL(argument) ? NULL : text_to_cstring(PG_GETARG_TEXT_PP(argument));
}

/* Returns the options that are left for the method. */
static Jsonb *
take_refit_option(Jsonb *options, bool *refit)
{
	JsonbValue value;

	if (options == NULL || !JB_ROOT_IS_OBJECT(options) ||
	    !getKeyJsonValueFromContainer(&options->root, REFIT_OPTION, strlen(REFIT_OPTION), &value))
		return options;
	if (value.type != jbvBool && value.type != jbvNull)
		raise_error(ERROR_PARAMETER, "It takes true or false.",
		            "option \"" REFIT_OPTION "\" cannot be %s",
		            JsonbToCString(NULL, &JsonbValueToJsonb(&value)->root, 0));
	*refit = value.type == jbvBool && value.val.boolean;
	return DatumGetJsonbP(DirectFunctionCall2(jsonb_delete, JsonbPGetDatum(options),
	                                          CStringGetTextDatum(REFIT_OPTION)));
}

static const Extent *
optional_extent(FunctionCallInfo fcinfo, int argument, const char *what)
{
	if (PG_ARGISNULL(argument))
		return NULL;

	const Extent extent = extent_argument(fcinfo, argument, what);

	return mem_copy(&extent, 1, sizeof(extent));
}

/* A length makes the source's rows readings.  Without one, each holds a series. */
static Source
read_source(const Job *job, int first)
{
	FunctionCallInfo fcinfo = job->fcinfo;
	const SourceRelation relation = relation_argument(fcinfo, first + ARG_SOURCE);
	const ReadingArguments given = {
	    job->columns.order_by,
	    job->columns.group_by,
	    job->columns.label,
	    job->columns.target,
	    optional_text(fcinfo, first + ARG_CHANNELS),
	    optional_text(fcinfo, first + ARG_SENSOR),
	    optional_text(fcinfo, first + ARG_VALUE),
	    optional_extent(fcinfo, first + ARG_LENGTH, "length"),
	    optional_extent(fcinfo, first + ARG_STRIDE, "stride"),
	    optional_extent(fcinfo, first + ARG_STEP, "step"),
	    PG_ARGISNULL(first + ARG_KINDS) ? NULL : PG_GETARG_JSONB_P(first + ARG_KINDS),
	};

	if (given.length != NULL)
		return source_of_windows(&relation, job->request.task, job->request.method, &given);
	for (int argument = ARG_STRIDE; argument <= ARG_KINDS; argument++)
		if (!PG_ARGISNULL(first + argument))
			raise_error(ERROR_PARAMETER, "Give the length of a window, as in length => '5 s'.",
			            "stride, channels, sensor, value, step and kinds need a length");
	return source_of_series(fcinfo, &relation, job->request.task, &job->columns);
}

/* A method may serve only one task.  Otherwise it is the arguments that tell. */
static const Task *
task_of_call(const Method *method, const char *label, const char *target)
{
	if (method->task == NULL)
		return target != NULL ? &regression_task : &classification_task;

	const Task *task = task_named(method->task);

	if (task->criterion == NULL)
		raise_error(ERROR_UNSUPPORTED, format_text("Use mts_fit_%s.", method->name),
		            "%s cannot be validated", task->noun);
	if (target != NULL || (label != NULL && strcmp(label, DEFAULT_LABEL) != 0))
		raise_error(
		    ERROR_PARAMETER,
		    "Leave the argument out. If that column has numbers, list the others in channels.",
		    "method \"%s\" takes no %s", method->name, target != NULL ? "target" : "label");
	return task;
}

Job
job_start(FunctionCallInfo fcinfo, int first)
{
	const Method *method = method_from_name(required_text(fcinfo, first + ARG_METHOD, "method"));
	Jsonb *options =
	    PG_ARGISNULL(first + ARG_OPTIONS) ? NULL : PG_GETARG_JSONB_P(first + ARG_OPTIONS);
	const char *target = optional_text(fcinfo, first + ARG_TARGET);
	const Task *task = task_of_call(method, optional_text(fcinfo, first + ARG_LABEL), target);
	const bool has_label = task->supervision == SUPERVISION_LABEL;
	Job job = {fcinfo,
	           {required_text(fcinfo, first + ARG_SERIES, "series"),
	            has_label ? required_text(fcinfo, first + ARG_LABEL, "label") : NULL, target,
	            optional_text(fcinfo, first + ARG_GROUP_BY),
	            optional_text(fcinfo, first + ARG_ORDER_BY)}};

	job.request = (FitRequest){
	    method, task, options_from_jsonb(method, NULL, take_refit_option(options, &job.refit))};
	job.request.caller_reports_skipped = true;
	model_check_request(&job.request);
	job.metric =
	    criterion_metric(job.request.task->criterion, optional_text(fcinfo, first + ARG_METRIC));
	job.split = optional_text(fcinfo, first + ARG_SPLIT);

	const SplitRule split_rule =
	    job.split != NULL ? split_rule_from_name(job.split) : SPLIT_RULE_DEFAULT;

	start_result_rows(fcinfo);
	SPI_connect();
	job.source = read_source(&job, first);
	job.request.recipe = job.source.recipe;

	/* What is normal differs from one machine to the next, so a detector must see them all. */
	job.source.examples.split_rule =
	    job.split == NULL && job.source.recipe != NULL && method->steps == NULL
	        ? SPLIT_RULE_GROUP_IF_MANY
	        : split_rule;
	if (job.source.examples.labels.count == 1)
		raise_error(ERROR_DATA, "A classifier needs rows of at least two labels.",
		            "all %d rows of %s have the label \"%s\"", job.source.examples.count,
		            job.source.name, job.source.examples.labels.words[0]);
	return job;
}

Datum
job_finish(const Job *job)
{
	source_close(&job->source);
	SPI_finish();
	return (Datum) 0;
}
