/*
 * parts.c
 *	  The methods that auto puts side by side, and what each may spend.
 */
#include "methods/auto/parts.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "methods/features/quantiles.h"
#include "methods/features/spectrum.h"
#include "methods/features/statistics.h"
#include "methods/features/thresholds.h"
#include "methods/features/trends.h"

typedef struct Part
{
	const char *method;
	const char *size_option;
	double share;     /* of the features, divided by how many each unit of the size option gives */
	int32_t halvings; /* of its weight in a classifier; a few rows can flatter a small block */
	int32_t min_rows; /* on fewer, it would find rules that hold by luck */

	/* It writes nothing for rows that do not suit it.  If it does write, later parts share the
	 * rest. */
	bool optional;
} Part;

static const Part parts[] = {
    {"spectrum", "features", 0.05, .optional = true},
    {"statistics", "features", 0.1, 3, .optional = true},
    {"rocket", "features", 0.475, 0},
    {"sjs", "shapelets", 0.075, 1},
    {"quantiles", "features", 0.1, 2},
    {"stem", "features", 0.1, 2},
    {"trends", "features", 0.09, 3},
    {"thresholds", "features", 0.01, 1, 200},
};

#define N_PARTS COUNT_OF(parts)

static const Method *
part_method(const Method *const *table, const Part *part)
{
	static const Method *const own[] = {&quantiles_method,  &trends_method,   &thresholds_method,
	                                    &statistics_method, &spectrum_method, NULL};
	const Method *method = method_named(own, part->method);

	return method != NULL ? method : method_named(table, part->method);
}

/* The fields: the name of each part, and a section with its bytes. */
void
write_parts(const Fit *fit, int32_t n_features)
{
	for (int32_t i = 0; i < N_PARTS; i++)
	{
		if (fit->set->n_rows < parts[i].min_rows)
			continue;

		MemoryScope *scope = scope_enter();
		const Method *method = part_method(fit->table, &parts[i]);
		Settings given = {0};

		settings_put_number(&given, parts[i].size_option, floor(parts[i].share * n_features));

		const Settings options = method_resolve_options(method, &given);
		Writer bytes = writer_start();
		Fit part = fit_within(fit, fit->set, &options, &bytes);

		method->fit(&part);
		if (bytes.size > 0)
		{
			write_text(fit->out, parts[i].method);
			write_section(fit->out, &bytes);
			n_features -= parts[i].optional ? (int32_t) ceil(parts[i].share * n_features) : 0;
		}
		scope_leave(scope);
	}
}

static const Part *
read_part_name(Reader *in)
{
	const char *name = read_text(in);

	for (const Part *part = parts; part < parts + N_PARTS; part++)
		if (strcmp(part->method, name) == 0)
			return part;
	reader_fail(in, format_text("its part \"%s\" is unknown", name));
}

const Extractor *
read_parts(const Method *const *table, const Schema *schema, Reader *in)
{
	Extractor *extractors = NEW_ZEROS(N_PARTS + 1, Extractor);

	for (Extractor *next = extractors; next < extractors + N_PARTS && in->at < in->size; next++)
	{
		const Part *part = read_part_name(in);
		Reader section = read_section(in);

		*next = extractor_load(table, part_method(table, part), schema, &section);
		read_end(&section);
		for (int32_t b = 0; b < next->n_blocks && schema->n_labels > 0; b++)
			next->blocks[b].halvings = part->halvings;
	}
	return extractors;
}

void
keep_parts(const Extractor *self, const bool *kept, Writer *bytes)
{
	Reader in = reader_of(bytes);
	Writer out = writer_start();

	for (const Extractor *part = self->state; part->method != NULL; kept += part++->n_blocks)
	{
		const char *name = read_text(&in);
		const Reader section = read_section(&in);
		Writer own = writer_start();
		int32_t n_kept = 0;

		for (int32_t b = 0; b < part->n_blocks; b++)
			n_kept += kept[b];
		if (n_kept == 0)
			continue;
		write_bytes(&own, section.data + section.at, section.size - section.at);
		if (n_kept < part->n_blocks)
			part->method->keep_blocks(part, kept, &own);
		write_text(&out, name);
		write_section(&out, &own);
	}
	*bytes = out;
}

const Extractor *
find_part(const Extractor *part, int32_t *feature)
{
	for (; *feature >= part->n_features; part++)
		*feature -= part->n_features;
	return part;
}
