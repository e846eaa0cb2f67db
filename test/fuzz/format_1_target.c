/*
 * format_1_target.c
 *	  Reads bytes as a model of format 1, and hands what that becomes to the target for models.
 *
 * Today's code cannot write that format, so the seeds are the models that 0.1.0 stored.
 */
#include "target.h"

#include <stdio.h>
#include <stdlib.h>

/* A line has a name, a tab and the model in base 64. */
#define MODELS_FILE "test/fixtures/0.1.0/models.tsv"
#define N_SEEDS 16

/* See "Models" in docs/formats.md. */
#define NOISE_SIZE_AT 6
#define ENVELOPE_SIZE 12

static Writer
decode_base_64(const char *text)
{
	static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	const size_t n_digits = strspn(text, digits);
	Writer bytes = writer_start();
	uint32_t bits = 0;

	for (size_t at = 0; at < n_digits; at++)
	{
		bits = bits << 6 | (uint32_t) (strchr(digits, text[at]) - digits);
		if (at % 4 > 0)
			write_bytes(&bytes, &(uint8_t){(uint8_t) (bits >> (6 - 2 * (at % 4)))}, 1);
	}
	return bytes;
}

static Writer
format_1_seed(const char *name, int32_t number)
{
	FILE *file = fopen(MODELS_FILE, "r");
	char *line = NULL;
	size_t room = 0;

	assert_non_null(file);
	do
		assert_true(getline(&line, &room, file) > 0);
	while (number-- > 0);

	const Writer stored = decode_base_64(strchr(line, '\t') + 1);
	uint16_t noise_size;

	free(line);
	assert_int_equal(fclose(file), 0);
	memcpy(&noise_size, stored.data + NOISE_SIZE_AT, sizeof(noise_size));
	return (Writer){stored.data + ENVELOPE_SIZE + noise_size,
	                stored.size - ENVELOPE_SIZE - noise_size};
}

static void
use_format_1(void *input)
{
	Reader in = reader_of(input);
	Writer rewritten = model_from_format_1(&in);

	model_target.use(&rewritten);
}

const Target format_1_target = {N_SEEDS, format_1_seed, use_format_1};
