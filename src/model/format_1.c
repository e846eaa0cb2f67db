/*
 * format_1.c
 *	  Rewrites a model of format 1, which mtsmine 0.1.0 stored, as today's sections.
 *
 * This is the only code that knows that format.  It only moves fields, and model_load() then checks
 * them all.
 */
#include "model/format.h"

#include <string.h>

#include "base/host.h"
#include "base/numbers.h"

/* The range of steps was that of the training rows, and series this far beyond it were taken. */
#define STEP_TOLERANCE 1.4

static void
copy_rest(Reader *in, Writer *out)
{
	const size_t size = in->size - in->at;

	write_bytes(out, read_bytes(in, size), size);
}

static void
copy_section(Reader *in, Writer *out)
{
	Reader section = read_section(in);

	copy_rest(&section, out);
}

/* auto's parts were known by their position. */
static void
name_parts(Reader in, Writer *out)
{
	static const char *const names[] = {"rocket", "sjs",    "quantiles",
	                                    "stem",   "trends", "thresholds"};
	const int32_t n_parts = read_int(&in, 1, COUNT_OF(names));

	for (int32_t i = 0; i < n_parts; i++)
	{
		Reader part = read_section(&in);

		write_text(out, names[i]);
		write_int(out, (int32_t) (part.size - part.at));
		copy_rest(&part, out);
	}
	read_end(&in);
}

/*
 * Returns the calibration factor.  The knn head stored that among its fields, and scaled no
 * features.  The other heads had it in their weights.
 */
static double
rewrite_head(Reader *in, const char *method, const Schema *schema, Writer *out)
{
	double factor = 1;

	if (strcmp(method, "grucm") == 0)
	{
		write_text(out, "network");
		return factor;
	}

	const char *name = read_text(in);
	Reader head = read_section(in);

	write_text(out, name);
	if (strcmp(name, "knn") == 0)
	{
		const size_t before = (schema_n_outputs(schema) + 1) * sizeof(int32_t) + sizeof(double);

		write_int(out, false);
		write_bytes(out, read_bytes(&head, before), before);
		factor = read_double(&head);
	}
	copy_rest(&head, out);
	return factor;
}

/* A classifier had one gain and no biases or weights.  A regressor had no bounds and no errors. */
static void
write_calibration(const Schema *schema, double factor, Writer *out)
{
	for (int32_t i = 0; i < 3 * schema->n_labels; i++)
		write_double(out, i < schema->n_labels ? factor : 0);
	if (schema->supervision == SUPERVISION_TARGET)
	{
		write_double(out, -DBL_MAX);
		write_double(out, DBL_MAX);
		write_int(out, 0);
	}
}

Writer
model_from_format_1(Reader *in)
{
	static const Task *const tasks[] = {[SUPERVISION_LABEL] = &classification_task,
	                                    [SUPERVISION_TARGET] = &regression_task,
	                                    [SUPERVISION_NONE] = &features_task};
	Writer out = writer_start();
	MemoryScope *scope = scope_enter();
	Writer *sections = sections_start();
	const char *requested = read_text(in);
	const char *method = read_text(in);
	const int32_t n_rows = read_int(in, 1, MAX_TRAINING_ROWS);
	Schema schema = read_schema(in);

	schema.min_step /= STEP_TOLERANCE;
	schema.max_step = LESSER(schema.max_step * STEP_TOLERANCE, DBL_MAX);
	write_text(&sections[SECTION_IDENTITY], requested);
	write_text(&sections[SECTION_IDENTITY], method);
	write_text(&sections[SECTION_IDENTITY], tasks[schema.supervision]->name);
	write_int(&sections[SECTION_IDENTITY], n_rows);
	write_schema(&sections[SECTION_SCHEMA], &schema);
	copy_section(in, &sections[SECTION_GIVEN]);
	copy_section(in, &sections[SECTION_OPTIONS]);
	copy_section(in, &sections[SECTION_FACTS]);
	if (strcmp(method, "auto") == 0)
		name_parts(read_section(in), &sections[SECTION_FEATURES]);
	else
		copy_section(in, &sections[SECTION_FEATURES]);
	if (schema.supervision != SUPERVISION_NONE)
		write_calibration(&schema, rewrite_head(in, method, &schema, &sections[SECTION_HEAD]),
		                  &sections[SECTION_CALIBRATION]);
	read_end(in);
	sections_write(sections, &out);
	scope_leave(scope);
	return out;
}
