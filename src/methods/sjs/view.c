/*
 * view.c
 *	  Cuts single windows from a series and prepares them as patterns.
 */
#include "methods/sjs/view.h"

#include <math.h>

#include "base/error.h"

void
view_excerpt(const ShapeletView *view, const Sample *sample, int32_t position, float *excerpt)
{
	const int32_t last = sample->length - 1;

	for (int32_t c = 0; c < view->n_channels; c++)
	{
		const float *values = sample->values + (int64_t) view->channels[c] * sample->length;

		for (int32_t i = 0; i < view->length; i++)
		{
			const int32_t step = position * view->stride + i * view->dilation;
			const float value = values[LESSER(step, last)];

			*excerpt++ = view->differenced ? values[LESSER(step + 1, last)] - value : value;
		}
	}
}

size_t
bank_floats(int32_t n_taps, int32_t width)
{
	return (size_t) (n_taps + 1) * width;
}

ViewBank
bank_over(float *floats, int32_t n_taps, int32_t width)
{
	return (ViewBank){width, floats, floats + (size_t) n_taps * width};
}

void
bank_set(const ViewBank *bank, int32_t lane, const ShapeletView *view, const float *excerpt)
{
	const int32_t n_taps = view_taps(view);
	double centers[MAX_VIEW_CHANNELS] = {0};
	double power = 0;

	ASSERT(lane < bank->width);
	for (int32_t c = 0, tap = 0; c < view->n_channels; c++, tap += view->length)
	{
		if (view->normalised)
		{
			for (int32_t i = 0; i < view->length; i++)
				centers[c] += excerpt[tap + i];
			centers[c] /= view->length;
		}
		for (int32_t i = 0; i < view->length; i++)
			power += (excerpt[tap + i] - centers[c]) * (excerpt[tap + i] - centers[c]);
	}
	power /= n_taps;

	const double gain = view->normalised ? 1 / sqrt(power + FLAT_VARIANCE) : 1;
	const double factor = -2 * gain / n_taps;

	for (int32_t c = 0, tap = 0; c < view->n_channels; c++)
		for (int32_t i = 0; i < view->length; i++, tap++)
			bank->weights[tap * bank->width + lane] = factor * (excerpt[tap] - centers[c]);
	bank->powers[lane] = power * gain * gain;
}

/*
 * The length, the stride, the dilation in strides, normalised, differenced, the number of channels
 * and the channels.
 */
void
write_view(Writer *out, const ShapeletView *view)
{
	ASSERT(view->dilation % view->stride == 0 && view->length * view->dilation <= MAX_VIEW_SPAN);
	write_int(out, view->length);
	write_int(out, view->stride);
	write_int(out, view->dilation / view->stride);
	write_int(out, view->normalised);
	write_int(out, view->differenced);
	write_int(out, view->n_channels);
	write_ints(out, view->channels, view->n_channels);
}

ShapeletView
read_view(Reader *in, const Schema *schema)
{
	ShapeletView view = {0};

	view.length = read_int(in, 1, MAX_VIEW_LENGTH);
	view.stride = read_int(in, 1, MAX_VIEW_SPAN / view.length);
	view.dilation = view.stride * read_int(in, 1, MAX_VIEW_SPAN / view.length / view.stride);
	view.normalised = read_int(in, 0, 1);
	view.differenced = read_int(in, 0, 1);
	view.n_channels = read_int(in, 1, MAX_VIEW_CHANNELS);
	for (int32_t c = 0; c < view.n_channels; c++)
		view.channels[c] =
		    read_int(in, c == 0 ? 0 : view.channels[c - 1] + 1, schema->channels.count - 1);
	return view;
}
