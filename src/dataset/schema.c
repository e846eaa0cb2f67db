/*
 * schema.c
 *	  A model's knowledge of its input, and its bytes.
 */
#include "dataset/schema.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/numbers.h"

int32_t
schema_label_index(const Schema *schema, const char *label)
{
	for (int32_t k = 0; k < schema->n_labels; k++)
		if (strcmp(schema->labels[k], label) == 0)
			return k;
	return -1;
}

int32_t
samples_longest(const Sample *samples, int32_t count)
{
	int32_t longest = 1;

	for (int32_t i = 0; i < count; i++)
		longest = GREATER(longest, samples[i].length);
	return longest;
}

const char *
step_text(AxisKind kind, double step)
{
	return axis_is_time(kind) ? format_text("%.10g s", step / 1e6) : format_text("%.10g", step);
}

const char *
channels_text(const Channels *channels, const int32_t *positions, int32_t count)
{
	const char *text = NULL;

	for (int32_t i = 0; i < count; i++)
		text = join_text(text, ", ", channel_label(channels, positions[i]));
	return text;
}

void
schema_finish(Schema *schema)
{
	double *gains = NEW_ARRAY(schema->channels.count, double);

	schema->channel_positions = (Dictionary){0};
	schema->is_linear = schema->scaling != SCALE_SERIES;
	for (int32_t c = 0; c < schema->channels.count; c++)
	{
		gains[c] = schema->spreads[c] > 0 ? 1 / schema->spreads[c] : 0;
		schema->is_linear &= !schema->compressed[c];
		if (schema->channels.names != NULL)
			dictionary_add(&schema->channel_positions, schema->channels.names[c]);
	}
	schema->gains = gains;
}

static void
write_texts(Writer *out, const char *const *texts, int32_t count)
{
	write_int(out, count);
	for (int32_t i = 0; i < count; i++)
		write_text(out, texts[i]);
}

static Dictionary
read_distinct_texts(Reader *in, int32_t min, int32_t max)
{
	const int32_t count = read_count(in, min, max, sizeof(int32_t));
	Dictionary texts = {0};

	for (int32_t i = 0; i < count; i++)
		if (dictionary_add(&texts, read_text(in)) != i)
			reader_fail(in, "a name is repeated");
	return texts;
}

void
write_schema(Writer *out, const Schema *schema)
{
	const Channels *channels = &schema->channels;

	write_int(out, schema->supervision);
	write_int(out, channels->rank);
	write_ints(out, channels->shape, channels->rank);
	write_texts(out, channels->names, channels->names != NULL ? channels->count : 0);
	write_texts(out, schema->labels, schema->n_labels);
	write_int(out, schema->min_length);
	write_int(out, schema->max_length);
	write_int(out, schema->axis_kind);
	write_double(out, schema->sampling_step);
	write_double(out, schema->min_step);
	write_double(out, schema->max_step);
	write_int(out, schema->scaling);
	write_doubles(out, schema->centers, channels->count);
	write_doubles(out, schema->spreads, channels->count);
	write_ints(out, schema->compressed, channels->count);
	write_double(out, schema->target_center);
	write_double(out, schema->target_spread);
}

static Channels
read_channels(Reader *in)
{
	Channels channels = {.count = 1, .rank = read_int(in, 1, MAX_CHANNEL_RANK)};

	for (int32_t mode = 0; mode < channels.rank; mode++)
	{
		channels.shape[mode] = read_int(in, 1, MAX_CHANNELS / channels.count);
		channels.count *= channels.shape[mode];
	}

	const Dictionary names = read_distinct_texts(in, 0, channels.count);

	if (names.count != 0 && names.count != channels.count)
		reader_fail(in, "some channels have no name");
	channels.names = names.words;
	return channels;
}

Schema
read_schema(Reader *in)
{
	Schema schema = {.supervision = read_int(in, SUPERVISION_LABEL, SUPERVISION_NONE)};

	schema.channels = read_channels(in);

	const Dictionary labels =
	    read_distinct_texts(in, schema.supervision == SUPERVISION_LABEL ? 2 : 0,
	                        schema.supervision == SUPERVISION_TARGET ? 0 : MAX_LABELS);

	schema.n_labels = labels.count;
	schema.labels = labels.words;
	schema.min_length = read_int(in, 1, MAX_SERIES_VALUES);
	schema.max_length = read_int(in, schema.min_length, MAX_SERIES_VALUES);
	schema.axis_kind = read_int(in, AXIS_NONE, AXIS_NUMBER);
	schema.sampling_step = read_double(in);
	schema.min_step = read_double(in);
	schema.max_step = read_double(in);
	schema.scaling = read_int(in, SCALE_CHANNEL, SCALE_SERIES);
	schema.centers = read_doubles(in, schema.channels.count);
	schema.spreads = read_doubles(in, schema.channels.count);
	schema.compressed = read_ints(in, schema.channels.count, 0, 1);
	schema.target_center = read_double(in);
	schema.target_spread = read_double(in);
	schema_finish(&schema);
	return schema;
}
