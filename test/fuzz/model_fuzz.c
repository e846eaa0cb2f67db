/*
 * model_fuzz.c
 *	  A libFuzzer target: loads bytes as a model, past the checksum, and uses whatever loads.
 *
 * Its last argument is the folder of its corpus, which is named after a method.  It starts by
 * fitting a few small models of that method into the folder.
 */
#include "../unit/fleet.h"

#include <stdio.h>

#include "base/simd.h"
#include "base/text.h"
#include "model/table.h"

#define MAX_TRIED_VALUES 4096

extern int LLVMFuzzerInitialize(const int *argc, char ***argv);
extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void
write_seed(const char *folder, Task task, const char *option, const char *choice)
{
	const Method *method = method_named(method_table, strrchr(folder, '/') + 1);
	Settings options = small_options();

	settings_put(&options, option, (SettingValue) TEXT_VALUE(choice));

	const Writer bytes = fit_rows(method, task, options, fleet_rows(&(Fleet){200, 3, 2, 12}, task));
	FILE *file = fopen(format_text("%s/seed-%d-%s", folder, task, choice), "wb");

	assert_non_null(file);
	assert_int_equal(fwrite(bytes.data, 1, bytes.size, file), bytes.size);
	assert_int_equal(fclose(file), 0);
}

int
LLVMFuzzerInitialize(const int *argc, char ***argv)
{
	const char *folder = (*argv)[*argc - 1];

	test_host_reset();
	write_seed(folder, TASK_CLASSIFICATION, "scale", "series");
	write_seed(folder, TASK_CLASSIFICATION, "preset", "paper");
	write_seed(folder, TASK_REGRESSION, "head", "ridge");
	return 0;
}

static void
load_and_use(void *bytes)
{
	const Model *model = load_written(bytes);
	const Channels *channels = &model->schema.channels;
	const int32_t lengths[] = {(model->schema.min_length + 1) / 2, model->schema.max_length + 21};

	for (int32_t i = 0; i < COUNT_OF(lengths); i++)
	{
		if ((int64_t) channels->count * lengths[i] > MAX_TRIED_VALUES)
			continue;

		Series series = fleet_series(&(Fleet){1, 3, channels->count, lengths[i]}, i);

		series.channels = *channels;
		model_transform(model, &series);
		exercise_model(model, &series);
	}
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	test_host_reset();
	simd_level = size % (simd_best_level() + 1);
	raises(load_and_use, &(Writer){mem_copy(data, size, 1), size});
	return 0;
}
