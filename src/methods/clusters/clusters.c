/*
 * clusters.c
 *	  clusters: sorts series into kinds without labels, and assigns new series to them.
 *
 * A sample of the rows is turned into features by another method of the table, and those into a few
 * principal components (components.c).  Spectral clustering (spectral.c) divides the graph of their
 * nearest neighbours (graph.c), with k-means as its last step (partition.c).  discover.c runs these
 * steps and orders the result.  Any series is then assigned to the nearest centre (centres.c).
 */
#include "methods/clusters/clusters.h"

#include "base/memory.h"
#include "base/text.h"
#include "dataset/unscale.h"
#include "methods/clusters/discover.h"

#define SOURCE_METHOD "rocket"

static const OptionSpec options[] = {
    {"k", OPTION_INTEGER, AUTO_VALUE,
     "The number of clusters; by default the clearest from 2 to 20.", 2, MAX_CLUSTERS},
    {"scale", OPTION_CHOICE, TEXT_VALUE("channel"),
     "Scales each channel over all rows, all channels by one unit, or each series by itself, so "
     "that only its shape counts.",
     .choices = scale_choices},
    {NULL},
};

/* Differences are mostly noise, which a head can learn to ignore but a distance cannot. */
static Writer
fit_source(const Fit *fit)
{
	const Method *method = method_named(fit->table, SOURCE_METHOD);
	Setting given[] = {{"features", NUMBER_VALUE(1008)}, {"differences", BOOLEAN_VALUE(false)}};
	const Settings resolved = method_resolve_options(method, &(Settings){2, given});
	Writer bytes = writer_start();
	Fit part = fit_within(fit, &fit->head_rows, &resolved, &bytes);

	method->fit(&part);
	return bytes;
}

static Extractor
load_source(const Method *const *table, const Schema *schema, Reader in)
{
	const Extractor source = extractor_load(table, method_named(table, SOURCE_METHOD), schema, &in);

	read_end(&in);
	return source;
}

/* The fields: the source's bytes, the centres, the shares, and each typical member. */
static void
fit_clusters(Fit *fit)
{
	const Schema *schema = fit->set->schema;

	fit->head_rows = training_set_sample(fit->set, MAX_CLUSTERED_ROWS, fit->seed);

	const Writer bytes = fit_source(fit);
	const Extractor source = load_source(fit->table, schema, reader_of(&bytes));
	const Clusters clusters = clusters_discover(fit, &source);
	const int32_t k = clusters.centres.points.count;

	write_section(fit->out, &bytes);
	centres_write(fit->out, &clusters.centres);
	write_doubles(fit->out, clusters.shares, k);
	for (const Sample *member = clusters.typical; member < clusters.typical + k; member++)
	{
		write_int(fit->out, member->length);
		write_floats(fit->out, member->values, (int64_t) member->length * schema->channels.count);
	}
	write_setting_number(fit->facts, "clustered_rows", fit->head_rows.n_rows);
}

static void
load_clusters(Extractor *self, Reader *in)
{
	const int32_t k = self->schema->n_labels;
	const int32_t n_channels = self->schema->channels.count;
	Clusters *clusters = NEW(Clusters);
	Sample *typical = NEW_ZEROS(k, Sample);

	if (k < 2 || k > MAX_CLUSTERS)
		reader_fail(in, "its number of clusters is out of range");
	clusters->source = load_source(self->table, self->schema, read_section(in));
	clusters->centres = centres_read(in, &clusters->source, k);
	clusters->shares = read_doubles(in, k);
	clusters->typical = typical;
	for (int32_t c = 0; c < k; c++)
	{
		typical[c].length = read_int(in, 1, MAX_SERIES_VALUES / n_channels);
		typical[c].values = read_floats(in, (int64_t) typical[c].length * n_channels);
	}
	self->state = clusters;
	self->n_features = clusters->source.n_features;
	for (; self->n_blocks < clusters->source.n_blocks; self->n_blocks++)
		self->blocks[self->n_blocks] = clusters->source.blocks[self->n_blocks];
}

static const Extractor *
source_of(const Extractor *self)
{
	return &((const Clusters *) self->state)->source;
}

static size_t
scratch_size(const Extractor *self, int32_t length)
{
	return source_of(self)->method->scratch_size(source_of(self), length);
}

static void
transform(const Extractor *self, const Sample *sample, void *scratch, float *features)
{
	source_of(self)->method->transform(source_of(self), sample, scratch, features);
}

static FeatureNote
describe_feature(const Extractor *self, int32_t feature)
{
	return source_of(self)->method->describe_feature(source_of(self), feature);
}

static void
locate(const Extractor *self, const Sample *sample, Evidence *evidence)
{
	source_of(self)->method->locate(source_of(self), sample, evidence);
}

static FeatureNote
describe_cluster(const Extractor *self, int32_t cluster, double *share)
{
	const Clusters *clusters = self->state;

	*share = clusters->shares[cluster];
	return (FeatureNote){format_text("the most typical member of cluster %s, which has %.3g%% of "
	                                 "the rows",
	                                 self->schema->labels[cluster], 100 * *share),
	                     unscaled_series(self->schema, &clusters->typical[cluster])};
}

const Method clusters_method = {
    .name = "clusters",
    .task = "clustering",
    .options = options,
    .head = &centres_head,
    .fit = fit_clusters,
    .load = load_clusters,
    .scratch_size = scratch_size,
    .transform = transform,
    .describe_feature = describe_feature,
    .describe_label = describe_cluster,
    .locate = locate,
};
