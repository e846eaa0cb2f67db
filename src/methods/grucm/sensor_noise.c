/*
 * sensor_noise.c
 *	  Estimates how noisy each sensor is.
 *
 * Noise is measured on the changes from one reading to the next, at the moments when the sensors
 * together move least.  So a smooth signal has next to none, and a machine's jumps between
 * operating modes do not count.
 */
#include "methods/grucm/recipe.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

#define N_DRAWS 1000
#define N_CALMEST 100

/* The squared step of each sensor at N_DRAWS random places; NaN where it has none. */
static float *
draw_steps(const TrainingSet *set, Random *random)
{
	const int64_t n_sensors = set->schema->channels.count;

	host_require(n_sensors * N_DRAWS * sizeof(float), "a sample of the sensors' steps");

	float *steps = NEW_ARRAY(n_sensors * N_DRAWS, float);

	for (int32_t draw = 0; draw < N_DRAWS; draw++)
	{
		const Sample *row = &set->rows[random_below(random, set->n_rows)];
		int64_t at = random_below(random, row->length - 1);

		check_cancel();
		for (int64_t sensor = 0; sensor < n_sensors; sensor++)
		{
			steps[draw * n_sensors + sensor] = NAN;
			if (row->length == 1 || !sample_has_channel(row, sensor))
				continue;
			steps[draw * n_sensors + sensor] = powf(row->values[at + 1] - row->values[at], 2);
			at += row->length;
		}
	}
	return steps;
}

typedef struct KnownMean
{
	double sum;
	int32_t count;
} KnownMean;

static void
add_if_known(KnownMean *mean, float value)
{
	if (isnan(value))
		return;
	mean->sum += value;
	mean->count++;
}

double *
gru_sensor_noise(const TrainingSet *set, Random *random)
{
	const int64_t n_sensors = set->schema->channels.count;
	double *noise = NEW_ARRAY(n_sensors, double);
	MemoryScope *scope = scope_enter();
	const float *steps = draw_steps(set, random);
	double calm[N_DRAWS];

	for (int32_t draw = 0; draw < N_DRAWS; draw++)
	{
		KnownMean movement = {0};

		for (int64_t sensor = 0; sensor < n_sensors; sensor++)
			add_if_known(&movement, steps[draw * n_sensors + sensor]);
		calm[draw] = movement.count > 0 ? -movement.sum / movement.count : -INFINITY;
	}

	const int32_t *calmest = order_descending(calm, N_DRAWS);

	for (int64_t sensor = 0; sensor < n_sensors; sensor++)
	{
		KnownMean square = {0};

		for (int32_t i = 0; i < N_CALMEST; i++)
			add_if_known(&square, steps[calmest[i] * n_sensors + sensor]);

		/* A step holds the noise of two readings. */
		noise[sensor] = sqrt(square.sum / GREATER(square.count, 1) / 2);
	}
	scope_leave(scope);
	return noise;
}
