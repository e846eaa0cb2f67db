/*
 * method.h
 *	  What a method is: a way to turn series into features, learned from a training set.
 *
 * A method's fit() only writes bytes.  Everything that uses the result, the training of the head
 * included, goes through load(), so a model behaves the same before and after it is stored.
 */
#ifndef MTS_METHOD_H
#define MTS_METHOD_H

#include "dataset/training_set.h"
#include "learn/budget.h"
#include "learn/options.h"

#define MAX_FEATURES 1000000
#define MAX_FEATURE_BLOCKS 12
#define MAX_NEIGHBORS 100

/* The most rows that explain one answer. */
#define MAX_EVIDENCE 20
#define MAX_EVIDENCE_CHANNELS 9

typedef struct Method Method;
struct Attribution;
struct Reasons;

/* Consecutive features of one kind.  The ridge weights each block by how well it does alone. */
typedef struct FeatureBlock
{
	const char *name;
	int32_t count;
	bool comparable; /* they share one unit, so linear heads must not standardise each of them */
	bool opaque;     /* they mean little to a person, so explanations prefer others */
	bool leaks; /* they were chosen by the answers of the training rows, and so flatter those */
	int32_t halvings; /* of the weight that it would otherwise get */
} FeatureBlock;

/* A loaded method.  It never changes, so threads and calls can share it. */
typedef struct Extractor
{
	const Method *method;
	const Method *const *table; /* every method, then NULL */
	const Schema *schema;

	/* load() sets these; it need not set blocks if all features are of one ordinary kind. */
	const void *state;
	int32_t n_features; /* 1 to MAX_FEATURES */
	int32_t n_blocks;
	FeatureBlock blocks[MAX_FEATURE_BLOCKS];

	/* The part whose features, from first_tabular on, are all that trees need; NULL for all. */
	const struct Extractor *tabular;
	int32_t first_tabular;
} Extractor;

static inline const Extractor *
extractor_tabular_part(const Extractor *extractor)
{
	return extractor->tabular != NULL ? extractor->tabular : extractor;
}

/* The scores that some training rows got from fits that had not seen them. */
typedef struct HeldOut
{
	int32_t count;
	const int32_t *rows; /* positions in the set below */
	double *scores;      /* count by the number of outputs */
	TrainingSet set;
} HeldOut;

/* One fit: what a method is given, and where its results go. */
typedef struct Fit
{
	const Method *const *table;
	const TrainingSet *set;
	const Settings *options;
	uint64_t seed;
	const Extractor *prior; /* in a refit of a method that builds on it, the earlier model */

	Writer *out;    /* the bytes for load() */
	Writer *chosen; /* write_setting() here what was chosen for each "auto" option */
	Writer *facts;  /* write_setting() here what else mts_describe should show */

	/* A method may replace the rows that the head learns from, which are at first those of set. */
	TrainingSet head_rows;

	/* The task calibrates the answers by this.  The head sets it, unless the method has done so. */
	HeldOut held_out;

	bool is_within; /* another fit, which has no use for held_out from the method */
} Fit;

/* A feature in words. */
typedef struct FeatureNote
{
	const char *description;
	Series pattern; /* what it looks for, in the user's units; of length 0 if it has no shape */
} FeatureNote;

/* One reason for an answer. */
typedef struct Evidence
{
	const char *description;
	double contribution; /* to the output explained; positive speaks for it */
	int32_t feature;     /* or -1 */
	int32_t first;       /* the steps concerned, inclusive; or -1 */
	int32_t last;
	int32_t n_channels; /* 0 if it concerns none in particular */
	int32_t channels[MAX_EVIDENCE_CHANNELS];
	bool below_usual;   /* for locate(): the feature is lower than its mean in training */
	bool telling;       /* for locate(): of many places prefer one that stands out, or give none */
	bool place_only;    /* for locate(): the description will not be read, and may be left out */
	bool beyond_values; /* the description says what the values in the stretch would not show */
} Evidence;

/* Channels beyond the limit are left out, so add the most important first. */
static inline void
evidence_add_channel(Evidence *evidence, int32_t channel)
{
	if (evidence->n_channels < MAX_EVIDENCE_CHANNELS)
		evidence->channels[evidence->n_channels++] = channel;
}

typedef enum RefitKind
{
	REFIT_AFRESH,     /* only the options carry over */
	REFIT_SAME_SCALE, /* also the channels and their scaling; fit() gets the prior */
	REFIT_FINE_TUNE   /* also the target's scale and the labels, which new rows may add to */
} RefitKind;

/* How a method scores each step of a sample by the steps around it.  These may allocate. */
typedef struct StepScorer
{
	/* Above 1 is an alarm; NaN where nothing was read. */
	const float *(*profile)(const Extractor *self, const Sample *sample);

	/* What the alarms are about, the strongest first.  Its contribution is its highest score. */
	const Evidence *(*anomalies)(const Extractor *self, const Sample *sample, int32_t max_count,
	                             int32_t *count);

	/* How many steps to either side a score depends on. */
	int32_t (*reach)(const Extractor *self);

	const char *rate_option; /* the share of healthy steps that may be alarms */
} StepScorer;

struct Method
{
	const char *name;
	bool unsupervised; /* it can learn without labels or targets */
	const char *task;  /* the only task that it serves; NULL if it gives features to a head */
	InputRules input;
	RefitKind refit;

	const OptionSpec *options; /* its own */
	const Setting *defaults; /* where it departs from the defaults of the shared options; or NULL */
	const Setting *paper_preset; /* or NULL */

	/*
	 * The method that is fitted instead to a fleet, whose rows differ in their channels; or NULL.
	 */
	const char *fleet_method;

	/* The head that fit() trains along with the features; NULL if the option "head" picks one. */
	const struct HeadType *head;

	bool drops_blocks; /* the ridge may drop those that add nothing, through keep_blocks() */

	void (*fit)(Fit *fit);

	/* Whatever it accepts must be safe to run: it checks every count and index. */
	void (*load)(Extractor *self, Reader *in);

	/*
	 * Rewrites the bytes that self was loaded from with only the flagged blocks, if it has several.
	 */
	void (*keep_blocks)(const Extractor *self, const bool *kept, Writer *bytes);

	/*
	 * transform() works on a sample of any length, and gives finite features.  It is a parallel
	 * task: it may only use scratch, which is aligned, not cleared, and of at least scratch_size()
	 * bytes for that length.  scratch_size() never falls as the length grows.
	 */
	size_t (*scratch_size)(const Extractor *self, int32_t length);
	void (*transform)(const Extractor *self, const Sample *sample, void *scratch, float *features);

	/*
	 * A method that scores anomalies has this instead, and that is its one feature.  It may
	 * allocate.
	 */
	double (*anomaly)(const Extractor *self, const Sample *sample);

	/* If that is the highest score of the steps, it wants whole stretches rather than windows. */
	const StepScorer *steps;

	FeatureNote (*describe_feature)(const Extractor *self, int32_t feature);

	/* If set, mts_features lists the labels by this instead, with their shares of the rows. */
	FeatureNote (*describe_label)(const Extractor *self, int32_t label, double *share);

	/* Says what and where evidence->feature is in this sample.  It may allocate. */
	void (*locate)(const Extractor *self, const Sample *sample, Evidence *evidence);

	/*
	 * Adds the stretches in which the contributions of all features arise, without descriptions. It
	 * may allocate.  If it is NULL, or the head has no slopes, a sample of features is located.
	 */
	void (*trace)(const Extractor *self, const Sample *sample,
	              const struct Attribution *attribution, struct Reasons *reasons);

	/*
	 * A method whose features have no place in the series has this instead of locate().  It fills
	 * in up to MAX_EVIDENCE reasons for one output, the strongest first, and returns their number.
	 * It may allocate.
	 */
	int32_t (*explain)(const Extractor *self, const Sample *sample, int32_t output,
	                   Evidence *evidence);
};

/* The method of that name, or NULL. */
extern const Method *method_named(const Method *const *table, const char *name);

/* Every option of a method with its default, the shared ones first. */
extern const OptionSpec *method_options(const Method *method);

/* A value for every option: the given one, else the preset's, else the default. */
extern Settings method_resolve_options(const Method *method, const Settings *given);

/* A fit that is part of another.  Only its bytes are kept, and not its choices or facts. */
extern Fit fit_within(const Fit *whole, const TrainingSet *set, const Settings *options,
                      Writer *out);

/* An option's value; if that is "auto", then choice, which is recorded. */
extern double fit_choose_real(const Fit *fit, const char *name, double choice);
extern int32_t fit_choose_int(const Fit *fit, const char *name, int32_t choice);

/* The values of the option "scale", in the order of Scaling, and then NULL. */
extern const char *const scale_choices[];

extern Scaling option_scaling(const Settings *options);

/* Runs the method's load(). */
extern Extractor extractor_load(const Method *const *table, const Method *method,
                                const Schema *schema, Reader *in);

/* Transforms count rows in parallel, into count by n_features floats. */
extern void extractor_transform_rows(const Extractor *extractor, const Sample *rows, int32_t count,
                                     float *features);

#endif
