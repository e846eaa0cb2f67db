/*
 * recordings.c
 *	  Gives windows that have no axis their places in the recordings that they were cut from.
 *
 * A held-out window tests nothing while windows that share its readings are trained on.  Without an
 * axis, only the values show that.  Each series is indexed by a hash of its first steps, and a
 * rolling hash (Rabin and Karp) finds the first other series that starts within it.  These links
 * form trees, one for each recording, and their shifts add up to places.
 */
#include "validate/recordings.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/random.h"
#include "validate/split.h"

/* A start is a quarter of the shortest series, and must vary enough not to recur by chance. */
#define KEY_PART 4
#define MIN_KEY_STEPS 8
#define MIN_DISTINCT_STEPS 6

#define HASH_BASE UINT64_C(0x9E3779B97F4A7C15)

#define NO_EXAMPLE (-1)

typedef struct Start
{
	uint64_t key;    /* 0 in an empty slot */
	int32_t example; /* NO_EXAMPLE if different series start so */
} Start;

typedef struct Link
{
	int32_t next;  /* an example that starts within this one, or NO_EXAMPLE */
	int64_t shift; /* by how many steps that starts later */
} Link;

typedef struct LinkSearch
{
	int32_t key_steps;
	uint64_t mask;
	Start *starts;
	Link *links;
} LinkSearch;

/* What is known of the tree under a root, in steps from the root's start. */
typedef struct ChainedRecording
{
	int32_t rows;
	double first;
	double last;
	double origin; /* of the root, on the axis that all recordings share */
} ChainedRecording;

/* A hash of all channels at each of the first count steps. */
static uint64_t *
hash_steps(const Series *series, int64_t count)
{
	uint64_t *hashes = NEW_ZEROS(count, uint64_t);

	for (int32_t c = 0; c < series->channels.count; c++)
		for (int64_t step = 0; step < count; step++)
		{
			const double value = series_value(series, c, step) + 0.0;
			uint64_t bits = 0;

			check_cancel_at(step);
			if (!isnan(value))
				memcpy(&bits, &value, sizeof(bits));
			hashes[step] = mix_bits(hashes[step] + bits + 1);
		}
	return hashes;
}

static bool
varies_enough(const uint64_t *hashes, int32_t count)
{
	uint64_t distinct[MIN_DISTINCT_STEPS];
	int32_t n_distinct = 0;

	for (int32_t i = 0; i < count && n_distinct < MIN_DISTINCT_STEPS; i++)
		n_distinct = add_if_new(distinct, n_distinct, hashes[i]);
	return n_distinct == MIN_DISTINCT_STEPS;
}

/* The slot that has the key, or else the empty one where it belongs. */
static Start *
find_start(const LinkSearch *search, uint64_t key)
{
	uint64_t slot = mix_bits(key) & search->mask;

	while (search->starts[slot].key != 0 && search->starts[slot].key != key)
		slot = (slot + 1) & search->mask;
	return &search->starts[slot];
}

static void
index_start(int32_t example, const Series *series, void *arg)
{
	const LinkSearch *search = arg;
	const uint64_t *hashes = hash_steps(series, search->key_steps);
	uint64_t key = 0;

	if (!varies_enough(hashes, search->key_steps))
		return;
	for (int32_t step = 0; step < search->key_steps; step++)
		key = key * HASH_BASE + hashes[step];

	Start *start = find_start(search, key);

	*start = (Start){key, start->key == 0 ? example : NO_EXAMPLE};
}

static void
link_to_next(int32_t example, const Series *series, void *arg)
{
	const LinkSearch *search = arg;
	const uint64_t *hashes = hash_steps(series, series->length);
	uint64_t oldest_weight = 1;
	uint64_t key = 0;

	for (int32_t step = 0; step < search->key_steps; step++)
	{
		key = key * HASH_BASE + hashes[step];
		oldest_weight *= HASH_BASE;
	}
	for (int64_t shift = 1; shift + search->key_steps <= series->length; shift++)
	{
		key = key * HASH_BASE + hashes[shift + search->key_steps - 1] -
		      oldest_weight * hashes[shift - 1];

		const Start *start = find_start(search, key);

		check_cancel_at(shift);
		if (start->key != 0 && start->example != NO_EXAMPLE && start->example != example)
		{
			search->links[example] = (Link){start->example, shift};
			return;
		}
	}
}

/* Copies of a series are linked to the first of them, which alone takes part in the search. */
static Link *
find_links(const Examples *examples, const int32_t *order, const SeriesStore *store)
{
	LinkSearch search = {INT32_MAX, 1, NULL, NEW_ARRAY(examples->count, Link)};
	bool *searched = NEW_ARRAY(examples->count, bool);

	for (int32_t i = 0; i < examples->count; i++)
		if (examples->items[i].length > MIN_KEY_STEPS)
			search.key_steps = LESSER(search.key_steps, examples->items[i].length / KEY_PART);
	search.key_steps = GREATER(search.key_steps, MIN_KEY_STEPS);
	for (int32_t i = 0, original = 0; i < examples->count; i++)
	{
		const Example *example = &examples->items[order[i]];
		const bool is_copy = i > 0 && example->content == examples->items[original].content;

		check_cancel_at(i);
		original = is_copy ? original : order[i];
		search.links[order[i]] = (Link){is_copy ? original : NO_EXAMPLE, 0};
		searched[order[i]] = !is_copy && example->length > search.key_steps;
	}
	while (search.mask < UINT64_C(2) * examples->count)
		search.mask = 2 * search.mask + 1;
	search.starts = NEW_ZEROS(search.mask + 1, Start);
	store->visit(store->owner, searched, index_start, &search);
	store->visit(store->owner, searched, link_to_next, &search);
	return search.links;
}

/* Makes every link point at its root, and a root's at itself.  Periodic values make rings. */
static void
link_to_roots(Link *links, const int32_t *order, int32_t count)
{
	bool *reached = NEW_ZEROS(count, bool);
	bool *rooted = NEW_ZEROS(count, bool);
	int32_t *path = NEW_ARRAY(count, int32_t);

	for (int32_t i = 0; i < count; i++)
	{
		int32_t depth = 0;

		for (int32_t at = order[i]; at != NO_EXAMPLE && !reached[at]; at = links[at].next)
		{
			check_cancel_at(at);
			reached[at] = true;
			path[depth++] = at;
		}
		while (depth > 0)
		{
			const int32_t at = path[--depth];
			const Link link = links[at];

			links[at] = link.next == NO_EXAMPLE || !rooted[link.next]
			                ? (Link){at, 0}
			                : (Link){links[link.next].next, link.shift + links[link.next].shift};
			rooted[at] = true;
		}
	}
}

/* Lays the recordings end to end, each as far from the last as it is long. */
static ChainedRecording *
measure_recordings(const Examples *examples, const int32_t *order, const Link *links)
{
	ChainedRecording *recordings = NEW_ZEROS(examples->count, ChainedRecording);
	double end = 0;

	for (int32_t i = 0; i < examples->count; i++)
	{
		ChainedRecording *recording = &recordings[links[i].next];

		check_cancel_at(i);
		recording->rows++;
		recording->first = fmin(recording->first, (double) -links[i].shift);
		recording->last =
		    fmax(recording->last, (double) (examples->items[i].length - links[i].shift));
	}
	for (int32_t i = 0; i < examples->count; i++)
	{
		ChainedRecording *recording = &recordings[order[i]];

		recording->origin = end + recording->last - 2 * recording->first;
		end = recording->origin + recording->last;
	}
	return recordings;
}

static void
place_examples(const Examples *examples, const SeriesStore *store, Example *placed)
{
	const int32_t *order = examples_sorted(examples, examples_by_content);
	Link *links = find_links(examples, order, store);

	link_to_roots(links, order, examples->count);

	const ChainedRecording *recordings = measure_recordings(examples, order, links);

	for (int32_t i = 0; i < examples->count; i++)
	{
		const ChainedRecording *recording = &recordings[links[i].next];
		const uint64_t name = examples->items[links[i].next].content;
		const double place = (double) -links[i].shift;
		const double share = (double) recording->rows / examples->count;

		check_cancel_at(i);
		if (recording->first == 0)
			continue;
		placed[i].first = recording->origin + place;
		placed[i].last = placed[i].first + placed[i].length - 1;
		placed[i].content = name;
		if (examples->grouping == 0)
			placed[i].group = name;

		/* A recording too large to be held out whole is cut into stretches that are not. */
		if (share * HELD_OUT_PART > 1)
			placed[i].content += (uint64_t) (ceil(share * HELD_OUT_PART) *
			                                 (place - recording->first) / (1 - recording->first));
	}
}

Examples
recordings_place(const Examples *examples, const SeriesStore *store)
{
	Examples placed = *examples;

	for (int32_t i = 0; i < examples->count; i++)
		if (example_has_span(&examples->items[i]))
			return placed;
	placed.items = mem_copy(examples->items, examples->count, sizeof(Example));
	placed.spans_are_inferred = true;

	MemoryScope *scope = scope_enter();

	place_examples(examples, store, placed.items);
	scope_leave(scope);
	return placed;
}
