/*
 * options.h
 *	  Methods and options as users write them.
 */
#ifndef MTS_PG_OPTIONS_H
#define MTS_PG_OPTIONS_H

#include "utils/jsonb.h"

#include "learn/method.h"

/* These raise an error that suggests the nearest name. */
extern const Method *method_from_name(const char *name);

/* If the method took over from another, that one's options pass too: a job cannot foresee it. */
extern Settings options_from_jsonb(const Method *method, const Method *requested, Jsonb *options);

#endif
