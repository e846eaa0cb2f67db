/*
 * train_functions.c
 *	  mts_train and mts_cross_validate.
 */
#include "postgres.h"

#include "portability/instr_time.h"
#include "utils/builtins.h"

#include "base/memory.h"
#include "base/text.h"
#include "pg/common/aggregate.h"
#include "pg/common/call.h"
#include "pg/common/compat.h"
#include "pg/common/json_builder.h"
#include "pg/model/model_datum.h"
#include "pg/model/options.h"
#include "pg/table/trial.h"
#include "validate/seen.h"
#include "validate/split.h"

#define REFIT_OPTION "refit"

/* The arguments of both functions, counted from the source. */
enum
{
	ARG_SOURCE,
	ARG_METHOD,
	ARG_SERIES,
	ARG_LABEL,
	ARG_TARGET,
	ARG_GROUP_BY,
	ARG_ORDER_BY,
	ARG_DEPLOY_OR_FOLDS,
	ARG_OPTIONS,
	ARG_SPLIT,
	ARG_METRIC
};

typedef enum DeployRule
{
	DEPLOY_IF_BETTER,
	DEPLOY_ALWAYS,
	DEPLOY_NEVER
} DeployRule;

static const char *const deploy_rules[] = {"if_better", "always", "never"};

typedef struct Job
{
	FunctionCallInfo fcinfo;
	SourceColumns columns;
	FitRequest request;
	bool refit;
	const char *split; /* as asked for, or NULL */
	const Metric *metric;
	Source source;
} Job;

/* A model that was fitted on one side of a split and measured on the other. */
typedef struct Validation
{
	bytea *model;
	double fit_seconds;
	Candidate candidate;
} Validation;

static const char *
optional_text(FunctionCallInfo fcinfo, int argument)
{
	return PG_ARGISNULL(argument) ? NULL : text_to_cstring(PG_GETARG_TEXT_PP(argument));
}

static const char *
required_text(FunctionCallInfo fcinfo, int argument, const char *what)
{
	return TextDatumGetCString(required_argument(fcinfo, argument, what));
}

static DeployRule
deploy_rule_from_name(const char *name)
{
	for (size_t rule = 0; rule < lengthof(deploy_rules); rule++)
		if (pg_strcasecmp(name, deploy_rules[rule]) == 0)
			return (DeployRule) rule;
	raise_error(ERROR_PARAMETER, "It takes 'if_better', 'always' or 'never'.",
	            "deploy cannot be \"%s\"", name);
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

/* Checks the arguments, of which the source is at first, connects to SPI and reads the rows. */
static Job
start_job(FunctionCallInfo fcinfo, int first)
{
	const Oid relation = DatumGetObjectId(required_argument(fcinfo, first + ARG_SOURCE, "source"));
	const Method *method = method_from_name(required_text(fcinfo, first + ARG_METHOD, "method"));
	Jsonb *options =
	    PG_ARGISNULL(first + ARG_OPTIONS) ? NULL : PG_GETARG_JSONB_P(first + ARG_OPTIONS);
	const char *target = optional_text(fcinfo, first + ARG_TARGET);
	Job job = {fcinfo,
	           {required_text(fcinfo, first + ARG_SERIES, "series"),
	            target == NULL ? required_text(fcinfo, first + ARG_LABEL, "label") : NULL, target,
	            optional_text(fcinfo, first + ARG_GROUP_BY),
	            optional_text(fcinfo, first + ARG_ORDER_BY)}};

	job.request =
	    (FitRequest){method, target != NULL ? &regression_task : &classification_task,
	                 options_from_jsonb(method, NULL, take_refit_option(options, &job.refit))};
	model_check_request(&job.request);
	job.metric =
	    criterion_metric(job.request.task->criterion, optional_text(fcinfo, first + ARG_METRIC));
	job.split = optional_text(fcinfo, first + ARG_SPLIT);

	const SplitRule split_rule =
	    job.split != NULL ? split_rule_from_name(job.split) : SPLIT_RULE_DEFAULT;

	start_result_rows(fcinfo);
	SPI_connect();
	job.source = source_read(fcinfo, relation, job.request.task, &job.columns);
	job.source.examples.split_rule = split_rule;
	if (job.source.examples.labels.count == 1)
		raise_error(ERROR_DATA, "A classifier needs rows of at least two labels.",
		            "all %d rows of %s have the label \"%s\"", job.source.examples.count,
		            job.source.name, job.source.examples.labels.words[0]);
	return job;
}

static Datum
finish_job(const Job *job)
{
	source_close(&job->source);
	SPI_finish();
	return (Datum) 0;
}

/* The scores, and what became of the rows that they leave out. */
static Settings
split_scores(const Job *job, const Split *split, const Predictions *predictions)
{
	const Examples *examples = &job->source.examples;
	Settings scores = job->source.task->criterion->score(examples, predictions->made, predictions);

	settings_put(&scores, "split", (SettingValue) TEXT_VALUE(split_kind_name(split->kind)));
	settings_put_number(&scores, "training_rows", split->n_trained);
	settings_put_number(&scores, "overlapping_rows",
	                    examples->count - split->n_trained - split->n_held_out);
	settings_put_number(&scores, "unscored_rows", split->n_held_out - predictions->count);
	return scores;
}

static Validation
validate(const Job *job, const Split *split)
{
	instr_time start;
	instr_time elapsed;

	INSTR_TIME_SET_CURRENT(start);

	bytea *model = trial_fit(&job->source, split->trained, &job->request);

	INSTR_TIME_SET_CURRENT(elapsed);
	INSTR_TIME_SUBTRACT(elapsed, start);

	const Predictions predictions =
	    trial_predict(&job->source, split->held_out, model_from_bytea(model));

	if (predictions.count == 0)
		raise_error(predictions.problem.code, predictions.problem.hint,
		            "none of the %d held-out rows can be scored: %s", split->n_held_out,
		            predictions.problem.message);
	return (Validation){
	    model,
	    INSTR_TIME_GET_DOUBLE(elapsed),
	    {&job->source.examples, predictions, split_scores(job, split, &predictions), job->metric},
	};
}

/* Rows of one label can teach only that label, so a fold that has no others is scored by it. */
static Settings
sole_label_scores(const Job *job, const Split *split, const char *label)
{
	const int32 count = job->source.examples.count;
	const Predictions predictions = {split->held_out, split->n_held_out,
	                                 NEW_ARRAY(count, const char *)};

	for (int32 i = 0; i < count; i++)
		predictions.labels[i] = label;
	return split_scores(job, split, &predictions);
}

static Jsonb *
describe_training(const Job *job, DeployRule rule, double fit_seconds)
{
	const Settings *options = &job->request.given;
	JsonBuilder json = {0};

	json_open_object(&json, NULL);
	json_add_text(&json, "source", job->source.name);
	json_add_text(&json, "method", job->request.method->name);
	json_add_text(&json, "series", job->columns.series);
	json_add_text(&json, "label", job->columns.label);
	json_add_text(&json, "target", job->columns.target);
	json_add_text(&json, "group_by", job->columns.group_by);
	json_add_text(&json, "order_by", job->columns.order_by);
	json_add_text(&json, "split", job->split);
	json_add_text(&json, "metric", job->metric->name);
	json_add_text(&json, "deploy", deploy_rules[rule]);
	json_open_object(&json, "options");
	for (int32 i = 0; i < options->count; i++)
		json_add_setting(&json, options->items[i].name, &options->items[i].value);
	json_add_setting(&json, REFIT_OPTION, &(SettingValue) BOOLEAN_VALUE(job->refit));
	json_close_object(&json);
	json_add_number(&json, "rows", job->source.examples.count);
	json_add_number(&json, "fit_seconds", fit_seconds);
	json_close_object(&json);
	return json_result(&json);
}

static const bytea *
record_of_rows(const Examples *examples, const bool *trained)
{
	Writer out = state_writer_start();

	seen_write(examples, trained, &out);
	return state_writer_finish(&out);
}

/* The last fit on all rows, if it is asked for, gives the model; all else is as measured. */
static NewVersion
build_version(const Job *job, const Split *split, const Validation *validation, DeployRule rule)
{
	const Examples *examples = &job->source.examples;
	const bool *trained = job->refit
	                          ? memset(NEW_ARRAY(examples->count, bool), true, examples->count)
	                          : split->trained;

	return (NewVersion){
	    job->refit ? trial_fit(&job->source, trained, &job->request) : validation->model,
	    json_from_settings(&validation->candidate.scores),
	    describe_training(job, rule, validation->fit_seconds),
	    record_of_rows(examples, trained),
	};
}

PG_FUNCTION_INFO_V1(mts_train);
Datum
mts_train(PG_FUNCTION_ARGS)
{
	const NamedModel named = named_model(fcinfo, required_text(fcinfo, 0, "name"));
	const DeployRule rule =
	    deploy_rule_from_name(required_text(fcinfo, 1 + ARG_DEPLOY_OR_FOLDS, "deploy"));

	check_can_store(&named, "mts_train()");

	Job job = start_job(fcinfo, 1);
	const Split split = split_hold_out(&job.source.examples);
	const char *sole_label = examples_sole_label(&job.source.examples, split.trained);

	if (sole_label != NULL)
		raise_error(ERROR_DATA,
		            "Collect more rows of the other labels, or choose group_by or order_by so that "
		            "they fall on both sides.",
		            "after the split by %s, all %d training rows have the label \"%s\"",
		            split_kind_name(split.kind), split.n_trained, sole_label);

	const Validation validation = validate(&job, &split);

	job.request.quiet = true;

	NewVersion stored = build_version(&job, &split, &validation, rule);

	lock_name(&named);

	const Promotion verdict =
	    promotion_judge(job.source.task->criterion, &validation.candidate,
	                    trial_of_live_version(&job.source, split.held_out, &named));
	const bool deployed = rule == DEPLOY_IF_BETTER ? verdict.deserved : rule == DEPLOY_ALWAYS;

	stored.reason = format_text("%s%s: %s", deployed ? "deployed" : "not deployed",
	                            rule == DEPLOY_IF_BETTER ? "" : ", as asked", verdict.reason);

	const int32 version = insert_version(&named, &stored);

	if (deployed)
		deploy_version(&named, version);
	put_result_row(fcinfo,
	               (Datum[]){Int32GetDatum(version), BoolGetDatum(deployed),
	                         JsonbPGetDatum(stored.metrics),
	                         JsonbPGetDatum(json_from_settings(&verdict.live_scores)),
	                         CStringGetTextDatum(stored.reason)},
	               (bool[]){false, false, false, verdict.live_scores.count == 0, false});
	return finish_job(&job);
}

PG_FUNCTION_INFO_V1(mts_cross_validate);
Datum
mts_cross_validate(PG_FUNCTION_ARGS)
{
	const int32 n_folds = DatumGetInt32(required_argument(fcinfo, ARG_DEPLOY_OR_FOLDS, "folds"));

	if (n_folds < 2)
		raise_error(ERROR_PARAMETER, "The default is 5.",
		            "cross-validation needs at least 2 folds, not %d", n_folds);

	Job job = start_job(fcinfo, 0);
	const int32 *folds = split_assign_folds(&job.source.examples, n_folds);

	for (int32 fold = 0; fold < n_folds; fold++)
	{
		MemoryScope *scope = scope_enter();
		const Split split = split_for_fold(&job.source.examples, folds, fold);
		const char *sole_label = examples_sole_label(&job.source.examples, split.trained);
		const Validation validation =
		    sole_label == NULL
		        ? validate(&job, &split)
		        : (Validation){.candidate.scores = sole_label_scores(&job, &split, sole_label)};

		put_result_row(fcinfo,
		               (Datum[]){Int32GetDatum(fold + 1),
		                         JsonbPGetDatum(json_from_settings(&validation.candidate.scores)),
		                         Float8GetDatum(validation.fit_seconds)},
		               (bool[]){false, false, false});
		job.request.quiet = true;
		scope_leave(scope);
	}
	return finish_job(&job);
}
