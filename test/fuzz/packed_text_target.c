/*
 * packed_text_target.c
 *	  Reads text as a packed series, and hands whatever is accepted to the target for series.
 */
#include "target.h"

#include "series/text/packed_text.h"

#define N_SEEDS 16

static Writer
packed_text_seed(const char *name, int32_t number)
{
	const Writer packed = series_target.seed(name, number);
	char *text = packed_text_write((const PackedHeader *) packed.data) + strlen(PACKED_TEXT_PREFIX);

	return (Writer){(uint8_t *) text, strlen(text)};
}

static void
use_packed_text(void *input)
{
	const Writer *bytes = input;
	char *text = NEW_ZEROS(bytes->size + 1, char);

	mem_copy_to(text, bytes->data, bytes->size);

	const Series series = packed_text_read(text);
	PackedHeader *packed = series_pack(&series);

	series_target.use(&(Writer){(uint8_t *) packed, packed_layout(packed).size});
}

const Target packed_text_target = {N_SEEDS, packed_text_seed, use_packed_text};
