/*
 * novelty.h
 *	  Says how unlike the training rows a series is.
 */
#ifndef MTS_NOVELTY_H
#define MTS_NOVELTY_H

#include "dataset/training_set.h"

typedef struct Novelty Novelty;

/* prior is that of the model that is being fine-tuned, whose rows stay familiar; or NULL. */
extern void novelty_fit(const TrainingSet *whole, const Novelty *prior, uint64_t seed, Writer *out);
extern const Novelty *novelty_load(const Schema *schema, Reader *in);

/* Above 1 for a series that is unlike them.  A score below least is raised to it, which is quicker.
 */
extern double novelty_score(const Novelty *novelty, const Sample *sample, double least);

#endif
