/*
 * episodes.c
 *	  Turns a stream of windows into runs of one state, in bounded memory.
 *
 * As in a hidden Markov model, a window gives each state its log-probability, and leaving a state
 * costs the log-odds against that: the longer it lasted in training, the more.  Overlapping windows
 * share their weight, so the stride changes only how finely the edges are placed.
 *
 * The states are the model's labels.  A model without labels has two, by whether its input is
 * familiar.  A method that scores steps has weighed their surroundings already, and its alarms are
 * as rare as the user asked, so none is smoothed away.
 */
#include "model/episodes.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "model/viterbi.h"

/* When so many windows are undecided, the older half is decided. */
#define MAX_UNDECIDED 1024

/* In lengths of a window, for a state that was not timed in training. */
#define DEFAULT_DURATION 20

/* A window's own label leads by at least these log-odds, since a rare one may not be likeliest. */
#define LEAST_LEAD 0.5

/* Two windows that are this sure of a state make an episode, however long states last. */
#define CLEAR_PROBABILITY 0.99

/*
 * So do two that are this unfamiliar, or the even probabilities of an extreme fault would hide it.
 */
#define CLEAR_ANOMALY 2

/* What a window that gives no probabilities is taken to be sure of. */
#define PLAIN_PROBABILITY 0.9

/* No single window rules a state out. */
#define LEAST_PROBABILITY 1e-6

#define NO_TEXT SIZE_MAX

static const char *const familiarity_labels[] = {"normal", "anomaly"};

typedef struct Undecided
{
	CutWindow window;
	int32_t label;
	double value;
	size_t description; /* its offset in the texts */
	bool is_worst;      /* so far in its state, which it therefore describes */
} Undecided;

struct EpisodeFinder
{
	const Model *model;
	const char *const *labels;
	double weight;     /* of a window */
	double clear_lead; /* of a clear window over every other state */
	EpisodeVisitor visit;
	void *arg;

	Viterbi viterbi;
	Undecided *undecided;
	float *probabilities; /* for each undecided window and state */

	/* The windows in hand follow each other without a gap. */
	int32_t key_number;
	int64_t next_number;
	Writer texts; /* the key, if there is one, and then descriptions */
	bool has_key;
	int32_t described; /* the state that was last described, or -1 */
	double described_anomaly;

	/* The episode that the decided windows end in. */
	Episode open;
	int32_t state;
	size_t description;
	double first_value;
	double last_value;
	CutWindow latest;
};

EpisodeFinder *
episodes_start(const Model *model, const TableRecipe *recipe, EpisodeVisitor visit, void *arg)
{
	const bool has_labels = model->task->label != NULL;
	const int32_t n_states = has_labels ? model->schema.n_labels : COUNT_OF(familiarity_labels);
	double *costs = NEW_ARRAY(n_states, double);
	EpisodeFinder *finder = NEW(EpisodeFinder);

	for (int32_t k = 0; k < n_states; k++)
	{
		const bool timed = has_labels && model->durations != NULL && model->durations[k] > 0;

		costs[k] = model->extractor.method->steps != NULL
		               ? 0
		               : log(fmax(timed ? model->durations[k] : DEFAULT_DURATION, 1)) +
		                     log(GREATER(n_states - 1, 1));
	}
	*finder = (EpisodeFinder){.model = model,
	                          .labels = has_labels ? model->schema.labels : familiarity_labels,
	                          .weight = fmin(recipe->stride / recipe->length, 1),
	                          .clear_lead = costs[index_of_max(costs, n_states)] + LEAST_LEAD,
	                          .visit = visit,
	                          .arg = arg,
	                          .viterbi = viterbi_start(n_states, costs, MAX_UNDECIDED),
	                          .undecided = NEW_ARRAY(MAX_UNDECIDED, Undecided),
	                          .probabilities = NEW_ARRAY((size_t) MAX_UNDECIDED * n_states, float),
	                          .key_number = -1,
	                          .texts = writer_start()};
	return finder;
}

static size_t
keep_text(EpisodeFinder *finder, const char *text)
{
	const size_t offset = finder->texts.size;

	if (text == NULL)
		return NO_TEXT;
	write_bytes(&finder->texts, text, strlen(text) + 1);
	return offset;
}

static void
close_episode(EpisodeFinder *finder)
{
	Episode *episode = &finder->open;
	const char *texts = (const char *) finder->texts.data;

	if (episode->n_windows == 0)
		return;
	episode->key = finder->has_key ? texts : NULL;
	episode->label = finder->labels[finder->state];
	episode->probability = finder->model->task->probabilities != NULL
	                           ? episode->probability / (double) episode->n_windows
	                           : NAN;
	if (finder->description != NO_TEXT)
		episode->description = texts + finder->description;
	else if (!isnan(finder->first_value))
		episode->description = format_text("the value goes from %.4g to %.4g", finder->first_value,
		                                   finder->last_value);
	finder->visit(finder->arg, episode);
	*episode = (Episode){0};
}

/* A label is that of a window's last reading, so an overlap belongs to the earlier episode. */
static void
open_episode(EpisodeFinder *finder, const Undecided *first, int32_t state)
{
	const bool overlaps =
	    finder->open.n_windows > 0 && first->window.first_step <= finder->latest.last_step;

	close_episode(finder);
	finder->open.span = first->window;
	if (overlaps)
	{
		const bool has_one = first->window.last_step <= finder->latest.last_step + 1;

		finder->open.span.first_step =
		    has_one ? first->window.last_step : finder->latest.last_step + 1;
		finder->open.span.first_place = has_one ? first->window.last_place : finder->latest.end;
	}
	finder->state = state;
	finder->description = NO_TEXT;
	finder->first_value = first->value;
}

static void
decide_oldest(EpisodeFinder *finder, int32_t count)
{
	const size_t n_states = finder->viterbi.n_states;
	int32_t states[MAX_UNDECIDED];

	viterbi_path(&finder->viterbi, states);
	for (int32_t i = 0; i < count; i++)
	{
		const Undecided *next = &finder->undecided[i];

		if (finder->open.n_windows == 0 || states[i] != finder->state)
			open_episode(finder, next, states[i]);
		if ((finder->description == NO_TEXT || next->is_worst) && next->label == states[i])
			finder->description = next->description;
		finder->open.span.last_step = next->window.last_step;
		finder->open.span.last_place = next->window.last_place;
		finder->open.probability += finder->probabilities[i * n_states + states[i]];
		finder->open.n_windows++;
		finder->last_value = next->value;
		finder->latest = next->window;
	}
	viterbi_drop(&finder->viterbi, count);
	memmove(finder->undecided, finder->undecided + count,
	        finder->viterbi.count * sizeof(Undecided));
	memmove(finder->probabilities, finder->probabilities + count * n_states,
	        finder->viterbi.count * n_states * sizeof(float));
}

void
episodes_finish(EpisodeFinder *finder)
{
	decide_oldest(finder, finder->viterbi.count);
	close_episode(finder);
}

/* Fills in the probability of each state, and returns the window's own. */
static int32_t
window_state(const EpisodeFinder *finder, const Verdict *verdict, float *probabilities)
{
	const int32_t n_states = finder->viterbi.n_states;

	if (verdict->label < 0)
	{
		if (isnan(verdict->anomaly))
			model_require_labels(finder->model);

		/* The odds are even at the alarm, and clear at twice or half of it. */
		probabilities[0] = (float) (1 / (1 + pow(verdict->anomaly, 7)));
		probabilities[1] = 1 - probabilities[0];
		return verdict->anomaly > 1;
	}
	for (int32_t k = 0; k < n_states; k++)
		probabilities[k] =
		    (float) (verdict->probabilities != NULL ? verdict->probabilities[k]
		             : k == verdict->label          ? PLAIN_PROBABILITY
		                                            : (1 - PLAIN_PROBABILITY) / (n_states - 1));
	return verdict->label;
}

static const double *
window_evidence(const EpisodeFinder *finder, const float *probabilities, int32_t own,
                double anomaly)
{
	const int32_t n_states = finder->viterbi.n_states;
	const double lead = probabilities[own] >= CLEAR_PROBABILITY || anomaly >= CLEAR_ANOMALY
	                        ? finder->clear_lead
	                        : LEAST_LEAD;
	double *evidence = NEW_ARRAY(n_states, double);

	for (int32_t k = 0; k < n_states; k++)
	{
		const double log_odds = log(fmax(probabilities[k], LEAST_PROBABILITY) /
		                            fmax(probabilities[own], LEAST_PROBABILITY));

		evidence[k] = k == own ? 0 : finder->weight * fmin(log_odds, -lead);
	}
	return evidence;
}

static const char *
strongest_reason(const Model *model, const Verdict *verdict)
{
	if (verdict->label < 0 || model->extractor.method->steps != NULL)
		return verdict->description;

	const Explanation explanation = model_explain(model, &verdict->answer, NULL, true);

	return explanation.count > 0 ? explanation.evidence[0].description : NULL;
}

void
episodes_add(EpisodeFinder *finder, const WindowBatch *batch, int32_t window,
             const Verdict *verdict)
{
	const CutWindow *cut = &batch->windows[window];
	Viterbi *viterbi = &finder->viterbi;

	ASSERT(verdict->problem == NULL);
	if (batch->key_number != finder->key_number || cut->number != finder->next_number)
	{
		episodes_finish(finder);
		finder->key_number = batch->key_number;
		finder->texts.size = 0;
		finder->has_key = keep_text(finder, batch->key) != NO_TEXT;
		finder->described = -1;
	}
	else if (viterbi->count == MAX_UNDECIDED)
		decide_oldest(finder, MAX_UNDECIDED / 2);
	finder->next_number = cut->number + 1;

	float *probabilities = finder->probabilities + (size_t) viterbi->count * viterbi->n_states;
	Undecided *added = &finder->undecided[viterbi->count];

	*added =
	    (Undecided){*cut, window_state(finder, verdict, probabilities), verdict->value, NO_TEXT};

	const int32_t leader = viterbi_add(
	    viterbi, window_evidence(finder, probabilities, added->label, verdict->anomaly));

	/* Windows are not kept, so a state is explained by the one with which it takes the lead. */
	added->is_worst = verdict->description != NULL && verdict->anomaly > finder->described_anomaly;
	if (leader == added->label && (leader != finder->described || added->is_worst))
	{
		finder->described_anomaly = verdict->anomaly;
		added->description = keep_text(finder, strongest_reason(finder->model, verdict));
		finder->described = leader;
	}
}
