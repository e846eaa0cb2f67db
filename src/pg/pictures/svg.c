/*
 * svg.c
 *	  Draws a series as SVG: a panel for each channel, with a model's evidence marked.
 *
 * From the top come a heading, the panels, their common axis and a key to the evidence.  A span is
 * a translucent band, so that overlaps are darker, under a numbered bar; bars that would overlap
 * go in separate lanes, and neighbouring panels with the same spans share their bars.  The picture
 * has its own background, and so is legible on any page.  Its light colours are attributes, which
 * every renderer knows, and a style sheet swaps them for dark ones.
 */
#include "postgres.h"

#include <math.h>

#include "lib/stringinfo.h"
#include "pgtime.h"
#include "utils/builtins.h"

#include "base/numbers.h"
#include "draw/columns.h"
#include "pg/pictures/axis_ticks.h"
#include "pg/pictures/caption.h"
#include "pg/pictures/svg.h"

/* In pixels. */
#define WIDTH 900
#define MARGIN 20
#define RIGHT (WIDTH - 32)
#define CHARACTER_WIDTH 7 /* of a digit, in a wide font */
#define LINE_HEIGHT 20
#define WRAPPED_LINE_HEIGHT 15
#define BASELINE_DROP 4 /* from the middle of a line of text */
#define PANEL_PADDING 7
#define BAR_HEIGHT 13
#define BAR_MIN_WIDTH 16
#define LANE_HEIGHT (BAR_HEIGHT + 2)

/* In characters. */
#define TITLE_WIDTH 70
#define NAME_WIDTH 80
#define DESCRIPTION_WIDTH 72
#define CHANNELS_WIDTH 22

#define VALUE_PARTS 5

/* Heights of a panel.  One that is less than roomy gets two labels only. */
#define MIN_PANEL 50
#define ROOMY_PANEL 84
#define MAX_PANEL 130

#define PAPER "class='mts-paper' fill='#fff'"
#define INK "class='mts-ink' fill='#1f2328'"
#define FAINT "class='mts-faint' fill='#59636e'"
#define GRID "stroke='#808a96' stroke-opacity='0.2' fill='none'"
#define FRAME "class='mts-frame' stroke='#b7bfc8' fill='none'"
#define LINE "class='mts-line' stroke='#0b62c4' fill='none'"
#define EVIDENCE "fill='#f5a623'"
#define DARK_STYLE                                                                                 \
	"@media(prefers-color-scheme:dark){.mts-paper{fill:#0d1117}.mts-ink{fill:#e6edf3}"             \
	".mts-faint{fill:#9aa4af}.mts-frame{stroke:#48515c}"                                           \
	".mts-line{stroke:#6cb6ff}}"

typedef struct Canvas
{
	StringInfoData out;
	const Figure *figure;
	Series drawn; /* the figure's series, perhaps without its far ends */
	Ticks axis;
	int left; /* of the panels */
	int panel_height;
	int y; /* how far down the drawing has got */
} Canvas;

static double
x_of_share(const Canvas *canvas, double share)
{
	return canvas->left + PANEL_PADDING + share * (RIGHT - canvas->left - 2 * PANEL_PADDING);
}

static double
x_of_step(const Canvas *canvas, int64 step)
{
	return x_of_share(canvas, share_of_axis(&canvas->drawn, step));
}

static BandScale
band_scale(const Canvas *canvas)
{
	return (BandScale){canvas->figure->series, x_of_share(canvas, 0), x_of_share(canvas, 1)};
}

/* In the panel that starts at canvas->y. */
static double
y_of_share(const Canvas *canvas, double share)
{
	return canvas->y + PANEL_PADDING + (1 - share) * (canvas->panel_height - 2 * PANEL_PADDING);
}

/* y is the middle of the line, and xml is already escaped. */
static void
draw_text(Canvas *canvas, double x, double y, const char *attributes, const char *xml)
{
	appendStringInfo(&canvas->out, "<text x='%.1f' y='%.1f' %s>%s</text>", x, y + BASELINE_DROP,
	                 attributes, xml);
}

static void
draw_box(Canvas *canvas, double x, double y, double width, int height, const char *attributes)
{
	appendStringInfo(&canvas->out, "<rect x='%.1f' y='%.1f' width='%.1f' height='%d' %s/>", x, y,
	                 width, height, attributes);
}

/* The middle of the next line of text. */
static double
next_line(Canvas *canvas)
{
	canvas->y += LINE_HEIGHT;
	return canvas->y - LINE_HEIGHT / 2.0;
}

static const char *
count_text(int64 count, const char *noun)
{
	return psprintf("%lld %s%s", (long long) count, noun, count == 1 ? "" : "s");
}

static const char *
summary_text(const Canvas *canvas)
{
	const Figure *figure = canvas->figure;
	const Series *series = figure->series;
	const int64 n_far = series->length - canvas->drawn.length;
	const char *zone = pg_get_timezone_name(session_timezone);

	return psprintf(
	    "%s%s, %s%s%s",
	    figure->n_panels < series->channels.count ? psprintf("%d of ", figure->n_panels) : "",
	    count_text(series->channels.count, "channel"), count_text(series->length, "step"),
	    n_far > 0 ? psprintf(" (%lld far off, not drawn)", (long long) n_far) : "",
	    series->axis.kind == AXIS_TIMESTAMPTZ ? psprintf(", times in %s", zone) : "");
}

static void
draw_heading(Canvas *canvas)
{
	if (canvas->figure->title != NULL)
		draw_text(canvas, MARGIN, next_line(canvas), INK " font-size='16' font-weight='600'",
		          xml_caption(canvas->figure->title, TITLE_WIDTH));
	draw_text(canvas, MARGIN, next_line(canvas), FAINT,
	          xml_caption(summary_text(canvas), NAME_WIDTH));
}

static void
draw_bar(Canvas *canvas, const Mark *mark, double x, double y, double width)
{
	draw_box(canvas, x, y, width, BAR_HEIGHT,
	         mark->evidence.first >= 0 ? EVIDENCE " rx='3'" : "fill='#c8ced5' rx='3'");
	draw_text(canvas, x + width / 2, y + BAR_HEIGHT / 2.0 - 0.5,
	          "fill='#1f2328' font-size='10' font-weight='600' text-anchor='middle'",
	          psprintf("%d", mark->rank));
}

/* Draws any bars, moves down past them, and draws the bands where the panel will be. */
static void
draw_spans(Canvas *canvas, const Panel *panel, bool with_bars)
{
	struct
	{
		double from;
		double to;
		double overhang; /* of a bar over each side of a narrow band */
		int lane;
	} spans[MAX_MARKS];
	int count = 0;
	int n_lanes = 0;

	for (int32 m = 0; m < canvas->figure->n_marks; m++)
	{
		if ((panel->marks >> m & 1) == 0)
			continue;

		const Mark *mark = &canvas->figure->marks[m];
		const double from = x_of_step(canvas, mark->evidence.first) - 1;
		const double to = x_of_step(canvas, mark->evidence.last) + 1;
		const double overhang = Max(BAR_MIN_WIDTH - (to - from), 0) / 2;
		uint32 taken = 0;
		int lane = 0;

		for (int i = 0; i < count; i++)
			if (from - overhang < spans[i].to + spans[i].overhang + 1 &&
			    spans[i].from - spans[i].overhang < to + overhang + 1)
				taken |= 1U << spans[i].lane;
		while (taken >> lane & 1)
			lane++;
		spans[count].from = from;
		spans[count].to = to;
		spans[count].overhang = overhang;
		spans[count++].lane = lane;
		if (!with_bars)
			continue;
		n_lanes = Max(n_lanes, lane + 1);
		draw_bar(canvas, mark, from - overhang, canvas->y + lane * LANE_HEIGHT,
		         to - from + 2 * overhang);
	}
	canvas->y += n_lanes * LANE_HEIGHT;
	for (int i = 0; i < count; i++)
		draw_box(canvas, spans[i].from, canvas->y, spans[i].to - spans[i].from,
		         canvas->panel_height, EVIDENCE " fill-opacity='0.11'");
}

/* Lines one pixel wide are sharp in the middle of a pixel. */
static double
sharp(double coordinate)
{
	return floor(coordinate) + 0.5;
}

static void
draw_grid(Canvas *canvas, const Ticks *values)
{
	appendStringInfoString(&canvas->out, "<path " GRID " d='");
	for (int32 i = 0; i < canvas->axis.count; i++)
		appendStringInfo(&canvas->out, "M%.1f %dv%d",
		                 sharp(x_of_share(canvas, canvas->axis.ticks[i].share)), canvas->y,
		                 canvas->panel_height);
	for (int32 i = 0; i < values->count; i++)
		appendStringInfo(&canvas->out, "M%d %.1fH%d", canvas->left,
		                 sharp(y_of_share(canvas, values->ticks[i].share)), RIGHT);
	appendStringInfoString(&canvas->out, "'/>");
	for (int32 i = 0; i < values->count; i++)
		draw_text(canvas, canvas->left - 6, y_of_share(canvas, values->ticks[i].share),
		          FAINT " font-size='11' text-anchor='end'", values->ticks[i].label);
	draw_box(canvas, sharp(canvas->left), sharp(canvas->y), RIGHT - canvas->left,
	         canvas->panel_height, FRAME);
}

static double
y_of_step(const Canvas *canvas, int32 channel, const Trace *trace, int64 step)
{
	const double value = series_value(&canvas->drawn, channel, step);

	return y_of_share(canvas, share_of_range(value, trace->low, trace->high));
}

/* To a tenth of a pixel.  A trace has thousands, and "%.1f" takes several times as long. */
static void
append_coordinate(StringInfo out, char before, double pixels)
{
	const int32 tenths = (int32) rint(pixels * 10);
	char text[MAXINT8LEN] = {before};
	int length = 1 + pg_ltoa(tenths / 10, text + 1);

	text[length++] = '.';
	text[length++] = (char) ('0' + tenths % 10);
	appendBinaryStringInfo(out, text, length);
}

/* A column of several readings is a vertical stroke, and a reading that joins none is a dot. */
static void
draw_trace(Canvas *canvas, const ColumnGrid *grid, int32 channel, const Trace *trace)
{
	StringInfoData dots;
	bool crowded = false;

	initStringInfo(&dots);
	appendStringInfoString(&canvas->out, "<path " LINE " d='");
	for (int32 i = 0; i < grid->count; i++)
	{
		const Column *column = &trace->columns[i];

		if (column->n_readings == 0)
			continue;

		const int64 steps[] = {column->first, Min(column->lowest, column->highest),
		                       Max(column->lowest, column->highest), column->last};
		const double x = x_of_step(canvas, column->first);
		const double y = y_of_step(canvas, channel, trace, column->first);
		int32 next = i + 1;

		append_coordinate(&canvas->out, column->joined ? 'L' : 'M', x);
		append_coordinate(&canvas->out, ' ', y);
		for (int32 k = 1; k < COUNT_OF(steps); k++)
			if (steps[k] != steps[k - 1])
				append_coordinate(&canvas->out, 'V', y_of_step(canvas, channel, trace, steps[k]));
		while (next < grid->count && trace->columns[next].n_readings == 0)
			next++;
		if (column->lowest == column->highest && !column->joined &&
		    (next == grid->count || !trace->columns[next].joined))
			appendStringInfo(&dots, "M%.1f %.1fh0", x, y);
		crowded |= column->n_readings > 1;
	}
	appendStringInfo(&canvas->out, "' stroke-width='%s'/>", crowded ? "1.1" : "1.5");
	if (dots.len > 0)
		appendStringInfo(&canvas->out, "<path " LINE " d='%s' stroke-width='%s'/>", dots.data,
		                 crowded ? "2.2" : "4");
}

static Ticks
value_ticks(const Trace *trace, int panel_height)
{
	if (isnan(trace->low))
		return (Ticks){0};

	Ticks ticks = number_ticks(trace->low, trace->high, VALUE_PARTS, false);

	if (panel_height < ROOMY_PANEL && ticks.count > 2)
	{
		ticks.ticks[1] = ticks.ticks[ticks.count - 1];
		ticks.count = 2;
	}
	return ticks;
}

static void
draw_name(Canvas *canvas, int32 channel)
{
	const Channels *channels = &canvas->figure->series->channels;
	const char *name = xml_caption(channel_label(channels, channel), NAME_WIDTH);

	canvas->y += 6;
	draw_text(canvas, canvas->left, next_line(canvas), INK " font-weight='600'",
	          channels->names != NULL ? name : psprintf("channel %s", name));
}

static void
draw_panels(Canvas *canvas)
{
	const Figure *figure = canvas->figure;
	const ColumnGrid grid = column_grid(&canvas->drawn, RIGHT - MARGIN);
	Trace traces[MAX_PANELS];
	Ticks values[MAX_PANELS];
	int label_width = 3;

	canvas->panel_height = CLAMP(ROOMY_PANEL * 6 / figure->n_panels, MIN_PANEL, MAX_PANEL);
	for (int32 p = 0; p < figure->n_panels; p++)
	{
		traces[p] = trace_channel(&grid, figure->panels[p].channel);
		values[p] = value_ticks(&traces[p], canvas->panel_height);
		for (int32 i = 0; i < values[p].count; i++)
			label_width = Max(label_width, (int) strlen(values[p].ticks[i].label));
	}
	canvas->left = MARGIN + (label_width + 1) * CHARACTER_WIDTH;
	for (int32 p = 0; p < figure->n_panels; p++)
	{
		draw_name(canvas, figure->panels[p].channel);
		if (p == 0)
			canvas->y +=
			    bands_draw_bars(&canvas->out, &figure->bands, band_scale(canvas), canvas->y);
		bands_draw(&canvas->out, &figure->bands, band_scale(canvas), canvas->y,
		           canvas->panel_height);
		draw_spans(canvas, &figure->panels[p],
		           p == 0 || figure->panels[p].marks != figure->panels[p - 1].marks);
		draw_grid(canvas, &values[p]);
		if (isnan(traces[p].low))
			draw_text(canvas, x_of_share(canvas, 0.5), y_of_share(canvas, 0.5),
			          FAINT " text-anchor='middle'", "no readings");
		else
			draw_trace(canvas, &grid, figure->panels[p].channel, &traces[p]);
		canvas->y += canvas->panel_height;
	}
}

/* Centred on x, as far as the edges of the picture allow. */
static void
draw_axis_label(Canvas *canvas, double x, double y, const char *label)
{
	const double reach = (double) strlen(label) * CHARACTER_WIDTH / 2 + 2;

	draw_text(canvas, CLAMP(x, reach, WIDTH - reach), y,
	          FAINT " font-size='11' text-anchor='middle'", label);
}

static void
draw_axis(Canvas *canvas)
{
	const int top = canvas->y;
	bool two_lines = canvas->figure->series->axis.kind == AXIS_NONE;

	if (two_lines)
		draw_axis_label(canvas, x_of_share(canvas, 0.5), top + 29, "step");
	for (int32 i = 0; i < canvas->axis.count; i++)
	{
		const Tick *tick = &canvas->axis.ticks[i];
		const double x = sharp(x_of_share(canvas, tick->share));

		appendStringInfo(&canvas->out, "<path " FRAME " d='M%.1f %dv5'/>", x, top + 1);
		draw_axis_label(canvas, x, top + 15, tick->label);
		if (tick->context != NULL)
			draw_axis_label(canvas, x, top + 29, tick->context);
		two_lines |= tick->context != NULL;
	}
	canvas->y += two_lines ? 36 : 22;
}

/* A long one goes on to the next line, from the last space that fits. */
static void
draw_description(Canvas *canvas, double y, const char *description)
{
	const double x = MARGIN + BAR_MIN_WIDTH + 8;
	const Caption whole = caption_of(description, 2 * DESCRIPTION_WIDTH);
	const char *start = caption_of(whole.text, DESCRIPTION_WIDTH).text;
	const char *space = strrchr(start, ' ');
	const char *rest = whole.text;

	if (whole.width > DESCRIPTION_WIDTH && space != NULL)
	{
		draw_text(canvas, x, y, INK,
		          xml_caption(pnstrdup(start, space - start), DESCRIPTION_WIDTH));
		rest += space - start + 1;
		y += WRAPPED_LINE_HEIGHT;
		canvas->y += WRAPPED_LINE_HEIGHT;
	}
	draw_text(canvas, x, y, INK, xml_caption(rest, DESCRIPTION_WIDTH));
}

static void
draw_key(Canvas *canvas)
{
	const double channels_x = WIDTH * 0.58;
	const double steps_x = WIDTH * 0.76;

	canvas->y += 6;

	double y = next_line(canvas);

	draw_text(canvas, MARGIN, y, FAINT, "Evidence");
	draw_text(canvas, channels_x, y, FAINT, "Channels");
	draw_text(canvas, steps_x, y, FAINT, "Steps");
	draw_text(canvas, RIGHT, y, FAINT " text-anchor='end'", "Share");
	for (int32 m = 0; m < canvas->figure->n_marks; m++)
	{
		const Mark *mark = &canvas->figure->marks[m];
		const Evidence *evidence = &mark->evidence;

		y = next_line(canvas);
		draw_bar(canvas, mark, MARGIN, y - BAR_HEIGHT / 2.0, BAR_MIN_WIDTH);
		if (mark->channels != NULL)
			draw_text(canvas, channels_x, y, INK, xml_caption(mark->channels, CHANNELS_WIDTH));
		if (evidence->first >= 0)
			draw_text(canvas, steps_x, y, INK,
			          psprintf("%d&#8211;%d", evidence->first + 1, evidence->last + 1));
		draw_text(
		    canvas, RIGHT, y, INK " text-anchor='end'",
		    psprintf("%s%.0f%%", evidence->contribution < 0 ? "lowers, " : "", 100 * mark->share));
		if (evidence->description != NULL)
			draw_description(canvas, y, evidence->description);
	}
}

char *
figure_to_svg(const Figure *figure)
{
	Canvas canvas = {.figure = figure, .y = MARGIN - 6};

	/* Marks and bands count steps from the first. */
	canvas.drawn = figure->n_marks + figure->bands.count > 0 ? *figure->series
	                                                         : without_far_ends(figure->series);
	initStringInfo(&canvas.out);
	draw_heading(&canvas);
	if (figure->series->length > 0)
	{
		canvas.axis = axis_ticks(&canvas.drawn);
		draw_panels(&canvas);
		draw_axis(&canvas);
		canvas.y += bands_draw_key(&canvas.out, &figure->bands, band_scale(&canvas), canvas.y);
	}
	if (figure->n_marks > 0)
		draw_key(&canvas);

	const int height = canvas.y + MARGIN - 6;

	return psprintf(
	    "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
	    "viewBox='0 0 %d %d' role='img' font-family='Helvetica,Arial,sans-serif' "
	    "font-size='12' stroke-linecap='round' stroke-linejoin='round'>"
	    "<title>%s</title><style>" DARK_STYLE "</style>"
	    "<rect width='100%%' height='100%%' rx='6' " PAPER "/>%s</svg>",
	    WIDTH, height, WIDTH, height,
	    xml_caption(figure->title != NULL ? figure->title : summary_text(&canvas), NAME_WIDTH),
	    canvas.out.data);
}
