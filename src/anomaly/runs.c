/*
 * runs.c
 *	  Finds frozen and silent sensors by the length of their runs.
 *
 * A sensor that is stuck within its own noise has a usual level and no spike, but no live sensor
 * repeats itself for much longer than it ever did.
 */
#include "anomaly/runs.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

/* The limit is a multiple of the third longest run, so that two faults in training do no harm. */
#define N_LONGEST 3
#define LIMIT_FACTOR 4
#define MIN_RUN_LIMIT 12

typedef struct AlarmRun
{
	RunKind kind;
	int32_t end;
	int32_t count; /* the steps that are evidence for it */
} AlarmRun;

static bool
is_any_read(const Stretch *stretch, int32_t n_channels, int32_t step)
{
	for (int32_t c = 0; c < n_channels; c++)
		if (track_is_read(&stretch->tracks[c], step))
			return true;
	return false;
}

/* A frozen run goes on over single lost readings. */
static AlarmRun
run_from(const Stretch *stretch, int32_t n_channels, int32_t channel, int32_t first)
{
	const Track *track = &stretch->tracks[channel];
	AlarmRun run = {track_is_read(track, first) ? RUN_FROZEN : RUN_SILENT, first};

	for (int32_t step = first; step < stretch->length; step++)
	{
		const bool is_read = track_is_read(track, step);

		check_cancel_at(step);
		if (run.kind == RUN_SILENT ? is_read
		    : is_read              ? track->read[step] != track->read[first]
		                           : step > run.end)
			break;
		if (run.kind == RUN_FROZEN && !is_read)
			continue;
		run.end = step + 1;
		run.count += is_read || is_any_read(stretch, n_channels, step);
	}
	return run;
}

RunLimits
runs_fit(const Recording *recording, int32_t channel)
{
	float negated[N_RUN_KINDS][N_LONGEST + 1] = {0}; /* the longest runs */
	RunLimits limits;

	for (int32_t i = 0; i < recording->n_stretches; i++)
	{
		const Stretch *stretch = &recording->stretches[i];

		for (int32_t first = 0; first < stretch->length;)
		{
			const AlarmRun run = run_from(stretch, recording->n_channels, channel, first);

			/* Nobody knows how long a run lasted that fills its stretch. */
			const bool is_endless = run.count == stretch->length && run.count >= MIN_RUN_LIMIT;

			/* A state that lasts for a quarter of the time is no fault, though it is seen once. */
			const bool is_state = 4 * (int64_t) run.count > recording->length;

			for (int32_t k = 0; k < (is_state ? N_LONGEST : 1); k++)
				insert_ascending(negated[run.kind], N_LONGEST,
				                 is_endless || is_state ? -INFINITY : (float) -run.count);
			first = run.end;
		}
		check_cancel();
	}
	for (RunKind kind = 0; kind < N_RUN_KINDS; kind++)
	{
		const float limit = -LIMIT_FACTOR * negated[kind][N_LONGEST - 1];

		limits.steps[kind] = limit <= MAX_RUN_LIMIT ? GREATER((int32_t) limit, MIN_RUN_LIMIT) : 0;
	}
	return limits;
}

float *
runs_curve(const RunLimits *limits, const Stretch *stretch, int32_t n_channels, int32_t channel)
{
	float *curve = NULL;

	for (int32_t first = 0; first < stretch->length;)
	{
		const AlarmRun run = run_from(stretch, n_channels, channel, first);
		const int32_t limit = limits->steps[run.kind];

		if (limit > 0 && run.count > limit)
		{
			if (curve == NULL)
				curve = NEW_ZEROS(stretch->length, float);
			for (int32_t step = first; step < run.end; step++)
				curve[step] = LESSER((float) run.count / (float) limit, MAX_RUN_SCORE);
		}
		first = run.end;
	}
	return curve;
}
