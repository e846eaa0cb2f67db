/*
 * model_datum.c
 *	  The envelope of a model: magic, format version and checksum.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_crc32c.h"

#include "base/memory.h"
#include "base/random.h"
#include "pg/common/aggregate.h"
#include "pg/common/compat.h"
#include "pg/model/model_datum.h"

#define MODEL_MAGIC "MTSM"
#define MODEL_FORMAT_VERSION 2

/*
 * A large model is mostly floats, which do not compress.  TOAST's compressor would find that out
 * only after taking longer than many fits, but it gives up at once on a value with no repeat in its
 * first kilobyte.  So a large model starts with that much noise.
 */
#define NOISE_SIZE 1024
#define LARGE_MODEL_SIZE 16384

/* A dump prints a bytea in hex, and a line of it must be under 1 GB. */
#define MAX_MODEL_SIZE 500000000

#define CHECKSUM_PIECE ((size_t) 16 << 20)

typedef struct Envelope
{
	char magic[4];
	uint16 version;
	uint16 noise_size;
	pg_crc32c checksum; /* of all that follows */
} Envelope;

static pg_crc32c
checksum(const char *data, size_t size)
{
	pg_crc32c crc;

	INIT_CRC32C(crc);
	for (size_t done = 0; done < size; done += CHECKSUM_PIECE)
	{
		CHECK_FOR_INTERRUPTS();
		COMP_CRC32C(crc, data + done, Min(size - done, CHECKSUM_PIECE));
	}
	FIN_CRC32C(crc);
	return crc;
}

bytea *
model_to_bytea(const Writer *fields)
{
	Envelope envelope = {MODEL_MAGIC, MODEL_FORMAT_VERSION,
	                     fields->size >= LARGE_MODEL_SIZE ? NOISE_SIZE : 0};
	const size_t size = VARHDRSZ + sizeof(Envelope) + envelope.noise_size + fields->size;

	if (size > MAX_MODEL_SIZE)
		raise_error(ERROR_LIMIT, "Fit with fewer features or fewer labels.",
		            "a model may take at most %d bytes, so that it can be dumped, not %zu",
		            MAX_MODEL_SIZE, size);

	bytea *value = palloc(size);
	char *body = VARDATA(value) + sizeof(Envelope);
	Random random = random_start(0, 0);

	SET_VARSIZE(value, size);
	for (int i = 0; i < envelope.noise_size; i++)
		body[i] = (char) random_bits(&random);
	mem_copy_to(body + envelope.noise_size, fields->data, fields->size);
	envelope.checksum = checksum(body, envelope.noise_size + fields->size);
	memcpy(VARDATA(value), &envelope, sizeof(Envelope));
	return value;
}

const Model *
model_from_bytea(const bytea *value)
{
	Reader in = reader_of_bytea(value);
	Envelope envelope;

	if (in.size < sizeof(envelope.magic) ||
	    memcmp(in.data, MODEL_MAGIC, sizeof(envelope.magic)) != 0)
		raise_error(ERROR_BAD_BYTES, "Pass a value made by mts_fit or its relatives.",
		            "the value of %zu bytes is not an mtsmine model", in.size);
	memcpy(&envelope, read_bytes(&in, sizeof(Envelope)), sizeof(Envelope));
	if (envelope.version < 1 || envelope.version > MODEL_FORMAT_VERSION)
		raise_error(ERROR_BAD_BYTES,
		            "Install the version of mtsmine that made the model, or a later one.",
		            "the model has format version %d, but this mtsmine reads up to version %d",
		            envelope.version, MODEL_FORMAT_VERSION);
	if (!EQ_CRC32C(envelope.checksum, checksum((const char *) in.data + in.at, in.size - in.at)))
		reader_fail(&in, "its checksum is wrong");
	if (envelope.noise_size != 0 && envelope.noise_size != NOISE_SIZE)
		reader_fail(&in, "its header is wrong");
	read_bytes(&in, envelope.noise_size);
	if (envelope.version == MODEL_FORMAT_VERSION)
		return model_load(&in);

	const Writer rewritten = model_from_format_1(&in);

	in = reader_of(&rewritten);

	const Model *model = model_load(&in);

	mem_free(rewritten.data);
	return model;
}
