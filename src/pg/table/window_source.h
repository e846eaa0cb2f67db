/*
 * window_source.h
 *	  Makes a source of the windows of a table of readings.
 */
#ifndef MTS_WINDOW_SOURCE_H
#define MTS_WINDOW_SOURCE_H

#include "learn/method.h"
#include "pg/readings/plan.h"
#include "pg/table/source.h"

/* With more windows than fit in memory, it holds a sample.  Needs a connection to SPI. */
extern Source source_of_windows(const SourceRelation *relation, const Task *task,
                                const Method *method, const ReadingArguments *given);

#endif
