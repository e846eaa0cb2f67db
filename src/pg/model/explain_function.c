/*
 * explain_function.c
 *	  mts_explain: the evidence for an answer, as rows.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/common/call.h"
#include "pg/model/model_cache.h"
#include "pg/type/series_datum.h"
#include "pg/type/span.h"

PG_FUNCTION_INFO_V1(mts_explain);
Datum
mts_explain(PG_FUNCTION_ARGS)
{
	enum
	{
		RANK,
		FEATURE,
		LABEL,
		DESCRIPTION,
		CHANNEL,
		SPAN,
		CONTRIBUTION = SPAN + SPAN_COLUMNS,
		SHARE,
		N_COLUMNS
	};

	start_result_rows(fcinfo);
	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		return (Datum) 0;

	const Series series = PG_GETARG_SERIES(1);
	const char *label = PG_ARGISNULL(2) ? NULL : text_to_cstring(PG_GETARG_TEXT_PP(2));
	const Model *model = model_of_call(fcinfo);
	const Answer answer = model_answer(model, &series);

	raise_if_mistake(answer.problem);
	if (answer.problem.message != NULL)
		return (Datum) 0;

	const Explanation explanation =
	    model_explain(model, &answer, label, PG_ARGISNULL(3) || PG_GETARG_BOOL(3));

	for (int32 i = 0; i < explanation.count; i++)
	{
		const Evidence *evidence = &explanation.evidence[i];
		const char *texts[] = {[LABEL] = explanation.label,
		                       [DESCRIPTION] = evidence->description,
		                       [CHANNEL] = model_evidence_channels(model, &series, evidence)};
		Datum values[N_COLUMNS] = {[RANK] = Int32GetDatum(i + 1),
		                           [FEATURE] = Int32GetDatum(evidence->feature + 1),
		                           [CONTRIBUTION] = Float8GetDatum(evidence->contribution),
		                           [SHARE] = Float8GetDatum(explanation.shares[i])};
		bool nulls[N_COLUMNS] = {[FEATURE] = evidence->feature < 0};

		for (int column = LABEL; column <= CHANNEL; column++)
		{
			nulls[column] = texts[column] == NULL;
			if (texts[column] != NULL)
				values[column] = CStringGetTextDatum(texts[column]);
		}
		span_columns(&series, evidence->first, evidence->last, values + SPAN, nulls + SPAN);
		put_result_row(fcinfo, values, nulls);
	}
	return (Datum) 0;
}
