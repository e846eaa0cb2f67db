/*
 * bands.c
 *	  Draws the caller's spans: a key, a row of labelled bars, and a band in each panel.
 *
 * Each label has a colour, in the order of first appearance.  The colours are light, so that dark
 * text is legible on them, whether the paper is light or dark.
 */
#include "postgres.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "draw/columns.h"
#include "pg/pictures/bands.h"
#include "pg/pictures/caption.h"

/* In pixels. */
#define BAR_HEIGHT 14
#define ROW_HEIGHT (BAR_HEIGHT + 3)
#define LETTER_WIDTH 7
#define KEY_SPACING 6
#define LEAST_WIDTH 2

#define LABEL_WIDTH 30 /* in characters */

static const char *const colours[] = {"#f5a623", "#5cc8a8", "#c79bf2", "#ff8f8f", "#7db9f5",
                                      "#c3d355", "#f29bd4", "#c9a27e", "#62d3e8", "#f2dc5d"};

#define N_COLOURS COUNT_OF(colours)
#define OTHER_COLOUR "#c8ced5"

/* The labels that have a colour so far.  Having no label counts as one. */
typedef struct Palette
{
	const char *labels[N_COLOURS];
	int count;
} Palette;

static const char *
colour_of(Palette *palette, const SpanBand *band)
{
	const char *label = band->label != NULL ? band->label : "";

	check_cancel();
	for (int i = 0; i < palette->count; i++)
		if (strcmp(palette->labels[i], label) == 0)
			return colours[i];
	if (palette->count == N_COLOURS)
		return OTHER_COLOUR;
	palette->labels[palette->count] = label;
	return colours[palette->count++];
}

static double
label_width(const char *label)
{
	return (caption_of(label, LABEL_WIDTH).width + 1) * LETTER_WIDTH;
}

static double
x_of(BandScale scale, int64 step)
{
	return scale.left + share_of_axis(scale.series, step) * (scale.right - scale.left);
}

/* The label is written if it fits. */
static void
draw_labelled_bar(StringInfo out, double x, int y, double width, const char *colour,
                  const char *label)
{
	appendStringInfo(out, "<rect x='%.1f' y='%d' width='%.1f' height='%d' rx='3' fill='%s'/>", x, y,
	                 width, BAR_HEIGHT, colour);
	if (label != NULL && label_width(label) <= width)
		appendStringInfo(out,
		                 "<text x='%.1f' y='%d' fill='#1f2328' font-size='10' font-weight='600' "
		                 "text-anchor='middle'>%s</text>",
		                 x + width / 2, y + BAR_HEIGHT - 3, xml_caption(label, LABEL_WIDTH));
}

static double
width_of(BandScale scale, const SpanBand *band)
{
	return Max(x_of(scale, band->last) - x_of(scale, band->first), LEAST_WIDTH);
}

int
bands_draw_key(StringInfo out, const Bands *bands, BandScale scale, int y)
{
	Palette palette = {0};
	double x = scale.right;
	int height = 0;

	for (int32 i = 0; i < bands->count; i++)
	{
		const SpanBand *band = &bands->items[i];
		const int known = palette.count;
		const char *colour = colour_of(&palette, band);

		if (palette.count == known || band->label == NULL)
			continue;

		const double width = label_width(band->label);

		if (x + width > scale.right)
		{
			x = scale.left;
			height += ROW_HEIGHT;
		}
		draw_labelled_bar(out, x, y + height - BAR_HEIGHT, width, colour, band->label);
		x += width + KEY_SPACING;
	}
	return height;
}

int
bands_draw_bars(StringInfo out, const Bands *bands, BandScale scale, int y)
{
	Palette palette = {0};

	for (int32 i = 0; i < bands->count; i++)
		draw_labelled_bar(out, x_of(scale, bands->items[i].first), y,
		                  width_of(scale, &bands->items[i]), colour_of(&palette, &bands->items[i]),
		                  bands->items[i].label);
	return bands->count > 0 ? ROW_HEIGHT : 0;
}

void
bands_draw(StringInfo out, const Bands *bands, BandScale scale, int y, int height)
{
	Palette palette = {0};

	for (int32 i = 0; i < bands->count; i++)
		appendStringInfo(
		    out, "<rect x='%.1f' y='%d' width='%.1f' height='%d' fill='%s' fill-opacity='0.25'/>",
		    x_of(scale, bands->items[i].first), y, width_of(scale, &bands->items[i]), height,
		    colour_of(&palette, &bands->items[i]));
}
