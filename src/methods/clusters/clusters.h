/*
 * clusters.h
 *	  The method that sorts series into kinds, without labels.
 */
#ifndef MTS_CLUSTERS_H
#define MTS_CLUSTERS_H

#include "learn/method.h"

extern const Method clusters_method;

#endif
