/*
 * part_scoring.h
 *	  Runs mts_apply and mts_episodes on the parts of a distributed table, so that only answers
 *	  travel.
 */
#ifndef MTS_PART_SCORING_H
#define MTS_PART_SCORING_H

#include "pg/readings/relation.h"
#include "pg/table/scoring_call.h"

/* Puts the rows of a call that has been started.  False if its source is better read here. */
extern bool parts_score(ScoringCall *call, ScoringOutput output);

/* Its job on a part. */
extern void part_score(const SourceRelation *part, Reader *arguments, Writer *reply);

/* Adds a row of the result to a part's reply. */
extern void part_write_row(const ScoringCall *call, const Datum *values, const bool *nulls,
                           int n_columns);

#endif
