/*
 * train_functions.c
 *	  mts_train and mts_cross_validate.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "base/memory.h"
#include "base/text.h"
#include "pg/common/aggregate.h"
#include "pg/common/call.h"
#include "pg/common/compat.h"
#include "pg/common/json_builder.h"
#include "pg/table/training_job.h"
#include "pg/table/trial.h"
#include "validate/evaluation.h"
#include "validate/seen.h"

typedef enum DeployRule
{
	DEPLOY_IF_BETTER,
	DEPLOY_ALWAYS,
	DEPLOY_NEVER
} DeployRule;

static const char *const deploy_rules[] = {"if_better", "always", "never"};

static DeployRule
deploy_rule_from_name(const char *name)
{
	for (size_t rule = 0; rule < lengthof(deploy_rules); rule++)
		if (pg_strcasecmp(name, deploy_rules[rule]) == 0)
			return (DeployRule) rule;
	raise_error(ERROR_PARAMETER, "It takes 'if_better', 'always' or 'never'.",
	            "deploy cannot be \"%s\"", name);
}

/* The scores, with what the source says of its readings. */
static Jsonb *
metrics_json(const Job *job, const Settings *scores)
{
	Jsonb *metrics = json_from_settings(scores);

	if (job->source.report == NULL)
		return metrics;
	return DatumGetJsonbP(DirectFunctionCall2(jsonb_concat, JsonbPGetDatum(metrics),
	                                          JsonbPGetDatum(job->source.report)));
}

/* Only the first fit of a call gives notices. */
static Fitted
fit_chosen(Job *job, const bool *chosen)
{
	const Fitted fitted = trial_fit(&job->source, chosen, &job->request);

	job->request.quiet = true;
	return fitted;
}

static Predictions
predict_held_out(const Job *job, const Split *split, const Model *model)
{
	const Predictions predictions = trial_predict(&job->source, split->held_out, model);

	raise_if_mistake(predictions.problem);
	return predictions;
}

/* Rows of one label can teach only that label, so a fold that has no others is scored by it. */
static Predictions
predict_sole_label(const Job *job, const Split *split, const char *label)
{
	const int32 count = job->source.examples.count;
	const Predictions predictions = {split->held_out, split->n_held_out,
	                                 NEW_ARRAY(count, const char *)};

	for (int32 i = 0; i < count; i++)
		predictions.labels[i] = label;
	return predictions;
}

/* The rows with bad data, among those that a fit was given and those that it then had to score. */
typedef struct Skipped
{
	int32 count;
	const char *because;
} Skipped;

static Skipped
count_skipped(const Fitted *fitted, const Predictions *predictions)
{
	Skipped skipped = {fitted->n_skipped + predictions->n_unscored, fitted->skipped_because};

	if (predictions->n_unscored > 0)
		skipped.because =
		    join_text(skipped.because, ", ",
		              format_text("%d that cannot be scored (%s)", predictions->n_unscored,
		                          predictions->problem.message));
	return skipped;
}

/* Returns the model of the first split. */
static Fitted
run_evaluation(Job *job, Evaluation *evaluation)
{
	Fitted first = {0};
	Split split;

	while (evaluation_next_split(evaluation, &split))
	{
		const Fitted fitted = fit_chosen(job, split.trained);
		const Predictions predictions = predict_held_out(job, &split, fitted.model);

		evaluation_add(evaluation, &split, &predictions);
		if (first.model == NULL)
			first = fitted;
	}
	return first;
}

static Jsonb *
describe_training(const Job *job, DeployRule rule, double fit_seconds)
{
	const Settings *options = &job->request.given;
	JsonBuilder json = {0};

	json_open_object(&json, NULL);
	json_add_text(&json, "source", job->source.name);
	json_add_text(&json, "method", job->request.method->name);
	json_add_text(&json, "series", job->source.recipe == NULL ? job->columns.series : NULL);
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

/* The measured model is stored, unless it lacks a label or a fit on all rows was asked for. */
static NewVersion
build_version(Job *job, Evaluation *evaluation, DeployRule rule)
{
	const Examples *examples = &job->source.examples;
	const Fitted measured = run_evaluation(job, evaluation);

	job->refit |= evaluation->lacks_label;

	const bool *trained = job->refit
	                          ? memset(NEW_ARRAY(examples->count, bool), true, examples->count)
	                          : evaluation->hold_out.trained;
	const Fitted stored = job->refit ? fit_chosen(job, trained) : measured;
	const Dictionary labels = trial_known_labels(stored.model);
	const Skipped skipped =
	    count_skipped(&stored, job->refit ? &(Predictions){0} : &evaluation->hold_out_predictions);

	evaluation_finish(evaluation, &labels);
	settings_put_number(&evaluation->candidate.scores, "skipped_rows", skipped.count);
	model_notice_skipped(skipped.count, examples->count, skipped.because);
	return (NewVersion){
	    stored.bytes,
	    metrics_json(job, &evaluation->candidate.scores),
	    describe_training(job, rule, measured.seconds),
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

	Job job = job_start(fcinfo, 1);

	job.request.prior = trial_predecessor(job.request.task, &named);

	const SeriesStore store = source_store(&job.source);
	Evaluation *evaluation =
	    evaluation_start(&job.source.examples, &store, job.source.task->criterion, job.metric);
	NewVersion stored = build_version(&job, evaluation, rule);

	lock_name(&named);

	const Promotion verdict =
	    promotion_judge(job.source.task->criterion, &evaluation->candidate,
	                    trial_of_live_version(&job.source, evaluation->comparable, &named));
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
	return job_finish(&job);
}

PG_FUNCTION_INFO_V1(mts_cross_validate);
Datum
mts_cross_validate(PG_FUNCTION_ARGS)
{
	const int32 n_folds = DatumGetInt32(required_argument(fcinfo, ARG_DEPLOY_OR_FOLDS, "folds"));

	if (n_folds < 2)
		raise_error(ERROR_PARAMETER, "The default is 5.",
		            "cross-validation needs at least 2 folds, not %d", n_folds);

	Job job = job_start(fcinfo, 0);
	const SeriesStore store = source_store(&job.source);
	const Evaluation *evaluation =
	    evaluation_start(&job.source.examples, &store, job.source.task->criterion, job.metric);
	const Examples *examples = &evaluation->placed;
	const int32 *folds = split_assign_folds(examples, n_folds);

	for (int32 fold = 0; fold < n_folds; fold++)
	{
		MemoryScope *scope = scope_enter();
		const Split split = split_for_fold(examples, folds, fold);

		split_require_training_rows(examples, &split);

		const char *sole_label = examples_sole_label(examples, split.trained);
		const Fitted fitted = sole_label == NULL ? fit_chosen(&job, split.trained) : (Fitted){0};
		const Predictions predictions = sole_label == NULL
		                                    ? predict_held_out(&job, &split, fitted.model)
		                                    : predict_sole_label(&job, &split, sole_label);
		const Skipped skipped = count_skipped(&fitted, &predictions);
		Settings scores = evaluation_scores(evaluation, &split, &predictions);

		settings_put_number(&scores, "skipped_rows", skipped.count);
		if (fold == 0)
			model_notice_skipped(skipped.count, examples->count, skipped.because);
		put_result_row(fcinfo,
		               (Datum[]){Int32GetDatum(fold + 1),
		                         JsonbPGetDatum(metrics_json(&job, &scores)),
		                         Float8GetDatum(fitted.seconds)},
		               (bool[]){false, false, false});
		scope_leave(scope);
	}
	return job_finish(&job);
}
