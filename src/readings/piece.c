/*
 * piece.c
 *	  Turns sorted rows, wide or narrow, into a piece.
 */
#include "readings/piece.h"

#include "base/memory.h"
#include "base/parallel.h"

/* Narrow rows become a matrix if they fill at least one in so many of its cells. */
#define CELLS_PER_READING 4

typedef struct PieceBuilder
{
	const RowLayout *layout;
	const void *rows;
	int64_t n_rows;
	int64_t n_counted;
	RepeatCounts *counts;
	int32_t *step_of_row;
	bool *conflicts;
	Piece piece;
} PieceBuilder;

/* The readings of one channel at its latest step. */
typedef struct LatestStep
{
	int32_t step;
	int32_t n_values;
	bool conflict;
} LatestStep;

static inline const ReadingRow *
builder_row(const PieceBuilder *builder, int64_t number)
{
	return row_at(builder->rows, builder->layout->size, number);
}

static Series
listed_series(AxisKind kind, Channels channels, const Place *places, const double *values,
              int64_t length)
{
	return (Series){channels, length, false, values, length, {kind, places}};
}

static void
find_steps(PieceBuilder *builder)
{
	const RowLayout *layout = builder->layout;
	double *positions = NEW_ARRAY(builder->n_rows, double);
	double *answers = NEW_ARRAY(builder->n_rows, double);
	Place *places = NEW_ARRAY(builder->n_rows, Place);
	int32_t step = -1;
	bool disputed = false;

	for (int64_t r = 0; r < builder->n_rows; r++)
	{
		const ReadingRow *row = builder_row(builder, r);
		const double answer = layout->target.offset > 0 ? cell_value(row, layout->target)
		                      : row->label != NO_LABEL  ? (double) row->label
		                                                : NAN;

		if (step < 0 || row->position != positions[step])
		{
			positions[++step] = row->position;
			places[step] = place_of_position(layout->axis_kind, row->position);
			answers[step] = answer;
			disputed = false;
		}
		else if (!isnan(answer))
		{
			disputed |= !isnan(answers[step]) && answers[step] != answer;
			answers[step] = disputed ? NAN : answer;
		}
		builder->step_of_row[r] = step;
	}
	builder->piece =
	    (Piece){listed_series(layout->axis_kind, layout->channels, places, NULL, step + 1),
	            positions, .answers = answers};
}

/* Notes a row that is the first to differ from the others of its time. */
static void
note_conflict(PieceBuilder *builder, int64_t row)
{
	RepeatCounts *counts = builder->counts;

	if (builder->conflicts == NULL)
		builder->conflicts = NEW_ZEROS(builder->piece.steps.length, bool);
	builder->conflicts[builder->step_of_row[row]] = true;
	if (row >= builder->n_counted && counts->conflicting_times++ == 0)
	{
		counts->key = builder_row(builder, row)->key;
		counts->position = builder_row(builder, row)->position;
	}
}

/* Adds a further value of a step to its mean, and returns whether it is the first that differs. */
static bool
average_in(LatestStep *latest, double *mean, double value)
{
	if (isnan(value))
		return false;

	const bool first_to_differ = !latest->conflict && latest->n_values > 0 && value != *mean;

	latest->conflict |= first_to_differ;
	latest->n_values++;
	*mean = latest->n_values > 1 ? value_between(*mean, value, 1.0 / latest->n_values) : value;
	return first_to_differ;
}

static void
count_row(PieceBuilder *builder, int64_t row, bool is_repeat)
{
	builder->counts->times += row >= builder->n_counted && !is_repeat;
	builder->counts->repeated_rows += row >= builder->n_counted && is_repeat;
}

static void
fill_wide(PieceBuilder *builder)
{
	const RowLayout *layout = builder->layout;
	const int32_t *steps = builder->step_of_row;
	const int64_t length = builder->piece.steps.length;
	double *values = NEW_ARRAY(layout->channels.count * length, double);

	for (int32_t c = 0; c < layout->channels.count; c++)
	{
		const RowCell cell = layout->cells[c];
		double *channel = values + c * length;
		LatestStep latest = {-1};

		check_cancel();
		for (int64_t r = 0; r < builder->n_rows; r++)
		{
			const double value = cell_value(builder_row(builder, r), cell);

			if (steps[r] != latest.step)
			{
				latest = (LatestStep){steps[r], !isnan(value)};
				channel[steps[r]] = value;
			}
			else if (average_in(&latest, &channel[steps[r]], value) &&
			         (builder->conflicts == NULL || !builder->conflicts[steps[r]]))
				note_conflict(builder, r);
		}
	}
	for (int64_t r = builder->n_counted; r < builder->n_rows; r++)
		count_row(builder, r, r > 0 && steps[r] == steps[r - 1]);
	builder->piece.steps.values = values;
}

static void
fill_narrow_matrix(PieceBuilder *builder, LatestStep *latest)
{
	const RowLayout *layout = builder->layout;
	const int64_t length = builder->piece.steps.length;
	double *values = NEW_ARRAY(layout->channels.count * length, double);

	for (int64_t i = 0; i < layout->channels.count * length; i++)
		values[i] = NAN;
	builder->piece.steps.values = values;
	for (int64_t r = 0; r < builder->n_rows; r++)
	{
		const ReadingRow *row = builder_row(builder, r);
		const int32_t c = channel_of_row(layout, row), step = builder->step_of_row[r];

		check_cancel_at(r);
		count_row(builder, r, latest[c].step == step);
		if (latest[c].step != step)
			latest[c] = (LatestStep){step};
		if (average_in(&latest[c], &values[c * length + step], cell_value(row, layout->cells[0])))
			note_conflict(builder, r);
	}
}

static void
fill_narrow_tracks(PieceBuilder *builder, LatestStep *latest)
{
	const RowLayout *layout = builder->layout;
	const int32_t n_channels = layout->channels.count;
	int64_t *ends = NEW_ZEROS(n_channels + 1, int64_t); /* of what each track has so far */
	Series *tracks = NEW_ARRAY(n_channels, Series);
	double *values = NEW_ARRAY(builder->n_rows, double);
	Place *places = NEW_ARRAY(builder->n_rows, Place);

	for (int64_t r = 0; r < builder->n_rows; r++)
		ends[channel_of_row(layout, builder_row(builder, r)) + 1]++;
	for (int32_t c = 0; c < n_channels; c++)
	{
		ends[c + 1] += ends[c];
		tracks[c] = listed_series(layout->axis_kind, (Channels){1, 1, {1}}, places + ends[c],
		                          values + ends[c], 0);
	}
	for (int64_t r = 0; r < builder->n_rows; r++)
	{
		const ReadingRow *row = builder_row(builder, r);
		const int32_t c = channel_of_row(layout, row), step = builder->step_of_row[r];
		const double value = cell_value(row, layout->cells[0]);

		check_cancel_at(r);
		count_row(builder, r, latest[c].step == step);
		if (isnan(value))
			continue;
		if (latest[c].step != step)
		{
			latest[c] = (LatestStep){step};
			places[ends[c]++] = builder->piece.steps.axis.places[step];
			tracks[c].stride = ++tracks[c].length;
		}
		if (average_in(&latest[c], &values[ends[c] - 1], value))
			note_conflict(builder, r);
	}
	builder->piece.tracks = tracks;
}

static void
fill_narrow(PieceBuilder *builder)
{
	const int32_t n_channels = builder->layout->channels.count;
	LatestStep *latest = NEW_ARRAY(n_channels, LatestStep);

	for (int32_t c = 0; c < n_channels; c++)
		latest[c] = (LatestStep){-1};
	if (n_channels * builder->piece.steps.length <= CELLS_PER_READING * builder->n_rows)
		fill_narrow_matrix(builder, latest);
	else
		fill_narrow_tracks(builder, latest);
}

Piece
piece_of_rows(const RowLayout *layout, const void *rows, int64_t n_rows, int64_t n_counted,
              RepeatCounts *counts)
{
	PieceBuilder builder = {layout, rows, n_rows, n_counted, counts, NEW_ARRAY(n_rows, int32_t)};

	ASSERT(n_rows > 0 && n_rows <= INT32_MAX);
	find_steps(&builder);
	if (layout_is_narrow(layout))
		fill_narrow(&builder);
	else
		fill_wide(&builder);
	mem_free(builder.step_of_row);
	builder.piece.conflicts = builder.conflicts;
	return builder.piece;
}

Piece
piece_of_series(const Series *series)
{
	double *positions = NEW_ARRAY(series->length, double);

	for (int64_t step = 0; step < series->length; step++)
	{
		check_cancel_at(step);
		positions[step] = position_of_place(series->axis.kind, axis_place(&series->axis, step));
	}
	return (Piece){*series, positions};
}

const Series *
piece_tracks(Piece *piece)
{
	const Series *steps = &piece->steps;

	if (piece->tracks != NULL)
		return piece->tracks;

	Series *tracks = NEW_ARRAY(steps->channels.count, Series);

	for (int32_t c = 0; c < steps->channels.count; c++)
	{
		double *values = NEW_ARRAY(steps->length, double);
		Place *places = NEW_ARRAY(steps->length, Place);
		int64_t count = 0;

		check_cancel();
		for (int64_t step = 0; step < steps->length; step++)
		{
			check_cancel_at(step);
			values[count] = series_value(steps, c, step);
			places[count] = axis_place(&steps->axis, step);
			count += !isnan(values[count]);
		}
		tracks[c] = listed_series(steps->axis.kind, (Channels){1, 1, {1}}, places, values, count);
	}
	return piece->tracks = tracks;
}
