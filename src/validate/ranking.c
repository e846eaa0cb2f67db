/*
 * ranking.c
 *	  How well a score puts the positive rows first, whatever the threshold.
 *
 * The threshold falls through the distinct scores, so rows that tie pass it together.  Average
 * precision weighs the precision at each threshold by the recall that it adds.  The area under the
 * ROC curve is the share of pairs in which the positive row scores higher, a tie counting half.
 */
#include "validate/ranking.h"

#include <math.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

void
ranking_add(Ranking *ranking, bool is_positive, double score)
{
	ASSERT(!isnan(score));
	if (ranking->count == MAX_RANKED_ROWS)
		raise_error(ERROR_LIMIT, "Score a sample.", "at most %d rows can be ranked",
		            MAX_RANKED_ROWS);
	if (ranking->count == ranking->capacity)
	{
		ranking->capacity = CLAMP(2 * ranking->capacity, 16, MAX_RANKED_ROWS);
		ranking->scores = mem_resize(ranking->scores, ranking->capacity, sizeof(double));
		ranking->positive = mem_resize(ranking->positive, ranking->capacity, sizeof(bool));
	}

	/* Adding zero turns -0 into 0, so that the threshold does not depend on which came first. */
	ranking->scores[ranking->count] = score + 0.0;
	ranking->positive[ranking->count++] = is_positive;
}

Settings
ranking_scores(const Ranking *ranking)
{
	int32_t *order = order_descending(ranking->scores, ranking->count);
	double positives = 0;
	double hits = 0;
	double precisions = 0;
	double ordered_pairs = 0;
	double best_f1 = 0;
	double best_threshold = NAN;
	Settings scores = {0};

	for (int32_t i = 0; i < ranking->count; i++)
		positives += ranking->positive[i];
	for (int32_t start = 0, end = 0; start < ranking->count; start = end)
	{
		const double threshold = ranking->scores[order[start]];
		double new_hits = 0;

		for (; end < ranking->count && ranking->scores[order[end]] == threshold; end++)
		{
			check_cancel_at(end);
			new_hits += ranking->positive[order[end]];
		}
		ordered_pairs += (end - start - new_hits) * (hits + new_hits / 2);
		hits += new_hits;
		precisions += new_hits * hits / end;

		const double f1 = 2 * hits / (end + positives);

		if (f1 > best_f1)
		{
			const double next = end < ranking->count ? ranking->scores[order[end]] : -INFINITY;

			/* Halfway to the next score, it still divides the rows so after it has been rounded. */
			best_f1 = f1;
			best_threshold = isfinite(next) ? threshold / 2 + next / 2 : threshold;
		}
	}
	mem_free(order);

	const double pairs = positives * (ranking->count - positives);

	settings_put_number(&scores, "rows", ranking->count);
	settings_put_number(&scores, "positives", positives);
	settings_put_number(&scores, "average_precision", positives > 0 ? precisions / positives : NAN);
	settings_put_number(&scores, "roc_auc", pairs > 0 ? ordered_pairs / pairs : NAN);
	settings_put_number(&scores, "best_f1", positives > 0 ? best_f1 : NAN);
	settings_put_number(&scores, "threshold", best_threshold);
	return scores;
}
