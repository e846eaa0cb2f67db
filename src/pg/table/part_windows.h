/*
 * part_windows.h
 *	  Samples the windows of a distributed table, so that only the chosen ones travel.
 */
#ifndef MTS_PART_WINDOWS_H
#define MTS_PART_WINDOWS_H

#include "pg/readings/plan.h"
#include "readings/window_sample.h"

/*
 * In place of scan_cut() for a plan whose table is distributed.  The visitor sees every window,
 * without values, and offers it to *sample.  Afterwards that holds the windows that it chose, with
 * values.
 */
extern void parts_sample_windows(const ReadingPlan *plan, WindowSample **sample,
                                 WindowVisitor visit, void *arg);

/* Its two jobs on a part. */
extern void part_list_windows(const SourceRelation *part, Reader *arguments, Writer *reply);
extern void part_fetch_windows(const SourceRelation *part, Reader *arguments, Writer *reply);

#endif
