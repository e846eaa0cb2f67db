/*
 * spline.c
 *	  Fits a piecewise linear function of one feature, by least squares.
 *
 * The unknowns are the heights at the knots.  A row touches only the two knots around it, so the
 * normal equations are tridiagonal.  A small penalty on the difference between neighbouring heights
 * makes them positive definite, and draws a straight line across pieces that have no rows.
 */
#include "heads/trees/spline.h"

#include <math.h>

#include "base/numbers.h"
#include "base/parallel.h"

/* In rows. */
#define ROUGHNESS_PENALTY 0.1

/* The sum of squares that a straight line in the values explains of the targets. */
static double
linear_gain(const float *values, const float *targets, int32_t n_rows, const bool *held_out)
{
	double sum = 0;
	double squares = 0;
	double products = 0;
	int32_t count = 0;

	for (int32_t i = 0; i < n_rows; i++)
		if (held_out == NULL || !held_out[i])
		{
			const double offset = (double) values[i] - values[0];

			sum += offset;
			squares += offset * offset;
			products += offset * targets[i];
			count++;
		}
	squares -= sum * sum / count;
	return squares > 0 ? products * products / squares : 0;
}

/* Returns the piece nearest to the value, and writes how far along it that lies, in its widths. */
static int32_t
find_piece(const Spline *spline, float value, double *along)
{
	const double share =
	    ((double) value - spline->least) / ((double) spline->greatest - spline->least);
	const double position = fmin(fmax(share * spline->n_pieces, -1), spline->n_pieces + 1);
	const int32_t piece = CLAMP((int32_t) position, 0, spline->n_pieces - 1);

	*along = position - piece;
	return piece;
}

static void
fit_heights(Spline *spline, const float *values, const float *targets, int32_t n_rows,
            const bool *held_out)
{
	double diagonal[MAX_SPLINE_PIECES + 1] = {0};
	double beside[MAX_SPLINE_PIECES + 1] = {0};
	double right[MAX_SPLINE_PIECES + 1] = {0};
	double height = 0;

	for (int32_t i = 0; i < n_rows; i++)
		if (held_out == NULL || !held_out[i])
		{
			double along;
			const int32_t k = find_piece(spline, values[i], &along);

			diagonal[k] += (1 - along) * (1 - along);
			diagonal[k + 1] += along * along;
			beside[k] += along * (1 - along);
			right[k] += (1 - along) * targets[i];
			right[k + 1] += along * targets[i];
		}

	/* Adds each piece's penalty and eliminates its first knot, as in Thomas's algorithm. */
	for (int32_t k = 0; k < spline->n_pieces; k++)
	{
		diagonal[k] += ROUGHNESS_PENALTY;
		beside[k] -= ROUGHNESS_PENALTY;
		diagonal[k + 1] += ROUGHNESS_PENALTY - beside[k] * beside[k] / diagonal[k];
		right[k + 1] -= beside[k] * right[k] / diagonal[k];
	}
	for (int32_t k = spline->n_pieces; k >= 0; k--)
	{
		height = (right[k] - beside[k] * height) / diagonal[k];
		spline->heights[k] = (float) height;
	}
}

Spline
spline_fit(const float *features, int32_t n_features, const float *targets, int32_t n_rows,
           const bool *held_out)
{
	Spline spline = {.least = INFINITY, .greatest = -INFINITY};
	double most = 0;

	for (int32_t j = 0; j < n_features; j++)
	{
		const double gain = linear_gain(features + (int64_t) j * n_rows, targets, n_rows, held_out);

		if (gain > most)
		{
			most = gain;
			spline.feature = j;
		}
		check_cancel();
	}

	const float *values = features + (int64_t) spline.feature * n_rows;

	for (int32_t i = 0; i < n_rows; i++)
		if (held_out == NULL || !held_out[i])
		{
			spline.least = LESSER(spline.least, values[i]);
			spline.greatest = GREATER(spline.greatest, values[i]);
		}
	if (spline.least >= spline.greatest)
		return (Spline){0};
	spline.n_pieces = (int32_t) CLAMP(cbrt(n_rows) / 2, 1, MAX_SPLINE_PIECES);
	fit_heights(&spline, values, targets, n_rows, held_out);
	return spline;
}

double
spline_at(const Spline *spline, float value)
{
	if (spline->n_pieces == 0)
		return 0;

	double along;
	const int32_t k = find_piece(spline, value, &along);

	return (1 - along) * spline->heights[k] + along * spline->heights[k + 1];
}
