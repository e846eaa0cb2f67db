/*
 * scoring_call.h
 *	  What mts_apply and mts_episodes share: a model, and the windows of a table or of a series.
 */
#ifndef MTS_SCORING_CALL_H
#define MTS_SCORING_CALL_H

#include "datatype/timestamp.h"
#include "fmgr.h"

#include "model/judge.h"
#include "pg/readings/reader.h"
#include "pg/type/span.h"

/* The key, and then the span. */
#define PLACE_COLUMNS (1 + SPAN_COLUMNS)

#define MAX_SCORING_COLUMNS 16

enum
{
	MODEL_ARGUMENT,
	SOURCE_ARGUMENT,
	SINCE_ARGUMENT,
	UNTIL_ARGUMENT
};

typedef enum ScoringOutput
{
	SCORING_EACH_WINDOW,
	SCORING_LATEST_WINDOWS,
	SCORING_EPISODES,
	N_SCORING_OUTPUTS
} ScoringOutput;

typedef struct ScoringCall
{
	FunctionCallInfo fcinfo;
	const Model *model;
	TableRecipe recipe;
	bool on_table;
	Series series;      /* if not on a table */
	int32 version;      /* if on a table */
	WindowRange range;  /* as the user gave it */
	const bytea *bytes; /* of the model, if on a table */
	TimestampTz now;

	/* For the notices.  Only mts_episodes counts the windows and their problems. */
	ReadingCounts counts;
	int64 n_windows;
	int64 n_problems;

	/* A call on a part of a distributed table has these in place of fcinfo. */
	const SourceRelation *part;
	Writer *part_rows;
	uint32 text_columns; /* a bit for each but the key */
} ScoringCall;

/*
 * Reads the arguments (name, source, since, until) or (model, series), and starts the result. False
 * if one of the first two is NULL, which gives no rows.
 */
extern bool scoring_start(FunctionCallInfo fcinfo, bool on_table, ScoringCall *call);

/* Replaces the model's stride by the argument, unless that is NULL. */
extern void scoring_set_stride(ScoringCall *call, int argument);

/* Shows the visitor the windows in the range, and some around it. */
extern void scoring_read(ScoringCall *call, WindowVisitor visit, void *arg);

/* The range that scoring_read() asks of the reader. */
extern WindowRange scoring_reader_range(const ScoringCall *call);

extern void scoring_report_bad_rows(const ReadingCounts *counts);

/* What mts_apply and mts_episodes do with the windows that they read here. */
extern void scoring_put_windows(ScoringCall *call, ScoringOutput output);
extern void scoring_put_episodes(ScoringCall *call);

extern bool scoring_ends_after(const ScoringCall *call, const CutWindow *window, Place bound);
extern bool scoring_in_range(const ScoringCall *call, const CutWindow *window);

/* Whether a window only sticks out over an end of its key's readings, and so gets no row. */
extern bool scoring_is_overhang(const ScoringCall *call, const CutWindow *window);

/* Fills in the first PLACE_COLUMNS and puts the row, without the key if the call is on a series. */
extern void scoring_put_row(const ScoringCall *call, const char *key, const CutWindow *span,
                            NullableDatum *columns, int n_columns);

/* NULL for NULL and for NaN. */
extern NullableDatum text_column(const char *text);
extern NullableDatum number_column(double number);

#endif
