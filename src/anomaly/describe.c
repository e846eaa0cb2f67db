/*
 * describe.c
 *	  Says what is wrong in an anomaly, in an operator's words and the channel's own unit.
 *
 * "Usual" means the nearest healthy window, so a machine is compared with the mode that it is in.
 */
#include "anomaly/anomalies.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "dataset/sample.h"

/* A statistic is worth naming from so many deviations, and a residual from so many. */
#define TELLING_STATISTIC 1.0
#define TELLING_RESIDUAL 3.5

/* At most so many windows of an anomaly are compared. */
#define MAX_COMPARED 8

static const char *
channel_name(const Schema *schema, int32_t channel)
{
	if (schema->channels.names != NULL)
		return schema->channels.names[channel];
	return schema->channels.count > 1 ? format_text("channel %d", channel + 1) : "the value";
}

/* Enough digits to show the difference of two values to two. */
static int
digits_to_tell(double a, double b)
{
	const double digits = 2 + floor(log10(fmax(fabs(a), fabs(b)))) - floor(log10(fabs(a - b)));

	return a != b ? (int) CLAMP(digits, 3, 7) : 3;
}

/* The rounding of a scaled value must not show where the reading was 0. */
static double
reading_of(const Schema *schema, int32_t channel, float scaled)
{
	const double value = unscaled_value(schema, channel, scaled);

	return fabs(value) > 1e-5 * fabs(value - schema->centers[channel]) ? value : 0;
}

static const char *
spike_in_words(const Curves *curves, const Schema *schema, Finding spike)
{
	const float *x = curves->stretch->tracks[spike.channel].filled;
	const float around =
	    (x[GREATER(spike.first - 1, 0)] + x[LESSER(spike.last + 1, curves->stretch->length - 1)]) /
	    2;
	float top = around;

	for (int32_t step = spike.first; step <= spike.last; step++)
		top = fabsf(x[step] - around) > fabsf(top - around) ? x[step] : top;

	const double to = reading_of(schema, spike.channel, top);
	const double from = reading_of(schema, spike.channel, around);
	const int digits = digits_to_tell(to, from);

	return format_text("%s from %.*g to %.*g", to > from ? "spikes" : "dips", digits, from, digits,
	                   to);
}

/* The mean statistics of some windows across an anomaly, and of their nearest healthy ones. */
typedef struct Comparison
{
	const WindowModel *model;
	double seen[N_STATISTICS];
	double usual[N_STATISTICS];
} Comparison;

static Comparison
compare_windows(const Curves *curves, Finding finding)
{
	const ChannelModel *channel = &curves->detector->channels[finding.channel];
	const Stretch *stretch = curves->stretch;
	const int32_t length = finding.last - finding.first + 1;
	Comparison comparison = {0};

	for (int32_t s = 0; s < channel->n_sizes && channel->windows[s].size <= stretch->length; s++)
		if (s == 0 || 2 * channel->windows[s].size <= length)
			comparison.model = &channel->windows[s];
	if (comparison.model == NULL)
		return comparison;

	const int32_t size = comparison.model->size;
	const int32_t count = CLAMP(length / size, 1, MAX_COMPARED);

	for (int64_t i = 0; i < count; i++)
	{
		const int32_t centre = finding.first + (int32_t) ((2 * i + 1) * length / count / 2);
		const int32_t first = CLAMP(centre - size / 2, 0, stretch->length - size);
		float seen[N_STATISTICS];
		float usual[N_STATISTICS];

		window_kernels()->statistics(stretch->tracks[finding.channel].filled + first, size, seen);
		windows_nearest_statistics(comparison.model, stretch, finding.channel, first, usual);
		for (Statistic k = 0; k < N_STATISTICS; k++)
		{
			comparison.seen[k] += seen[k] / (double) count;
			comparison.usual[k] += usual[k] / (double) count;
		}
	}
	return comparison;
}

static double
departure(const Comparison *comparison, Statistic k)
{
	if (comparison->model == NULL)
		return 0;
	return fabs(comparison->seen[k] - comparison->usual[k]) * comparison->model->gains[k];
}

/*
 * The nearest healthy window is the one farthest towards the fault.  That is right for a machine
 * with modes, but if the healthy windows differ by little more than noise, their mean is usual.
 */
static double
usual_statistic(const Comparison *comparison, Statistic k)
{
	const WindowModel *model = comparison->model;

	ASSERT(model != NULL);
	return 2 / model->gains[k] < fmax(comparison->usual[STATISTIC_DEVIATION],
	                                  comparison->usual[k] * (k > STATISTIC_GREATEST))
	           ? model->centers[k]
	           : comparison->usual[k];
}

static const char *
level_in_words(const Curves *curves, const Schema *schema, Finding finding, double usual_scaled)
{
	const float *x = curves->stretch->tracks[finding.channel].filled;
	const double usual = unscaled_value(schema, finding.channel, usual_scaled);
	double level = 0;

	for (int32_t step = finding.first; step <= finding.last; step++)
	{
		level += reading_of(schema, finding.channel, x[step]) / (finding.last - finding.first + 1);
		check_cancel_at(step);
	}

	const int digits = digits_to_tell(level, usual);

	if (curves->detector->channels[finding.channel].is_constant)
		return format_text("is %.*g, but used to be constant at %.*g", digits, level, digits,
		                   schema->centers[finding.channel]);

	/* A ratio means nothing for a channel that is usually near zero. */
	if (usual > schema->spreads[finding.channel] && level >= 2 * usual)
		return format_text("is %.*g times its usual level", level < 10 * usual ? 2 : 3,
		                   level / usual);
	return format_text("is %s, at %.*g against a usual %.*g", level > usual ? "high" : "low",
	                   digits, level, digits, usual);
}

static const char *
spread_in_words(const Comparison *comparison, Statistic k)
{
	const double ratio = comparison->seen[k] / usual_statistic(comparison, k);
	const bool is_noise = k == STATISTIC_RMS_CHANGE;

	if (!(ratio >= 0 && ratio < 100))
		return is_noise ? "is far noisier than usual" : "swings far more widely than usual";
	if (ratio < 1)
		return format_text("%s only %.0f%% as much as usual", is_noise ? "varies" : "swings",
		                   100 * ratio);
	return format_text(is_noise ? "is %.2g times as noisy as usual"
	                            : "swings %.2g times as widely as usual",
	                   ratio);
}

/* NULL unless the channel departs from one that usually tells much about it. */
static const char *
relation_in_words(const Curves *curves, const Schema *schema, Finding finding)
{
	const Detector *detector = curves->detector;
	const float *weights =
	    detector->relations.all.weights + (int64_t) finding.channel * detector->n_channels;
	const float *residuals = curves->channels[finding.channel].residuals;
	int32_t partner = -1;
	double sum = 0;
	double squares = 0;
	double count = 0;

	for (int32_t c = 0; c < detector->n_channels; c++)
		if (c != finding.channel && (partner < 0 || fabsf(weights[c]) > fabsf(weights[partner])))
			partner = c;
	for (int32_t step = finding.first; step <= finding.last; step++)
		if (!isnan(residuals[step]))
		{
			sum += residuals[step];
			squares += (double) residuals[step] * residuals[step];
			count++;
		}
	if (partner < 0 ||
	    !(sqrt(squares / count) > TELLING_RESIDUAL * detector->relations.spreads[finding.channel]))
		return NULL;
	if (2 * sum * sum < squares * count)
		return format_text("no longer follows %s", channel_name(schema, partner));
	return format_text("is %s than %s implies", sum > 0 ? "higher" : "lower",
	                   channel_name(schema, partner));
}

static const char *
windows_in_words(const Curves *curves, const Schema *schema, Finding finding)
{
	const Comparison comparison = compare_windows(curves, finding);
	const double level = departure(&comparison, STATISTIC_MEAN);
	const double noise = departure(&comparison, STATISTIC_RMS_CHANGE);
	const double swing = departure(&comparison, STATISTIC_DEVIATION);

	if (curves->detector->channels[finding.channel].is_constant)
		return level_in_words(curves, schema, finding, 0);
	if (level >= TELLING_STATISTIC && 2 * level >= GREATER(noise, swing))
		return level_in_words(curves, schema, finding,
		                      usual_statistic(&comparison, STATISTIC_MEAN));
	if (GREATER(noise, swing) >= TELLING_STATISTIC)
		return spread_in_words(&comparison,
		                       2 * noise >= swing ? STATISTIC_RMS_CHANGE : STATISTIC_DEVIATION);

	const char *relation = relation_in_words(curves, schema, finding);

	return relation != NULL ? relation : "has an unusual shape";
}

const char *
anomaly_in_words(const Curves *curves, const Schema *schema, Finding finding)
{
	const Track *track = &curves->stretch->tracks[finding.channel];
	const char *words;

	if (finding.sign == SIGN_WINDOWS)
		words = windows_in_words(curves, schema, finding);
	else if (finding.sign == SIGN_SPIKE)
		words = spike_in_words(curves, schema, finding);
	else if (!track_is_read(track, finding.first))
		words = "has no readings";
	else
		words = format_text("is frozen at %.5g",
		                    reading_of(schema, finding.channel, track->read[finding.first]));
	return format_text("%s %s", channel_name(schema, finding.channel), words);
}
