/*
 * format.c
 *	  The fields of a model, in order; docs/formats.md lists them.
 */
#include "model/format.h"

#include "base/memory.h"
#include "base/text.h"
#include "model/table.h"

static void
write_settings_section(Writer *out, const Settings *settings)
{
	Writer section = writer_start();

	write_settings(&section, settings);
	write_section(out, &section);
}

static Settings
read_settings_section(Reader *in)
{
	Reader section = read_section(in);

	return read_settings(&section);
}

void
model_write(const Model *model, const Writer *method_bytes, const Writer *head_bytes, Writer *out)
{
	write_text(out, model->requested->name);
	write_text(out, model->extractor.method->name);
	write_int(out, model->n_rows);
	write_schema(out, &model->schema);
	write_settings_section(out, &model->given);
	write_settings_section(out, &model->options);
	write_settings_section(out, &model->facts);
	writer_reserve(out, method_bytes->size + head_bytes->size);
	write_section(out, method_bytes);
	if (model->head_type == NULL)
		return;
	write_text(out, model->head_type->name);
	write_section(out, head_bytes);
}

static const Method *
read_method(Reader *in)
{
	const char *name = read_text(in);
	const Method *method = method_named(method_table, name);

	if (method == NULL)
		reader_fail(in, format_text("its method \"%s\" is unknown", name));
	return method;
}

const Model *
model_load(Reader *in)
{
	Model *model = NEW(Model);

	model->requested = read_method(in);

	const Method *method = read_method(in);

	model->n_rows = read_int(in, 1, MAX_TRAINING_ROWS);
	model->schema = read_schema(in);
	model->given = read_settings_section(in);
	model->options = read_settings_section(in);
	model->facts = read_settings_section(in);
	if (model->schema.task == TASK_FEATURES && !method->unsupervised)
		reader_fail(in, "its method does not suit its task");

	Reader section = read_section(in);

	model->extractor = extractor_load(method_table, method, &model->schema, &section);
	read_end(&section);
	if (model_needs_head(method, model->schema.task))
	{
		model->head_type = head_named(read_text(in));
		if (model->head_type == NULL)
			reader_fail(in, "its head is unknown");
		section = read_section(in);
		model->head = model->head_type->load(&model->extractor, &section);
		read_end(&section);
	}
	read_end(in);
	return model;
}
