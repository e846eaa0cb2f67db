/*
 * survey.c
 *	  Looks at the first rows of some keys.  Each key votes with its readings, and the median
 *	  wins, so a device at another rate has no say.
 */
#include "readings/survey.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/random.h"
#include "series/rhythm.h"

/* The keys share a budget of values, but each gets at least so many readings of each channel. */
#define SURVEYED_VALUES 500000
#define LEAST_READINGS 64

/* A row counter rises at all but one in so many rows, which came late or after a restart. */
#define ROWS_PER_LATE_ROW 10

typedef struct ChannelVotes
{
	int32_t count;
	double steps[SURVEYED_KEYS];
	double spacings[SURVEYED_KEYS];
	double weights[SURVEYED_KEYS];

	int64_t n_rises;
	int64_t n_others;
	bool has_fraction;
	bool comes_back; /* a key has clearly more readings than whole numbers in their range */
	bool varies_within_key;
	bool varies_between_keys;
	bool has_value;
	double value;
} ChannelVotes;

uint64_t
key_hash(const char *key)
{
	uint64_t hash = key != NULL;

	for (; key != NULL && *key != '\0'; key++)
		hash = mix_bits(hash + (unsigned char) *key);
	return mix_bits(hash + 1);
}

void
surveyed_keys_offer(SurveyedKeys *keys, uint64_t hash, int32_t number)
{
	int32_t at = keys->count;

	for (; at > 0 && keys->hashes[at - 1] > hash; at--)
	{
		keys->hashes[at] = keys->hashes[at - 1];
		keys->numbers[at] = keys->numbers[at - 1];
	}
	keys->hashes[at] = hash;
	keys->numbers[at] = number;
	keys->count = LESSER(keys->count + 1, SURVEYED_KEYS);
}

static void
vote_on_rhythm(const Series *track, ChannelVotes *votes)
{
	ChannelRhythm rhythm = rhythm_of_channel(track, EVERY_STEP, NO_HINTS);
	const int64_t n_spacings = rhythm.count - 1 - rhythm.n_gaps;

	if (rhythm.step > 0 && n_spacings > 0)
	{
		double elapsed = 0;

		for (int64_t stretch = 0; stretch <= rhythm.n_gaps; stretch++)
			elapsed +=
			    rhythm.at[(stretch < rhythm.n_gaps ? rhythm.gaps[stretch] : rhythm.count) - 1] -
			    rhythm.at[stretch > 0 ? rhythm.gaps[stretch - 1] : 0];
		votes->steps[votes->count] = rhythm.step;
		votes->spacings[votes->count] = fmax(elapsed / (double) n_spacings, rhythm.step);
		votes->weights[votes->count++] = (double) n_spacings;
	}
	rhythm_free_channel(&rhythm);
}

/* Means of repeated rows need not be whole, even if the rows are. */
static void
vote_on_values(const Series *track, bool has_means, ChannelVotes *votes)
{
	const double *values = track->values;
	double least = values[0], greatest = values[0];

	for (int64_t i = 1; i < track->length; i++)
	{
		votes->n_rises += values[i] > values[i - 1];
		votes->n_others += values[i] <= values[i - 1];
		votes->has_fraction |= !has_means && values[i] != rint(values[i]);
		least = LESSER(least, values[i]);
		greatest = GREATER(greatest, values[i]);
	}
	votes->has_fraction |= !has_means && values[0] != rint(values[0]);
	votes->comes_back |=
	    greatest - least + 1 < (double) track->length * (1 - 1.0 / ROWS_PER_LATE_ROW);
	votes->varies_within_key |= least < greatest;
	votes->varies_between_keys |= votes->has_value && votes->value != values[0];
	votes->has_value = true;
	votes->value = values[0];
}

static double
weighted_median(const double *values, const double *weights, int32_t count)
{
	int32_t *order = order_descending(values, count);
	double balance = 0, median = 0;

	for (int32_t i = 0; i < count; i++)
		balance += weights[i];
	for (int32_t i = 0; i < count && balance >= 0; i++)
	{
		median = values[order[i]];
		balance -= 2 * weights[order[i]];
	}
	mem_free(order);
	return median;
}

static ChannelSurvey
count_votes(const ChannelVotes *votes)
{
	const bool enough = votes->n_rises + votes->n_others >= ROWS_PER_LATE_ROW;

	return (ChannelSurvey){
	    weighted_median(votes->steps, votes->weights, votes->count),
	    weighted_median(votes->spacings, votes->weights, votes->count),
	    enough && !votes->has_fraction && !votes->comes_back &&
	        votes->n_others * ROWS_PER_LATE_ROW <= votes->n_rises,
	    enough && !votes->has_fraction && !votes->varies_within_key && votes->varies_between_keys,
	};
}

int64_t
survey_rows_of_key(const RowLayout *layout, int32_t n_keys)
{
	const int32_t n_channels = layout->channels.count;
	const int64_t n_readings =
	    GREATER(SURVEYED_VALUES / GREATER(n_keys, 1) / n_channels, LEAST_READINGS);

	return n_readings * (layout_is_narrow(layout) ? n_channels : 1);
}

ChannelSurvey *
survey_table(const SortedTable *table, RepeatCounts *repeats)
{
	const RowLayout *layout = &table->layout;
	const int32_t n_channels = layout->channels.count;
	ChannelSurvey *survey = NEW_ARRAY(n_channels, ChannelSurvey);
	MemoryScope *whole = scope_enter();
	ChannelVotes *votes = NEW_ZEROS(n_channels, ChannelVotes);
	SurveyedKeys keys = {0};

	for (int32_t key = 0; key < table->n_keys; key++)
	{
		check_cancel_at(key);
		surveyed_keys_offer(&keys, key_hash(table->keys[key]), key);
	}

	const int64_t room = survey_rows_of_key(layout, keys.count);
	void *rows = mem_alloc(room, layout->size);

	for (int32_t k = 0; k < keys.count; k++)
	{
		MemoryScope *scope = scope_enter();

		row_sort_seek(table->rows, keys.numbers[k]);

		Piece piece = piece_of_rows(
		    layout, rows, row_sort_read(table->rows, keys.numbers[k], rows, room), 0, repeats);
		const Series *tracks = piece_tracks(&piece);

		for (int32_t c = 0; c < n_channels; c++)
			if (tracks[c].length > 0)
			{
				check_cancel();
				vote_on_rhythm(&tracks[c], &votes[c]);
				vote_on_values(&tracks[c], piece.conflicts != NULL, &votes[c]);
			}
		scope_leave(scope);
	}
	for (int32_t c = 0; c < n_channels; c++)
		survey[c] = count_votes(&votes[c]);
	scope_leave(whole);
	return survey;
}
