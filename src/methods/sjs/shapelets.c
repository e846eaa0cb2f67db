/*
 * shapelets.c
 *	  Stores shapelets and matches them against a series.
 */
#include "methods/sjs/shapelets.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "methods/sjs/scan_kernels.h"

ShapeletGroup
group_start(const ShapeletView *view, int32_t count)
{
	return (ShapeletGroup){.view = *view,
	                       .count = count,
	                       .classes = NEW_ZEROS(count, int32_t),
	                       .excerpts = NEW_ZEROS((size_t) count * view_taps(view), float),
	                       .limits = NEW_ZEROS(BANK_SIZE, float)};
}

void
shapelets_prepare(Shapelets *shapelets)
{
	const int32_t width = shapelets->n_kinds == 1 ? 1 : BANK_SIZE;

	shapelets->count = 0;
	shapelets->size = (ViewSize){0};
	for (int32_t g = 0; g < shapelets->n_groups; g++)
	{
		ShapeletGroup *group = &shapelets->groups[g];
		const int32_t n_taps = view_taps(&group->view);

		check_cancel();
		group->first = shapelets->count;
		group->bank = bank_over(NEW_ALIGNED(bank_floats(n_taps, width), float), n_taps, width);
		for (int32_t member = 0; member < group->count; member++)
			bank_set(&group->bank, member, &group->view, group_excerpt(group, member));
		shapelets->count += group->count;
		shapelets->size = view_size_with(shapelets->size, &group->view);
	}
}

static float
distance_to_single(const ShapeletGroup *group, const Sample *sample, const ScanWorkspace *space)
{
	scan_kernels()->profile(&group->view, sample, &group->bank, ALL_WINDOWS, space->scan,
	                        space->squares);
	return least_distance(space->squares, view_positions(&group->view, sample->length), -1, -1);
}

void
shapelets_transform(const Shapelets *shapelets, const Sample *sample, const ScanWorkspace *space,
                    float *features)
{
	const size_t count = shapelets->count;

	for (int32_t g = 0; g < shapelets->n_groups; g++)
	{
		const ShapeletGroup *group = &shapelets->groups[g];
		const size_t size = group->count * sizeof(float);
		float *out = features + group->first;
		BankMatches matches;

		check_cancel();
		if (shapelets->n_kinds == 1)
		{
			*out = distance_to_single(group, sample, space);
			continue;
		}
		scan_kernels()->match(&group->view, sample, &group->bank, group->limits, space->scan,
		                      &matches);
		memcpy(out + FEATURE_DISTANCE * count, matches.distances, size);
		memcpy(out + FEATURE_POSITION * count, matches.positions, size);
		memcpy(out + FEATURE_SHARE * count, matches.shares, size);
	}
}

static ShapeletGroup
read_group(Reader *in, const Schema *schema, bool banked, bool last)
{
	ShapeletGroup group = {.view = read_view(in, schema)};

	/* Only the last bank may be partly empty, so a model cannot take far more memory than bytes. */
	group.count = banked ? read_int(in, last ? 1 : BANK_SIZE, BANK_SIZE) : read_int(in, 1, 1);
	group.classes =
	    read_ints(in, group.count, 0, (schema->n_labels > 0 ? schema->n_labels : MAX_LABELS) - 1);

	const int32_t n_values = group.count * view_taps(&group.view);

	group.excerpts = read_floats(in, n_values);
	for (int32_t i = 0; i < n_values; i++)
		if (fabsf(group.excerpts[i]) > 2 * MAX_SCALED_VALUE)
			reader_fail(in, "a shapelet has a value that is too large");
	if (banked)
		group.limits = read_floats(in, BANK_SIZE);
	return group;
}

/*
 * Whether the groups are banks, and their number.  For each: its view, the number of shapelets,
 * their classes, their excerpts and, for a bank, BANK_SIZE limits.
 */
void
write_shapelets(Writer *out, const Shapelets *shapelets)
{
	write_int(out, shapelets->n_kinds > 1);
	write_int(out, shapelets->n_groups);
	for (int32_t g = 0; g < shapelets->n_groups; g++)
	{
		const ShapeletGroup *group = &shapelets->groups[g];

		write_view(out, &group->view);
		write_int(out, group->count);
		write_ints(out, group->classes, group->count);
		write_floats(out, group->excerpts, (int64_t) group->count * view_taps(&group->view));
		if (shapelets->n_kinds > 1)
			write_floats(out, group->limits, BANK_SIZE);
	}
}

Shapelets
read_shapelets(Reader *in, const Schema *schema)
{
	const bool banked = read_int(in, 0, 1);
	Shapelets shapelets = {.n_kinds = banked ? N_FEATURE_KINDS : 1};

	shapelets.n_groups =
	    read_count(in, 1, MAX_SHAPELETS / (banked ? BANK_SIZE : 1), sizeof(ShapeletView));
	shapelets.groups = NEW_ARRAY(shapelets.n_groups, ShapeletGroup);
	for (int32_t g = 0; g < shapelets.n_groups; g++)
		shapelets.groups[g] = read_group(in, schema, banked, g == shapelets.n_groups - 1);
	shapelets_prepare(&shapelets);
	return shapelets;
}
