/*
 * spectrum.c
 *	  Describes a vibration by its energy in bands of frequency.
 *
 * A row of very many cycles is a sample of a process, not a shape: where each cycle falls is
 * chance.  The spectrum is all there is to know of such a process if it is Gaussian, and the
 * spectrum of its envelope adds the rhythm of impacts, as from a damaged bearing.  A feature is the
 * logarithm of Welch's estimate of either, over one band.
 */
#include "methods/features/spectrum.h"

#include <string.h>

#include "base/parallel.h"
#include "base/text.h"
#include "signal/envelope.h"

/* A row holds four segments end to end, so that an estimate is the mean of seven or more. */
#define SEGMENTS_PER_ROW 4
#define MIN_SEGMENT 32
#define MAX_SEGMENT 1024

/* Fewer cycles in a row are a shape, which the other blocks see better. */
#define MIN_CYCLES 32
#define MIN_BANDS 4
#define MAX_MEASURED_ROWS 256

/* Values are scaled to a variance of 1, so a lower density than this is rounding. */
#define DENSITY_FLOOR 1e-10

enum
{
	OF_VALUES,
	OF_ENVELOPE,
	N_SPECTRA
};

static const OptionSpec options[] = {
    {"features", OPTION_INTEGER, NUMBER_VALUE(1000), "The most features.", 1, MAX_FEATURES},
    {NULL},
};

typedef struct FrequencyBands
{
	Welch welch;
	int32_t count; /* in each spectrum */
} FrequencyBands;

typedef struct BandWork
{
	FftWork fft;
	double *segment;
	double *powers[N_SPECTRA];
} BandWork;

static BandWork
lay_out_work(const Welch *welch, Arena *arena)
{
	BandWork work;

	work.fft.values = ARENA_ARRAY(arena, welch->segment, double);
	work.fft.spectrum = ARENA_ARRAY(arena, spectrum_size(welch->segment), double);
	work.segment = ARENA_ARRAY(arena, welch->segment, double);
	for (int32_t s = 0; s < N_SPECTRA; s++)
		work.powers[s] = ARENA_ARRAY(arena, welch->n_bins, double);
	return work;
}

/* The bands share out the bins above 0. */
static int64_t
first_bin(const FrequencyBands *bands, int32_t band)
{
	return 1 + (bands->welch.n_bins - 1) * band / bands->count;
}

/*
 * The envelope is taken of each segment alone, since the window hides its ends.  A row shorter than
 * a segment is continued at its mean.
 */
static void
measure_channel(const FrequencyBands *bands, const float *x, int32_t length, BandWork work,
                float *features)
{
	const Welch *welch = &bands->welch;
	const double mean = mean_of_floats(x, length);
	int64_t n_segments = 0;

	for (int32_t s = 0; s < N_SPECTRA; s++)
		memset(work.powers[s], 0, welch->n_bins * sizeof(double));
	for (int64_t at = 0; at == 0 || at + welch->segment <= length; at += welch_hop(welch))
	{
		for (int64_t i = 0; i < welch->segment; i++)
			work.segment[i] = at + i < length ? x[at + i] - mean : 0;
		welch_add_segment(welch, work.segment, work.fft, work.powers[OF_VALUES]);
		envelope_by_transform(work.segment, welch->segment, work.fft, work.segment);
		welch_add_segment(welch, work.segment, work.fft, work.powers[OF_ENVELOPE]);
		n_segments++;
		check_cancel();
	}
	for (int32_t s = 0; s < N_SPECTRA; s++)
	{
		welch_finish(welch, n_segments, 1, work.powers[s]);
		for (int32_t band = 0; band < bands->count; band++)
		{
			double power = DENSITY_FLOOR;

			for (int64_t k = first_bin(bands, band); k < first_bin(bands, band + 1); k++)
				power += work.powers[s][k];
			*features++ = (float) log(power);
		}
	}
}

/* Half the crossings of the mean, in the average row of the channel that has most. */
static double
cycles_in_row(const TrainingSet *rows)
{
	int64_t most = 0;

	for (int64_t c = 0; c < rows->schema->channels.count; c++)
	{
		int64_t crossings = 0;

		for (const Sample *row = rows->rows; row < rows->rows + rows->n_rows; row++)
		{
			const float *x = row->values + c * row->length;
			const double mean = mean_of_floats(x, row->length);

			for (int32_t step = 1; step < row->length; step++)
				crossings += (x[step] > mean) != (x[step - 1] > mean);
			check_cancel();
		}
		most = GREATER(most, crossings);
	}
	return (double) most / 2 / rows->n_rows;
}

/* The fields: the binary logarithm of the segment, and the number of bands. */
static void
spectrum_fit(Fit *fit)
{
	const Schema *schema = fit->set->schema;
	const int32_t longest = LESSER(schema->min_length / SEGMENTS_PER_ROW, MAX_SEGMENT);
	const int32_t affordable =
	    option_int(fit->options, "features") / N_SPECTRA / schema->channels.count;

	if (longest < MIN_SEGMENT || affordable < MIN_BANDS)
		return;

	const TrainingSet rows = training_set_sample(fit->set, MAX_MEASURED_ROWS, fit->seed);
	const double cycles = cycles_in_row(&rows);
	const int32_t order = ilogb(longest), n_bands = LESSER(affordable, (1 << order) / 2);

	if (cycles < MIN_CYCLES)
		return;
	write_int(fit->out, order);
	write_int(fit->out, n_bands);
}

static void
spectrum_load(Extractor *self, Reader *in)
{
	const int32_t segment = 1 << read_int(in, ilogb(MIN_SEGMENT), ilogb(MAX_SEGMENT));
	const int32_t n_bands = read_int(
	    in, 1, LESSER(segment / 2, MAX_FEATURES / N_SPECTRA / self->schema->channels.count));
	FrequencyBands *bands = NEW(FrequencyBands);

	fft_prepare(FFT_REPRODUCIBLE, segment);
	*bands = (FrequencyBands){welch_create(segment, 1), n_bands};
	self->state = bands;
	self->n_features = self->schema->channels.count * N_SPECTRA * n_bands;

	/* Logarithms share a unit, so a band that varies little is not blown up into evidence. */
	self->blocks[self->n_blocks++] =
	    (FeatureBlock){"spectrum", self->n_features, .comparable = true};
}

static size_t
spectrum_scratch_size(const Extractor *self, int32_t length)
{
	const FrequencyBands *bands = self->state;
	Arena arena = {0};

	lay_out_work(&bands->welch, &arena);
	return arena.used;
}

static void
spectrum_transform(const Extractor *self, const Sample *sample, void *scratch, float *features)
{
	ASSERT(scratch != NULL);

	const FrequencyBands *bands = self->state;
	const BandWork work = lay_out_work(&bands->welch, &(Arena){scratch});

	for (int64_t c = 0; c < self->schema->channels.count; c++)
		measure_channel(bands, sample->values + c * sample->length, sample->length, work,
		                features + c * N_SPECTRA * bands->count);
}

static int32_t
channel_of_feature(const Extractor *self, int32_t feature)
{
	return feature / (self->n_features / self->schema->channels.count);
}

/* A bin reaches half way to its neighbours. */
static const char *
band_text(const Extractor *self, int32_t feature)
{
	const FrequencyBands *bands = self->state;
	const Schema *schema = self->schema;
	const bool in_time = axis_is_time(schema->axis_kind), placed = schema->axis_kind != AXIS_NONE;
	const double rate = placed ? (in_time ? 1e6 : 1) / schema->sampling_step : 1;
	const double width = rate / (double) bands->welch.segment;
	const int32_t band = feature % bands->count;

	return format_text("%senergy at %.4g to %.4g %s",
	                   feature / bands->count % N_SPECTRA == OF_ENVELOPE ? "envelope " : "",
	                   ((double) first_bin(bands, band) - 0.5) * width,
	                   fmin(((double) first_bin(bands, band + 1) - 0.5) * width, rate / 2),
	                   in_time  ? "Hz"
	                   : placed ? "cycles a unit"
	                            : "cycles a step");
}

static FeatureNote
spectrum_describe_feature(const Extractor *self, int32_t feature)
{
	return (FeatureNote){
	    format_text("%s on %s", band_text(self, feature),
	                channel_label(&self->schema->channels, channel_of_feature(self, feature)))};
}

static void
spectrum_locate(const Extractor *self, const Sample *sample, Evidence *evidence)
{
	evidence->first = 0;
	evidence->last = sample->length - 1;
	evidence->beyond_values = true;
	evidence_add_channel(evidence, channel_of_feature(self, evidence->feature));
	if (!evidence->place_only)
		evidence->description = format_text("%s %s", evidence->below_usual ? "low" : "high",
		                                    band_text(self, evidence->feature));
}

const Method spectrum_method = {
    .name = "spectrum",
    .options = options,
    .fit = spectrum_fit,
    .load = spectrum_load,
    .scratch_size = spectrum_scratch_size,
    .transform = spectrum_transform,
    .describe_feature = spectrum_describe_feature,
    .locate = spectrum_locate,
};
