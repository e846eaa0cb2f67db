/*
 * methods_test.c
 *	  What must hold for every method in the table.
 */
#include "fleet.h"

#include "model/table.h"

#define FOR_EACH_METHOD(method)                                                                    \
	for (const Method *const *entry = method_table, *(method); ((method) = *entry) != NULL; entry++)

#define assert_for(method, condition)                                                              \
	do                                                                                             \
	{                                                                                              \
		if (!(condition))                                                                          \
			fail_msg("%s: not %s", (method)->name, #condition);                                    \
	} while (0)

/* Every byte at the start of a model is damaged in turn, and then about as many over the rest. */
#define DAMAGED_BYTES 400

static Writer
fit_fleet(const Method *method, const Task *task, const Fleet *fleet)
{
	return fit_rows(method, task, small_options(), fleet_rows(fleet, task));
}

static const Model *
fleet_model(const Method *method, const Task *task, const Fleet *fleet)
{
	const Writer bytes = fit_fleet(method, task, fleet);

	return load_written(&bytes);
}

static void
classifies_and_regresses_unseen_rows(void **state)
{
	const Fleet fleet = {30, 3, 2, 24};

	FOR_EACH_METHOD (method)
	{
		const Model *classifier = fleet_model(method, &classification_task, &fleet);
		const Model *regressor = fleet_model(method, &regression_task, &fleet);

		for (int32_t row = 30; row < 39; row++)
		{
			const Series series = fleet_series(&fleet, row);

			assert_for(method, label_for(classifier, &series) == row % 3);
			assert_for(method, probabilities_for(classifier, &series)[row % 3] > 0.5);
			assert_for(method, fabs(value_for(regressor, &series) - row % 3) < 0.5);
		}
	}
}

static void
bytes_ignore_row_order_and_threads(void **state)
{
	FOR_EACH_METHOD (method)
	{
		test_host.threads = 1;

		const Writer first = fit_fleet(method, &classification_task, &(Fleet){21, 3, 2, 17});

		test_host.threads = 3;

		const Writer second =
		    fit_fleet(method, &classification_task, &(Fleet){21, 3, 2, 17, .reversed = true});

		assert_for(method,
		           first.size == second.size && memcmp(first.data, second.data, first.size) == 0);
	}
}

static void
units_and_offsets_change_no_answer(void **state)
{
	const Fleet plain = {16, 2, 2, 20};
	const Fleet changed[] = {
	    {16, 2, 2, 20, .unit = 1e-9}, {16, 2, 2, 20, .offset = 1e9}, {16, 2, 2, 20, .unit = 1e200}};

	FOR_EACH_METHOD (method)
	{
		const Series series = fleet_series(&plain, 99);
		const double expected =
		    probabilities_for(fleet_model(method, &classification_task, &plain), &series)[1];

		for (int32_t i = 0; i < COUNT_OF(changed); i++)
		{
			const Series other = fleet_series(&changed[i], 99);
			const Model *model = fleet_model(method, &classification_task, &changed[i]);

			assert_for(method, fabs(probabilities_for(model, &other)[1] - expected) < 0.02);
		}
	}
}

static void
every_short_length_works(void **state)
{
	static const int32_t lengths[] = {1,  2,  3,  4,  5,  6,  7,  8,  9,
	                                  10, 11, 12, 15, 16, 17, 31, 32, 33};

	FOR_EACH_METHOD (method)
	{
		for (int32_t i = 0; i < COUNT_OF(lengths); i++)
		{
			MemoryScope *scope = scope_enter();
			const int32_t length = lengths[i];
			const Model *model =
			    fleet_model(method, &classification_task, &(Fleet){5, 2, 1 + i % 2, length});
			const int32_t others[] = {(length + 1) / 2, length, 3 * length + 1};

			for (int32_t j = 0; j < COUNT_OF(others); j++)
			{
				const Series series = fleet_series(&(Fleet){5, 2, 1 + i % 2, others[j]}, 9);
				const double *probabilities = probabilities_for(model, &series);

				assert_for(method, fabs(probabilities[0] + probabilities[1] - 1) < 1e-9);
				exercise_model(model, &series);
			}
			scope_leave(scope);
		}
	}
}

typedef struct DamagedModel
{
	Writer bytes;
	Series series;
} DamagedModel;

static void
load_and_exercise(void *arg)
{
	const DamagedModel *damaged = arg;
	MemoryScope *scope = scope_enter();

	exercise_model(load_written(&damaged->bytes), &damaged->series);
	scope_leave(scope);
}

/* The core sees no checksum, so this is a model whose checksum was repaired. */
static void
damage_model(const Method *method, Settings options)
{
	static const uint8_t flips[] = {0x01, 0x80, 0xFF, 0x40, 0x7E};
	const Fleet fleet = {6, 3, 2, 12};
	const Writer good =
	    fit_rows(method, &classification_task, options, fleet_rows(&fleet, &classification_task));

	for (size_t at = 0; at < good.size;
	     at += at < DAMAGED_BYTES ? 1 : (good.size / DAMAGED_BYTES) | 1)
	{
		MemoryScope *scope = scope_enter();
		DamagedModel cut = {{mem_copy(good.data, at, 1), at}, fleet_series(&fleet, 0)};
		DamagedModel changed = {{mem_copy(good.data, good.size, 1), good.size}, cut.series};

		assert_for(method,
		           raises(load_and_exercise, &cut) && test_host.error_code == ERROR_BAD_BYTES);
		changed.bytes.data[at] ^= flips[at % COUNT_OF(flips)];
		raises(load_and_exercise, &changed);
		scope_leave(scope);
	}
}

static void
damaged_models_are_refused_or_harmless(void **state)
{
	Settings with_knn = small_options();

	FOR_EACH_METHOD (method)
	{
		damage_model(method, small_options());
	}
	settings_put(&with_knn, "head", (SettingValue) TEXT_VALUE("knn"));
	damage_model(method_named(method_table, "stem"), with_knn);
}

static void
fit_in_threads(void *arg)
{
	test_host.threads = 2;
	fit_fleet(arg, &classification_task, &(Fleet){12, 2, 2, 16});
}

static void
a_fit_can_be_cancelled_anywhere(void **state)
{
	FOR_EACH_METHOD (method)
	{
		int32_t n_cancelled = 0;

		for (int64_t checks = 1;; checks += 1 + checks / 2, n_cancelled++)
		{
			test_host.checks_until_cancel = checks;
			if (!raises(fit_in_threads, (void *) method))
				break;
			assert_string_equal(test_host.error_message, "cancelled");
		}
		assert_for(method, n_cancelled > 5);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(classifies_and_regresses_unseen_rows),
	    cmocka_unit_test(bytes_ignore_row_order_and_threads),
	    cmocka_unit_test(units_and_offsets_change_no_answer),
	    cmocka_unit_test(every_short_length_works),
	    cmocka_unit_test(damaged_models_are_refused_or_harmless),
	    cmocka_unit_test(a_fit_can_be_cancelled_anywhere),
	};

	return RUN_TESTS(tests);
}
