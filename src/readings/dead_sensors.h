/*
 * dead_sensors.h
 *	  Tells a bad device from a fleet whose sensors differ.
 */
#ifndef MTS_DEAD_SENSORS_H
#define MTS_DEAD_SENSORS_H

#include "readings/window_sample.h"

/* The first channel in which a window has no value, or -1. */
extern int32_t window_dead_channel(const SampledWindow *window);

/*
 * Marks the windows that have such a channel.  Returns NULL if none has, or if they are so common
 * that the devices must have different sensors by design.
 */
extern bool *windows_of_dead_sensors(const WindowSample *sample, int32_t n_labels);

#endif
