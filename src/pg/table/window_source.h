/*
 * window_source.h
 *	  Makes a source of the windows of a table of readings.
 */
#ifndef MTS_WINDOW_SOURCE_H
#define MTS_WINDOW_SOURCE_H

#include "pg/readings/plan.h"
#include "pg/table/source.h"

/* With more windows than fit in memory, it holds a sample.  Needs a connection to SPI. */
/* joins_windows is for a method that learns from whole stretches. */
extern Source source_of_windows(const SourceRelation *relation, const Task *task,
                                bool joins_windows, const ReadingArguments *given);

#endif
