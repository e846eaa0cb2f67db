/*
 * detector.h
 *	  The method "detector".
 */
#ifndef MTS_DETECTOR_METHOD_H
#define MTS_DETECTOR_METHOD_H

#include "anomaly/anomalies.h"
#include "learn/method.h"

extern const Method detector_method;

/* What anomaly/ needs to judge a sample by a loaded detector. */
extern Inspection detector_inspection(const Extractor *self, const Sample *sample);

/* stored.c */
extern void write_detector(Writer *out, const Detector *detector);
extern const Detector *read_detector(Reader *in, int32_t n_channels);

#endif
