/*
 * auto.h
 *	  The method auto: the other methods' features under one ridge.
 */
#ifndef MTS_AUTO_H
#define MTS_AUTO_H

#include "learn/method.h"

extern const Method auto_method;

#endif
