/*
 * episode_functions.c
 *	  mts_episodes: the runs of one state in a table of readings, or in a long series.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/host.h"
#include "pg/common/compat.h"
#include "model/episodes.h"
#include "pg/common/notice.h"
#include "pg/table/part_scoring.h"

enum
{
	LABEL = PLACE_COLUMNS,
	PROBABILITY,
	WINDOWS,
	DESCRIPTION,
	N_COLUMNS
};

typedef struct EpisodeCall
{
	ScoringCall *call;
	EpisodeFinder *finder;
} EpisodeCall;

static void
put_episode(void *arg, const Episode *episode)
{
	NullableDatum columns[N_COLUMNS] = {[LABEL] = text_column(episode->label),
	                                    [PROBABILITY] = number_column(episode->probability),
	                                    [WINDOWS] = {Int64GetDatum(episode->n_windows)},
	                                    [DESCRIPTION] = text_column(episode->description)};

	scoring_put_row(arg, episode->key, &episode->span, columns, N_COLUMNS);
}

static void
add_windows(void *arg, const WindowBatch *batch)
{
	EpisodeCall *state = arg;
	Judge judge = judge_start(state->call->model, batch, 0, batch->count);

	judge_locate_anomalies(&judge);
	for (int32 i = 0; i < batch->count; i++)
	{
		if (!scoring_in_range(state->call, &batch->windows[i]) ||
		    scoring_is_overhang(state->call, &batch->windows[i]))
			continue;

		MemoryScope *scope = scope_enter();
		const Verdict verdict = judge_window(&judge, i);

		state->call->n_windows++;
		if (verdict.problem != NULL)
			state->call->n_problems++;
		else
			episodes_add(state->finder, batch, i, &verdict);
		scope_leave(scope);
		CHECK_FOR_INTERRUPTS();
	}
}

void
scoring_put_episodes(ScoringCall *call)
{
	EpisodeCall state = {call, episodes_start(call->model, &call->recipe, put_episode, call)};

	call->text_columns = 1 << LABEL | 1 << DESCRIPTION;
	scoring_read(call, add_windows, &state);
	episodes_finish(state.finder);
}

static Datum
put_episodes(FunctionCallInfo fcinfo, bool on_table)
{
	static TimestampTz last_notice;
	ScoringCall call;

	if (!scoring_start(fcinfo, on_table, &call))
		return (Datum) 0;
	if (!parts_score(&call, SCORING_EPISODES))
		scoring_put_episodes(&call);
	if (is_much_of_input(call.n_problems, call.n_windows) && is_first_in_statement(&last_notice))
		ereport(NOTICE,
		        errmsg("%lld of %lld windows could not be scored, and are in no episode",
		               (long long) call.n_problems, (long long) call.n_windows),
		        errhint("The column \"problem\" of mts_apply says why."));
	return (Datum) 0;
}

PG_FUNCTION_INFO_V1(mts_episodes_of_table);
Datum
mts_episodes_of_table(PG_FUNCTION_ARGS)
{
	return put_episodes(fcinfo, true);
}

PG_FUNCTION_INFO_V1(mts_episodes_of_series);
Datum
mts_episodes_of_series(PG_FUNCTION_ARGS)
{
	return put_episodes(fcinfo, false);
}
