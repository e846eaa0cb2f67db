/*
 * grucm.h
 *	  GRU-CM: one recurrent network for series that have different sensors.
 */
#ifndef MTS_GRUCM_H
#define MTS_GRUCM_H

#include "learn/method.h"

extern const Method grucm_method;

#endif
