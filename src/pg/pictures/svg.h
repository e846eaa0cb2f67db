/*
 * svg.h
 *	  Draws a series as SVG: a panel for each channel, with a model's evidence marked.
 */
#ifndef MTS_SVG_H
#define MTS_SVG_H

#include "learn/method.h"
#include "pg/pictures/bands.h"

#define MAX_PANELS 32
#define MAX_MARKS 5

/* A piece of evidence to show, with its rank in mts_explain. */
typedef struct Mark
{
	int32 rank;
	Evidence evidence;
	double share;
	const char *channels; /* their names, or NULL */
} Mark;

typedef struct Panel
{
	int32 channel;
	uint32 marks; /* bit m is set if mark m has a span on this channel */
} Panel;

typedef struct Figure
{
	const Series *series;
	const char *title; /* or NULL */
	int32 n_panels;
	Panel panels[MAX_PANELS];
	int32 n_marks;
	Mark marks[MAX_MARKS];
	Bands bands;
} Figure;

/* One line of ASCII. */
extern char *figure_to_svg(const Figure *figure);

#endif
