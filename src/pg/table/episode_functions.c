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
#include "pg/table/scoring_call.h"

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
	ScoringCall call;
	EpisodeFinder *finder;
	int64 n_windows;
	int64 n_problems;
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

	for (int32 i = 0; i < batch->count; i++)
	{
		if (!scoring_in_range(&state->call, &batch->windows[i]) ||
		    scoring_is_overhang(&state->call, &batch->windows[i]))
			continue;

		MemoryScope *scope = scope_enter();
		const Verdict verdict = verdict_of(state->call.model, batch, i);

		state->n_windows++;
		if (verdict.problem != NULL)
			state->n_problems++;
		else
			episodes_add(state->finder, batch, i, &verdict);
		scope_leave(scope);
		CHECK_FOR_INTERRUPTS();
	}
}

static Datum
put_episodes(FunctionCallInfo fcinfo, bool on_table)
{
	static TimestampTz last_notice;
	EpisodeCall state = {0};

	if (!scoring_start(fcinfo, on_table, &state.call))
		return (Datum) 0;
	state.finder = episodes_start(state.call.model, &state.call.recipe, put_episode, &state.call);
	scoring_read(&state.call, add_windows, &state);
	episodes_finish(state.finder);
	if (is_much_of_input(state.n_problems, state.n_windows) && is_first_in_statement(&last_notice))
		ereport(NOTICE,
		        errmsg("%lld of %lld windows could not be scored, and are in no episode",
		               (long long) state.n_problems, (long long) state.n_windows),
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
