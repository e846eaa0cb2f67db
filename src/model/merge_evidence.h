/*
 * merge_evidence.h
 *	  Merges the evidence of many features into a few reasons, each for one place in the series.
 */
#ifndef MTS_MERGE_EVIDENCE_H
#define MTS_MERGE_EVIDENCE_H

#include "learn/reasons.h"

/* A located feature.  If it was drawn from among many, it stands for more than itself. */
typedef struct Witness
{
	Evidence evidence;
	double weight; /* the contributions that it stands for */
} Witness;

/* Adds reasons with their main channel first and their strongest feature, but no description. */
extern void merge_evidence(const Witness *witnesses, int32_t count, Reasons *reasons);

#endif
