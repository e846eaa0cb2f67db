/*
 * conditioning.c
 *	  Tells the GRU which sensors it is reading.
 *
 * Each sensor k has a vector v_k.  Over the sensors that are present,
 *
 *		edge_kl = leaky([v_k, v_l] W_e + b_e),  for l other than k
 *		node_k = leaky([v_k, sum over l of edge_kl] W_n + b_n)
 *
 * and the conditioning vector is the element-wise maximum of the nodes or, without the graph
 * network, of the v_k.  It is constant in time, so it enters the GRU as a bias.
 *
 * Both layers are linear in each v before their activation, so a sensor's terms are computed once,
 * and an edge costs one addition.  The sum of edges is divided by the number of known sensors,
 * which only rescales W_n and lets one learning rate suit any number of them.
 */
#include "methods/grucm/conditioning.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "methods/grucm/matrix_kernels.h"

#define SENSORS_PER_CANCEL_CHECK 256

typedef enum TermPart
{
	OWN_TERM,
	OTHER_TERM,
	NODE_TERM
} TermPart;

static int64_t
term_at(const Network *network, int32_t sensor, TermPart part)
{
	return (int64_t) sensor * network->terms.width + (int64_t) part * network->node.width;
}

static int64_t
vector_at(const Network *network, int32_t sensor)
{
	return network->vectors.weights + (int64_t) sensor * network->vectors.width;
}

static FloatRows
other_terms(const Network *network, const SensorTerms *terms)
{
	return (FloatRows){terms->terms + term_at(network, 0, OTHER_TERM), network->terms.width};
}

SensorSet
gru_sensor_set(const bool *flags, int32_t n_sensors, int32_t *room)
{
	int32_t count = 0;
	int32_t others = n_sensors;

	for (int32_t sensor = 0; sensor < n_sensors; sensor++)
		room[flags == NULL || flags[sensor] ? count++ : --others] = sensor;
	return (SensorSet){count, room};
}

int64_t
gru_terms_size(const Network *network)
{
	return term_at(network, network->shape.n_sensors, OWN_TERM);
}

void
gru_terms_backward(const Network *network, const float *d_terms, float *gradient)
{
	float d_vector[GRU_MAX_EMBEDDING] = {0};

	if (network->shape.conditioning != CONDITION_GNN)
		return;
	for (int32_t sensor = 0; sensor < network->shape.n_sensors; sensor++)
	{
		const int64_t vector = vector_at(network, sensor);

		gru_apply_backward(network, &network->terms, network->parameters + vector,
		                   d_terms + term_at(network, sensor, OWN_TERM), gradient, d_vector);
		gru_matrix_kernels()->add(gradient + vector, d_vector, network->vectors.width);
	}
}

static void
sum_edges_to(const Network *network, const SensorTerms *terms, int32_t sensor,
             const int32_t *others, int32_t n_others, float *sums)
{
	gru_matrix_kernels()->sum_edges(terms->terms + term_at(network, sensor, OWN_TERM),
	                                other_terms(network, terms), others, n_others,
	                                network->node.width, sums);
}

SensorTerms
gru_allocate_terms(const Network *network, bool all_edges)
{
	const size_t n_edges = (size_t) network->shape.n_sensors * network->node.width;

	return (SensorTerms){NEW_ALIGNED(gru_terms_size(network), float),
	                     all_edges ? NEW_ALIGNED(n_edges, float) : NULL};
}

void
gru_compute_terms(const Network *network, const SensorTerms *terms)
{
	const int32_t n_sensors = network->shape.n_sensors;
	int32_t room[GRU_MAX_SENSORS];

	if (network->shape.conditioning != CONDITION_GNN)
		return;
	for (int32_t sensor = 0; sensor < n_sensors; sensor++)
		gru_apply(network, &network->terms, network->parameters + vector_at(network, sensor),
		          terms->terms + term_at(network, sensor, OWN_TERM));
	if (terms->all_edges == NULL)
		return;

	const SensorSet all = gru_sensor_set(NULL, n_sensors, room);

	for (int32_t sensor = 0; sensor < n_sensors; sensor++)
	{
		check_cancel_every(sensor, SENSORS_PER_CANCEL_CHECK);
		sum_edges_to(network, terms, sensor, all.sensors, n_sensors,
		             terms->all_edges + (int64_t) sensor * network->node.width);
	}
}

/* The scaled sum of a sensor's edges in a set.  When few are absent, it takes theirs away. */
static void
gather_edges(const Network *network, const SensorTerms *terms, SensorSet set, int32_t sensor,
             float *edges)
{
	const int32_t width = network->node.width;
	const int32_t n_absent = network->shape.n_sensors - set.count;
	const float scale = 1.0f / (float) network->shape.n_sensors;
	float to_itself[GRU_MAX_EMBEDDING];

	if (terms->all_edges != NULL && n_absent < set.count)
	{
		sum_edges_to(network, terms, sensor, set.sensors + set.count, n_absent, edges);
		for (int32_t i = 0; i < network->shape.embedding; i++)
			edges[i] = terms->all_edges[sensor * width + i] - edges[i];
	}
	else
		sum_edges_to(network, terms, sensor, set.sensors, set.count, edges);
	sum_edges_to(network, terms, sensor, &sensor, 1, to_itself);
	for (int32_t i = 0; i < network->shape.embedding; i++)
		edges[i] = (edges[i] - to_itself[i]) * scale;
}

/* The leaky ReLU keeps order, so it is applied once, to the maximum. */
static void
find_context(const Network *network, const SensorTerms *terms, SensorSet set, GruContext *context)
{
	const bool graph = network->shape.conditioning == CONDITION_GNN;
	const int32_t size = network->shape.embedding;
	const GruMatrixKernels *kernels = gru_matrix_kernels();
	float edges[GRU_MAX_EMBEDDING];
	float node[GRU_MAX_EMBEDDING];

	ASSERT(set.count > 0);
	for (int32_t i = 0; i < network->vectors.width; i++)
	{
		context->values[i] = -INFINITY;
		context->argmax[i] = set.sensors[0];
	}
	for (int32_t member = 0; member < set.count; member++)
	{
		const int32_t sensor = set.sensors[member];

		check_cancel_every(member, SENSORS_PER_CANCEL_CHECK);
		if (graph)
		{
			gather_edges(network, terms, set, sensor, edges);
			gru_apply(network, &network->node, edges, node);
			kernels->add(node, terms->terms + term_at(network, sensor, NODE_TERM),
			             network->node.width);
		}
		kernels->keep_greatest(graph ? node : network->parameters + vector_at(network, sensor),
		                       sensor, network->vectors.width, context->values, context->argmax);
	}
	for (int32_t i = 0; i < size && graph; i++)
		context->values[i] = GREATER(context->values[i], LEAK * context->values[i]);
}

void
gru_condition(const Network *network, const SensorTerms *terms, SensorSet set, GruContext *context,
              float *bias)
{
	const Affine *input = &network->layers[0].input;

	if (network->shape.conditioning == CONDITION_NONE)
		memset(bias, 0, input->width * sizeof(float));
	else
	{
		find_context(network, terms, set, context);
		gru_apply(network, &network->context, context->values, bias);
	}
	gru_matrix_kernels()->add(bias, network->parameters + input->bias, input->width);
}

/* Passes the gradient of the node of the set's given member on to its edges. */
static void
node_backward(const Network *network, const SensorTerms *terms, SensorSet set, int32_t member,
              const float *d_node, float *gradient, float *d_terms)
{
	const GruMatrixKernels *kernels = gru_matrix_kernels();
	const int32_t sensor = set.sensors[member];
	const int32_t width = network->node.width;
	const int64_t own = term_at(network, sensor, OWN_TERM);
	const int32_t others[2][2] = {{0, member}, {member + 1, set.count}};
	float edges[GRU_MAX_EMBEDDING];
	float d_edges[GRU_MAX_EMBEDDING] = {0};

	kernels->add(d_terms + term_at(network, sensor, NODE_TERM), d_node, width);
	gather_edges(network, terms, set, sensor, edges);
	gru_apply_backward(network, &network->node, edges, d_node, gradient, d_edges);
	for (int32_t i = 0; i < network->shape.embedding; i++)
		d_edges[i] /= (float) network->shape.n_sensors;
	for (int32_t side = 0; side < 2; side++)
		kernels->sum_edges_backward(terms->terms + own, other_terms(network, terms),
		                            set.sensors + others[side][0],
		                            others[side][1] - others[side][0], width, d_edges,
		                            d_terms + own, d_terms + term_at(network, 0, OTHER_TERM));
}

void
gru_condition_backward(const Network *network, const SensorTerms *terms, SensorSet set,
                       const GruContext *context, const float *d_bias, float *gradient,
                       float *d_terms)
{
	const int32_t size = network->shape.embedding;
	float d_context[GRU_MAX_EMBEDDING];
	bool is_argmax[GRU_MAX_SENSORS];

	if (network->shape.conditioning == CONDITION_NONE)
		return;
	gru_apply_backward(network, &network->context, context->values, d_bias, gradient, d_context);
	if (network->shape.conditioning == CONDITION_EMBEDDING)
	{
		for (int32_t i = 0; i < size; i++)
			gradient[vector_at(network, context->argmax[i]) + i] += d_context[i];
		return;
	}
	memset(is_argmax, 0, network->shape.n_sensors * sizeof(bool));
	for (int32_t i = 0; i < size; i++)
	{
		is_argmax[context->argmax[i]] = true;
		d_context[i] *= context->values[i] > 0 ? 1 : LEAK;
	}
	for (int32_t member = 0; member < set.count; member++)
		if (is_argmax[set.sensors[member]])
		{
			float d_node[GRU_MAX_EMBEDDING] = {0};

			for (int32_t i = 0; i < size; i++)
				d_node[i] = context->argmax[i] == set.sensors[member] ? d_context[i] : 0;
			node_backward(network, terms, set, member, d_node, gradient, d_terms);
		}
}
