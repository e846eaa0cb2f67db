/*
 * format.c
 *	  Writes and reads the sections of a model; docs/formats.md lists their fields.
 */
#include "model/format.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "dataset/regimes.h"
#include "model/table.h"

static const char *const tags[N_SECTION_KINDS] = {
    [SECTION_IDENTITY] = "identity",   [SECTION_SCHEMA] = "schema",
    [SECTION_COVERAGE] = "coverage",   [SECTION_REGIMES] = "regimes",
    [SECTION_GIVEN] = "given",         [SECTION_OPTIONS] = "options",
    [SECTION_FACTS] = "facts",         [SECTION_FEATURES] = "features",
    [SECTION_HEAD] = "head",           [SECTION_CALIBRATION] = "calibration",
    [SECTION_NOVELTY] = "novelty",     [SECTION_RECIPE] = "recipe",
    [SECTION_DURATIONS] = "durations",
};

Writer *
sections_start(void)
{
	Writer *sections = NEW_ARRAY(N_SECTION_KINDS, Writer);

	for (int32_t kind = 0; kind < N_SECTION_KINDS; kind++)
		sections[kind] = writer_start();
	return sections;
}

void
sections_write(const Writer *sections, Writer *out)
{
	size_t size = 0;

	for (int32_t kind = 0; kind < N_SECTION_KINDS; kind++)
		size += 2 * sizeof(int32_t) + strlen(tags[kind]) + sections[kind].size;
	writer_reserve(out, size);
	for (int32_t kind = 0; kind < N_SECTION_KINDS; kind++)
		if (sections[kind].size > 0)
		{
			write_text(out, tags[kind]);
			write_section(out, &sections[kind]);
		}
}

/* A section that is absent reads as an empty one. */
static void
find_sections(Reader *in, Reader *sections)
{
	for (int32_t kind = 0; kind < N_SECTION_KINDS; kind++)
		sections[kind] = (Reader){in->data, in->size, in->size};
	for (int32_t kind = 0; in->at < in->size; kind++)
	{
		const char *tag = read_text(in);

		while (kind < N_SECTION_KINDS && strcmp(tags[kind], tag) != 0)
			kind++;
		if (kind == N_SECTION_KINDS)
			reader_fail(in, format_text("its section \"%s\" is unknown or out of place", tag));
		sections[kind] = read_section(in);
	}
}

static bool
is_present(const Reader *section)
{
	return section->at < section->size;
}

static const Method *
read_method(Reader *in)
{
	const char *name = read_text(in);
	const Method *method = method_named(all_methods, name);

	if (method == NULL)
		reader_fail(in, format_text("its method \"%s\" is unknown", name));
	return method;
}

static void
read_head(Model *model, Reader *in)
{
	const HeadType *own = model->extractor.method->head;
	const char *name = read_text(in);

	model->head_type = own != NULL ? own : head_named(name);
	if (model->head_type == NULL || strcmp(model->head_type->name, name) != 0)
		reader_fail(in, "its head is unknown");
	model->head = model->head_type->load(&model->extractor, in);
}

const Model *
model_load(Reader *in)
{
	Model *model = NEW(Model);
	Reader sections[N_SECTION_KINDS];
	Reader *identity = &sections[SECTION_IDENTITY];

	find_sections(in, sections);
	model->requested = read_method(identity);

	const Method *method = read_method(identity);

	model->task = task_named(read_text(identity));
	model->n_rows = read_int(identity, 1, MAX_TRAINING_ROWS);
	model->schema = read_schema(&sections[SECTION_SCHEMA]);
	if (is_present(&sections[SECTION_COVERAGE]))
		model->schema.coverages =
		    read_doubles(&sections[SECTION_COVERAGE], model->schema.channels.count);
	if (is_present(&sections[SECTION_REGIMES]))
		model->schema.regimes = regimes_load(&model->schema, &sections[SECTION_REGIMES]);
	if (model->task == NULL || model->task->supervision != model->schema.supervision ||
	    !method_suits_task(method, model->task))
		reader_fail(identity, "its task is unknown, or does not suit its method");
	if (model->task->supervision == SUPERVISION_NONE && model->task->invent_labels == NULL &&
	    model->schema.n_labels > 0)
		reader_fail(identity, "its task has no labels to store");
	if (model->task->labels != NULL)
	{
		model->schema.labels = model->task->labels;
		model->schema.n_labels = model->task->n_labels;
	}
	model->given = read_settings(&sections[SECTION_GIVEN]);
	model->options = read_settings(&sections[SECTION_OPTIONS]);
	model->facts = read_settings(&sections[SECTION_FACTS]);
	model->extractor =
	    extractor_load(method_table, method, &model->schema, &sections[SECTION_FEATURES]);
	if (model->task->calibrate != NULL)
	{
		read_head(model, &sections[SECTION_HEAD]);
		model->calibration = model->task->load(&model->schema, &sections[SECTION_CALIBRATION]);
	}
	if (is_present(&sections[SECTION_DURATIONS]))
		model->durations = read_doubles(&sections[SECTION_DURATIONS], model->schema.n_labels);
	if (is_present(&sections[SECTION_RECIPE]))
		model->recipe = recipe_read(&sections[SECTION_RECIPE]);

	/* Only a detector, a model from format 1 or a fine-tuning of one does without. */
	if (is_present(&sections[SECTION_NOVELTY]) ||
	    (method->anomaly == NULL && model->schema.coverages != NULL &&
	     method->refit != REFIT_FINE_TUNE))
		model->novelty = novelty_load(&model->schema, &sections[SECTION_NOVELTY]);
	for (int32_t kind = 0; kind < N_SECTION_KINDS; kind++)
		read_end(&sections[kind]);
	return model;
}
