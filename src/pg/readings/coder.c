/*
 * coder.c
 *	  Looks a value up by its bytes, so that each is turned into text once and not for every row.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "common/hashfn.h"
#include "funcapi.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"

#include "base/random.h"
#include "pg/common/compat.h"
#include "pg/common/label.h"
#include "pg/readings/coder.h"

/* The bytes of a value.  One that is passed by value is its own digest, and has no bytes. */
typedef struct ValueImage
{
	uint64 digest;
	const char *bytes;
	Size size;
} ValueImage;

typedef struct CodedValue
{
	ValueImage image;
	int32 number;
	char status;
} CodedValue;

static inline bool
same_image(ValueImage a, ValueImage b)
{
	return a.digest == b.digest && a.size == b.size &&
	       (a.size <= sizeof(uint64) || memcmp(a.bytes, b.bytes, a.size) == 0);
}

#define SH_PREFIX coded
#define SH_ELEMENT_TYPE CodedValue
#define SH_KEY_TYPE ValueImage
#define SH_KEY image
#define SH_HASH_KEY(table, key) ((uint32) mix_bits((key).digest))
#define SH_EQUAL(table, a, b) same_image(a, b)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

struct Coder
{
	MemoryContext context;
	int first;
	TupleDesc columns; /* only its own */
	bool by_value;     /* of the first column */
	int16 length;
	LabelReader reader; /* of a single column */
	StringInfoData joined;
	coded_hash *numbers;
	Dictionary words;
	bool closed;
};

Coder *
coder_start(TupleDesc columns, int first, int count)
{
	Coder *coder = palloc(sizeof(Coder));
	const FormData_pg_attribute *column = TupleDescAttr(columns, first);

	*coder = (Coder){CurrentMemoryContext,
	                 first,
	                 CreateTemplateTupleDesc(count),
	                 column->attbyval,
	                 column->attlen,
	                 .numbers = coded_create(CurrentMemoryContext, 256, NULL)};
	for (int i = 0; i < count; i++)
		TupleDescCopyEntry(coder->columns, (AttrNumber) (i + 1), columns,
		                   (AttrNumber) (first + i + 1));
	if (count > 1)
		BlessTupleDesc(coder->columns);
	label_reader_prepare(&coder->reader, column->atttypid, CurrentMemoryContext);
	initStringInfo(&coder->joined);
	return coder;
}

void
coder_close(Coder *coder, const char *const *words, int32 count)
{
	for (int32 i = 0; i < count; i++)
		dictionary_append(&coder->words, words[i]);
	coder->closed = true;
}

/* Up to eight bytes are their own digest. */
static inline ValueImage
image_of_bytes(const char *bytes, Size size)
{
	uint64 digest = 0;

	if (size > sizeof(uint64))
		return (ValueImage){hash_bytes((const unsigned char *) bytes, (int) size), bytes, size};
	for (Size i = 0; i < size; i++)
		digest = digest << BITS_PER_BYTE | (unsigned char) bytes[i];
	return (ValueImage){digest, bytes, size};
}

static inline ValueImage
image_of_value(Datum value, bool by_value, int16 length)
{
	if (by_value)
		return (ValueImage){value};
	if (length != -1)
		return image_of_bytes(DatumGetPointer(value), datumGetSize(value, false, length));

	const struct varlena *plain = PG_DETOAST_DATUM_PACKED(value);

	return image_of_bytes(VARDATA_ANY(plain), VARSIZE_ANY_EXHDR(plain));
}

/* Each column adds its size, its digest and any bytes that the digest does not hold. */
static ValueImage
image_of_columns(Coder *coder, const TupleTableSlot *row)
{
	resetStringInfo(&coder->joined);
	for (int i = 0; i < coder->columns->natts; i++)
	{
		const FormData_pg_attribute *column = TupleDescAttr(coder->columns, i);
		const bool is_null = row->tts_isnull[coder->first + i];
		const ValueImage image = is_null ? (ValueImage){0}
		                                 : image_of_value(row->tts_values[coder->first + i],
		                                                  column->attbyval, column->attlen);
		const uint64 header[2] = {is_null ? PG_UINT64_MAX : image.size, image.digest};

		appendBinaryStringInfoNT(&coder->joined, (const char *) header, sizeof(header));
		if (image.size > sizeof(uint64))
			appendBinaryStringInfoNT(&coder->joined, image.bytes, (int) image.size);
	}
	return image_of_bytes(coder->joined.data, coder->joined.len);
}

static const char *
text_of_row(Coder *coder, const TupleTableSlot *row)
{
	Datum *values = row->tts_values + coder->first;

	if (coder->columns->natts == 1)
		return label_of_datum(&coder->reader, values[0],
		                      TupleDescAttr(coder->columns, 0)->attcollation);

	HeapTuple tuple = heap_form_tuple(coder->columns, values, row->tts_isnull + coder->first);

	return OidOutputFunctionCall(F_RECORD_OUT, HeapTupleGetDatum(tuple));
}

/* A closed coder may meet any number of unknown values, so it remembers only so many. */
#define MAX_REMEMBERED_UNKNOWNS 100000

static int32
add_value(Coder *coder, const TupleTableSlot *row, ValueImage image)
{
	const char *text = text_of_row(coder, row);
	MemoryContext caller = MemoryContextSwitchTo(coder->context);
	const int32 number =
	    coder->closed ? dictionary_find(&coder->words, text) : dictionary_add(&coder->words, text);
	bool found;

	if (number >= 0 || coder->numbers->members < MAX_REMEMBERED_UNKNOWNS)
	{
		if (image.size > sizeof(uint64))
			image.bytes = memcpy(palloc(image.size), image.bytes, image.size);
		coded_insert(coder->numbers, image, &found)->number = number;
	}
	MemoryContextSwitchTo(caller);
	return number;
}

int32
coder_number(Coder *coder, const TupleTableSlot *row)
{
	const bool single = coder->columns->natts == 1;

	if (single && row->tts_isnull[coder->first])
		return -1;

	const ValueImage image =
	    single ? image_of_value(row->tts_values[coder->first], coder->by_value, coder->length)
	           : image_of_columns(coder, row);
	const CodedValue *known = coded_lookup(coder->numbers, image);

	return known != NULL ? known->number : add_value(coder, row, image);
}

const Dictionary *
coder_words(const Coder *coder)
{
	return &coder->words;
}
