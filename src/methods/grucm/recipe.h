/*
 * recipe.h
 *	  What the options of grucm come to for a training set.
 */
#ifndef MTS_GRUCM_RECIPE_H
#define MTS_GRUCM_RECIPE_H

#include "learn/method.h"
#include "methods/grucm/backprop.h"

/* Training sees at most this many frames of a row at a time, which bounds its memory. */
#define MAX_EXAMPLE_FRAMES 1024

typedef struct GruRecipe
{
	int32_t epochs;
	int32_t batch_size;
	bool one_set_batches; /* a batch's rows all have the same sensors */
	bool one_cycle;       /* the learning rate rises and falls; otherwise it is constant */
	double learning_rate;
	double vector_rate; /* of plain gradient descent on the sensors' vectors; 0 for Adam */
	double weight_decay;
	double validation; /* the share of rows held out */
	double trim;       /* the greatest share of its frames that an example loses */
	GruNoise noise;
} GruRecipe;

/* The names of the values of a Conditioning and of a Readout, then NULL. */
extern const char *const gru_conditionings[];
extern const char *const gru_readouts[];

/* These record their choices in fit->chosen.  prior is the network to fine-tune, or NULL. */
extern NetworkShape gru_choose_shape(Fit *fit, const Network *prior);
extern GruRecipe gru_choose_recipe(Fit *fit, const Network *network);

/* The multiply-adds that training spends on one frame of one example. */
extern double gru_frame_work(const Network *network);

/* In sensor_noise.c.  Allocates the standard deviation of each sensor's noise, in scaled units. */
extern double *gru_sensor_noise(const TrainingSet *set, Random *random);

#endif
