/*
 * parts.h
 *	  Has a distributed engine work on a table of readings where its rows are.
 *
 * A part is the rows of one key.  The query
 *
 *		SELECT mts_read_part(request, ROW(columns)) FROM source GROUP BY keys
 *
 * does a job on each part and gives its reply.  An engine that keeps each key on one node runs the
 * aggregate there, so only requests and replies travel.  The plan tells whether it does.
 */
#ifndef MTS_PARTS_H
#define MTS_PARTS_H

#include "pg/readings/part_fields.h"
#include "pg/readings/scan.h"

typedef enum PartJob
{
	PART_CENSUS,
	PART_FIRST_ROWS,
	PART_LIST_WINDOWS,
	PART_FETCH_WINDOWS,
	PART_SCORE,
	N_PART_JOBS
} PartJob;

typedef struct PartQuery PartQuery;

/* False if no query would be shipped, which is quick to tell. */
extern bool parts_may_ship(void);

/* The query of the rows between two positions, or NULL if they are better read here. */
extern PartQuery *parts_plan(const SourceRelation *relation, const ScanColumns *columns,
                             double from, double to);

/*
 * It runs in a memory context that is reset afterwards, and must read the whole reply.  That comes
 * from another server, so it is checked as stored bytes are.
 */
typedef void (*ReplyVisitor)(void *arg, Reader *reply);

/* Does a job on every part.  Like parts_plan(), it needs a connection to SPI. */
extern void parts_run(const PartQuery *query, PartJob job, const Writer *arguments,
                      ReplyVisitor visit, void *arg);

/* What parts_run() asks of the aggregate. */
typedef struct PartRequest
{
	PartJob job;
	Dictionary columns; /* the names of the row's fields */
	List *settings;     /* for parts_adopt_settings() */
	Reader arguments;
} PartRequest;

/* The bytes may be anyone's. */
extern PartRequest parts_read_request(Reader *in);

/* Prints keys and reads times as the asking session does, until AtEOXact_GUC() of the result. */
extern int parts_adopt_settings(const PartRequest *request);

/* Refuses a reply that cannot be sent.  A job asks as its reply grows, before memory runs out. */
extern void parts_check_reply_size(size_t size);

#endif
