/*
 * model_datum.h
 *	  The envelope that makes a model's bytes a bytea value.
 */
#ifndef MTS_MODEL_DATUM_H
#define MTS_MODEL_DATUM_H

#include "model/model.h"

extern bytea *model_to_bytea(const Writer *fields);

/* Checks the envelope, then loads the model into the current memory context. */
extern const Model *model_from_bytea(const bytea *value);

#endif
