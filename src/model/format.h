/*
 * format.h
 *	  A model's bytes are a list of sections, each after a tag that says what it holds.
 */
#ifndef MTS_FORMAT_H
#define MTS_FORMAT_H

#include "model/model.h"

/* The sections, in the order in which they are stored.  Their tags are in format.c. */
typedef enum SectionKind
{
	SECTION_IDENTITY, /* the method asked for, the one that did the fit, the task and the rows */
	SECTION_SCHEMA,
	SECTION_COVERAGE, /* absent in a model from format 1 */
	SECTION_REGIMES,  /* only if readings are scaled within operating regimes */
	SECTION_GIVEN,    /* the options that the user set */
	SECTION_OPTIONS,  /* all of them, as resolved */
	SECTION_FACTS,
	SECTION_FEATURES, /* the method's own bytes */
	SECTION_HEAD,     /* its name, and then its own bytes */
	SECTION_CALIBRATION,
	SECTION_NOVELTY,   /* absent in a model from format 1 */
	SECTION_RECIPE,    /* only in a model that was trained on a table of readings */
	SECTION_DURATIONS, /* only if the training rows had labels and places */
	N_SECTION_KINDS
} SectionKind;

/* A writer for each kind of section. */
extern Writer *sections_start(void);

/* Writes those that are not empty. */
extern void sections_write(const Writer *sections, Writer *out);

#endif
