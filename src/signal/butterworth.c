/*
 * butterworth.c
 *	  A Butterworth filter of order 4, run forwards and then backwards so that the delays cancel.
 *
 * The analog filter is split into second-order sections, and each goes through the bilinear
 * transform s = (z - 1) / (z + 1).  The ends of a run are extended by reflecting it about its end
 * points, and each pass starts as if its first value had always been there.
 */
#include "signal/butterworth.h"

#include <complex.h>

#include "base/error.h"
#include "base/numbers.h"
#include "base/parallel.h"

#define ORDER 4
#define MAX_SECTIONS ORDER
#define PADDING(n_sections) (3 * (2 * (int64_t) (n_sections) + 1))

/* A state that decays is set to 0 this often, since subnormal numbers are slow. */
#define FLUSH_PERIOD 1024
#define NEGLIGIBLE 1e-300

/* y[t] = b0 x[t] + b1 x[t - 1] + b2 x[t - 2] - a1 y[t - 1] - a2 y[t - 2] */
typedef struct Biquad
{
	double b0, b1, b2, a1, a2;
} Biquad;

typedef struct Butterworth
{
	int32_t n_sections;
	Biquad sections[MAX_SECTIONS];
	bool passes_level; /* its gain at frequency 0 is 1, and not 0 */
} Butterworth;

/* One pass filters the departure from its first value, so that it can start from a state of 0. */
typedef struct FilterPass
{
	double level;
	double past[MAX_SECTIONS + 1][2]; /* the last two inputs of each section, and then outputs */
} FilterPass;

/* Adds (n2 s^2 + n1 s + n0) / ((s - pole) (s - conj(pole))). */
static void
add_section(Butterworth *filter, double complex pole, double n2, double n1, double n0)
{
	const double d1 = -2 * creal(pole), d0 = creal(pole) * creal(pole) + cimag(pole) * cimag(pole);
	const double a0 = 1 + d1 + d0;

	filter->sections[filter->n_sections++] =
	    (Biquad){(n2 + n1 + n0) / a0, 2 * (n0 - n2) / a0, (n2 - n1 + n0) / a0, 2 * (d0 - 1) / a0,
	             (1 - d1 + d0) / a0};
}

/* The edges are in cycles a step. */
static Butterworth
design_filter(double low, double high)
{
	const double from = tan(M_PI * low), to = tan(M_PI * high);
	Butterworth filter = {.passes_level = low == 0};

	for (int32_t k = 0; k < ORDER / 2; k++)
	{
		const double complex pole = cexp(I * M_PI * (2 * k + ORDER + 1) / (2 * ORDER));

		if (low == 0)
			add_section(&filter, to * pole, 0, 0, to * to);
		else if (high == 0)
			add_section(&filter, from * pole, 1, 0, 0);
		else
		{
			const double complex middle = pole * (to - from) / 2;
			const double complex offset = csqrt(middle * middle - from * to);

			add_section(&filter, middle + offset, 0, to - from, 0);
			add_section(&filter, middle - offset, 0, to - from, 0);
		}
	}
	return filter;
}

/*
 * n_sections is a constant in each caller, so that the state stays in registers.  Only a band has
 * the most sections, and in them b1 is 0 and b2 is -b0.  So their b0 can all be applied first, and
 * each section then holds up the next by only two additions.
 */
static inline __attribute__((always_inline)) void
run_sections(const Butterworth *filter, int32_t n_sections, FilterPass *pass, const double *values,
             int64_t count, int64_t direction, double *results)
{
	const Butterworth own = *filter;
	const bool is_band = n_sections == MAX_SECTIONS;
	const double kept_level = own.passes_level ? pass->level : 0;
	FilterPass state = *pass;
	double gain = 1;

	for (int32_t s = 0; s < n_sections && is_band; s++)
		gain *= own.sections[s].b0;
	for (int64_t i = 0; i != count * direction; i += direction)
	{
		double x = (values[i] - state.level) * gain;

#pragma GCC unroll 4
		for (int32_t s = 0; s < n_sections; s++)
		{
			const Biquad *q = &own.sections[s];
			double *inputs = state.past[s];
			const double *outputs = state.past[s + 1];
			const double but_last =
			    is_band ? x - (inputs[1] + q->a2 * outputs[1])
			            : q->b1 * inputs[0] + q->b2 * inputs[1] + q->b0 * x - q->a2 * outputs[1];

			inputs[1] = inputs[0];
			inputs[0] = x;
			x = but_last - q->a1 * outputs[0];
		}
		state.past[n_sections][1] = state.past[n_sections][0];
		state.past[n_sections][0] = x;
		results[i] = is_band ? x : x + kept_level;
	}
	*pass = state;
}

/* Goes on with a pass.  A direction of -1 starts at the last value. */
static void
continue_pass(const Butterworth *filter, FilterPass *pass, const double *values, int64_t count,
              int64_t direction, double *results)
{
	for (int64_t done = 0; done < count; done += FLUSH_PERIOD)
	{
		const int64_t at = direction > 0 ? done : count - 1 - done;
		const int64_t piece = LESSER(count - done, FLUSH_PERIOD);

		check_cancel_every(done, CANCEL_PERIOD);
		if (filter->n_sections == MAX_SECTIONS)
			run_sections(filter, MAX_SECTIONS, pass, values + at, piece, direction, results + at);
		else
			run_sections(filter, ORDER / 2, pass, values + at, piece, direction, results + at);
		for (int32_t s = 1; s <= filter->n_sections; s++)
			if (fabs(pass->past[s][0]) + fabs(pass->past[s][1]) < NEGLIGIBLE)
				pass->past[s][0] = pass->past[s][1] = 0;
	}
}

static void
filter_run(const void *arg, const double *values, int64_t count, double *results)
{
	const Butterworth *filter = arg;
	const int64_t padding = LESSER(PADDING(filter->n_sections), count - 1), last = count - 1;
	double before[PADDING(MAX_SECTIONS)], after[PADDING(MAX_SECTIONS)];

	if (count == 1)
	{
		results[0] = filter->passes_level ? values[0] : 0;
		return;
	}
	for (int64_t i = 0; i < padding; i++)
	{
		before[i] = 2 * values[0] - values[padding - i];
		after[i] = 2 * values[last] - values[last - 1 - i];
	}

	FilterPass pass = {2 * values[0] - values[padding]};

	continue_pass(filter, &pass, before, padding, 1, before);
	continue_pass(filter, &pass, values, count, 1, results);
	continue_pass(filter, &pass, after, padding, 1, after);
	pass = (FilterPass){after[padding - 1]};
	continue_pass(filter, &pass, after, padding, -1, after);
	continue_pass(filter, &pass, results, count, -1, results);
}

static void
check_edge(const Signal *signal, const char *name, double edge)
{
	if (edge >= signal->rate / 2)
		raise_error(ERROR_PARAMETER,
		            signal->source->axis.kind == AXIS_NONE
		                ? "A series without an axis has one step in each unit of time, unless you "
		                  "give its rate."
		                : "Frequencies are in hertz on a time axis, and otherwise in cycles for "
		                  "each unit of the axis.",
		            "%s is %g, but must be below the Nyquist frequency %g, half of the rate %g",
		            name, edge, signal->rate / 2, signal->rate);
}

Series
signal_filter(const Signal *signal, double low, double high)
{
	double *values;

	if (low == 0 && high == 0)
		raise_error(ERROR_PARAMETER,
		            "Give low to remove what is slower, high to remove what is faster, or both.",
		            "a filter needs a frequency above 0 as low or high");
	if (high > 0 && low >= high)
		raise_error(ERROR_PARAMETER, "To remove a band, subtract it: s - mts_filter(s, low, high).",
		            "low is %g, but must be below high, which is %g", low, high);
	if (signal->rate == 0)
		return signal_blank_series(signal->source, signal->source->channels, &values);
	check_edge(signal, "low", low);
	check_edge(signal, "high", high);

	const Butterworth filter = design_filter(low / signal->rate, high / signal->rate);

	return signal_map_runs(signal, filter_run, &filter);
}
