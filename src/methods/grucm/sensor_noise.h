/*
 * sensor_noise.h
 *	  Estimates how noisy each sensor is.
 */
#ifndef MTS_GRUCM_SENSOR_NOISE_H
#define MTS_GRUCM_SENSOR_NOISE_H

#include "base/random.h"
#include "dataset/training_set.h"

/* Allocates the standard deviation of each sensor's noise, in scaled units. */
extern double *gru_sensor_noise(const TrainingSet *set, Random *random);

#endif
