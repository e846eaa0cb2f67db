/*
 * score_ranking.c
 *	  mts_score_ranking: how well a score puts the positive rows first.
 */
#include "postgres.h"

#include <math.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "pg/common/aggregate.h"
#include "pg/common/compat.h"
#include "pg/common/json_builder.h"
#include "validate/ranking.h"

/* Adds a row to the aggregate's state, which it creates if need be. */
static Ranking *
add_ranked_row(FunctionCallInfo fcinfo, Ranking *ranking, bool is_positive, double score)
{
	MemoryContext caller = MemoryContextSwitchTo(state_context(fcinfo));

	if (ranking == NULL)
		ranking = NEW(Ranking);
	ranking_add(ranking, is_positive, score);
	MemoryContextSwitchTo(caller);
	return ranking;
}

PG_FUNCTION_INFO_V1(mts_score_ranking_transition);
Datum
mts_score_ranking_transition(PG_FUNCTION_ARGS)
{
	Ranking *ranking = PG_ARGISNULL(0) ? NULL : (Ranking *) PG_GETARG_POINTER(0);

	if (!PG_ARGISNULL(1) && !PG_ARGISNULL(2) && !isnan(PG_GETARG_FLOAT8(2)))
		ranking = add_ranked_row(fcinfo, ranking, PG_GETARG_BOOL(1), PG_GETARG_FLOAT8(2));
	fcinfo->isnull = ranking == NULL;
	PG_RETURN_POINTER(ranking);
}

PG_FUNCTION_INFO_V1(mts_score_ranking_serialize);
Datum
mts_score_ranking_serialize(PG_FUNCTION_ARGS)
{
	const Ranking *ranking = (const Ranking *) PG_GETARG_POINTER(0);
	Writer out = state_writer_start();

	write_int(&out, ranking->count);
	write_bytes(&out, ranking->positive, ranking->count);
	write_bytes(&out, ranking->scores, ranking->count * sizeof(double));
	PG_RETURN_BYTEA_P(state_writer_finish(&out));
}

PG_FUNCTION_INFO_V1(mts_score_ranking_combine);
Datum
mts_score_ranking_combine(PG_FUNCTION_ARGS)
{
	Ranking *ranking = PG_ARGISNULL(0) ? NULL : (Ranking *) PG_GETARG_POINTER(0);

	if (!PG_ARGISNULL(1))
	{
		Reader *in = (Reader *) PG_GETARG_POINTER(1);
		const int32 count = read_count(in, 1, MAX_RANKED_ROWS, 1 + sizeof(double));
		const uint8 *positive = read_bytes(in, count);

		for (int32 i = 0; i < count; i++)
		{
			double score;

			/* Not read_double(), since a score may be infinite. */
			memcpy(&score, read_bytes(in, sizeof(score)), sizeof(score));
			if (isnan(score))
				reader_fail(in, "a score is not a number");
			check_cancel_at(i);
			ranking = add_ranked_row(fcinfo, ranking, positive[i] != 0, score);
		}
		read_end(in);
	}
	fcinfo->isnull = ranking == NULL;
	PG_RETURN_POINTER(ranking);
}

PG_FUNCTION_INFO_V1(mts_score_ranking_final);
Datum
mts_score_ranking_final(PG_FUNCTION_ARGS)
{
	const Settings scores = ranking_scores((const Ranking *) PG_GETARG_POINTER(0));

	PG_RETURN_JSONB_P(json_from_settings(&scores));
}
