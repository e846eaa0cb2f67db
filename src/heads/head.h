/*
 * head.h
 *	  Heads, which turn features into an answer.  Like a method, a head is fitted into bytes.
 */
#ifndef MTS_HEAD_H
#define MTS_HEAD_H

#include "learn/method.h"

/* What a feature means to a head. */
typedef struct FeatureWeight
{
	int32_t output; /* the one that a high value speaks for most */
	double weight;  /* for a rise of one deviation */
	double mean;
} FeatureWeight;

typedef struct HeadType
{
	const char *name;

	/* Learns from fit->head_rows, writes to out and to fit->facts, and sets fit->held_out. */
	void (*fit)(Fit *fit, const Extractor *extractor, Writer *out);
	const void *(*load)(const Extractor *extractor, Reader *in);

	/* Gives a score for each label, or a scaled value.  The task calibrates them. */
	void (*decide)(const void *head, const float *features, double *outputs);

	/*
	 * How far each feature moves output above rival, or above its mean if rival is -1.  Both are
	 * NULL if features have no weights of their own, and the method then has explain().
	 */
	void (*attribute)(const void *head, const float *features, int32_t output, int32_t rival,
	                  double *contributions);
	FeatureWeight (*weigh)(const void *head, int32_t feature);

	/* Contributions add up to the difference of scores, and so are calibrated as those are. */
	bool additive;

	/* How fast each contribution grows with its feature; NULL if they move in steps. */
	void (*slopes)(const void *head, const float *features, int32_t output, int32_t rival,
	               float *slopes);
} HeadType;

extern const HeadType ridge_head;
extern const HeadType svm_head;
extern const HeadType knn_head;
extern const HeadType trees_head;
extern const HeadType blend_head;

/* The head of that name, or NULL. */
extern const HeadType *head_named(const char *name);

#endif
