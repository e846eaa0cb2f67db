/*
 * sjs.h
 *	  Shapelets found by similarity joins (Zhang, Wang, Wen and Yuan, 2019).
 */
#ifndef MTS_SJS_H
#define MTS_SJS_H

#include "learn/method.h"

extern const Method sjs_method;

#endif
