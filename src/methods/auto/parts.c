/*
 * parts.c
 *	  The methods that auto puts side by side, and what each may spend.
 */
#include "methods/auto/parts.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "methods/features/quantiles.h"
#include "methods/features/thresholds.h"
#include "methods/features/trends.h"

#define BUDGET_MULTIPLE 2
#define MAX_RIDGE_WORK 2e12 /* rows * features^2; seconds of one core */
#define MIN_AFFORDABLE_FEATURES 1000

typedef struct Part
{
	const char *method;
	const char *size_option;
	double share;     /* of the features, divided by how many each unit of the size option gives */
	int32_t halvings; /* of its weight in a classifier; a few rows can flatter a small block */
	int32_t min_rows; /* on fewer, it would find rules that hold by luck */
} Part;

/* In rising order of min_rows.  Models store them by position, so a new one goes last. */
static const Part parts[] = {
    {"rocket", "features", 0.475, 0},  {"sjs", "shapelets", 0.075, 1},
    {"quantiles", "features", 0.1, 2}, {"stem", "features", 0.1, 2},
    {"trends", "features", 0.09, 3},   {"thresholds", "features", 0.01, 1, 200},
};

#define N_PARTS COUNT_OF(parts)

static const Method *
part_method(const Method *const *table, const Part *part)
{
	static const Method *const own[] = {&quantiles_method, &trends_method, &thresholds_method,
	                                    NULL};
	const Method *method = method_named(own, part->method);

	return method != NULL ? method : method_named(table, part->method);
}

/* Accuracy is what auto is for, so it spends more than the others, until rows are very many. */
int32_t
affordable_features(int32_t n_rows)
{
	const int64_t generous = (int64_t) BUDGET_MULTIPLE * feature_budget(n_rows);
	const int64_t within_time = (int64_t) sqrt(MAX_RIDGE_WORK / n_rows);

	return (int32_t) LESSER(generous, GREATER(within_time, MIN_AFFORDABLE_FEATURES));
}

/* The fields: the number of parts, then a section for each, in the order of the table. */
void
write_parts(const Fit *fit, int32_t n_features)
{
	int32_t n_parts = N_PARTS;

	while (parts[n_parts - 1].min_rows > fit->set->n_rows)
		n_parts--;
	write_int(fit->out, n_parts);
	for (int32_t i = 0; i < n_parts; i++)
	{
		MemoryScope *scope = scope_enter();
		const Method *method = part_method(fit->table, &parts[i]);
		Settings given = {0};

		settings_put(&given, parts[i].size_option,
		             (SettingValue) NUMBER_VALUE((int32_t) (parts[i].share * n_features)));

		const Settings options = method_resolve_options(method, &given);
		Writer ignored = writer_start();
		Writer bytes = writer_start();

		method->fit(&(Fit){fit->table, fit->set, &options, fit->seed, NULL, &bytes, &ignored,
		                   &ignored, *fit->set});
		write_section(fit->out, &bytes);
		scope_leave(scope);
	}
}

const Extractor *
read_parts(const Method *const *table, const Schema *schema, Reader *in)
{
	const int32_t n_parts = read_int(in, 1, N_PARTS);
	Extractor *extractors = NEW_ZEROS(n_parts + 1, Extractor);

	for (int32_t i = 0; i < n_parts; i++)
	{
		Reader section = read_section(in);

		extractors[i] = extractor_load(table, part_method(table, &parts[i]), schema, &section);
		read_end(&section);
		for (int32_t b = 0; b < extractors[i].n_blocks && schema->task == TASK_CLASSIFICATION; b++)
			extractors[i].blocks[b].halvings = parts[i].halvings;
	}
	return extractors;
}

const Extractor *
find_part(const Extractor *part, int32_t *feature)
{
	for (; *feature >= part->n_features; part++)
		*feature -= part->n_features;
	return part;
}
