/*
 * memo.c
 *	  A short list of results, each after its key and size.
 */
#include "methods/stlfda/memo.h"

#include <string.h>

#include "base/memory.h"
#include "base/random.h"

#define MAX_MEMO_BYTES 4000000

typedef struct MemoHeader
{
	uint64_t key;
	uint64_t size;
} MemoHeader;

Memo
memo_start(void)
{
	Writer *records = NEW(Writer);

	*records = writer_start();
	return (Memo){records};
}

Memo
memo_given(Memo memo, double number)
{
	uint64_t bits;

	memcpy(&bits, &number, sizeof(bits));
	return (Memo){memo.records, mix_bits(mix_bits(memo.key + 1) + bits)};
}

bool
memo_recall(Memo memo, void *result, size_t size)
{
	if (memo.records == NULL)
		return false;
	for (Reader in = reader_of(memo.records); in.at < in.size;)
	{
		MemoHeader header;

		memcpy(&header, read_bytes(&in, sizeof(header)), sizeof(header));

		const uint8_t *bytes = read_bytes(&in, header.size);

		if (header.key == memo.key && header.size == size)
		{
			memcpy(result, bytes, size);
			return true;
		}
	}
	return false;
}

void
memo_keep(Memo memo, const void *result, size_t size)
{
	if (memo.records == NULL || memo.records->size + size > MAX_MEMO_BYTES)
		return;
	write_bytes(memo.records, &(MemoHeader){memo.key, size}, sizeof(MemoHeader));
	write_bytes(memo.records, result, size);
}
