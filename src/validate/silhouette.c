/*
 * silhouette.c
 *	  How clusters are scored: by the silhouette (Rousseeuw, 1987), in the simplified form that
 *	  measures from centres (Hruschka, de Castro and Campello, 2004).
 */
#include "validate/silhouette.h"

#include <math.h>

#include "base/parallel.h"
#include "base/text.h"
#include "learn/options.h"

static const Metric metrics[] = {{"silhouette", "silhouette"}, {NULL}};

double
silhouette_of(const double *scores, int32_t k, int32_t own)
{
	double rival = -INFINITY;

	ASSERT(k >= 2 && own >= 0 && own < k);
	for (int32_t c = 0; c < k; c++)
		rival = c != own ? fmax(rival, scores[c]) : rival;

	const double a = sqrt(-scores[own]);
	const double b = sqrt(-rival);

	return a == b ? 0 : (b - a) / fmax(a, b);
}

static Settings
score(const Examples *examples, const bool *chosen, const Predictions *predictions)
{
	Settings scores = {0};
	double sum = 0;
	int32_t count = 0;

	for (int32_t i = 0; i < examples->count; i++)
	{
		check_cancel_at(i);
		sum += chosen[i] ? predictions->values[i] : 0;
		count += chosen[i];
	}
	settings_put_number(&scores, metrics[0].name, sum / count);
	settings_put_number(&scores, "clusters", predictions->known_labels.count);
	settings_put_number(&scores, "rows", count);
	return scores;
}

/* Even rows that have no gaps between them can usefully be divided, so there is no baseline. */
static Promotion
qualify(const Candidate *candidate)
{
	return (Promotion){true,
	                   format_text("its %d clusters have a silhouette of %.3g on held-out rows",
	                               candidate->predictions.known_labels.count,
	                               option_real(&candidate->scores, metrics[0].name))};
}

const Criterion silhouette_criterion = {.metrics = metrics, .score = score, .qualify = qualify};
